package word

import (
	_ "embed"
	"fmt"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

//go:embed parts/footer.xml
var footerXML string

// compose makes a new file: its template, or our own, with another body.
func compose(m paged.Manuscript) ([]byte, error) {
	template, err := m.Template, error(nil)
	if template == nil {
		if template, err = ownTemplate(); err != nil {
			return nil, err
		}
	}
	d, _, err := view{}.open(template, new(retext.Document))
	if err != nil {
		return nil, fmt.Errorf("template: %w", err)
	}
	pkg, sections, root := template.Draft(), d.mainSection(), d.main.Root
	if err := clearTemplate(pkg, d, sections); err != nil {
		return nil, fmt.Errorf("template: %w", err)
	}
	clear(d.counts) // Its notes are gone.
	c := newComposer(d, pkg, m.Load)
	c.place = place{part: pkg.Main, root: root, models: d.modelsOfTemplate(), takesNotes: true}
	body := "<w:body>" + c.sections(c.prepare(m.Blocks), sections) + "</w:body>"
	splice(pkg, pkg.Main, root, root.Replace(root.With(root.Child("w:background").XML()+body)))
	if err := c.finish(); err != nil {
		return nil, err
	}
	mediaType := mediaTypes + "document.main+xml"
	if m.Macros {
		mediaType = "application/vnd.ms-word.document.macroEnabled.main+xml"
	}
	pkg.Declare(pkg.Main, mediaType)
	pkg.Describe(m.Properties, time.Now())
	return pkg.Save()
}

// ownTemplate is an empty document of A4 pages, which are numbered.
func ownTemplate() (*opc.Package, error) {
	var b opc.Builder
	add := func(kind, xml string) (id string) {
		b.AddXML("word/"+kind+".xml", mediaTypes+kind+"+xml", xml)
		return b.Relate(mainPart, kind, "word/"+kind+".xml")
	}
	b.AddXML(mainPart, mediaTypes+"document.main+xml", "<w:document"+declarations(nil, "w", "r", "wp", "a", "pic")+"><w:body><w:sectPr>"+
		`<w:footerReference w:type="default" r:id="`+add("footer", footerXML)+`"/><w:pgSz w:w="11906" w:h="16838"/>`+
		`<w:pgMar w:top="1304" w:right="1304" w:bottom="1304" w:left="1304" w:header="624" w:footer="624" w:gutter="0"/></w:sectPr></w:body></w:document>`)
	b.Relate("", "officeDocument", mainPart)
	add("styles", stylesXML)
	// Without this setting, Word opens the file in Compatibility Mode.
	add("settings", "<w:settings"+declarations(nil, "w")+">"+
		`<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>`)
	data, err := b.Bytes()
	if err != nil {
		return nil, err
	}
	return opc.Open(data, opc.Word)
}

// clearTemplate leaves only what makes the look of a document. A template may be someone's
// old contract, and none of its text, notes, comments, data or macros must show up in the new file.
func clearTemplate(pkg *opc.Draft, d *document, sections *sectioning) error {
	kept := []string{"styles", "stylesWithEffects", "numbering", "settings", "theme", "fontTable", "footnotes", "endnotes"}
	needed := sections.references + overlay(sections.model, nil, map[string]string{"w:headerReference": "", "w:footerReference": ""}) + d.main.Root.Child("w:background").XML()
	var ids []string
	for _, r := range d.main.Rels.List() {
		if !slices.Contains(kept, r.Type) && !refersTo(needed, r.ID) {
			ids = append(ids, r.ID)
		}
	}
	pkg.Unrelate(pkg.Main, ids...)
	isNote := func(n *xmltree.Node) bool { return n.Attr("type") == "" || n.Attr("type") == "normal" }
	isPrivate := func(n *xmltree.Node) bool {
		return slices.Contains([]string{"attachedTemplate", "mailMerge", "trackRevisions", "documentProtection", "writeProtection", "docVars", "docId"}, n.Local())
	}
	for kind, goes := range map[string]func(*xmltree.Node) bool{"footnotes": isNote, "endnotes": isNote, "settings": isPrivate} {
		if err := prune(pkg, d.main.Rels.First(kind).Target, goes); err != nil {
			return err
		}
	}
	return nil
}

// sections is a whole body. A table that is too wide for the page gets one on its side,
// together with the heading and the few words that lead up to it.
func (c *composer) sections(blocks []markdown.Block, s *sectioning) string {
	upright := pageOf(s.model)
	turned := make([]bool, len(blocks)+1)
	for i := range blocks {
		if blocks[i].Kind == markdown.Table && upright.width < upright.height && fit(&blocks[i], upright.textWidth()) > 1 {
			for at := leadIn(blocks, i); at <= i; at++ {
				turned[at] = true
			}
		}
	}
	var all []block
	for start, end := 0, 0; ; start = end {
		for end < len(blocks) && turned[end] == turned[start] {
			end++
		}
		if c.width = upright.textWidth(); turned[start] {
			c.width = upright.turned().textWidth()
		}
		// A section starts a page by itself.
		from, to := start, end
		if from > 0 && blocks[from].Kind == markdown.PageBreak {
			from++
		}
		if to > from && to < len(blocks) && blocks[to-1].Kind == markdown.PageBreak {
			to--
		}
		if from == to && end < len(blocks) {
			continue
		}
		if all = endedByParagraph(append(all, c.blocks(blocks[from:to])...)); end == len(blocks) {
			return c.render(all) + s.next(turned[start])
		}
		all[len(all)-1].section = s.next(turned[start])
	}
}

// leadIn is the index of the first block that introduces a table.
func leadIn(blocks []markdown.Block, table int) int {
	const fewWords = 400
	start, length := table, 0
	for i := table - 1; i >= 0 && blocks[i].Kind <= markdown.Heading; i-- {
		if length += len(markdown.Plain(blocks[i].Spans)); length > fewWords || blocks[i].Kind != markdown.Heading && blocks[start].Kind == markdown.Heading {
			return start
		}
		if blocks[i].Kind == markdown.Heading || i == 0 || blocks[i-1].Kind == markdown.Table {
			start = i
		}
	}
	return start
}
