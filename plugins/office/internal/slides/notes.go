package slides

import (
	"cmp"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// setNotes replaces a slide's speaker notes. Each line of the text is a paragraph.
func (p *presentation) setNotes(_ *paged.Revision, op paged.Operation) error {
	slide, err := p.open(*op.Slide)
	if err != nil {
		return err
	}
	var t topic
	for _, b := range markdown.Parse(strings.NewReplacer("\r\n", "  \n", "\n", "  \n").Replace(*op.Text)) {
		t.addNote(noteText(b))
	}
	w, notes := writer{p, slide.Name, slide.Root.Find("a:rPr").Attr("lang")}, p.keep(slide.Related("notesSlide"))
	switch {
	case notes.Root != nil:
		w.part = notes.Name
		return w.replaceNotes(notes, t.notes)
	case notes.Err != nil || t.notes == nil:
		return notes.Err
	}
	p.pkg.Unrelate(slide.Name, slide.Rels.First("notesSlide").ID) // There may be one that leads nowhere.
	return w.addNotes(t.notes)
}

func (w writer) notesText(lines []string, m model) string {
	var xml strings.Builder
	for _, line := range lines {
		spans := []markdown.Span{{Text: line}}
		xml.WriteString(w.paragraph("<a:pPr"+direction(spans, false)+"/>", spans, lookOf(m.run)))
	}
	return cmp.Or(xml.String(), "<a:p/>")
}

func (w writer) replaceNotes(notes *drawing.Source, lines []string) error {
	shapes, s := notes.Root.Child("p:cSld", "p:spTree"), canvas{writer: w}
	for shape := range shapes.All("p:sp") {
		if body := shape.Child("p:txBody"); placeholder(shape).Attr("type") == "body" && body != nil {
			m := modelOf(body.Child("a:p"))
			return w.change(notes, body.Replace(textBody(w.copy(body.Child("a:bodyPr")), w.copy(body.Child("a:lstStyle")), w.notesText(lines, m))))
		}
	}
	if shapes == nil || lines == nil {
		return nil
	}
	for identity := range shapes.Descendants("p:cNvPr") {
		s.lastID = max(s.lastID, identity.Int("id", 0))
	}
	s.notesBody(w.template(notes.Rels.First("notesMaster").Target), lines)
	edit := shapes.Append(s.xml.String())
	if extensions := shapes.Child("p:extLst"); extensions != nil {
		edit = extensions.Before(s.xml.String())
	}
	return w.change(notes, edit)
}

func (s *canvas) notesBody(master *template, lines []string) {
	attributes := cmp.Or(placeholderAttributes(placeholder(master.byType["body"])), `type="body" idx="1"`)
	s.placeholder("Notes", attributes, "", textBody("", "", s.notesText(lines, model{})))
}

// addNotes makes the notes page of the writer's slide.
func (w writer) addNotes(lines []string) error {
	master, err := w.notesMaster()
	if err != nil {
		return err
	}
	s := canvas{writer: writer{w.presentation, w.freeName("notesSlides/notesSlide%d.xml"), w.language}}
	s.placeholder("Slide Image", `type="sldImg"`, "", "")
	s.notesBody(w.template(master), lines)
	w.pkg.AddXML(s.part, mediaTypes+"notesSlide+xml", s.root("p:notes", "", "", ""))
	w.pkg.Relate(s.part, "notesMaster", master)
	w.pkg.Relate(s.part, "slide", w.part)
	w.pkg.Relate(w.part, "notesSlide", s.part)
	return nil
}

// notesMaster names the part that notes pages are based on, which is made if there is none.
func (p *presentation) notesMaster() (string, error) {
	rels, err := p.pkg.Rels(p.pkg.Main)
	if name := rels.First("notesMaster").Target; err != nil || p.pkg.Has(name) {
		return name, err
	}
	root, err := p.pkg.Parse(p.pkg.Main)
	if err != nil {
		return "", err
	}
	name := p.freeName("notesMasters/notesMaster%d.xml")
	p.pkg.Unrelate(p.pkg.Main, rels.First("notesMaster").ID)
	p.pkg.AddXML(name, mediaTypes+"notesMaster+xml", p.spelled(fixedPart("notes-master.xml")))
	theme := p.freeName("theme/theme%d.xml") // Masters may not share one.
	p.pkg.AddXML(theme, themeType, p.spelled(fixedPart("theme.xml")))
	p.pkg.Relate(name, "theme", theme)

	list := `<p:notesMasterIdLst><p:notesMasterId r:id="` + p.pkg.Relate(p.pkg.Main, "notesMaster", name) + `"/></p:notesMasterIdLst>`
	edits := []xmltree.Edit{afterLists(root, list, "p:sldMasterIdLst")}
	if old := root.Child("p:notesMasterIdLst"); old != nil {
		edits = append(edits, old.Replace(""))
	}
	p.splice(p.pkg.Main, root, edits...)
	return name, nil
}
