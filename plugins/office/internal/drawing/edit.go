package drawing

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// dialect edits DrawingML text, where a piece is a whole run, field or break.
type dialect struct{ bulleted bool }

type rewriter struct {
	retext.Change
	looks []retext.Look // of the paragraphs that are yet to start
}

// Rewrite leaves an empty paragraph if all are gone, since a text body must have one.
func (dialect) Rewrite(c retext.Change) ([]xmltree.Edit, error) {
	looks := slices.Clone(c.Looks[1:])
	for _, a := range slices.Concat(c.Before, c.After) {
		looks = append(looks, a.Look)
	}
	if slices.ContainsFunc(looks, func(l retext.Look) bool { return l.Plain && l.Like.Heading }) {
		return nil, sdk.Errorf(sdk.InvalidArgument, "a new paragraph there would be part of the slide's title").
			WithHint("add it to other text on the slide, or use a single newline for a second line of the title")
	}
	w, r := retext.NewWriter(c), &rewriter{c, c.Looks}
	var nested []xmltree.Edit
	w.WriteString(r.additions(c.Before) + r.start(true))
	var trailing *xmltree.Node
	for _, p := range c.Paragraphs {
		changed := map[*xmltree.Node]*retext.Piece{}
		for _, piece := range p.Pieces {
			switch {
			case !piece.Changed() && !p.Gone:
			case piece.Node.Parent() == p.Node:
				changed[piece.Node] = piece
			default:
				nested = append(nested, piece.Node.Replace(r.piece(piece)))
			}
		}
		for n := range p.Node.Children() {
			switch {
			case changed[n] != nil:
				w.WriteString(r.piece(changed[n]))
			case n.Name() != "a:pPr" && n.Name() != "a:endParaRPr":
				w.Keep(n)
			}
		}
		if w.WriteString(r.piece(&p.Mark)); !p.Gone || p == c.Leader {
			trailing = p.Node.Child("a:endParaRPr")
		}
	}
	w.WriteString(trailing.XML() + c.Leader.Node.EndTag() + r.additions(c.After))
	return append(w.Edits(), nested...), nil
}

func (r *rewriter) start(own bool) string {
	look := r.looks[0]
	r.looks = r.looks[1:]
	return r.StartTag(own) + paragraphProperties(look)
}

func paragraphProperties(look retext.Look) string {
	p := look.Like.Node
	if !look.Plain || look.Like.Dialect != (dialect{bulleted: true}) {
		return p.Child("a:pPr").XML()
	}
	return fmt.Sprintf(`<%s marL="0" lvl="%d" indent="0"><%s/></%[1]s>`, p.Qualify("pPr"), Level(p), p.Qualify("buNone"))
}

func (r *rewriter) additions(all []retext.Addition) string {
	var xml strings.Builder
	for _, a := range all {
		xml.WriteString(r.StartTag(false) + paragraphProperties(a.Look))
		if a.Like != a.Piece.Paragraph() && len(a.Like.Pieces) > 0 {
			a.Piece = a.Like.Pieces[0]
		}
		for _, s := range a.Segments {
			xml.WriteString(textRuns(r.Leader.Node, restyled(a.Piece, s.Style), s.Text))
		}
		xml.WriteString(r.Leader.Node.EndTag())
	}
	return xml.String()
}

// piece turns an edited field into plain text, or PowerPoint would put its value back.
func (r *rewriter) piece(piece *retext.Piece) string {
	if piece.Paragraph().Gone {
		return ""
	}
	like := cmp.Or(piece.Node, r.Leader.Node)
	stored := []rune(cmp.Or(breaks.Replace(piece.Node.Child("a:t").Text()), "\n")) // as its font needs it
	var xml, properties, text string
	add := func(next, more string) {
		if next != properties {
			xml, properties, text = xml+textRuns(like, properties, text), next, ""
		}
		text += more
	}
	for _, s := range piece.Now() {
		switch count := min(utf8.RuneCountInString(s.Text), len(stored)); {
		case s.Kind == retext.Split:
			xml, text = xml+textRuns(like, properties, text)+r.Leader.Node.EndTag()+r.start(false), ""
		case s.Kind == retext.Added:
			add(restyled(piece, s.Style), s.Text)
		case s.Kind == retext.Kept && piece.Node != nil:
			add(piece.Node.Child("a:rPr").XML(), string(stored[:count]))
			fallthrough
		default:
			stored = stored[count:]
		}
	}
	return xml + textRuns(like, properties, text)
}

// textRuns is text as runs and breaks in the namespace of an element.
func textRuns(like *xmltree.Node, properties, text string) string {
	element := func(name, content string) string {
		return like.SiblingTag(name) + content + "</" + like.Qualify(name) + ">"
	}
	var xml strings.Builder
	for segment, separator := range retext.Segments(text, "\n") {
		if t := like.Qualify("t"); segment != "" {
			xml.WriteString(element("r", properties+"<"+t+">"+xmltree.Escape(segment)+"</"+t+">"))
		}
		if separator != "" {
			xml.WriteString(element("br", properties))
		}
	}
	return xml.String()
}

var styleAttributes = regexp.MustCompile(`\s(strike|baseline)\s*=\s*("[^"]*"|'[^']*')`)

// restyled is the a:rPr for new text that is like a piece, but has the style and
// no font that would draw letters as signs.
func restyled(piece *retext.Piece, style markdown.Style) string {
	p := piece.Paragraph().Node
	model := piece.Node.Child("a:rPr")
	if piece.Node == nil {
		model = p.Child("a:endParaRPr")
	}
	dropped := func(n *xmltree.Node) bool {
		return n.Name() == "a:hlinkClick" && style.Link != piece.Style.Link || n.Name() == "a:latin" && IsSymbolFont(n.Attr("typeface"))
	}
	children := slices.Collect(model.Children())
	if style == piece.Style && model.Name() != "a:endParaRPr" && !slices.ContainsFunc(children, dropped) {
		return model.XML()
	}
	xml := "<" + p.Qualify("rPr")
	if model != nil {
		xml += styleAttributes.ReplaceAllString(strings.TrimSuffix(model.OpeningTag()[1+len(model.SourceName()):], ">"), "")
	}
	switch {
	case style.Strike:
		xml += ` strike="sngStrike"`
	case piece.Style.Strike:
		xml += ` strike="noStrike"`
	}
	switch {
	case style.Superscript:
		xml += ` baseline="30000"`
	case style.Subscript:
		xml += ` baseline="-25000"`
	case piece.Style.Superscript || piece.Style.Subscript:
		xml += ` baseline="0"`
	}
	xml += ">"
	for _, n := range slices.DeleteFunc(children, dropped) {
		xml += n.XML()
	}
	return xml + "</" + p.Qualify("rPr") + ">"
}
