package retext

import (
	"slices"
	"sort"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// A splice puts tokens in the place of a flow's text from start up to end.
type splice struct {
	start, end int
	tokens     []token
	// stated has each part of a style that the Markdown of the removed text stated.
	stated markdown.Style
	// continues is set if inserted text belongs with what is before it.
	continues bool
	// object, unless it is nil, is what the text goes beside or, if there is no text, what is removed.
	object *Piece
}

// at is the index of the piece or mark that holds a position.
func (f *flow) at(position int) int {
	return min(sort.Search(len(f.pieces), func(i int) bool { return f.pieces[i].end() > position }), len(f.pieces)-1)
}

// splice must go from the end of the flow backwards.
func (f *flow) splice(s splice) {
	if s.object != nil {
		s.atObject()
		return
	}
	var home *Piece // whose formatting the new text takes
	for _, piece := range f.pieces[f.at(s.start):] {
		if piece.start >= s.end || s.start == s.end {
			break
		}
		piece.cut(s.end-piece.start, Kept)
		if home == nil && !piece.isMark() {
			home = piece
		} else {
			piece.cut(s.start-piece.start, Removed)
		}
	}
	replaces := home != nil
	if !replaces && len(s.tokens) == 0 {
		return
	}
	if !replaces {
		home = f.neighbour(s)
		home.cut(s.start-home.start, Kept)
	}
	// Text that only borders on a link, or on raised or struck text, is no part of it.
	var inherited markdown.Style
	if replaces || home.start < s.start && s.start < home.end() {
		inherited = home.Style
	}
	home.tail = append(s.segments(home.paragraph, inherited), home.tail...)
	home.cut(s.start-home.start, Removed)
}

func (s splice) atObject() {
	switch {
	case len(s.tokens) == 0:
		s.object.cut(0, Removed)
	case !s.continues:
		s.object.cut(0, Kept)
	}
	s.object.tail = append(s.segments(s.object.paragraph, markdown.Style{}), s.object.tail...)
}

// cut moves the text from a position on to the tail.
func (p *Piece) cut(from int, kind Kind) {
	if from = max(from, 0); from < p.head {
		p.tail, p.head = slices.Insert(p.tail, 0, Segment{Kind: kind, Text: p.Text[from:p.head]}), from
	}
}

// neighbour is the piece that text is inserted into.
func (f *flow) neighbour(s splice) *Piece {
	after := f.pieces[f.at(s.start)]
	before := f.pieces[f.at(s.start-1)]
	if before.paragraph != after.paragraph && !before.paragraph.RunsOn || before.isMark() {
		return after
	}
	// The piece that suits best: no check box, in the link that is asked for, and on the side that is.
	merit := func(p *Piece, side bool) int {
		total := 0
		for _, good := range []bool{!p.isMark(), !p.Sealed, p.Style.Link == s.tokens[0].style.Link, side} {
			if total *= 2; good {
				total++
			}
		}
		return total
	}
	if merit(before, s.continues) > merit(after, !s.continues) {
		return before
	}
	return after
}

func (s splice) segments(p *Paragraph, inherited markdown.Style) []Segment {
	var segments []Segment
	for i, t := range s.tokens {
		next := Segment{Kind: Added, Text: t.text, Style: s.style(t.style, inherited)}
		switch {
		case t.kind == marker && t.own:
			next = Segment{Kind: ownMarker}
		case t.kind == marker:
			next = Segment{Kind: newMarker, like: t.paragraph}
		case t.kind == wrap:
			next.Text = "\n"
		case t.kind != newline:
		case strings.Count(t.text, "\n") > 1 || p.Tight || i+1 < len(s.tokens) && s.tokens[i+1].kind == marker:
			next, inherited = Segment{Kind: Split}, markdown.Style{}
		default:
			next.Text = t.text[strings.IndexByte(t.text, '\n'):]
		}
		if last := len(segments) - 1; last >= 0 && next.Kind == Added && segments[last].Kind == Added && segments[last].Style == next.Style {
			segments[last].Text += next.Text
		} else {
			segments = append(segments, next)
		}
	}
	return segments
}

// style is what the Markdown asks for, in those parts that it speaks of.
func (s splice) style(asked, inherited markdown.Style) markdown.Style {
	if asked.Link == "" && s.stated.Link == "" {
		asked.Link = inherited.Link
	}
	if !asked.Strike && !s.stated.Strike {
		asked.Strike = inherited.Strike
	}
	if !asked.Superscript && !asked.Subscript && !s.stated.Superscript && !s.stated.Subscript {
		asked.Superscript, asked.Subscript = inherited.Superscript, inherited.Subscript
	}
	return asked
}
