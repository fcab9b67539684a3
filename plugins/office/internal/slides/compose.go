package slides

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/sdk"
)

//go:embed parts
var fixedParts embed.FS

const (
	mainPart        = "ppt/presentation.xml"
	masterPart      = "ppt/slideMasters/slideMaster1.xml"
	notesMasterPart = "ppt/notesMasters/notesMaster1.xml"
	coverLayout     = "ppt/slideLayouts/slideLayout1.xml"
	contentLayout   = "ppt/slideLayouts/slideLayout2.xml"
	titleOnlyLayout = "ppt/slideLayouts/slideLayout3.xml"

	mediaTypes = "application/vnd.openxmlformats-officedocument.presentationml."
	namespaces = `xmlns:a="` + drawing.Namespace + `" xmlns:r="` + opc.RelNamespace + `"` +
		` xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"`

	maxTableColumns = 75
)

// composer builds a new presentation.
type composer struct {
	pkg      opc.Builder
	pictures map[string]drawing.Picture
	slides   []string
	hasNotes bool
}

func compose(m paged.Manuscript) ([]byte, error) {
	blocks, macroEnabled, load := m.Blocks, m.Macros, m.Load
	for _, b := range blocks {
		if len(b.Align) > maxTableColumns {
			return nil, sdk.Errorf(sdk.InvalidArgument, "a table has %d columns; PowerPoint allows %d", len(b.Align), maxTableColumns)
		}
	}
	var c composer
	var err error
	topics := outline(blocks)
	var shown []markdown.Block
	for _, t := range topics {
		shown = append(shown, t.blocks...)
	}
	if c.pictures, err = drawing.StorePictures(&c.pkg, "ppt", shown, load); err != nil {
		return nil, err
	}
	for i, t := range topics {
		if t.isCover(i == 0) {
			c.cover(t)
		} else {
			c.topic(t)
		}
	}
	c.assemble(macroEnabled)
	c.pkg.Describe(m.Properties, time.Now())
	return c.pkg.Bytes()
}

func (c *composer) cover(t *topic) {
	s := c.newSlide()
	s.title(`type="ctrTitle"`, t.title, coverFrame, coverSize)
	if len(t.blocks) > 0 {
		s.placeholder("Subtitle", `type="subTitle" idx="1"`, "", func() {
			for _, b := range t.blocks {
				s.paragraph("", b.Spans, 0)
			}
		})
	}
	c.add(s, coverLayout, t.notes)
}

func (c *composer) topic(t *topic) {
	for i, body := range paginate(unitsOf(t.blocks)) {
		s, title, notes := c.newSlide(), t.title, t.notes
		if i > 0 {
			notes = nil
			if len(title) > 0 {
				title = append(slices.Clone(title), markdown.Span{Text: fmt.Sprintf(" (%d)", i+1)})
			}
		}
		s.title(`type="title"`, title, titleFrame, titleSize)
		layout := titleOnlyLayout
		for _, b := range body.boxes {
			// The first text is the slide's body, which the outline view shows.
			isBody := b.kind() == textBox && layout == titleOnlyLayout
			if s.box(b, body.size, isBody); isBody {
				layout = contentLayout
			}
		}
		s.placeholder("Slide Number", `type="sldNum" sz="quarter" idx="12"`, "", func() {
			s.printf(`<a:p><a:fld id="{5B1A6C0E-7D52-4C3B-9A41-2F8E6D0C7B19}" type="slidenum"><a:rPr/><a:t>%d</a:t></a:fld></a:p>`, len(c.slides)+1)
		})
		c.add(s, layout, notes)
	}
}

func (c *composer) newSlide() *canvas {
	return &canvas{composer: c, part: fmt.Sprintf("ppt/slides/slide%d.xml", len(c.slides)+1)}
}

