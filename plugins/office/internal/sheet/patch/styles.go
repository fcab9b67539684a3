package patch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// FirstFormatID is the first id of a number format that a workbook defines itself.
const FirstFormatID = 164

// plainStyles is the least that Excel takes for a style sheet.
const plainStyles = `<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
	`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
	`<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="1"><xf/></cellXfs>`

// styles adds to a workbook's styles the ones that new values need.
type styles struct {
	book.Styles
	added []variant
}

// A variant is an existing style with another number format.
type variant struct {
	base int
	code string
}

func (s *styles) count() int { return max(s.Len(), 1) }

// with gives a style like this one that has the number format.
func (s *styles) with(style int, code string) int {
	v := variant{style, code}
	if style < 0 || style >= s.count() {
		v.base = 0
	}
	if !slices.Contains(s.added, v) {
		s.added = append(s.added, v)
	}
	return s.count() + slices.Index(s.added, v)
}

func (p *Patch) saveStyles() error {
	s := &p.styles
	if len(s.added) == 0 {
		return nil
	}
	if s.Len() > 0 {
		p.edit(s.Part, s.Root, s.edits(s.Root)...)
		return nil
	}
	namespace, _ := p.namespaces()
	root, err := xmltree.Parse(`<styleSheet xmlns="` + namespace + `">` + plainStyles + `</styleSheet>`)
	if err != nil {
		return err
	}
	fresh := xmltree.Splice(root, s.edits(root)...)
	if part := p.book.Rels.First("styles").Target; p.book.Package.Has(part) {
		p.whole[part] = []byte(opc.Declaration + fresh)
		return nil
	}
	_, err = p.addPart("styles", "styles.xml", fresh)
	return err
}

func (s *styles) edits(root *xmltree.Node) []xmltree.Edit {
	formats, xfs := root.Child("x:numFmts"), root.Child("x:cellXfs")
	ids, nextID := map[string]int{}, FirstFormatID
	for n := range root.Descendants("x:numFmt") { // Conditional formats define some too.
		nextID = max(nextID, n.Int("numFmtId", 0)+1)
	}
	var newFormats, newXfs strings.Builder
	count := 0
	for n := range formats.Children() {
		ids[n.Attr("formatCode")] = n.Int("numFmtId", 0)
		newFormats.WriteString(n.XML())
		count++
	}
	bases := slices.Collect(xfs.All("x:xf"))
	for _, v := range s.added {
		if ids[v.code] == 0 {
			ids[v.code], nextID, count = nextID, nextID+1, count+1
			fmt.Fprintf(&newFormats, `<%s numFmtId="%d" formatCode="%s"/>`, root.Qualify("numFmt"), ids[v.code], xmltree.Escape(v.code))
		}
		newXfs.WriteString(withAttr(withAttr(bases[v.base].XML(), "applyNumberFormat", "1"), "numFmtId", strconv.Itoa(ids[v.code])))
	}

	list := fmt.Sprintf(`<%s count="%d">%s</%[1]s>`, root.Qualify("numFmts"), count, newFormats.String())
	edits := []xmltree.Edit{setAttr(xfs, "count", strconv.Itoa(len(bases)+len(s.added))), xfs.Append(newXfs.String())}
	if formats == nil {
		return append(edits, root.First().Before(list))
	}
	return append(edits, formats.Replace(list))
}
