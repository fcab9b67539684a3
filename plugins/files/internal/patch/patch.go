// Package patch parses and applies unified diffs as git, diff and language models
// write them.
//
// It forgives what is only form: wrong counts and line numbers, a bare @@, text
// around the patch, CRLF. It never forgives content: context must match exactly,
// and a hunk that could go in two places goes in neither.
package patch

import (
	"fmt"
	"io/fs"
	"strings"
)

// An Op is what a patch does to a file.
type Op uint8

// The operations. Any of them may come with hunks.
const (
	Modify Op = iota
	Add
	Delete
	Rename
	Copy
)

// A File is the part of a patch that is about one file.
type File struct {
	Op Op
	// Old and New are the names as written, less git's a/ and b/. For Modify they
	// may differ, as in `diff -u x.orig x`. The one that Op has no use for is empty.
	Old, New string
	Mode     fs.FileMode // the new permissions, or 0 to keep them
	Hunks    []Hunk

	// prefixed is Old with its first folder, if that may not have been a prefix.
	prefixed string
}

// Name returns the one file that a Modify, Add or Delete is about. Where the
// header leaves a doubt, it goes by what exists.
func (f File) Name(exists func(name string) bool) string {
	if f.Op == Add {
		if top, _, _ := strings.Cut(f.prefixed, "/"); top != "" && exists(top) {
			return f.prefixed
		}
		return f.New
	}
	names := []string{f.Old, f.New, f.prefixed}
	if f.New != "" && strings.HasPrefix(f.Old, f.New) { // x.orig and x
		names[0], names[1] = f.New, f.Old
	}
	for _, name := range names {
		if name != "" && exists(name) {
			return name
		}
	}
	return names[0]
}

// MayAdd reports whether a Modify only puts lines into an empty file, which is how
// a new file is often written in place of naming /dev/null.
func (f File) MayAdd() bool {
	return f.Op == Modify && len(f.Hunks) == 1 && f.Hunks[0].Start == 0 && len(f.Hunks[0].side('+')) == 0
}

// A Hunk changes one run of lines.
type Hunk struct {
	// Start is the number of lines said to come before it, or -1 if none was given.
	Start int
	Lines []Line
	// OldNoEOL and NewNoEOL say that the hunk ends the file, and that on that
	// side its last line has no line ending.
	OldNoEOL, NewNoEOL bool
}

// A Line is one line of a hunk, without its LF.
type Line struct {
	Mark byte // ' ', '-' or '+'
	Text string
}

// side returns the lines of the hunk that are not marked with other.
func (h Hunk) side(other byte) []string {
	var lines []string
	for _, l := range h.Lines {
		if l.Mark != other {
			lines = append(lines, l.Text)
		}
	}
	return lines
}

// A SyntaxError reports a patch that cannot be understood.
type SyntaxError struct {
	Line   int // in the patch
	Reason string
	// Unsupported marks a well-formed patch of a kind that is not applied.
	Unsupported bool
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d of the patch: %s", e.Line, e.Reason)
}

// A ConflictError reports a hunk that does not fit the file.
type ConflictError struct {
	Hunk   int // from 1
	Reason string
	// Missing is the text that the hunk expects, if the file does not have it.
	Missing string
}

func (e *ConflictError) Error() string { return fmt.Sprintf("hunk %d %s", e.Hunk, e.Reason) }
