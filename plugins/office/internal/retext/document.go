// Package retext replaces the visible text of Word and PowerPoint documents.
//
// Text is matched as a person reads it, across runs and adjacent paragraphs.
// Only the words that differ are rewritten, so the others keep their formatting,
// and the XML around them stays byte for byte.
package retext

import (
	"iter"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// NewParagraph stands in the text given to [Dialect.Rewrite] where a paragraph
// is to be split. A newline there is a line break.
const NewParagraph = "\r"

// A Dialect knows how one vocabulary of XML stores text.
type Dialect interface {
	// Rewrite makes a piece of a paragraph hold other text. Last tells whether the
	// paragraph's mark comes next.
	Rewrite(paragraph *xmltree.Node, piece Piece, text string, last bool) []xmltree.Edit
	// LinesAreParagraphs reports whether the paragraph is read with no blank line
	// after it, so that a single newline in it means a new paragraph.
	LinesAreParagraphs(paragraph *xmltree.Node) bool
}

// Piece is an element and the text that it shows.
type Piece struct {
	Node *xmltree.Node
	Text string
}

// Paragraph is a w:p or a:p element with its visible text.
type Paragraph struct {
	Part    string
	Node    *xmltree.Node
	Pieces  []Piece
	Dialect Dialect
	// Mirror marks a copy that is kept for other programs to show. It is changed
	// along with the original, but does not count as a match.
	Mirror bool
	// RunsOn is set if a tracked change deletes the paragraph's mark.
	RunsOn bool
}

// Document is the text that can be edited. The zero value is empty.
type Document struct {
	flows []*flow
	// awaited holds, by the element that follows it, each flow that may go on.
	awaited map[*xmltree.Node]*flow
}

// A flow is a stretch of adjacent paragraphs. A match lies within one.
type flow struct{ paragraphs []*paragraph }

type paragraph struct {
	Paragraph
	// now holds the present text of each piece, and last that of the paragraph's
	// mark: a newline, or nothing once it has been joined to the next.
	now []string
}

func (p *paragraph) joined() bool { return p.now[len(p.Pieces)] == "" && !p.RunsOn }
func (p *paragraph) empty() bool  { return strings.Join(p.now[:len(p.Pieces)], "") == "" }

// Add appends a paragraph. Those of one story must come in order.
func (d *Document) Add(p Paragraph) {
	f := d.awaited[p.Node]
	if f == nil {
		f = &flow{}
		d.flows = append(d.flows, f)
	}
	delete(d.awaited, p.Node)
	now := make([]string, 0, len(p.Pieces)+1)
	for _, piece := range p.Pieces {
		now = append(now, piece.Text)
	}
	mark := "\n"
	if p.RunsOn {
		mark = ""
	}
	f.paragraphs = append(f.paragraphs, &paragraph{p, append(now, mark)})

	next := p.Node.Next()
	for strings.HasPrefix(next.Local(), "bookmark") {
		next = next.Next()
	}
	if next.Name() == p.Node.Name() && properties(p.Node).Child("w:sectPr") == nil {
		if d.awaited == nil {
			d.awaited = map[*xmltree.Node]*flow{}
		}
		d.awaited[next] = f
	}
}

func properties(paragraph *xmltree.Node) *xmltree.Node {
	return paragraph.Child(paragraph.Name() + "Pr")
}

// Changes gives the new content of each part that was changed.
func (d *Document) Changes() map[string][]byte {
	edits, inPart := map[string][]xmltree.Edit{}, map[string]*xmltree.Node{}
	for _, f := range d.flows {
		if found := f.edits(); len(found) > 0 {
			first := f.paragraphs[0]
			edits[first.Part], inPart[first.Part] = append(edits[first.Part], found...), first.Node
		}
	}
	changes := map[string][]byte{}
	for part, n := range inPart {
		changes[part] = []byte(xmltree.Splice(n, edits[part]...))
	}
	return changes
}

func (f *flow) edits() []xmltree.Edit {
	// The last paragraph has nothing to be joined to. If it was deleted with its
	// mark, the mark before it goes instead.
	if last := len(f.paragraphs) - 1; f.paragraphs[last].joined() && f.paragraphs[last].empty() {
		for _, p := range slices.Backward(f.paragraphs) {
			if !p.joined() || !p.empty() {
				p.now[len(p.Pieces)] = ""
				break
			}
		}
	}
	var edits []xmltree.Edit
	start := 0
	for i, p := range f.paragraphs {
		edits = append(edits, p.rewrites()...)
		if !p.joined() || i == len(f.paragraphs)-1 {
			if i > start {
				edits = append(edits, join(f.paragraphs[start:i+1])...)
			}
			start = i + 1
		}
	}
	return edits
}

func (p *paragraph) rewrites() []xmltree.Edit {
	var edits []xmltree.Edit
	for i, piece := range p.Pieces {
		if p.now[i] != piece.Text {
			last := p.now[len(p.Pieces)] != "" && !slices.ContainsFunc(p.now[i+1:len(p.Pieces)], func(text string) bool { return text != "" })
			edits = append(edits, p.Dialect.Rewrite(p.Node, piece, p.now[i], last)...)
		}
	}
	return edits
}

// join makes one paragraph of several, in the style of the first that still has
// text. Whatever else they hold, such as pictures and bookmarks, is kept.
func join(group []*paragraph) []xmltree.Edit {
	var nodes []*xmltree.Node
	for _, p := range group {
		nodes = append(nodes, p.Node)
	}
	last := nodes[len(nodes)-1]
	leader := last
	markMatters := group[len(group)-1].RunsOn || properties(last).Child("w:sectPr") != nil
	if at := slices.IndexFunc(group, func(p *paragraph) bool { return !p.empty() }); at >= 0 && !markMatters {
		leader = nodes[at]
	}
	var edits []xmltree.Edit
	for i, n := range nodes {
		var startTag, endTag string
		if i == 0 {
			startTag = leader.FreshTag(nodes...) + properties(leader).XML()
		}
		if n == last {
			endTag = leader.EndTag()
		} else if trailing := n.Child("a:endParaRPr"); trailing != nil {
			edits = append(edits, trailing.Replace(""))
		}
		if own := properties(n); own != nil {
			edits = append(edits, own.Replace(""))
		}
		edits = append(edits, n.Retag(startTag, endTag)...)
	}
	return edits
}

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
