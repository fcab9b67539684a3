// Package edit replaces exact text in a file, and explains why when it cannot.
package edit

import (
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
)

// maxLines bounds the places that an [AmbiguousError] lists.
const maxLines = 20

// A Replacement changes the one occurrence of Old, or with All every one, to New.
// Old is not empty.
type Replacement struct {
	Old, New string
	All      bool
}

// A MissError reports that the text to replace is not there.
type MissError struct {
	Text string // what was searched, for [Closest]
}

func (*MissError) Error() string { return "no match" }

// An AmbiguousError reports that the text to replace is there more than once.
type AmbiguousError struct {
	Count int
	Lines []int // of the first few
}

func (e *AmbiguousError) Error() string {
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(e.Lines), "[]"), " ", ", ")
	switch len(e.Lines) {
	case 1:
		return fmt.Sprintf("%d times, on line %s", e.Count, list)
	case maxLines:
		return fmt.Sprintf("%d times, first on lines %s", e.Count, list)
	}
	return fmt.Sprintf("%d times, on lines %s", e.Count, list)
}

// Apply returns the file with r applied. An LF in r stands for any line ending,
// unless r.Old spells out a CR.
func Apply(doc *text.Document, r Replacement) (*text.Document, error) {
	if text.IsVerbatim(r.Old) {
		doc = doc.Verbatim()
	}
	content := doc.Text()
	starts := occurrences(content, r)
	switch {
	case len(starts) == 0:
		return nil, &MissError{Text: content}
	case len(starts) > 1 && !r.All:
		return nil, &AmbiguousError{Count: len(starts), Lines: linesOf(content, starts)}
	}
	splices := make([]text.Splice, len(starts))
	for i, start := range starts {
		splices[i] = text.Splice{Start: start, End: start + len(r.Old), Text: r.New}
	}
	return doc.Replace(splices)
}

func occurrences(content string, r Replacement) []int {
	var starts []int
	for at := 0; ; {
		i := strings.Index(content[at:], r.Old)
		if i < 0 {
			return starts
		}
		starts = append(starts, at+i)
		// "aa" is in "aaa" twice, and which is meant is not ours to guess.
		if len(starts) == 1 && !r.All {
			at += i + 1
		} else {
			at += i + len(r.Old)
		}
	}
}

// linesOf returns the distinct line numbers of the first offsets.
func linesOf(content string, offsets []int) []int {
	var lines []int
	line, counted := 1, 0
	for _, at := range offsets {
		line, counted = line+strings.Count(content[counted:at], "\n"), at
		if len(lines) == 0 || lines[len(lines)-1] != line {
			lines = append(lines, line)
		}
		if len(lines) == maxLines {
			break
		}
	}
	return lines
}
