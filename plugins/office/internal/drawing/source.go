// Package drawing reads and writes what Word and PowerPoint have in common:
// DrawingML text, pictures, charts and SmartArt, equations and symbol fonts.
package drawing

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// maxText bounds the text of a document, which can be far longer than its XML
// when links and labels are used over and over.
const maxText = 64 << 20

// Reading is one pass over a document. It keeps the first error, so that the
// code that walks the document need not pass errors along.
type Reading struct {
	Package *opc.Package
	// Editable collects the paragraphs, unless it is nil.
	Editable *retext.Document
	Err      error

	opened map[string]bool
	size   int
}

// Source is a part that is being read.
type Source struct {
	*Reading
	Name string
	Root *xmltree.Node
	Rels opc.Rels
	// Mirror is set while reading a second copy of text that is shown once.
	Mirror bool
	// Locked, unless it is nil, is why the text that is being read cannot be edited.
	Locked error
}

// Open parses a part. One that is missing or damaged has a nil Root.
func (r *Reading) Open(name string) *Source {
	s := &Source{Reading: r, Name: name}
	if r.Err == nil && r.Package.Has(name) {
		if s.Root, r.Err = r.Package.ParseOptional(name); r.Err == nil {
			s.Rels, r.Err = r.Package.Rels(name)
		}
	}
	return s
}

// OpenOnce is like [Reading.Open], but a part that it opened before has a nil Root.
func (r *Reading) OpenOnce(name string) *Source {
	if r.opened[name] {
		return &Source{Reading: r, Name: name}
	}
	if r.opened == nil {
		r.opened = map[string]bool{}
	}
	r.opened[name] = true
	return r.Open(name)
}

// Within reads a package that is embedded in r's, under the same limit. Its text
// is not editable.
func (r *Reading) Within(p *opc.Package, read func(*Reading)) {
	inner := Reading{Package: p, Err: r.Err, size: r.size}
	read(&inner)
	r.Err, r.size = inner.Err, inner.size
}

// Related opens the first part that s links to with a relationship of the type.
func (s *Source) Related(relType string) *Source { return s.Open(s.Rels.First(relType).Target) }

// Add puts a piece of a paragraph on its line, counting it against the document's limit.
func (r *Reading) Add(line *markdown.Line, p *retext.Paragraph, piece retext.Piece) {
	if r.Spend(len(piece.Text) + len(piece.Style.Link)); r.Err != nil || piece.Text == "" {
		return
	}
	source := 0
	if r.Editable != nil {
		p.Pieces = append(p.Pieces, new(piece))
		source = r.Editable.Source(p.Pieces[len(p.Pieces)-1])
	}
	if piece.Object {
		line.AddVerbatim(piece.Text, source)
	} else {
		line.AddTagged(piece.Text, piece.Style, source)
	}
}

// Blank is the Markdown of a paragraph without text where that is shown, as in an
// empty cell. It is "", or a tag that lets an edit fill it.
func (r *Reading) Blank(p *retext.Paragraph) string {
	if r.Editable == nil || p == nil {
		return ""
	}
	return markdown.Tag(r.Editable.Source(&p.Mark), 0, 0)
}

// LockedComment is why someone's comment cannot be edited.
func LockedComment(author string) error {
	return sdk.Errorf(sdk.InvalidArgument, "the text is in a comment by %s, and a change to it would stand under their name", author)
}

// Spend counts bytes of text against the document's limit.
func (r *Reading) Spend(bytes int) {
	if r.size += bytes; r.size > maxText && r.Err == nil {
		r.Err = sdk.Errorf(sdk.TooLarge, "the document has more than %d MB of text", maxText>>20)
	}
}

// Record notes an editable paragraph.
func (s *Source) Record(p *retext.Paragraph) {
	if s.Editable != nil {
		p.Part, p.Locked = s.Name, s.Locked
		s.Editable.Add(p)
	}
}

// Address is where a relationship leads, if that is outside the document.
func (s *Source) Address(id string) string {
	if rel := s.Rels.ByID(id); rel.External {
		return rel.Target
	}
	return ""
}

// Graphic writes the chart or SmartArt that n refers to, and reports whether it
// is such a reference.
func (s *Source) Graphic(out *markdown.Draft, n *xmltree.Node) bool {
	switch n.Name() {
	case "c:chart", "cx:chart":
		if part := s.OpenOnce(s.Rels.ByID(n.Rel("id")).Target); part.Root != nil {
			part.chart(out, part.Root)
			shapes := s.OpenOnce(part.Rels.First("chartUserShapes").Target)
			out.Paragraph(shapes.Text(shapes.Root))
		}
	case "dgm:relIds":
		if part := s.OpenOnce(s.Rels.ByID(n.Rel("dm")).Target); part.Root != nil {
			part.diagram(out, part.Root)
			s.recordDrawn(part.Root)
		}
	default:
		return false
	}
	return true
}

// recordDrawn notes the copy of a diagram's text that is kept ready to draw.
func (s *Source) recordDrawn(model *xmltree.Node) {
	if s.Editable == nil {
		return
	}
	id := model.Child("dgm:extLst").Find("dsp:dataModelExt").Attr("relId")
	drawn := s.OpenOnce(s.Rels.ByID(id).Target)
	s.Editable.Mirror(drawn.Root, model)
	drawn.Text(drawn.Root)
}

// Label stands for something that is not text, such as "[image: a red kite]".
func Label(kind, description string) string {
	if description = strings.TrimSpace(markdown.OneLine(description)); description != "" {
		return "[" + kind + ": " + description + "]"
	}
	return "[" + kind + "]"
}

// Clip shortens text to at most so many characters, and marks the cut.
func Clip(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
