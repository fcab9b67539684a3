package slides

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A presentation is a file whose slides are being changed. Its deck is as the file was
// when it was opened, and is opened anew for each change.
type presentation struct {
	*deck
	pkg    *opc.Draft
	slides []slide
}

// A slide is an entry in the list of slides.
type slide struct {
	id   int
	rel  string // the id of the presentation's link to it
	part string
	xml  string
}

func openPresentation(pkg *opc.Draft) (*presentation, error) {
	d, err := openDeck(&drawing.Reading{Package: pkg.Package})
	if err != nil {
		return nil, err
	}
	d.sources = map[*xmltree.Node]*drawing.Source{}
	p := &presentation{deck: d, pkg: pkg}
	for n := range d.main.Root.Child("p:sldIdLst").All("p:sldId") {
		p.slides = append(p.slides, slide{n.Int("id", 0), n.Rel("id"), d.main.Rels.ByID(n.Rel("id")).Target, n.XML()})
	}
	return p, nil
}

// index turns a slide's number, as an argument gives it, into its place in the list.
func (p *presentation) index(argument string, number int) (int, error) {
	if number < 1 || number > len(p.slides) {
		return 0, sdk.Errorf(sdk.InvalidArgument, "%s is %d, and the presentation has %d slides, which count from 1", argument, number, len(p.slides))
	}
	return number - 1, nil
}

// open reads a slide that is to be changed or copied.
func (p *presentation) open(number int) (page, error) {
	at, err := p.index("slide", number)
	if err != nil {
		return page{}, err
	}
	part := p.main.Open(p.slides[at].part)
	if part.Root == nil {
		return page{}, cmp.Or[error](part.Err, sdk.Errorf(sdk.Unsupported, "slide %d is missing from the file", number))
	}
	return p.page(part), nil
}

// enter puts new slides in the list, with so many slides before them.
func (p *presentation) enter(at int, parts ...string) error {
	const firstID, lastID = 256, 1<<31 - 1
	taken, id := map[int]bool{}, firstID
	for _, s := range p.slides {
		if taken[s.id] = true; s.id < lastID-len(parts) {
			id = max(id, s.id)
		}
	}
	var added []slide
	for _, part := range parts {
		for taken[id] {
			id++
		}
		rel := p.pkg.Relate(p.pkg.Main, "slide", part)
		taken[id], added = true, append(added, slide{id, rel, part, fmt.Sprintf(`<p:sldId id="%d" r:id="%s"/>`, id, rel)})
	}
	return p.arrange(slices.Insert(slices.Clone(p.slides), at, added...), added...)
}

// arrange writes the list of slides, and keeps the sections in step. The placed slides are
// those that are new or have moved.
func (p *presentation) arrange(order []slide, placed ...slide) error {
	root, err := p.pkg.Parse(p.pkg.Main)
	if err != nil {
		return err
	}
	var entries strings.Builder
	for _, s := range order {
		entries.WriteString(s.xml)
	}
	list := root.Child("p:sldIdLst")
	edit := afterLists(root, "<p:sldIdLst>"+entries.String()+"</p:sldIdLst>", "p:sldMasterIdLst", "p:notesMasterIdLst", "p:handoutMasterIdLst")
	if list != nil {
		edit = list.Replace(list.With(entries.String()))
	}
	p.splice(p.pkg.Main, root, append(resection(root, order, placed), edit)...)
	p.slides = order
	return nil
}

// afterLists adds a child to the presentation, behind those of the named ones that it has.
func afterLists(root *xmltree.Node, xml string, earlier ...string) xmltree.Edit {
	for n := range root.Children() {
		if !slices.Contains(earlier, n.Name()) {
			return n.Before(xml)
		}
	}
	return root.Append(xml)
}

// sectionList is the presentation's extension that divides it into sections, or nil.
func sectionList(root *xmltree.Node) *xmltree.Node {
	for extension := range root.Child("p:extLst").Children() {
		if extension.First().Local() == "sectionLst" {
			return extension.First()
		}
	}
	return nil
}

// resection lists the slides of each section anew. A placed slide joins the section of
// the slide before it, unless it stands at the start of its own.
func resection(root *xmltree.Node, order, placed []slide) []xmltree.Edit {
	var lists []*xmltree.Node
	sectionOf := map[int]*xmltree.Node{}
	for section := range sectionList(root).Children() {
		if list := section.First(); list.Local() == "sldIdLst" {
			lists = append(lists, list)
			for n := range list.Children() {
				sectionOf[n.Int("id", 0)] = list
			}
		}
	}
	if lists == nil {
		return nil
	}
	entries, current := map[*xmltree.Node]string{}, lists[0]
	for i, s := range order {
		own := sectionOf[s.id]
		if own != nil && (!slices.Contains(placed, s) || i+1 < len(order) && sectionOf[order[i+1].id] == own) {
			current = own
		}
		entries[current] += fmt.Sprintf(`<%s id="%d"/>`, current.Qualify("sldId"), s.id)
	}
	var edits []xmltree.Edit
	for _, list := range lists {
		if list.Inner() != entries[list] {
			edits = append(edits, list.Replace(list.With(entries[list])))
		}
	}
	return edits
}

// The prefixes of new content, with their namespaces.
var prefixes = [][2]string{{"a", drawing.Namespace}, {"r", opc.RelNamespace}, {"p", "http://schemas.openxmlformats.org/presentationml/2006/main"}}

// toStrict turns a namespace into its twin in a strict file.
var toStrict = strings.NewReplacer("http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/", "/2006/", "/")

// spelled gives markup of our own, which holds no user's text, in the file's namespaces.
func (p *presentation) spelled(xml string) string {
	if strings.Contains(p.main.Root.StartTag(), toStrict.Replace(prefixes[2][1])) {
		return toStrict.Replace(xml)
	}
	return xml
}

// declarations are the attributes for those prefixes that an element does not declare. It may be nil.
func declarations(root *xmltree.Node) (xml string) {
	for _, prefix := range prefixes {
		if root == nil || root.Namespace(prefix[0]) == "" {
			xml += " xmlns:" + prefix[0] + `="` + prefix[1] + `"`
		}
	}
	return xml
}

// splice makes edits inside a part's root, which may bring in any of the prefixes.
func (p *presentation) splice(part string, root *xmltree.Node, edits ...xmltree.Edit) {
	at := root.Start() + len("<"+root.SourceName())
	p.pkg.Splice(part, root, append(edits, xmltree.Edit{Start: at, End: at, XML: p.spelled(declarations(root))})...)
}
