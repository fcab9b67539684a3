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
	"github.com/paddock-mcp/paddock/sdk"
)

// document is what the stories of one file share.
type document struct {
	main      *drawing.Source
	styles    *styles
	numbering *numbering
	// embedded is set for a document that is inside another.
	embedded bool
	view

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
	parts   map[*xmltree.Node]string // their names
	ids     map[string]bool

	// The rest is set if the document is being edited. Tracks says whether edits are tracked.
	author  string
	tracks  bool
	now     string // the date of new changes
	outline []*entry
	entries map[*xmltree.Node]*entry
	// before holds the paragraph in front of each block that is yet to be read.
	before map[*xmltree.Node]*entry
}

type note struct {
	kind string // "footnote" or "endnote"
	id   string
}

// A view says how tracked changes are read and made.
type view struct {
	// showsChanges marks them in the text, which otherwise reads as if they were accepted.
	showsChanges bool
	tracking     sdk.Tracking
	// onTracking, unless it is nil, is told the author if edits are tracked.
	onTracking func(author string)
}

// read is a [retext.Reader].
func (v view) read(p *opc.Package, editable *retext.Document) ([]string, error) {
	_, text, err := v.open(p, editable)
	return []string{text}, err
}

// open reads a file, and gives its Markdown.
func (v view) open(p *opc.Package, editable *retext.Document) (*document, string, error) {
	reading := &drawing.Reading{Package: p, Editable: editable}
	d, draft := readDocument(reading, v, false)
	if reading.Err != nil {
		return nil, "", reading.Err
	}
	if draft.Empty() {
		draft.Paragraph("(This document has no text.)")
	}
	if d.tracks {
		d.guardUntrackable()
	}
	return d, strings.Join(draft.Lines(), "\n"), nil
}

// readDocument gives the headers, the body, the notes, the footers and the comments.
func readDocument(reading *drawing.Reading, v view, embedded bool) (*document, *markdown.Draft) {
	d := &document{
		main: reading.Open(reading.Package.Main), embedded: embedded, view: v,
		labels: map[note]string{}, references: map[note][]*retext.Piece{}, counts: map[string]int{}, quoted: map[string]string{},
		parts: map[*xmltree.Node]string{}, entries: map[*xmltree.Node]*entry{}, before: map[*xmltree.Node]*entry{},
	}
	if reading.Err == nil && d.main.Root.Name() != "w:document" {
		reading.Err = opc.Damaged(d.main.Name, errors.New("it is not a Word document"))
	}
	d.setUpTracking()
	d.styles = newStyles(d.main.Related("styles").Root)
	d.numbering = newNumbering(d.main.Related("numbering").Root, d.styles)

	d.addStory(d.main)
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
	return d, &all
}

func (d *document) addStory(source *drawing.Source) {
	if _, known := d.parts[source.Root]; !known {
		d.stories, d.parts[source.Root] = append(d.stories, source.Root), source.Name
	}
}

// aside reads a story other than the body.
func (d *document) aside(source *drawing.Source, n *xmltree.Node) *markdown.Draft {
	d.addStory(source)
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
				if marks := d.references[n]; len(marks) == 1 && !d.mustTrack(marks[0].Node) {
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
		if part.Locked = nil; label != d.author {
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
