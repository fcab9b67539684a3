package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// What Excel writes for dynamic arrays. A ~ stands for the prefix of the part's elements.
const (
	dynamicNamespace = "http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray"
	dynamicName      = "XLDAPR"
	dynamicType      = `<~metadataType name="XLDAPR" minSupportedVersion="120000" copy="1" pasteAll="1" pasteValues="1" merge="1" ` +
		`splitFirst="1" rowColShift="1" clearFormats="1" clearComments="1" assign="1" coerce="1" cellMeta="1"/>`
	dynamicBlock = `<~bk><~extLst><~ext uri="{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}">` +
		`<xda:dynamicArrayProperties fDynamic="1" fCollapsed="0"/></~ext></~extLst></~bk>`
)

// spillMark gives the value of a cell's attribute cm that makes its array formula
// spill. That counts into the workbook's metadata, which gets what it lacks.
func (p *Patch) spillMark() (int, error) {
	if p.mark > 0 {
		return p.mark, nil
	}
	part := p.Book.Rels.First("sheetMetadata").Target
	stored, err := p.Book.Package.ParseOptional(part)
	if err != nil {
		return 0, err
	}
	m := metadata{xml: withAttr(cmp.Or(stored.XML(), `<metadata xmlns="`+p.Namespace("spreadsheetml/main")+`"/>`), "xmlns:xda", dynamicNamespace)}

	kind := 1 + m.entry("metadataTypes", "", dynamicType, func(n *xmltree.Node) bool { return n.Attr("name") == dynamicName })
	block := m.entry("futureMetadata", dynamicName, dynamicBlock, func(n *xmltree.Node) bool {
		properties := n.Find("x:ext").First()
		return properties.Bool("fDynamic") && !properties.Bool("fCollapsed")
	})
	p.mark = 1 + m.entry("cellMetadata", "", fmt.Sprintf(`<~bk><~rc t="%d" v="%d"/></~bk>`, kind, block), func(n *xmltree.Node) bool {
		return n.First().Int("t", 0) == kind && n.First().Int("v", -1) == block
	})
	switch {
	case m.err != nil:
		return 0, opc.Damaged(part, m.err)
	case stored == nil:
		p.AddPart(p.Main().Name, "sheetMetadata", "metadata.xml", ContentType("sheetMetadata"), m.xml)
	case m.changed:
		p.Draft.Set(part, []byte(opc.Declaration+m.xml))
	}
	return p.mark, nil
}

type metadata struct {
	xml     string
	changed bool
	err     error
}

// metadataOrder is the order that the schema gives the lists.
var metadataOrder = []string{"metadataTypes", "metadataStrings", "mdxMetadata", "futureMetadata", "cellMetadata", "valueMetadata", "extLst"}

// entry finds an entry's index in the list with this element and name, and adds
// the entry or the list if it is missing.
func (m *metadata) entry(element, name, xml string, matches func(*xmltree.Node) bool) int {
	root, err := xmltree.Parse(m.xml)
	if err != nil {
		m.err = err
		return 0
	}
	lists := slices.Collect(root.Children())
	at := slices.IndexFunc(lists, func(n *xmltree.Node) bool { return n.Local() == element && n.Attr("name") == name })
	if at < 0 {
		list := "<" + root.Qualify(element) + "/>"
		if name != "" {
			list = withAttr(list, "name", name)
		}
		edit := root.Append(list)
		for _, n := range slices.Backward(lists) {
			if slices.Index(metadataOrder, n.Local()) > slices.Index(metadataOrder, element) {
				edit = n.Before(list)
			}
		}
		m.xml = xmltree.Splice(root, edit)
		return m.entry(element, name, xml, matches)
	}
	list := lists[at]
	entries := slices.Collect(list.Children())
	if found := slices.IndexFunc(entries, matches); found >= 0 {
		return found
	}
	var content strings.Builder
	for _, n := range entries {
		content.WriteString(n.XML())
	}
	tag := strings.TrimRight(withAttr(list.StartTag(), "count", strconv.Itoa(len(entries)+1)), "/>") + ">"
	m.xml = xmltree.Splice(root, list.Replace(tag+content.String()+strings.ReplaceAll(xml, "~", root.Qualify(""))+list.EndTag()))
	m.changed = true
	return len(entries)
}
