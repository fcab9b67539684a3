package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is a mistake in the settings.
type Error struct {
	// Source is the file, variable or flag that holds the mistake.
	Source string
	// Line and Key are zero where they do not apply.
	Line int
	Key  string

	Problem string
	Fix     string
}

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(e.Source)
	if e.Line > 0 {
		fmt.Fprintf(&b, ", line %d", e.Line)
	}
	if e.Key != "" {
		b.WriteString(": " + e.Key)
	}
	b.WriteString(": " + e.Problem)
	if e.Fix != "" {
		b.WriteString("; " + e.Fix)
	}
	return b.String()
}

func problem(format string, args ...any) *Error {
	return &Error{Problem: fmt.Sprintf(format, args...)}
}

func (e *Error) fix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

// at sets the key, and passes nil through.
func (e *Error) at(key string) *Error {
	if e != nil {
		e.Key = key
	}
	return e
}

// from sets the source, and passes nil through.
func (e *Error) from(source string) *Error {
	if e != nil {
		e.Source = source
	}
	return e
}

// nearest returns the first of the candidates that the fewest edits turn word into, and how many.
func nearest(word string, candidates []string) (best string, edits int) {
	word = strings.ToLower(word)
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(word, candidate); best == "" || d < edits {
			best, edits = candidate, d
		}
	}
	return best, edits
}
