package word

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// sectionOrder is the order in which Word wants a section's properties, after its headers and footers.
var sectionOrder = strings.Fields(`headerReference footerReference footnotePr endnotePr type pgSz pgMar paperSrc pgBorders lnNumType pgNumType cols
	formProt vAlign noEndnote titlePg textDirection bidi rtlGutter docGrid printerSettings`)

// sectionOf is the w:sectPr that governs an element of the body. It is nil if there is none.
func (d *document) sectionOf(n *xmltree.Node) *xmltree.Node {
	for _, section := range d.sections {
		if section.Start() > n.Start() || n.Root() != d.main.Root {
			return section
		}
	}
	return nil
}

// A page is the paper of a section and its margins, in twentieths of a point.
type page struct{ width, height, margins, columns int }

// pageOf takes Word's defaults for what a section does not say.
func pageOf(section *xmltree.Node) page {
	size, margins := section.Child("w:pgSz"), section.Child("w:pgMar")
	return page{
		width: size.Int("w", 12240), height: size.Int("h", 15840),
		margins: margins.Int("left", 1440) + margins.Int("right", 1440) + margins.Int("gutter", 0),
		columns: max(section.Child("w:cols").Int("num", 1), 1),
	}
}

// textWidth is that of a column of text.
func (p page) textWidth() int {
	const gap = 720
	return max((p.width-p.margins+gap)/p.columns-gap, indentStep)
}

// turned is the page on its side, with one column and no wide margins.
func (p page) turned() page { return page{p.height, p.width, min(p.margins, 2*1134), 1} }

// A sectioning writes the sections of a new document, which are all like one of its template.
type sectioning struct {
	model *xmltree.Node
	// references are its headers and footers, with those that it inherits.
	references string
	begun      bool
}

// mainSection is like the section that has the most text. A cover or an appendix may be unlike the rest.
func (d *document) mainSection() *sectioning {
	lengths := map[*xmltree.Node]int{}
	for _, e := range d.outline {
		if d.main.Root.Holds(e.Node) {
			lengths[d.sectionOf(e.Node)] += len(e.Text())
		}
	}
	s := &sectioning{}
	references, kinds := map[string]string{}, []string{}
	for _, section := range d.sections {
		for n := range section.Children() {
			if kind := n.Name() + n.Attr("type"); strings.HasSuffix(n.Name(), "Reference") {
				if references[kind] == "" {
					kinds = append(kinds, kind)
				}
				references[kind] = n.XML()
			}
		}
		if s.model == nil || lengths[section] > lengths[s.model] {
			s.model, s.references = section, ""
			for _, kind := range kinds {
				s.references += references[kind]
			}
		}
	}
	return s
}

// next is the w:sectPr of the next section. Those after the first inherit its headers and count its pages on.
func (s *sectioning) next(turned bool) string {
	set := map[string]string{"w:headerReference": s.references, "w:footerReference": "", "w:type": ""}
	if s.begun {
		set["w:headerReference"], set["w:titlePg"], set["w:pgNumType"] = "", "", ""
		if format := s.model.Child("w:pgNumType").Attr("fmt"); format != "" {
			set["w:pgNumType"] = `<w:pgNumType w:fmt="` + xmltree.Escape(format) + `"/>`
		}
	}
	if p := pageOf(s.model).turned(); turned {
		set["w:pgSz"], set["w:cols"] = fmt.Sprintf(`<w:pgSz w:w="%d" w:h="%d" w:orient="landscape"/>`, p.width, p.height), ""
		margins := s.model.Child("w:pgMar")
		set["w:pgMar"] = fmt.Sprintf(`<w:pgMar w:top="%d" w:right="%d" w:bottom="%d" w:left="%[2]d" w:header="%[4]d" w:footer="%d" w:gutter="0"/>`,
			margins.Int("top", 1440), p.margins/2, margins.Int("bottom", 1440), margins.Int("header", 720), margins.Int("footer", 720))
	}
	s.begun = true
	return cmp.Or(enclosed("w:sectPr", overlay(s.model, sectionOrder, set)), "<w:sectPr/>")
}
