package sheet

import (
	"cmp"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/notes"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// annotations gives what a sheet shows besides its cells' values. A range gets
// only what belongs to its cells.
func annotations(b *book.Book, sheet *book.Sheet, s selection) ([]string, error) {
	a := annotator{Source: &drawing.Source{Reading: &drawing.Reading{Package: b.Package}, Name: sheet.Part, Root: sheet.Frame}, area: s.area}
	var merged notes.List
	for _, area := range sheet.Merged() {
		if s.area.Contains(area.From) {
			merged.Add("Merged cells", area.String())
		}
	}
	a.out.Paragraph(merged.String())
	if sheet.Extras != nil {
		a.extras(sheet.Extras, s.ranged)
	}
	if sheet.Frame == nil {
		return a.out.Lines(), a.Err
	}
	if a.Rels, a.Err = b.Package.Rels(sheet.Part); a.Err != nil {
		return nil, a.Err
	}
	a.links()
	a.comments(b)
	if !s.ranged {
		a.drawings()
		a.margins()
	}
	return a.out.Lines(), a.Err
}

type annotator struct {
	*drawing.Source
	area a1.Area
	out  markdown.Draft
}

// note adds a line about the cells that n refers to, if they were asked for.
func (a *annotator) note(n *xmltree.Node, kind, author, text string) {
	if area, ok := a1.ParseArea(n.Attr("ref")); ok {
		a.noteOn(area, kind, author, text)
	}
}

func (a *annotator) noteOn(area a1.Area, kind, author, text string) {
	if !a.area.Contains(area.From) || strings.TrimSpace(text) == "" {
		return
	}
	if author != "" && !strings.HasPrefix(text, author) {
		author = " by " + author
	} else {
		author = ""
	}
	a.Spend(len(author) + len(text))
	if a.Err == nil {
		a.out.Item(0, "", kind+" on "+area.String()+author+": "+markdown.OneLine(text))
	}
}

// extras does for a sheet from another format what the methods below do.
func (a *annotator) extras(e *book.Extras, ranged bool) {
	for _, kind := range []string{"Link", "Comment"} {
		for _, n := range e.Notes {
			if n.Kind == kind {
				a.noteOn(n.Area, kind, n.Author, n.Text)
			}
		}
	}
	if !ranged {
		a.out.Append(&e.Drawn)
		a.margin("Header: ", e.Header)
		a.margin("Footer: ", e.Footer)
	}
}

func (a *annotator) links() {
	for link := range a.Root.Child("x:hyperlinks").Children() {
		a.note(link, "Link", "", a.Address(link.Rel("id")))
	}
}

func (a *annotator) comments(b *book.Book) {
	threaded := map[string]bool{}
	if threads := a.Related("threadedComment").Root; threads != nil {
		people := map[string]string{}
		for person := range a.Open(b.Rels.First("person").Target).Root.Children() {
			people[person.Attr("id")] = person.Attr("displayName")
		}
		for comment := range threads.Children() {
			threaded[comment.Attr("ref")] = true
			a.note(comment, "Comment", people[comment.Attr("personId")], comment.First().Text())
		}
	}

	list, authors := a.Related("comments").Root, map[int]string{}
	for author := range list.Child("x:authors").Children() {
		authors[len(authors)] = author.Text()
	}
	for comment := range list.Child("x:commentList").Children() {
		if threaded[comment.Attr("ref")] { // It has a copy here for older programs.
			continue
		}
		var text markdown.Line
		for t := range comment.Descendants("x:t") {
			if t.Ancestor("x:rPh") == nil {
				addRun(&text, t.Text(), book.FontOf(t.Parent().Child("x:rPr")))
			}
		}
		a.note(comment, "Comment", authors[comment.Int("authorId", -1)], text.Take())
	}
}

func (a *annotator) drawings() {
	part := a.Open(a.Rels.ByID(a.Root.Child("x:drawing").Rel("id")).Target)
	var walk func(*xmltree.Node)
	walk = func(n *xmltree.Node) {
		switch {
		case n.Name() == "mc:AlternateContent":
			walk(n.Alternative())
		case n.Name() == "xdr:txBody":
			a.out.Paragraph(part.Text(n))
		case n.Name() == "xdr:pic":
			about := n.Find("xdr:cNvPr")
			a.out.Paragraph(drawing.Label("image", cmp.Or(about.Attr("descr"), about.Attr("title"))))
		case !part.Graphic(&a.out, n):
			for child := range n.Children() {
				walk(child)
			}
		}
	}
	walk(part.Root)
}

// margins adds the headers and footers of the printed sheet.
func (a *annotator) margins() {
	seen := map[string]bool{}
	for n := range a.Root.Child("x:headerFooter").Children() {
		label := "Header: "
		if strings.HasSuffix(n.Local(), "Footer") {
			label = "Footer: "
		}
		if text := book.MarginText(n.Text()); !seen[label+text] {
			seen[label+text] = true
			a.margin(label, text)
		}
	}
}

func (a *annotator) margin(label, text string) {
	if text != "" && text != "Page" { // LibreOffice gives every sheet a footer with just the page number.
		a.out.Paragraph(label + text)
	}
}
