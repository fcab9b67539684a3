package patch

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

const strictPrefix = "http://purl.oclc.org/ooxml/"

// Namespace is the namespace of a workbook's parts, unless it is strict.
const Namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"

// ContentType is the media type of a part such as a "worksheet" or the "styles".
func ContentType(kind string) string {
	return "application/vnd.openxmlformats-officedocument.spreadsheetml." + kind + "+xml"
}

// Patch collects changes to one workbook.
type Patch struct {
	book   *book.Book
	styles styles
	edited map[string]*editedPart
	whole  map[string][]byte // parts that are added, or removed if nil
	ids    []string          // of the relationships that are added
	mark   int               // see spillMark
}

type editedPart struct {
	root    *xmltree.Node
	edits   []xmltree.Edit
	hasRows bool
}

// New starts a patch with no changes.
func New(b *book.Book) *Patch {
	return &Patch{book: b, styles: styles{Styles: b.Styles}, edited: map[string]*editedPart{}, whole: map[string][]byte{}}
}

func (p *Patch) edit(part string, root *xmltree.Node, edits ...xmltree.Edit) {
	if p.edited[part] == nil {
		p.edited[part] = &editedPart{root: root}
	}
	p.edited[part].edits = append(p.edited[part].edits, edits...)
}

// Bytes is the changed workbook.
func (p *Patch) Bytes() ([]byte, error) {
	// A sheet's tree has no rows until Set puts them in.
	for _, sheet := range p.book.Sheets {
		if part := p.edited[sheet.Part]; part != nil && !part.hasRows && sheet.IsGrid() {
			w, err := p.Sheet(sheet)
			if err == nil {
				err = w.Set(nil)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	if err := p.saveStyles(); err != nil {
		return nil, err
	}
	for name, part := range p.edited {
		p.whole[name] = []byte(xmltree.Splice(part.root, part.edits...))
	}
	return p.book.Package.Rewrite(p.whole)
}

// namespaces gives those that the workbook uses for its elements and its relationships.
func (p *Patch) namespaces() (main, rels string) {
	if strings.Contains(p.book.Root.StartTag(), strictPrefix+"spreadsheetml") {
		return strictPrefix + "spreadsheetml/main", strictPrefix + "officeDocument/relationships"
	}
	return Namespace, opc.RelNamespace
}

// indexes parses the two parts that list the workbook's other parts.
func (p *Patch) indexes() (types, rels *xmltree.Node, err error) {
	if types, err = p.book.Package.Parse(opc.ContentTypesPart); err == nil {
		rels, err = p.book.Package.Parse(opc.RelsPart(p.book.Package.Main))
	}
	return types, rels, err
}

// addPart gives the workbook a part under a name like the wanted one, and
// returns the id that it is known by.
func (p *Patch) addPart(kind, wanted, root string) (id string, err error) {
	types, rels, err := p.indexes()
	if err != nil {
		return "", err
	}
	main := p.book.Package.Main
	target := unused(wanted, func(name string) bool { return p.book.Package.Has(path.Join(path.Dir(main), name)) })
	id = unused("rId1", func(id string) bool { return p.book.Rels.ByID(id).ID != "" || slices.Contains(p.ids, id) })
	p.ids = append(p.ids, id)
	name := path.Join(path.Dir(main), target)
	_, relNamespace := p.namespaces()

	p.whole[name] = []byte(opc.Declaration + root)
	for override := range types.All("ct:Override") {
		if strings.EqualFold(override.Attr("PartName"), "/"+name) { // left from a part that is gone
			p.edit(opc.ContentTypesPart, types, override.Replace(""))
		}
	}
	p.edit(opc.ContentTypesPart, types, types.Append(fmt.Sprintf(`<%s PartName="/%s" ContentType="%s"/>`,
		types.Qualify("Override"), xmltree.Escape(name), ContentType(kind))))
	p.edit(opc.RelsPart(main), rels, rels.Append(fmt.Sprintf(`<%s Id="%s" Type="%s/%s" Target="%s"/>`,
		rels.Qualify("Relationship"), id, relNamespace, kind, target)))
	return id, nil
}

// unused is the name, with another number if it is taken.
func unused(name string, taken func(string) bool) string {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, extension), "1")
	for n := 2; taken(name); n++ {
		name = fmt.Sprint(stem, n, extension)
	}
	return name
}

// AddSheet adds an empty sheet after the others. A patch that does so can do nothing else.
func (p *Patch) AddSheet(name string) error {
	sheets := p.book.Root.Child("x:sheets")
	if sheets == nil {
		return opc.Damaged(p.book.Package.Main, fmt.Errorf("it has no list for sheet %q to join", name))
	}
	namespace, relNamespace := p.namespaces()
	id, err := p.addPart("worksheet", "worksheets/sheet1.xml", `<worksheet xmlns="`+namespace+`"><sheetData/></worksheet>`)
	if err != nil {
		return err
	}
	number := 1
	for sheet := range sheets.Children() {
		number = max(number, sheet.Int("sheetId", 0)+1)
	}
	p.edit(p.book.Package.Main, p.book.Root, sheets.Append(fmt.Sprintf(`<%s xmlns:r="%s" name="%s" sheetId="%d" r:id="%s"/>`,
		sheets.Qualify("sheet"), relNamespace, book.Escape(name), number, id)))
	return nil
}

// DropCalculationOrder removes Excel's list of the cells with formulas, which it
// makes again. It takes a workbook for damaged if a listed cell has none.
func (p *Patch) DropCalculationOrder() error {
	chain := p.book.Rels.First("calcChain")
	if chain.ID == "" {
		return nil
	}
	types, rels, err := p.indexes()
	if err != nil {
		return err
	}
	p.whole[chain.Target] = nil
	for n := range types.Children() {
		if strings.EqualFold(n.Attr("PartName"), "/"+chain.Target) {
			p.edit(opc.ContentTypesPart, types, n.Replace(""))
		}
	}
	for n := range rels.Children() {
		if n.Attr("Id") == chain.ID {
			p.edit(opc.RelsPart(p.book.Package.Main), rels, n.Replace(""))
		}
	}
	return nil
}

// CalculateOnOpening asks the next spreadsheet program to calculate every formula.
func (p *Patch) CalculateOnOpening() {
	root, part := p.book.Root, p.book.Package.Main
	if settings := root.Child("x:calcPr"); settings != nil {
		if !settings.Bool("fullCalcOnLoad") {
			p.edit(part, root, setAttr(settings, "fullCalcOnLoad", "1"))
		}
		return
	}
	var before *xmltree.Node // The schema fixes the order of the elements.
	for n := range root.Children() {
		if slices.Contains([]string{"sheets", "functionGroups", "externalReferences", "definedNames"}, n.Local()) {
			before = n
		}
	}
	p.edit(part, root, before.After("<"+root.Qualify("calcPr")+` fullCalcOnLoad="1"/>`))
}

// setAttr is the edit that gives an element's attribute an escaped value.
func setAttr(n *xmltree.Node, name, value string) xmltree.Edit {
	edit := n.Before(withAttr(n.StartTag(), name, value))
	edit.End += len(n.StartTag())
	return edit
}

// withAttr gives an attribute of the first tag of some well-formed XML an escaped value.
func withAttr(xml, name, value string) string {
	xml = withoutAttr(xml, name)
	at := strings.IndexAny(xml, " \t\r\n/>")
	return xml[:at] + " " + name + `="` + value + `"` + xml[at:]
}

// withoutAttr removes an attribute from the first tag of some well-formed XML.
func withoutAttr(xml, name string) string {
	for at := strings.IndexAny(xml, " \t\r\n>"); ; {
		opening := at + strings.IndexAny(xml[at:], `"'>`)
		if xml[opening] == '>' {
			return xml
		}
		end := opening + 2 + strings.IndexByte(xml[opening+1:], xml[opening])
		if strings.Trim(xml[at:opening], " \t\r\n=") == name {
			return xml[:at] + xml[end:]
		}
		at = end
	}
}
