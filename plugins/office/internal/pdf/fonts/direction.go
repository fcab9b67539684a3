package fonts

import (
	"slices"

	"github.com/go-text/typesetting/bidi"
	classes "golang.org/x/text/unicode/bidi"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

func class(r rune) classes.Class {
	properties, _ := classes.LookupRune(r)
	return properties.Class()
}

// setLevels applies the Unicode bidirectional algorithm.
func setLevels(all []traits, text []rune, rightToLeft bool) {
	direction := bidi.LeftToRight
	if rightToLeft {
		direction = bidi.RightToLeft
	} else if !slices.ContainsFunc(text, func(r rune) bool { return r >= '\u0590' }) {
		return
	}
	runs := new(bidi.Paragraph).Segment(text, direction)
	for n := range runs.NumRuns() {
		run := runs.Run(n)
		// A run has the level of its start. So where a number belongs to the right-to-left
		// words before it, the run also holds the outer text that follows.
		if !rightToLeft && run.Level == 2 {
			run.End = run.Start + numberLength(text[run.Start:run.End])
		}
		for i := run.Start; i < run.End; i++ {
			all[i].level = int8(run.Level)
		}
	}
}

// numberLength counts the characters of the number that starts a text, with its signs.
func numberLength(text []rune) int {
	isDigit := func(i int) bool {
		return i < len(text) && (class(text[i]) == classes.EN || class(text[i]) == classes.AN)
	}
	for i, r := range text {
		separates := (class(r) == classes.CS || class(r) == classes.ES) && isDigit(i+1)
		if !isDigit(i) && !separates && class(r) != classes.ET && class(r) != classes.NSM {
			return i
		}
	}
	return len(text)
}

// VisualOrder gives the clusters of one line from left to right.
func VisualOrder(line []Cluster) []Cluster {
	return reorder(line, func(c Cluster) int8 { return c.level })
}

// ReadingOrder takes a line's characters from left to right, and gives their indexes in
// the order of reading. The algorithm that lays a line out undoes that nearly always.
func ReadingOrder(line []rune) []int {
	all, indexes := make([]traits, len(line)), make([]int, len(line))
	setLevels(all, line, markdown.RightToLeft(string(line), false))
	for i := range indexes {
		indexes[i] = i
	}
	return reorder(indexes, func(i int) int8 { return all[i].level })
}

func reorder[T any](line []T, levelOf func(T) int8) []T {
	var deepest int8
	for _, item := range line {
		deepest = max(deepest, levelOf(item))
	}
	if deepest > 0 {
		line = slices.Clone(line)
	}
	for level := deepest; level > 0; level-- {
		for start := 0; start < len(line); start++ {
			end := start
			for end < len(line) && levelOf(line[end]) >= level {
				end++
			}
			slices.Reverse(line[start:end])
			start = end
		}
	}
	return line
}
