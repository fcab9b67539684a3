package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/printable"
)

// A style is the parameters of a terminal's escape sequence for colours.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

const (
	shownID      = 6
	shownArgs    = 400 // characters
	shownBlocked = 10
)

// line collects the parts of a record, none of which can hold an escape sequence of its own.
type line struct {
	parts  []string
	colour bool
}

func (l *line) add(s style, text string) {
	if text = printable.Line(text); text == "" {
		return
	}
	if l.colour && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	l.parts = append(l.parts, text)
}

// Format renders the record as one line for a person, in local time. A call's start and end
// show the same short id.
func (r Record) Format(colour bool) string {
	l := &line{colour: colour}
	l.add(faint, r.At.Local().Format(time.DateTime)+" "+r.ID[:min(len(r.ID), shownID)])
	switch r.Phase {
	case PhaseStart:
		l.add(bold, "→ "+r.Tool)
		l.add(plain, r.Arguments())
		if r.Why != "" {
			l.add(faint, "why: "+r.Why)
		}
	case PhaseEnd:
		r.formatEnd(l)
	case PhaseJob:
		l.add(plain, "• job "+r.Name+" ended")
		r.formatExit(l)
	case PhaseGit:
		l.add(plain, "• git "+r.Use+": "+r.Target)
		if r.Result != OK {
			l.add(red, string(r.Result))
		}
	case PhaseSelfTest:
		if r.OK {
			l.add(green, "• the fence passed its self-test")
		} else {
			l.add(red, "• the fence FAILED its self-test: "+r.Reason)
		}
	default:
		l.add(plain, "• "+string(r.Phase))
	}
	return strings.Join(l.parts, "  ")
}

func (r Record) formatEnd(l *line) {
	l.add(plain, "← "+r.Tool)
	outcome := string(r.Result)
	if r.Code != "" && r.Code != outcome {
		outcome += ": " + r.Code
	}
	l.add(map[Result]style{OK: green, Refused: red, Error: yellow}[r.Result], outcome)
	r.formatExit(l)
	switch {
	case r.Result == Refused: // nothing ran anywhere
	case r.How == Unsandboxed:
		l.add(yellow, "UNSANDBOXED")
	default:
		l.add(faint, string(r.How))
	}
	l.add(faint, fmt.Sprintf("%d ms", r.MS))
	if r.Undo != "" {
		l.add(plain, "undo id "+r.Undo)
	}
	if len(r.Blocked) > 0 {
		l.add(red, shorten("blocked "+strings.Join(r.Blocked, "; ")))
	}
}

func (r Record) formatExit(l *line) {
	if r.Exit != nil {
		l.add(plain, fmt.Sprint("exit ", *r.Exit))
	}
}

// Arguments gives a start record's: a command or a path bare, and the rest as name=value.
func (r Record) Arguments() string {
	var args map[string]json.RawMessage
	if r.Args == nil {
		return "sha256:" + r.Digest[:min(len(r.Digest), 12)]
	} else if json.Unmarshal(r.Args, &args) != nil {
		return shorten(string(r.Args))
	}
	delete(args, "why")
	var words []string
	for _, name := range []string{"command", "path"} {
		if text := ""; json.Unmarshal(args[name], &text) == nil {
			words = append(words, shorten(text))
			delete(args, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		value := string(args[name])
		if data := (fingerprint{}); json.Unmarshal(args[name], &data) == nil && data.SHA256 != "" {
			value = fmt.Sprintf("(%d chars)", data.Chars)
		}
		words = append(words, shorten(name+"="+value))
	}
	return strings.Join(words, "  ")
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > shownArgs {
		return fmt.Sprintf("%s… [%d more characters]", string(runes[:shownArgs]), len(runes)-shownArgs)
	}
	return text
}

// Format renders the summary as tables: by day, by tool, and what was blocked most often.
func (s Summary) Format() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	const heading = "\tcalls\tfenced\tunsandboxed\trefused\terrors"
	row := func(name string, c Counts) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", printable.Line(name), c.Calls, c.Fenced, c.Unsandboxed, c.Refused, c.Errors)
	}
	fmt.Fprintln(table, "day"+heading)
	for _, day := range s.Days {
		row(day.Date, day.Counts)
	}
	row("total", s.Total)

	fmt.Fprintln(table, "\ntool"+heading)
	for _, tool := range mostFirst(s.Tools, func(c Counts) int { return c.Calls }) {
		row(tool, s.Tools[tool])
	}
	if blocked := mostFirst(s.Blocked, func(n int) int { return n }); len(blocked) > 0 {
		fmt.Fprintln(table, "\ntimes\tblocked")
		for _, what := range blocked[:min(len(blocked), shownBlocked)] {
			fmt.Fprintf(table, "%d\t%s\n", s.Blocked[what], printable.Line(shorten(what)))
		}
	}
	table.Flush()
	return out.String()
}

func mostFirst[V any](counts map[string]V, count func(V) int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(count(counts[b])-count(counts[a]), strings.Compare(a, b))
	})
}
