package undo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// namedInNote is how many paths a note spells out.
const namedInNote = 8

// muchRoom is how much a change may keep before its reply tells how to free it.
const muchRoom = 100 << 20

// A Summary is what a reply says about changed files. The zero value says nothing.
type Summary struct {
	// ID is the undo id of the latest change, or "" if nothing can be undone.
	ID       string
	receipts []receipt
	dropped  []string // the ids of the changes that made way
}

// A receipt is the short form of one change.
type receipt struct {
	ID      string       `json:"id,omitempty"`
	Files   int          `json:"files,omitempty"`
	Watched []string     `json:"watched,omitempty"`
	Gaps    []record.Gap `json:"gaps,omitempty"`
	// MoreGaps counts those that Gaps leaves out.
	MoreGaps int `json:"more_gaps,omitempty"`
	// Held is about how many bytes the store keeps for this change alone.
	Held int64 `json:"held,omitempty"`
}

func receiptOf(c *record.Change) receipt {
	gaps := slices.Compact(slices.Clone(c.Gaps))
	named := min(len(gaps), namedInNote)
	return receipt{ID: c.ID, Files: c.Files, Watched: c.Watched, Gaps: gaps[:named], MoreGaps: len(gaps) - named}
}

func (s *Summary) add(r receipt) {
	if r.ID != "" {
		s.ID = r.ID
	}
	if r.ID != "" || len(r.Gaps) > 0 {
		s.receipts = append(s.receipts, r)
	}
}

// Notes returns the lines for the reply: the undo id, and what was not saved.
// A job has several ids if someone else changed its files in between.
func (s Summary) Notes() (notes []string) {
	note := func(format string, args ...any) {
		notes = append(notes, "[paddock: "+fmt.Sprintf(format, args...)+"]")
	}
	receipts := s.receipts
	if older := len(receipts) - namedInNote; older > 0 {
		note("%s; see history", count(older, "earlier change"))
		receipts = receipts[older:]
	}
	for _, r := range receipts {
		if r.ID != "" {
			note("changed %s; undo id %s", count(r.Files, "file"), r.ID)
		}
		if r.ID != "" && len(r.Watched) > 0 {
			note("undo covers what changed during this command, by any program, in %s", showSome(r.Watched))
		}
		if r.Held > muchRoom {
			note("up to %d MB stay in use for undo; the user can free them with `paddock forget %s`", r.Held>>20, r.ID)
		}
		var unsaved []string
		for _, gap := range r.Gaps {
			switch {
			case gap.Path != "":
				unsaved = append(unsaved, show(gap.Path)+" ("+show(gap.Reason)+")")
			case s.ID == "":
				note("no undo: %s", show(gap.Reason))
			default:
				note("undo is incomplete: %s", show(gap.Reason))
			}
		}
		if r.MoreGaps > 0 {
			unsaved = append(unsaved, fmt.Sprintf("and %d more", r.MoreGaps))
		}
		if len(unsaved) > 0 {
			note("not saved for undo: %s", strings.Join(unsaved, ", "))
		}
	}
	if len(s.dropped) > 0 {
		note("undo ran out of room and dropped %s, which can no longer be undone: %s", count(len(s.dropped), "earlier change"), showSome(s.dropped))
	}
	return notes
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// show quotes a name that could pass for a line of Paddock's own, or is not text.
func show(name string) string {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(name)
	}
	return name
}

func showSome(paths []string) string {
	var shown []string
	for _, path := range paths[:min(len(paths), namedInNote)] {
		shown = append(shown, show(path))
	}
	if more := len(paths) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}
