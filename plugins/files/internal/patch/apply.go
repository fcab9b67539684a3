package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
)

// Apply returns doc with the hunks applied. One that does not fit is a
// [*ConflictError].
//
// Hunks that spell out CRs or a byte order mark are taken at their word where
// they fit. Otherwise the file keeps its own line endings.
func Apply(doc *text.Document, hunks []Hunk) ([]byte, error) {
	if !slices.ContainsFunc(hunks, Hunk.verbatim) {
		return apply(doc, hunks)
	}
	if data, err := apply(doc.Verbatim(), hunks); err == nil {
		return data, nil
	}
	return apply(doc, withoutCRs(hunks))
}

func (h Hunk) verbatim() bool {
	return slices.ContainsFunc(h.Lines, func(l Line) bool { return text.IsVerbatim(l.Text) })
}

func withoutCRs(hunks []Hunk) []Hunk {
	hunks = slices.Clone(hunks)
	for i := range hunks {
		hunks[i].Lines = slices.Clone(hunks[i].Lines)
		for j, line := range hunks[i].Lines {
			hunks[i].Lines[j].Text = strings.TrimSuffix(line.Text, "\r")
		}
	}
	return hunks
}

// A change replaces lines[from:to] of a file.
type change struct {
	hunk     int
	from, to int
	lines    []string
}

func apply(doc *text.Document, hunks []Hunk) ([]byte, error) {
	t := newTarget(doc.Text())
	finalEOL := t.finalEOL
	var changes []change
	for i, h := range hunks {
		at, conflict := t.place(h)
		if conflict != nil {
			conflict.Hunk = i + 1
			return nil, conflict
		}
		changes = append(changes, h.changes(i+1, at)...)
		if h.OldNoEOL || h.NewNoEOL {
			finalEOL = !h.NewNoEOL
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.from, b.from) })
	for i := 1; i < len(changes); i++ {
		if previous, c := changes[i-1], changes[i]; c.from < previous.to {
			return nil, &ConflictError{Hunk: c.hunk, Reason: fmt.Sprintf("changes the same lines as hunk %d", previous.hunk)}
		}
	}
	patched, err := doc.Replace(slices.Values(t.splices(changes, finalEOL)))
	if err != nil {
		return nil, err
	}
	return patched.Bytes(), nil
}

// changes returns the hunk's runs of removed and added lines, given its place.
func (h Hunk) changes(number, at int) []change {
	var list []change
	inRun := false
	for _, line := range h.Lines {
		if line.Mark == ' ' {
			at, inRun = at+1, false
			continue
		}
		if !inRun {
			list, inRun = append(list, change{hunk: number, from: at, to: at}), true
		}
		if run := &list[len(list)-1]; line.Mark == '-' {
			at++
			run.to = at
		} else {
			run.lines = append(run.lines, line.Text)
		}
	}
	return list
}

// A target is the file being patched, with what the hunks so far say of the next.
type target struct {
	content  string
	lines    []string
	starts   []int // the offset of each line, then of the end
	finalEOL bool
	index    map[string][]int // where each line occurs; built on first need

	drift int // how far the last hunk was from where it claimed to be
	next  int // the line after the last hunk's first
}

func newTarget(content string) *target {
	t := &target{content: content, starts: []int{0}, finalEOL: content == "" || strings.HasSuffix(content, "\n")}
	for line := range strings.Lines(content) {
		t.starts = append(t.starts, t.starts[len(t.lines)]+len(line))
		t.lines = append(t.lines, strings.TrimSuffix(line, "\n"))
	}
	return t
}

// place returns the index of the line where the hunk starts.
func (t *target) place(h Hunk) (int, *ConflictError) {
	old := h.side('+')
	fits := func(at int) bool {
		end := at + len(old)
		if at < 0 || end > len(t.lines) || (h.OldNoEOL || h.NewNoEOL) && end != len(t.lines) {
			return false
		}
		return slices.Equal(t.lines[at:end], old)
	}
	var places []int
	switch {
	case h.Start >= 0 && fits(h.Start+t.drift):
		places = []int{h.Start + t.drift}
	case fits(h.Start):
		places = []int{h.Start}
	case len(old) > 0:
		places = slices.DeleteFunc(t.candidates(old), func(at int) bool { return !fits(at) })
	case len(t.lines) == 0:
		places = []int{0}
	default:
		return 0, &ConflictError{Reason: "has neither context nor a valid line number to place it by"}
	}
	// Hunks come in order, which may leave only one of several places.
	if i, _ := slices.BinarySearch(places, t.next); i == len(places)-1 {
		places = places[i:]
	}
	switch len(places) {
	case 0:
		return 0, &ConflictError{Reason: "does not match the file", Missing: strings.Join(old, "\n")}
	case 1:
		if t.next = places[0] + 1; h.Start >= 0 {
			t.drift = places[0] - h.Start
		}
		return places[0], nil
	}
	return 0, &ConflictError{Reason: fmt.Sprintf("fits in %d places (%s) and its line number names none of them",
		len(places), lineList(places))}
}

// candidates returns the places where the rarest of the lines would be in place.
func (t *target) candidates(lines []string) []int {
	if t.index == nil {
		t.index = make(map[string][]int, len(t.lines))
		for i, line := range t.lines {
			t.index[line] = append(t.index[line], i)
		}
	}
	rarest := 0
	for i, line := range lines {
		if len(t.index[line]) < len(t.index[lines[rarest]]) {
			rarest = i
		}
	}
	places := slices.Clone(t.index[lines[rarest]])
	for i := range places {
		places[i] -= rarest
	}
	return places
}

func lineList(places []int) string {
	var list []string
	for _, at := range places[:min(len(places), 10)] {
		list = append(list, fmt.Sprint(at+1))
	}
	return "lines " + strings.Join(list, ", ")
}

// splices turns changes of lines into changes of text.
func (t *target) splices(changes []change, finalEOL bool) []text.Splice {
	var list []text.Splice
	for _, c := range changes {
		s := text.Splice{Start: t.starts[c.from], End: t.starts[c.to]}
		if len(c.lines) > 0 {
			s.Text = strings.Join(c.lines, "\n") + "\n"
		}
		if last := len(list) - 1; last >= 0 && list[last].End == s.Start {
			list[last].End, list[last].Text = s.End, list[last].Text+s.Text
		} else {
			list = append(list, s)
		}
	}
	if len(list) == 0 || list[len(list)-1].End < len(t.content) {
		return list
	}
	last := &list[len(list)-1]
	if last.Start == len(t.content) && !t.finalEOL {
		last.Text = "\n" + last.Text
	}
	switch {
	case finalEOL:
	case last.Text != "":
		last.Text = strings.TrimSuffix(last.Text, "\n")
	case last.Start > 0:
		last.Start-- // the line before becomes the last
	}
	return list
}
