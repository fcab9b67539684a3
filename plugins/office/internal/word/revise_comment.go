package word

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

func (e *editor) comment(op paged.Operation) error {
	m, err := e.findParagraph("at", op.At)
	if err != nil {
		return err
	}
	if root := m.Holder.Root().Name(); root == "w:hdr" || root == "w:ftr" || m.Holder.Ancestor("w:txbxContent") != nil {
		return sdk.Errorf(sdk.Unsupported, "Word has no comments in a header, a footer or a text box").WithHint("comment on the body's text beside it")
	}
	part, id := e.side("comments", ""), e.unusedID()
	e.place = place{part: part.name, root: part.root, body: new(e.styles.look(e.styles.named("annotation text", "paragraph"))), width: 4 * indentStep}
	blocks := e.blocks(e.prepare(markdown.Parse(*op.Text)))
	if len(blocks) == 0 {
		return cmp.Or[error](e.err, sdk.Errorf(sdk.InvalidArgument, "text has nothing to say"))
	}
	var properties string
	if style := e.styles.named("annotation reference", "character"); style != "" {
		properties = "<w:rPr><w:rStyle" + val(style) + "/></w:rPr>"
	}
	blocks[0].content = "<w:r>" + properties + "<w:annotationRef/></w:r>" + blocks[0].content
	e.extend(part, fmt.Sprintf(`<w:comment w:id="%s" w:author="%s" w:date="%s" w:initials="%s">%s</w:comment>`,
		id, xmltree.Escape(e.author), e.now, xmltree.Escape(initials(e.author)), e.render(endedByParagraph(blocks))))
	e.anchor(m, id, "<w:r>"+properties+`<w:commentReference w:id="`+id+`"/></w:r>`)
	return nil
}

func initials(name string) string {
	var letters []rune
	for word := range strings.FieldsSeq(name) {
		letters = append(letters, []rune(word)[0])
	}
	return string(letters[:min(len(letters), 9)]) // Word's limit
}

// A cut is a place in a run's text where XML goes: after so many characters of a child.
type cut struct {
	child      *xmltree.Node
	characters int
	xml        string
}

// anchor puts the bounds of a comment around a match. The reference follows outside any
// link or tracked change, so that the comment does not go with one of those.
func (e *editor) anchor(m retext.Match, id, reference string) {
	cuts := map[*xmltree.Node][]cut{}
	for i, bound := range []struct {
		piece *retext.Piece
		at    int
		xml   string
	}{{m.First, m.Start, `<w:commentRangeStart w:id="` + id + `"/>`}, {m.Last, m.End, `<w:commentRangeEnd w:id="` + id + `"/>`}} {
		p, isEnd := bound.piece.Paragraph().Node, i == 1
		outermost, whole := enclosing(bound.piece.Node, p)
		if isEnd && (outermost == nil || outermost == cmp.Or(whole, bound.piece.Node.Parent())) {
			bound.xml, reference = bound.xml+reference, ""
		}
		switch run := bound.piece.Node.Parent(); {
		case outermost == nil:
			cuts[p] = append(cuts[p], cut{xml: bound.xml})
		case whole != nil && isEnd:
			e.edit(p, whole.After(bound.xml))
		case whole != nil:
			e.edit(p, whole.Before(bound.xml))
		default:
			cuts[run] = append(cuts[run], cut{bound.piece.Node, utf8.RuneCountInString(bound.piece.Text[:min(bound.at, len(bound.piece.Text))]), bound.xml})
		}
		if isEnd && reference != "" {
			e.edit(p, outermost.After(reference))
		}
	}
	for n, all := range cuts {
		if n.Name() == "w:r" {
			e.edit(n, n.Replace(e.cutRun(n, all)))
			continue
		}
		var xml string
		for _, c := range all {
			xml += c.xml
		}
		e.edit(n, n.Append(xml))
	}
}

// enclosing gives the child of a paragraph that holds an element and, unless the element's run can
// be cut, the outermost element around it that a comment must take whole, such as a content control.
func enclosing(n, p *xmltree.Node) (outermost, whole *xmltree.Node) {
	if n.Parent().Name() != "w:r" {
		whole = n
	}
	for inner := n; inner != nil && inner != p; inner = inner.Parent() {
		if outermost = inner; inner != n && inner != n.Parent() && (!mayRepeat(inner) || inner.Name() == "w:r") {
			whole = inner
		}
	}
	return outermost, whole
}

// cutRun is a run as several, with XML between them.
func (e *editor) cutRun(run *xmltree.Node, cuts []cut) string {
	var xml, content string
	properties := run.Child("w:rPr").XML()
	flush := func(between string) {
		if content != "" {
			xml += run.With(properties + content)
			content, properties = "", e.renumbered(properties)
		}
		xml += between
	}
	for n := range run.Children() {
		own := slices.DeleteFunc(slices.Clone(cuts), func(c cut) bool { return c.child != n })
		text, done := []rune(newlines.Replace(n.Text())), 0
		switch {
		case n.Name() == "w:rPr":
		case len(own) > 0 && n.Name() == "w:t":
			for _, c := range own {
				at := min(c.characters, len(text))
				content += runContent(n, "t", string(text[done:at]))
				done = at
				flush(c.xml)
			}
			content += runContent(n, "t", string(text[done:]))
		default:
			if len(own) > 0 && own[0].characters == 0 {
				flush(own[0].xml)
				own = own[1:]
			}
			content += n.XML()
			for _, c := range own {
				flush(c.xml)
			}
		}
	}
	flush("")
	return xml
}
