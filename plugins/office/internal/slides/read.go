package slides

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// deck is what the slides of one file share.
type deck struct {
	main      *drawing.Source
	templates map[string]*template // layouts and masters, by part
	authors   map[string]string    // of comments, by id
	// sources holds the slides, notes pages and templates that are to be changed or imitated, by their roots.
	sources map[*xmltree.Node]*drawing.Source
}

func openDeck(reading *drawing.Reading) (*deck, error) {
	d := &deck{main: reading.Open(reading.Package.Main), templates: map[string]*template{}, authors: map[string]string{}}
	if reading.Err == nil && d.main.Root.Name() != "p:presentation" {
		return nil, opc.Damaged(d.main.Name, errors.New("it is not a presentation"))
	}
	for _, relType := range []string{"commentAuthors", "authors"} {
		for author := range d.main.Related(relType).Root.Children() {
			d.authors[author.Attr("id")] = drawing.Clip(author.Attr("name"), 100)
		}
	}
	return d, reading.Err
}

// keep notes a part in sources, unless the deck is only being read.
func (d *deck) keep(part *drawing.Source) *drawing.Source {
	if d.sources != nil && part.Root != nil {
		d.sources[part.Root] = part
	}
	return part
}

// page is a slide with its layout and its master.
func (d *deck) page(part *drawing.Source) page {
	layout := d.template(part.Rels.First("slideLayout").Target)
	return page{Source: d.keep(part), layout: layout, master: d.template(layout.Rels.First("slideMaster").Target)}
}

// read is a [retext.Reader].
func read(p *opc.Package, editable *retext.Document) ([]string, error) {
	reading := &drawing.Reading{Package: p, Editable: editable}
	d, err := openDeck(reading)
	if err != nil {
		return nil, err
	}
	var pages []string
	for id := range d.main.Root.Child("p:sldIdLst").All("p:sldId") {
		draft := d.slide(len(pages)+1, reading.OpenOnce(d.main.Rels.ByID(id.Rel("id")).Target))
		const overhead = 128 // so that the number of slides is bounded too
		if reading.Spend(overhead); reading.Err != nil {
			break
		}
		pages = append(pages, strings.Join(draft.Lines(), "\n"))
	}
	if reading.Err != nil {
		return nil, reading.Err
	}
	if pages == nil {
		return []string{"(This presentation has no slides.)"}, nil
	}
	return pages, nil
}

func (d *deck) slide(number int, part *drawing.Source) *markdown.Draft {
	var out markdown.Draft
	heading := fmt.Sprint("Slide ", number)
	if switchedOff(part.Root, "show") {
		heading += " (hidden)"
	}
	out.Heading(2, heading)
	if part.Root == nil {
		out.Paragraph("(This slide is missing from the file.)")
		return &out
	}
	p := d.page(part)
	p.write(&out)
	if !switchedOff(part.Root, "showMasterSp") {
		p.layout.writeOnce(&out)
		if !switchedOff(p.layout.Root, "showMasterSp") {
			p.master.writeOnce(&out)
		}
	}

	var notes markdown.Draft
	page{Source: d.keep(part.OpenOnce(part.Rels.First("notesSlide").Target))}.write(&notes)
	if !notes.Empty() {
		out.Aside("Notes:", "", &notes)
	}
	d.comments(&out, part)
	return &out
}

func switchedOff(n *xmltree.Node, attribute string) bool {
	return n.Attr(attribute) != "" && !n.Bool(attribute)
}

// comments writes both the classic kind and the threaded one.
func (d *deck) comments(out *markdown.Draft, slide *drawing.Source) {
	var list markdown.Draft
	for _, rel := range slide.Rels.All("comments") {
		part := slide.OpenOnce(rel.Target)
		add := func(depth int, n *xmltree.Node) {
			author := cmp.Or(d.authors[n.Attr("authorId")], "Unknown")
			part.Locked = drawing.LockedComment(author)
			if text := cmp.Or(n.Child("p:text").Text(), part.Text(n.Child("p188:txBody"))); text != "" {
				list.Item(depth, "", author+": "+text)
			}
		}
		for comment := range part.Root.Children() {
			add(0, comment)
			for reply := range comment.Child("p188:replyLst").Children() {
				add(1, reply)
			}
		}
	}
	if !list.Empty() {
		out.Paragraph("Comments:")
		out.Append(&list)
	}
}
