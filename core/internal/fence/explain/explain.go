// Package explain tells a model when it was the fence that stopped a command,
// so that a refusal is not mistaken for a bug, and what to do about it.
//
// The advice is the narrowest step that works: another way inside the fence, then
// a grant, and only where none would do, leaving the fence.
package explain

import (
	"fmt"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/printable"
)

const (
	maxShown  = 5
	maxTarget = 300
	// maxOutput is how much of the output's end is searched for clues.
	maxOutput = 64 << 10
)

// A Command is a fenced command that has ended, or the part of one since the
// last look.
type Command struct {
	// Denials are the refusals that the launcher saw.
	Denials []fence.Denial
	// Output is searched for refusals that the launcher cannot see. Unless Failed,
	// only those about undo and signals are reported.
	Output string
	Failed bool
	// Dir is where relative paths in Output start.
	Dir  string
	Plan *fence.Plan
	Advisor
}

// Blocked lists the refusals for the audit log, guessed ones marked as such.
func Blocked(c Command) []string {
	var all []string
	for _, d := range c.Denials {
		all = append(all, d.String())
	}
	guesses, _ := infer(c)
	for _, d := range guesses {
		all = append(all, "probably "+d.String())
	}
	return all
}

// infer reads a command's output for what the launcher could not see.
func infer(c Command) (guesses []fence.Denial, hints []string) {
	c.Output = c.Output[max(0, len(c.Output)-maxOutput):]
	if !c.Backend.ReportsDenials && c.Plan != nil {
		guesses, hints = guess(c)
		guesses = slices.DeleteFunc(guesses, func(guessed fence.Denial) bool { // git's relay reports some for certain
			return slices.ContainsFunc(c.Denials, func(d fence.Denial) bool { return d.Target == guessed.Target })
		})
	}
	if !c.Failed {
		// A script may go on after such a refusal, and seem to have done its work.
		return slices.DeleteFunc(guesses, func(d fence.Denial) bool {
			return !slices.Contains([]string{policy.KeyWillChange, policy.KeyUndo, fence.RuleSignals}, d.Rule.Key)
		}), nil
	}
	return guesses, append(recognise(c), hints...)
}

// Notes returns "[paddock: …]" lines for a reply's header: each refusal, then
// the ways forward. An ordinary failure gets none.
func Notes(c Command) []string {
	guesses, hints := infer(c)
	lines := slices.Concat(list("blocked", c.Denials), list("probably blocked", guesses))
	for _, hint := range appendNew(c.hints(byRule(slices.Concat(c.Denials, guesses)), true), hints...) {
		lines = append(lines, "hint: "+hint)
	}
	for i, line := range lines {
		// A command chooses the names in a note, and only Paddock may write the header.
		lines[i] = "[paddock: " + printable.Line(line) + "]"
	}
	return lines
}

// byRule drops repeated denials, and puts one for each rule before a second for any.
func byRule(denials []fence.Denial) []fence.Denial {
	var firsts, others []fence.Denial
	seen := map[fence.Denial]bool{}
	for _, d := range denials {
		switch rule := (fence.Denial{Rule: d.Rule}); {
		case seen[d]:
		case seen[rule]:
			others = append(others, d)
		default:
			firsts = append(firsts, d)
			seen[rule] = true
		}
		seen[d] = true
	}
	return append(firsts, others...)
}

// list shows a few of the denials.
func list(verb string, denials []fence.Denial) (lines []string) {
	all := byRule(denials)
	for _, d := range all[:min(len(all), maxShown)] {
		d.Target = shorten(d.Target)
		lines = append(lines, verb+" "+d.String())
	}
	if more := len(all) - maxShown; more > 0 {
		lines = append(lines, fmt.Sprintf("%s %d more", verb, more))
	}
	return lines
}

func shorten(s string) string {
	if runes := []rune(s); len(runes) > maxTarget {
		return string(runes[:maxTarget/2]) + "…" + string(runes[len(runes)-maxTarget/2:])
	}
	return s
}

func appendNew[T comparable](list []T, items ...T) []T {
	var zero T
	for _, item := range items {
		if item != zero && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
