package book

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Styles are a workbook's cell styles. A workbook need not have any.
type Styles struct {
	Part string
	Root *xmltree.Node

	codes []string
	fonts []Font
}

func readStyles(p *opc.Package, part string) (Styles, error) {
	root, err := p.ParseOptional(part)
	if root == nil {
		return Styles{}, err
	}
	defined := map[int]string{}
	for n := range root.Child("x:numFmts").All("x:numFmt") {
		defined[n.Int("numFmtId", -1)] = n.Attr("formatCode")
	}
	fonts := map[int]Font{}
	for n := range root.Child("x:fonts").Children() {
		fonts[len(fonts)] = FontOf(n)
	}
	s := Styles{Part: part, Root: root}
	for xf := range root.Child("x:cellXfs").Children() {
		if xf.Name() == "mc:AlternateContent" {
			xf = xf.Alternative().First()
		}
		id := xf.Int("numFmtId", 0)
		code, ok := defined[id]
		if !ok {
			code = numfmt.Builtin(id)
		}
		s.codes, s.fonts = append(s.codes, code), append(s.fonts, fonts[xf.Int("fontId", 0)])
	}
	return s, nil
}

// Code is the number format of the style with this index.
func (s Styles) Code(style int) string {
	if style < 0 || style >= len(s.codes) {
		return numfmt.General
	}
	return s.codes[style]
}

// Font is the font of the style with this index.
func (s Styles) Font(style int) Font {
	if style < 0 || style >= len(s.fonts) {
		return Font{}
	}
	return s.fonts[style]
}

// Len is the number of styles.
func (s Styles) Len() int { return len(s.codes) }
