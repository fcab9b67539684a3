package word

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// document is what the stories of one file share.
type document struct {
	main      *drawing.Source
	styles    *styles
	numbering *numbering
	// embedded is set for a document that is inside another.
	embedded bool

	boxes    *counters
	sections []*xmltree.Node
	notes    []note
	labels   map[note]string
	// references holds each note's marks, if the document is being edited.
	references map[note][]*retext.Piece
	counts     map[string]int // of notes, by kind
	// quoted holds the start of the text that each comment is on, by its id.
	quoted map[string]string
	// stories holds the root of each part with text, and ids the ids in them, once one is needed.
	stories []*xmltree.Node
	ids     map[string]bool
}

type note struct {
	kind string // "footnote" or "endnote"
	id   string
}

// read is a [retext.Reader].
func read(p *opc.Package, editable *retext.Document) ([]string, error) {
	reading := &drawing.Reading{Package: p, Editable: editable}
	draft := readDocument(reading, false)
	if reading.Err != nil {
		return nil, reading.Err
	}
	if draft.Empty() {
		draft.Paragraph("(This document has no text.)")
	}
	return []string{strings.Join(draft.Lines(), "\n")}, nil
}

// readDocument gives the headers, the body, the notes, the footers and the comments.
func readDocument(reading *drawing.Reading, embedded bool) *markdown.Draft {
	d := &document{
		main: reading.Open(reading.Package.Main), embedded: embedded,
		labels: map[note]string{}, references: map[note][]*retext.Piece{}, counts: map[string]int{}, quoted: map[string]string{},
	}
	if reading.Err == nil && d.main.Root.Name() != "w:document" {
		reading.Err = opc.Damaged(d.main.Name, errors.New("it is not a Word document"))
	}
	d.styles = newStyles(d.main.Related("styles").Root)
	d.numbering = newNumbering(d.main.Related("numbering").Root, d.styles)

	d.stories = append(d.stories, d.main.Root)
	var body, out markdown.Draft
	for n := range d.main.Root.All("w:body") {
		d.story(d.main).blocks(&body, n)
	}
	d.margins(&out, "w:headerReference", "Header")
	out.Append(&body)
	d.writeNotes(&out)
	d.margins(&out, "w:footerReference", "Footer")
	d.writeComments(&out)
	var all markdown.Draft
	all.Paragraph(d.revisionNotice())
	all.Append(&out)
	return &all
}

// aside reads a story other than the body.
func (d *document) aside(source *drawing.Source, n *xmltree.Node) *markdown.Draft {
	if !slices.Contains(d.stories, source.Root) {
		d.stories = append(d.stories, source.Root)
	}
	var draft markdown.Draft
	d.story(source).blocks(&draft, n)
	return &draft
}

// margins writes each different header or footer once, unless it is only a page number.
func (d *document) margins(out *markdown.Draft, reference, label string) {
	seen := map[string]*xmltree.Node{}
	for _, section := range slices.Clone(d.sections) {
		for n := range section.All(reference) {
			part := d.main.OpenOnce(d.main.Rels.ByID(n.Rel("id")).Target)
			draft := d.aside(part, part.Root)
			text := markdown.Untagged(draft.Flat())
			pageNumber := len(text) < 8 && strings.Trim(text, "0123456789- ") == "" && strings.Contains(part.Root.XML(), "PAGE")
			switch {
			case text == "" || pageNumber:
			case seen[text] != nil:
				d.main.Editable.Mirror(part.Root, seen[text])
			default:
				seen[text] = part.Root
				out.Aside(label+":", "", draft)
			}
		}
	}
}

// refer numbers a note when it is first referred to, and gives its mark.
func (d *document) refer(n note) string {
	if d.labels[n] == "" {
		d.counts[n.kind]++
		d.labels[n] = fmt.Sprintf("[^%s%d]", map[string]string{"endnote": "e"}[n.kind], d.counts[n.kind])
		d.notes = append(d.notes, n)
	}
	return d.labels[n]
}

func (d *document) writeNotes(out *markdown.Draft) {
	for _, kind := range []string{"footnote", "endnote"} {
		if d.counts[kind] == 0 {
			continue
		}
		part := d.main.Related(kind + "s")
		byID := map[string]*xmltree.Node{}
		for n := range part.Root.Children() {
			byID[n.Attr("id")] = n
		}
		for i := 0; i < len(d.notes); i++ { // A note can refer to another.
			if n := d.notes[i]; n.kind == kind {
				out.Aside(d.labels[n]+":", "    ", d.aside(part, byID[n.id]))
				if marks := d.references[n]; len(marks) == 1 && !insertedByOther(marks[0].Node) {
					marks[0].Owns, marks[0].OwnedPart = byID[n.id], part.Name
				}
			}
		}
	}
}

func (d *document) writeComments(out *markdown.Draft) {
	part := d.main.Related("comments")
	var comments markdown.Draft
	for n := range part.Root.All("w:comment") {
		label := cmp.Or(n.Attr("author"), "Unknown")
		if part.Locked = nil; label != author {
			part.Locked = drawing.LockedComment(label)
		}
		text := d.aside(part, n).Flat()
		if text == "" {
			continue
		}
		if quoted := strings.TrimSpace(markdown.OneLine(d.quoted[n.Attr("id")])); quoted != "" {
			label += `, on "` + drawing.Clip(quoted, maxQuoted) + `"`
		}
		comments.Item(0, "", label+": "+text)
	}
	if !comments.Empty() {
		out.Paragraph("Comments:")
		out.Append(&comments)
	}
}
