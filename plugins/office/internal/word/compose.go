package word

import (
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/sdk"
)

var (
	//go:embed parts/styles.xml
	stylesXML string
	//go:embed parts/footer.xml
	footerXML string
)

const (
	mainPart      = "word/document.xml"
	footnotesPart = "word/footnotes.xml"
	mediaTypes    = "application/vnd.openxmlformats-officedocument.wordprocessingml."

	namespaces = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="` + opc.RelNamespace + `"` +
		` xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" xmlns:a="` + drawing.Namespace + `"` +
		` xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture"`
)

// The page is A4. Lengths are in twentieths of a point.
const (
	pageWidth, pageHeight, margin = 11906, 16838, 1304
	textWidth                     = pageWidth - 2*margin
	indentStep                    = 560
)

// composer builds a new document.
type composer struct {
	pkg      opc.Builder
	pictures map[string]drawing.Picture
	// part and xml are the story being written.
	part string
	xml  *strings.Builder

	anchors   map[string]string // bookmarks, by the fragment that links to a heading
	bookmarks map[*markdown.Block]string
	lists     map[int]int // numbering ids, by list
	restarts  strings.Builder
	lastID    int // of bookmarks and pictures

	notes     map[int][]markdown.Block
	noteIDs   map[int]int // of the notes that are written
	footnotes strings.Builder
	// noteOpening is set until a note's own number has been written.
	noteOpening bool
}

func compose(m paged.Manuscript) ([]byte, error) {
	blocks, macroEnabled, load := m.Blocks, m.Macros, m.Load
	c := composer{
		part: mainPart, xml: new(strings.Builder),
		lists: map[int]int{}, notes: map[int][]markdown.Block{}, noteIDs: map[int]int{},
	}
	var err error
	if c.pictures, err = drawing.StorePictures(&c.pkg, "word", blocks, load); err != nil {
		return nil, err
	}
	var body []markdown.Block
	for _, b := range blocks {
		switch {
		case len(b.Align) > maxSpan:
			return nil, sdk.Errorf(sdk.InvalidArgument, "a table has %d columns; Word allows %d", len(b.Align), maxSpan)
		case b.Kind == markdown.Comment:
		case b.Note > 0:
			c.notes[b.Note] = append(c.notes[b.Note], b)
		default:
			body = append(body, b)
		}
	}
	c.nameHeadings(body)
	c.blocks(body)
	c.assemble(macroEnabled)
	c.pkg.Describe(m.Properties, time.Now())
	return c.pkg.Bytes()
}

func (c *composer) printf(format string, args ...any) { fmt.Fprintf(c.xml, format, args...) }

func (c *composer) nextID() int {
	c.lastID++
	return c.lastID
}

// addPart adds a part whose name, content type and relationship all come from one word.
func (c *composer) addPart(kind, xml string) (id string) {
	name := "word/" + kind + ".xml"
	c.pkg.AddXML(name, mediaTypes+kind+"+xml", xml)
	return c.pkg.Relate(mainPart, kind, name)
}

func (c *composer) assemble(macroEnabled bool) {
	c.printf(`<w:sectPr><w:footerReference w:type="default" r:id="%s"/><w:pgSz w:w="%d" w:h="%d"/>`+
		`<w:pgMar w:top="%[4]d" w:right="%[4]d" w:bottom="%[4]d" w:left="%[4]d" w:header="624" w:footer="624" w:gutter="0"/></w:sectPr>`,
		c.addPart("footer", footerXML), pageWidth, pageHeight, margin)
	mediaType := mediaTypes + "document.main+xml"
	if macroEnabled {
		mediaType = "application/vnd.ms-word.document.macroEnabled.main+xml"
	}
	c.pkg.AddXML(mainPart, mediaType, "<w:document "+namespaces+"><w:body>"+c.xml.String()+"</w:body></w:document>")
	c.pkg.Relate("", "officeDocument", mainPart)
	c.addPart("styles", stylesXML)
	c.addPart("numbering", c.numberingXML())

	var separators string
	if len(c.noteIDs) > 0 {
		separators = `<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>`
		c.addPart("footnotes", "<w:footnotes "+namespaces+">"+
			`<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>`+
			`<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>`+
			c.footnotes.String()+"</w:footnotes>")
	}
	// Without this setting, Word opens the file in Compatibility Mode.
	c.addPart("settings", "<w:settings "+namespaces+">"+separators+
		`<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>`)
}

// All bulleted lists share one numbering. Each numbered list has its own, so that it starts afresh.
const bulletList = 1

func (c *composer) listID(item *markdown.Item, level int) int {
	if !item.Ordered {
		return bulletList
	}
	if c.lists[item.List] == 0 {
		c.lists[item.List] = bulletList + 1 + len(c.lists)
		fmt.Fprintf(&c.restarts, `<w:num w:numId="%d"><w:abstractNumId w:val="1"/>`+
			`<w:lvlOverride w:ilvl="%d"><w:startOverride w:val="%d"/></w:lvlOverride></w:num>`, c.lists[item.List], level, item.Start)
	}
	return c.lists[item.List]
}

func (c *composer) numberingXML() string {
	var xml strings.Builder
	xml.WriteString("<w:numbering " + namespaces + ">")
	for id, format := range []string{"bullet", "decimal"} {
		fmt.Fprintf(&xml, `<w:abstractNum w:abstractNumId="%d"><w:multiLevelType w:val="multilevel"/>`, id)
		for level := range listLevels {
			text := fmt.Sprintf("%%%d.", level+1)
			if format == "bullet" {
				text = []string{"•", "–"}[level%2]
			}
			fmt.Fprintf(&xml, `<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/><w:lvlJc w:val="left"/>`+
				`<w:pPr><w:ind w:left="%d" w:hanging="420"/></w:pPr></w:lvl>`, level, format, text, (level+1)*indentStep)
		}
		xml.WriteString("</w:abstractNum>")
	}
	fmt.Fprintf(&xml, `<w:num w:numId="%d"><w:abstractNumId w:val="0"/></w:num>%s</w:numbering>`, bulletList, c.restarts.String())
	return xml.String()
}
