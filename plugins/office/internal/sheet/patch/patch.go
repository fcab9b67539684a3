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

// Patch collects changes to one workbook, which are all given in terms of the
// book as it was read.
type Patch struct {
	// Draft takes new parts at once, and the other changes at [Patch.Commit].
	Draft *opc.Draft
	Book  *book.Book

	styles styles
	edited map[string]*editedPart
	trees  map[string]*xmltree.Node
	mark   int // see spillMark
}

type editedPart struct {
	root     *xmltree.Node
	edits    []xmltree.Edit
	replaced map[*xmltree.Node][]string
	hasRows  bool
}

// New starts a patch of a book that was read from the draft.
func New(d *opc.Draft, b *book.Book) *Patch {
	p := &Patch{Draft: d, Book: b, edited: map[string]*editedPart{}, trees: map[string]*xmltree.Node{}}
	p.styles = styles{Styles: b.Styles, namespace: p.Namespace("spreadsheetml/main")}
	return p
}

// A Part is the name of a part with its tree.
type Part struct {
	Name string
	Root *xmltree.Node
}

// Main is the workbook's own part.
func (p *Patch) Main() Part { return Part{p.Book.Package.Main, p.Book.Root} }

// Frame is the part of a sheet, without its cells.
func Frame(s *book.Sheet) Part { return Part{s.Part, s.Frame} }

// Related follows relationships of these kinds in turn, and gives the parts at the end.
func (p *Patch) Related(from string, kinds ...string) ([]Part, error) {
	names, err := p.relatedNames(from, kinds...)
	if err != nil {
		return nil, err
	}
	var parts []Part
	for _, name := range names {
		root, err := p.parse(name)
		if err != nil {
			return nil, err
		}
		if root != nil {
			parts = append(parts, Part{name, root})
		}
	}
	return parts, nil
}

func (p *Patch) relatedNames(from string, kinds ...string) ([]string, error) {
	names := []string{from}
	for _, kind := range kinds {
		var next []string
		for _, name := range names {
			rels, err := p.Draft.Rels(name)
			if err != nil {
				return nil, err
			}
			for _, rel := range rels.All(kind) {
				next = append(next, rel.Target)
			}
		}
		slices.Sort(next)
		names = slices.Compact(next)
	}
	return names, nil
}

// parse gives the same tree each time, and none for a part that is missing.
func (p *Patch) parse(name string) (root *xmltree.Node, err error) {
	if p.trees[name] == nil {
		p.trees[name], err = p.Draft.ParseOptional(name)
	}
	return p.trees[name], err
}

// Edit changes a part.
func (p *Patch) Edit(part Part, edits ...xmltree.Edit) {
	if len(edits) > 0 {
		p.part(part).edits = append(p.part(part).edits, edits...)
	}
}

func (p *Patch) part(part Part) *editedPart {
	if p.edited[part.Name] == nil {
		p.edited[part.Name] = &editedPart{root: part.Root, replaced: map[*xmltree.Node][]string{}}
	}
	return p.edited[part.Name]
}

// Pending reports whether the book would read differently after [Patch.Commit].
func (p *Patch) Pending() bool { return len(p.edited) > 0 }

// Commit puts the changes into the draft, from which the book has to be read again.
func (p *Patch) Commit() error {
	// A sheet's tree has no rows until they are put in.
	for _, sheet := range p.Book.Sheets {
		if part := p.edited[sheet.Part]; part != nil && !part.hasRows && sheet.IsGrid() {
			source, err := p.Draft.Read(sheet.Part)
			if err != nil {
				return err
			}
			p.setRows(sheet, string(source[sheet.DataStart:sheet.DataEnd]))
		}
	}
	p.saveStyles()
	unused := map[string][]string{}
	for name, part := range p.edited {
		unused[name] = part.prune()
		p.Draft.Splice(name, part.root, part.edits...)
	}
	for name, ids := range unused {
		if len(ids) > 0 {
			p.Draft.Unrelate(name, ids...)
		}
	}
	return nil
}

func (p *Patch) setRows(sheet *book.Sheet, rows string) {
	if p.part(Frame(sheet)).hasRows = true; rows != "" || sheet.DataEnd > sheet.DataStart {
		p.Edit(Frame(sheet), sheet.Frame.Child("x:sheetData").Append(rows))
	}
}

// Strict reports whether the workbook is in the strict variant of the format.
func (p *Patch) Strict() bool {
	return strings.Contains(p.Book.Root.StartTag(), strictPrefix+"spreadsheetml")
}

// Namespace spells one such as "drawingml/chart" as the workbook's variant does.
func (p *Patch) Namespace(name string) string {
	if p.Strict() {
		return strictPrefix + name
	}
	return "http://schemas.openxmlformats.org/" + strings.Replace(name, "/", "/2006/", 1)
}

// AddPart adds an XML part to the workbook's folder, with another number in its name
// if that is taken. It returns the name, and the id by which from refers to it.
func (p *Patch) AddPart(from, kind, wanted, contentType, root string) (name, id string) {
	if name = path.Join(path.Dir(p.Main().Name), wanted); p.Draft.Has(name) {
		stem := strings.TrimSuffix(strings.TrimSuffix(name, ".xml"), "1")
		name = p.Draft.FreeName(strings.ReplaceAll(stem, "%", "%%") + "%d.xml")
	}
	p.Draft.AddXML(name, contentType, root)
	return name, p.Draft.Relate(from, kind, name)
}

// AddSheet adds an empty sheet after the others.
func (p *Patch) AddSheet(name string) error {
	sheets := p.Book.Root.Child("x:sheets")
	if sheets == nil {
		return opc.Damaged(p.Main().Name, fmt.Errorf("it has no list for sheet %q to join", name))
	}
	_, id := p.AddPart(p.Main().Name, "worksheet", "worksheets/sheet1.xml", ContentType("worksheet"),
		`<worksheet xmlns="`+p.Namespace("spreadsheetml/main")+`"><sheetData/></worksheet>`)
	number := 1
	for sheet := range sheets.Children() {
		number = max(number, sheet.Int("sheetId", 0)+1)
	}
	p.Edit(p.Main(), sheets.Append(fmt.Sprintf(`<%s xmlns:r="%s" name="%s" sheetId="%d" r:id="%s"/>`,
		sheets.Qualify("sheet"), p.Namespace("officeDocument/relationships"), book.Escape(name), number, id)))
	return nil
}

// DropCalculationOrder removes Excel's list of the cells with formulas, which it
// makes again. It takes a workbook for damaged if a listed cell has none.
func (p *Patch) DropCalculationOrder() {
	if chain := p.Book.Rels.First("calcChain"); chain.ID != "" {
		p.Draft.Unrelate(p.Main().Name, chain.ID)
	}
}

// CalculateOnOpening asks the next spreadsheet program to calculate every formula.
func (p *Patch) CalculateOnOpening() {
	root := p.Book.Root
	if settings := root.Child("x:calcPr"); settings != nil {
		if !settings.Bool("fullCalcOnLoad") {
			p.Edit(p.Main(), SetAttr(settings, "fullCalcOnLoad", "1"))
		}
		return
	}
	var before *xmltree.Node // The schema fixes the order of the elements.
	for n := range root.Children() {
		if slices.Contains([]string{"sheets", "functionGroups", "externalReferences", "definedNames"}, n.Local()) {
			before = n
		}
	}
	p.Edit(p.Main(), before.After("<"+root.Qualify("calcPr")+` fullCalcOnLoad="1"/>`))
}
