package word

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// segments writes what has become of a piece, whose run path leads to.
func (w *rewriter) segments(piece *retext.Piece, path []*xmltree.Node) {
	paragraph := piece.Paragraph()
	tracked := w.doc.mustTrack(cmp.Or(piece.Node, paragraph.Node))
	stored := []rune(piece.Text)
	if piece.Node.Name() == "w:t" {
		stored = []rune(piece.Node.Text()) // as its font needs it
	}
	var text strings.Builder // that is yet to go into the piece's own run
	flush := func() {
		if text.Len() > 0 {
			w.enter(path)
			w.WriteString(runContent(piece.Node.Parent(), "t", text.String()))
			text.Reset()
		}
	}
	defer flush()
	for _, s := range piece.Now() {
		if s.Kind == retext.Kept || s.Kind == retext.Removed {
			if piece.Node == nil {
				continue
			}
			count := min(utf8.RuneCountInString(s.Text), len(stored))
			s.Text, stored = newlines.Replace(string(stored[:count])), stored[count:]
		}
		switch removed := s.Kind == retext.Removed || paragraph.Gone; {
		case removed && tracked:
			flush()
			w.strikeOut(piece.Node, s.Text, path)
		case removed:
		case s.Kind == retext.Kept && piece.Node.Name() == "w:t":
			text.WriteString(s.Text)
		case s.Kind == retext.Kept:
			flush()
			w.keep(piece.Node, path)
			w.opened[piece.Node] = true
		case s.Kind == retext.Split:
			flush()
			w.endParagraph()
			w.enter(nil)
		case piece.Sealed:
			w.aroundBox(piece, s, path)
		case !tracked && s.Style == piece.Style && takesText(piece):
			text.WriteString(s.Text)
		default:
			flush()
			w.addRun(piece, s, path)
		}
	}
}

// takesText reports whether new text can share a piece's run: one that is no tracked
// change of format, and has no font that would draw letters as signs.
func takesText(piece *retext.Piece) bool {
	run, d := piece.Node.Parent(), dialectOf(piece.Paragraph())
	return run.Name() == "w:r" && !piece.Object && untracked(run.Child("w:rPr")) == properties(run.Child("w:rPr"), nil) &&
		!drawing.IsSymbolFont(d.doc.styles.run(d.runs, run.Child("w:rPr")).font)
}

// addRun writes new text as a run of its own, outside the wrappers that it is no part of.
func (w *rewriter) addRun(piece *retext.Piece, s retext.Segment, path []*xmltree.Node) {
	// The text of a ruby annotation is in runs of its own, inside a run.
	ruby := slices.IndexFunc(path, func(n *xmltree.Node) bool { return n.Name() == "w:rubyBase" }) + 1
	if at := slices.IndexFunc(path[ruby:], func(n *xmltree.Node) bool { return n.Name() == "w:r" }); at >= 0 {
		path = path[:ruby+at]
	}
	w.enter(slices.DeleteFunc(slices.Clone(path), func(n *xmltree.Node) bool {
		return n.Name() == "w:ins" || n.Name() == "w:moveTo" || n.Name() == "w:hyperlink" && s.Style.Link != piece.Style.Link
	}))
	inside := cmp.Or(piece.Node, piece.Paragraph().Node)
	w.WriteString(w.doc.newRun(retext.Look{Like: piece.Paragraph()}, piece, s, w.doc.mustTrack(inside) || inside.Ancestor("w:ins") != nil))
}

// strikeOut writes an element's text as a tracked deletion.
func (w *rewriter) strikeOut(element *xmltree.Node, text string, path []*xmltree.Node) {
	content := asDeleted(element)
	if element.Name() == "w:t" {
		content = runContent(element, "delText", text)
	}
	if run := element.Parent(); run.Name() == "w:r" {
		content, path = tag(run, "r", w.doc.renumbered(run.Child("w:rPr").XML())+content), path[:len(path)-1]
	}
	w.enter(path)
	w.WriteString(w.doc.revision(element.Ancestor("w:p"), "del", content))
}

// asDeleted is a child of a run as it is stored in a tracked deletion.
func asDeleted(n *xmltree.Node) string {
	switch n.Name() {
	case "w:t":
		return n.Renamed("delText")
	case "w:instrText":
		return n.Renamed("delInstrText")
	case "w:r", "w:hyperlink", "w:ruby", "w:rt", "w:rubyBase", "mc:AlternateContent", "mc:Choice", "mc:Fallback":
		return n.With(n.Rebuild(asDeleted))
	}
	return n.XML()
}

// newRun is a run that is formatted like a piece, but for the segment's style.
func (d *document) newRun(look retext.Look, like *retext.Piece, s retext.Segment, tracked bool) string {
	p, format := look.Like.Node, dialectOf(look.Like)
	model := like.Node.Parent().Child("w:rPr")
	switch {
	case look.Plain && format.format.special():
		model, format.runs = nil, runFormat{}
	case like.Node == nil || like.Sealed || like.Object || s.Style.Link == "" && (like.Style.Link != "" || like.Node.Ancestor("w:hyperlink") != nil):
		model = p.Child("w:pPr", "w:rPr") // The look of a link, a box or a note's mark does not carry on.
	}
	set := map[string]string{}
	if value(model, "w:rStyle") == placeholderStyle {
		set["w:rStyle"] = ""
	}
	has := d.styles.run(format.runs, model)
	if drawing.IsSymbolFont(has.font) {
		set["w:rFonts"] = ""
	}
	if has.hidden {
		set["w:vanish"] = setting(p, "vanish", "0")
	}
	if s.Style.Strike && !has.struck() {
		set["w:strike"] = setting(p, "strike", "1")
	} else if !s.Style.Strike && has.struck() {
		set["w:strike"], set["w:dstrike"] = setting(p, "strike", "0"), setting(p, "dstrike", "0")
	}
	if wanted := alignment(s.Style.Superscript, s.Style.Subscript); wanted != alignment(has.superscript || like.Style.Superscript, has.subscript || like.Style.Subscript) {
		set["w:vertAlign"], set["w:position"] = setting(p, "vertAlign", wanted), ""
	}
	xml := tag(p, "r", runProperties(p, model, set)+runContent(p, "t", s.Text))
	if tracked {
		return d.revision(p, "ins", xml)
	}
	return xml
}

func alignment(raised, lowered bool) string {
	switch {
	case raised:
		return "superscript"
	case lowered:
		return "subscript"
	}
	return "baseline"
}

// runContent is text as the children of a run, in the namespace of an element.
func runContent(like *xmltree.Node, holder, text string) string {
	var xml strings.Builder
	for segment, separator := range retext.Segments(text, "\t\n") {
		if segment != "" {
			xml.WriteString(strings.TrimSuffix(like.SiblingTag(holder), ">") + ` xml:space="preserve">` + xmltree.Escape(segment) + "</" + like.Qualify(holder) + ">")
		}
		if local := map[string]string{"\t": "tab", "\n": "br"}[separator]; local != "" {
			xml.WriteString(strings.TrimSuffix(like.SiblingTag(local), ">") + "/>")
		}
	}
	return xml.String()
}