func (c *composer) add(s *canvas, layout string, notes []string) {
	c.slides = append(c.slides, s.part)
	c.pkg.AddXML(s.part, mediaTypes+"slide+xml", s.root("p:sld"))
	c.pkg.Relate(s.part, "slideLayout", layout)
	if len(notes) == 0 {
		return
	}
	c.hasNotes = true
	n := &canvas{composer: c, part: fmt.Sprintf("ppt/notesSlides/notesSlide%d.xml", len(c.slides))}
	n.placeholder("Slide Image", `type="sldImg"`, "", nil)
	n.placeholder("Notes", `type="body" idx="1"`, "", func() {
		for _, line := range notes {
			n.paragraph("", []markdown.Span{{Text: line}}, 0)
		}
	})
	c.pkg.AddXML(n.part, mediaTypes+"notesSlide+xml", n.root("p:notes"))
	c.pkg.Relate(n.part, "notesMaster", notesMasterPart)
	c.pkg.Relate(n.part, "slide", s.part)
	c.pkg.Relate(s.part, "notesSlide", n.part)
}

// addFixed adds a file of parts/, links another part to it and returns the link's id.
func (c *composer) addFixed(from, kind, name, file string) string {
	xml, err := fixedParts.ReadFile("parts/" + file)
	if err != nil {
		panic(err) // The files are embedded.
	}
	mediaType := mediaTypes + kind + "+xml"
	if kind == "theme" {
		mediaType = "application/vnd.openxmlformats-officedocument.theme+xml"
	}
	c.pkg.AddXML(name, mediaType, string(xml))
	return c.pkg.Relate(from, kind, name)
}

func (c *composer) assemble(macroEnabled bool) {
	var xml strings.Builder
	fmt.Fprintf(&xml, `<p:presentation %s><p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="%s"/></p:sldMasterIdLst>`,
		namespaces, c.addFixed(mainPart, "slideMaster", masterPart, "master.xml"))
	// The master names its layouts rId1 to rId3, so they are linked first.
	for _, layout := range [][2]string{{coverLayout, "cover.xml"}, {contentLayout, "content.xml"}, {titleOnlyLayout, "title-only.xml"}} {
		c.addFixed(masterPart, "slideLayout", layout[0], layout[1])
		c.pkg.Relate(layout[0], "slideMaster", masterPart)
	}
	c.addFixed(masterPart, "theme", "ppt/theme/theme1.xml", "theme.xml")
	c.pkg.Relate(mainPart, "theme", "ppt/theme/theme1.xml")
	c.addFixed(mainPart, "tableStyles", "ppt/tableStyles.xml", "table-styles.xml")
	c.pkg.AddXML("ppt/presProps.xml", mediaTypes+"presProps+xml", "<p:presentationPr "+namespaces+"/>")
	c.pkg.Relate(mainPart, "presProps", "ppt/presProps.xml")
	if c.hasNotes {
		fmt.Fprintf(&xml, `<p:notesMasterIdLst><p:notesMasterId r:id="%s"/></p:notesMasterIdLst>`,
			c.addFixed(mainPart, "notesMaster", notesMasterPart, "notes-master.xml"))
		c.addFixed(notesMasterPart, "theme", "ppt/theme/theme2.xml", "theme.xml") // Masters may not share one.
	}
	xml.WriteString("<p:sldIdLst>")
	for i, part := range c.slides {
		fmt.Fprintf(&xml, `<p:sldId id="%d" r:id="%s"/>`, 256+i, c.pkg.Relate(mainPart, "slide", part))
	}
	xml.WriteString(`</p:sldIdLst><p:sldSz cx="12192000" cy="6858000"/><p:notesSz cx="6858000" cy="9144000"/></p:presentation>`)

	mediaType := mediaTypes + "presentation.main+xml"
	if macroEnabled {
		mediaType = "application/vnd.ms-powerpoint.presentation.macroEnabled.main+xml"
	}
	c.pkg.AddXML(mainPart, mediaType, xml.String())
	c.pkg.Relate("", "officeDocument", mainPart)
}
