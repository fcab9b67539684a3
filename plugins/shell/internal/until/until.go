// Package until matches a pattern against what a terminal has newly printed,
// leaving out the echo of what was typed into it.
package until

import (
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/display"
)

// Typed is text that was typed when the output had reached a given offset.
type Typed struct {
	At   int64
	Text string
}

// A Window is a run of raw output, best begun at the start of a line.
type Window struct {
	Raw    []byte
	Offset int64 // of Raw in the whole output
	Width  int   // for [display.NewPage]
	Seen   int64 // a match must end beyond this offset
	Typed  []Typed
}

// A place is a position in rendered text.
type place struct{ line, column int }

// Match reports whether the window's new text matches.
func (w Window) Match(pattern *regexp.Regexp) bool {
	offsets := []int64{w.Seen}
	for _, t := range w.Typed {
		offsets = append(offsets, t.At)
	}
	lines, places := w.render(offsets)
	echo := make([]int, len(lines)) // how much of each line is prompt and echo
	for _, t := range w.Typed {
		markEcho(lines, echo, places[t.At], t.Text)
	}

	seen := places[w.Seen]
	var text strings.Builder
	old := 0
	for i := min(seen.line, len(lines)); i < len(lines); i++ {
		rest := lines[i][echo[i]:]
		if echo[i] > 0 && strings.TrimSpace(rest) == "" {
			continue
		}
		if i == seen.line {
			old = max(0, min(seen.column, len(lines[i]))-echo[i])
		}
		text.WriteString(rest)
		if i < len(lines)-1 {
			text.WriteByte('\n')
		}
	}
	if text.Len() == old {
		return false
	}
	// What ends a line that was partly seen may complete a match that began there.
	all := text.String()
	if old == 0 {
		return pattern.MatchString(all)
	}
	return slices.ContainsFunc(pattern.FindAllStringIndex(all, old+2), func(match []int) bool { return match[1] > old })
}

// render gives the window's lines, and the place that the output had reached at
// each of the offsets.
func (w Window) render(offsets []int64) ([]string, map[int64]place) {
	page, places, done := display.NewPage(w.Width), map[int64]place{}, int64(0)
	unfinished := map[int64]string{}
	slices.Sort(offsets)
	for _, offset := range slices.Compact(offsets) {
		upTo := max(done, min(offset-w.Offset, int64(len(w.Raw))))
		page.Add(w.Raw[done:upTo])
		lines := page.Lines()
		places[offset], unfinished[offset], done = place{line: len(lines) - 1}, lines[len(lines)-1], upTo
	}
	page.Add(w.Raw[done:])
	lines := page.Lines()
	for offset, at := range places {
		// A line that has been redrawn since is new from where it differs.
		at.line = min(at.line, len(lines)-1)
		before, now := unfinished[offset], lines[at.line]
		for at.column < min(len(before), len(now)) && before[at.column] == now[at.column] {
			at.column++
		}
		places[offset] = at
	}
	return lines, places
}
