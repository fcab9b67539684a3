// Package edit replaces exact text in a file, and explains why when it cannot.
package edit

import (
	"fmt"
	"iter"
	"slices"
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
	first := strings.Index(content, r.Old)
	if first < 0 {
		return nil, &MissError{Text: content}
	}
	// "aa" is in "aaa" twice, and which is meant is not ours to guess.
	if !r.All && strings.Contains(content[first+1:], r.Old) {
		return nil, ambiguity(content, r.Old)
	}
	return doc.Replace(func(yield func(text.Splice) bool) {
		for start := range occurrences(content, r.Old) {
			if !yield(text.Splice{Start: start, End: start + len(r.Old), Text: r.New}) {
				return
			}
		}
	})
}

// occurrences yields the offsets of old that do not overlap. There may be millions.
func occurrences(content, old string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(old) {
			i := strings.Index(content[at:], old)
			if at += i; i < 0 || !yield(at) {
				return
			}
		}
	}
}

// ambiguity says where old is, given that it is there twice, if only overlapping itself.
func ambiguity(content, old string) *AmbiguousError {
	e := &AmbiguousError{Count: max(2, strings.Count(content, old))}
	line, counted := 1, 0
	for at := range occurrences(content, old) {
		line, counted = line+strings.Count(content[counted:at], "\n"), at
		if !slices.Contains(e.Lines, line) {
			e.Lines = append(e.Lines, line)
		}
		if len(e.Lines) == maxLines {
			break
		}
	}
	return e
}
