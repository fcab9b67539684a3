// Package retext replaces the visible text of Word and PowerPoint documents.
//
// Text is matched as a person reads it, across runs and adjacent paragraphs, or
// as read_file shows it, with its Markdown. Only the words that differ are
// rewritten, so the others keep their formatting, and the XML around them stays
// byte for byte.
package retext

import (
	"iter"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A Dialect knows how one vocabulary of XML stores text.
type Dialect interface {
	// Rewrite gives the edits that make a change.
	Rewrite(Change) ([]xmltree.Edit, error)
}

// Piece is an element and the text that it shows.
type Piece struct {
	Node  *xmltree.Node
	Text  string
	Style markdown.Style
	// Object is set if Text only stands for a picture, a note's mark or the like. That
	// is matched only as Markdown, and can be removed but not changed. With no Node
	// it cannot be removed either.
	Object bool
	// Owns, unless it is nil, is an element of the part OwnedPart that goes with the object.
	Owns      *xmltree.Node
	OwnedPart string
	// Sealed is set for a check box, which takes no text beside its own.
	Sealed bool
	// Unbroken is set if the paragraph cannot be split here.
	Unbroken bool

	paragraph *Paragraph
	start     int // in the flow's text
	// An edit works from the end. So many bytes of Text are yet to be looked at,
	// and tail is what has become of the others.
	head int
	tail []Segment
}

func (p *Piece) end() int { return p.start + len(p.Text) }

func (p *Piece) isMark() bool { return p == &p.paragraph.Mark }

// Paragraph is the one that the piece is in.
func (p *Piece) Paragraph() *Paragraph { return p.paragraph }

// Changed reports whether an edit touched the piece.
func (p *Piece) Changed() bool { return len(p.tail) > 0 }

// Now is what has become of the piece's text.
func (p *Piece) Now() []Segment {
	if p.head == 0 {
		return p.tail
	}
	return append([]Segment{{Text: p.Text[:p.head]}}, p.tail...)
}

// Segment is a stretch of a piece's text, or of text that is new.
type Segment struct {
	Kind Kind
	Text string // A newline in it is a line break.
	// Style is what added text is to have, whatever its piece has.
	Style markdown.Style
	like  *Paragraph
}

// Kind says what an edit does with a segment.
type Kind int

// The kinds of segment.
const (
	Kept Kind = iota
	Removed
	Added
	Split // the start of another paragraph
	// These stand at the start of a line, and never reach a dialect.
	ownMarker // the marker of the paragraph that is edited
	newMarker // one that asks for a paragraph like another
)

// Paragraph is a w:p or a:p element with its visible text.
type Paragraph struct {
	Part    string
	Node    *xmltree.Node
	Pieces  []*Piece
	Dialect Dialect
	// Mark stands for the paragraph's end. Text that is added to it comes after all
	// that the paragraph holds.
	Mark Piece

	Heading bool
	// Tight is set if a single newline in new text starts another paragraph.
	Tight bool
	// Holds is set if the paragraph is needed without its text, as for a floating picture.
	Holds bool
	// Revised is set if it has tracked changes or is to get some, and RunsOn if one deletes its mark.
	Revised, RunsOn bool
	// Locked, unless it is nil, is why the paragraph cannot be edited.
	Locked error

	// Emptied is set if the edit leaves no text, and Gone if the paragraph is to go for that.
	Emptied, Gone bool

	flow *flow
	// marked is set if the edit quotes its heading mark or list marker, and unmarked if it removes that.
	marked, unmarked bool
}

// Document is the text that one edit can change. The zero value is empty.
type Document struct {
	flows []*flow
	// awaited holds, by the element that follows it, each flow that may go on.
	awaited map[*xmltree.Node]*flow
	// sources holds the pieces by the number in their tags, less one.
	sources   []*Piece
	originals map[*xmltree.Node]*xmltree.Node
}

// A flow is a stretch of adjacent paragraphs.
type flow struct {
	paragraphs []*Paragraph
	pieces     []*Piece // with the marks, and without the objects
	text       strings.Builder
	splices    []splice
}

// Source gives a piece its number for [markdown.Tag].
func (d *Document) Source(p *Piece) int {
	d.sources = append(d.sources, p)
	return len(d.sources)
}

// Mirror notes that an element holds a copy of the text in another. The copy is
// changed along with the original, but does not count as a match.
func (d *Document) Mirror(mirror, original *xmltree.Node) {
	if d == nil || mirror == nil {
		return
	}
	if d.originals == nil {
		d.originals = map[*xmltree.Node]*xmltree.Node{}
	}
	d.originals[mirror] = original
}

// Twins gives the elements that stand, in each copy of some text, where n stands in the original.
func (d *Document) Twins(n *xmltree.Node) []*xmltree.Node {
	alike := func(within *xmltree.Node) []*xmltree.Node {
		return slices.DeleteFunc(slices.Collect(within.Descendants(n.Name())), func(other *xmltree.Node) bool { return storedText(other) != storedText(n) })
	}
	var twins []*xmltree.Node
	for mirror, original := range d.originals {
		if original.Holds(n) {
			if at, copies := slices.Index(alike(original), n), alike(mirror); at >= 0 && at < len(copies) {
				twins = append(twins, copies[at])
			}
		}
	}
	slices.SortFunc(twins, func(a, b *xmltree.Node) int { return a.Start() - b.Start() })
	return twins
}

func storedText(n *xmltree.Node) string {
	var text strings.Builder
	for t := range n.Walk() {
		if t.Local() == "t" || t.Local() == "delText" {
			text.WriteString(t.Text())
		}
	}
	return text.String()
}

// mirrorOf is the element around a flow that is a copy, or nil.
func (d *Document) mirrorOf(f *flow) *xmltree.Node {
	n := f.paragraphs[0].Node
	for n != nil && d.originals[n] == nil {
		n = n.Parent()
	}
	return n
}

// Add appends a paragraph. Those of one story must come in order.
func (d *Document) Add(p *Paragraph) {
	f := d.awaited[p.Node]
	if f == nil {
		f = &flow{}
		d.flows = append(d.flows, f)
	}
	delete(d.awaited, p.Node)
	if p.flow = f; !p.RunsOn {
		p.Mark.Text = "\n"
	}
	f.paragraphs = append(f.paragraphs, p)
	for _, piece := range p.all() {
		piece.paragraph, piece.start, piece.head = p, f.text.Len(), len(piece.Text)
		if !piece.Object {
			f.pieces = append(f.pieces, piece)
			f.text.WriteString(piece.Text)
		}
	}

	next := p.Node.Next()
	for strings.HasPrefix(next.Local(), "bookmark") {
		next = next.Next()
	}
	if next.Name() == p.Node.Name() && p.Node.Child("w:pPr", "w:sectPr") == nil {
		if d.awaited == nil {
			d.awaited = map[*xmltree.Node]*flow{}
		}
		d.awaited[next] = f
	}
}

// Paragraphs yields all that were added, a flow at a time.
func (d *Document) Paragraphs() iter.Seq[*Paragraph] {
	return func(yield func(*Paragraph) bool) {
		for _, f := range d.flows {
			for _, p := range f.paragraphs {
				if !yield(p) {
					return
				}
			}
		}
	}
}

// Text is the paragraph's visible text.
func (p *Paragraph) Text() string { return p.flow.text.String()[p.all()[0].start:p.Mark.start] }

// all lists the pieces and the mark.
func (p *Paragraph) all() []*Piece { return append(p.Pieces[:len(p.Pieces):len(p.Pieces)], &p.Mark) }

// Segments yields the stretches of text between any of the separators, each with
// the one that follows it, and the last with "".
func Segments(text, separators string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for rest := text; ; {
			at := strings.IndexAny(rest, separators)
			if at < 0 {
				yield(rest, "")
				return
			}
			if !yield(rest[:at], rest[at:at+1]) {
				return
			}
			rest = rest[at+1:]
		}
	}
}
