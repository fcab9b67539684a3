package slides

import (
	"embed"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

//go:embed parts
var fixedParts embed.FS

const themeType = "application/vnd.openxmlformats-officedocument.theme+xml"

func fixedPart(file string) string {
	xml, err := fixedParts.ReadFile("parts/" + file)
	if err != nil {
		panic(err) // The files are embedded.
	}
	return string(xml)
}

// ownTemplate is a wide presentation with three layouts and no slides.
func ownTemplate() (*opc.Package, error) {
	const main, master, theme = "ppt/presentation.xml", "ppt/slideMasters/slideMaster1.xml", "ppt/theme/theme1.xml"
	var b opc.Builder
	add := func(from, kind, name, xml string) (id string) {
		b.AddXML(name, mediaTypes+kind+"+xml", xml)
		return b.Relate(from, kind, name)
	}
	b.AddXML(main, mediaTypes+"presentation.main+xml", "<p:presentation"+declarations(nil)+`><p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="`+
		add(main, "slideMaster", master, fixedPart("master.xml"))+`"/></p:sldMasterIdLst><p:sldSz cx="12192000" cy="6858000"/><p:notesSz cx="6858000" cy="9144000"/></p:presentation>`)
	b.Relate("", "officeDocument", main)
	// The master names its layouts rId1 to rId3, so they are linked first.
	for _, file := range []string{"cover.xml", "content.xml", "title-only.xml"} {
		layout := b.FreeName("ppt/slideLayouts/slideLayout%d.xml")
		add(master, "slideLayout", layout, fixedPart(file))
		b.Relate(layout, "slideMaster", master)
	}
	b.AddXML(theme, themeType, fixedPart("theme.xml"))
	b.Relate(master, "theme", theme)
	b.Relate(main, "theme", theme)
	add(main, "tableStyles", "ppt/tableStyles.xml", fixedPart("table-styles.xml"))
	add(main, "presProps", "ppt/presProps.xml", "<p:presentationPr"+declarations(nil)+"/>")
	data, err := b.Bytes()
	if err != nil {
		return nil, err
	}
	return opc.Open(data, opc.Slides)
}

// clearTemplate leaves only what makes the look of a presentation. A template may be
// someone's old talk, whose sections, shows, reviewers and data must not show up in the new file.
func (p *presentation) clearTemplate(macros bool) error {
	root, err := p.pkg.Parse(p.pkg.Main)
	if err != nil {
		return err
	}
	var edits []xmltree.Edit
	for n := range root.Children() {
		if slices.Contains([]string{"p:custShowLst", "p:custDataLst", "p:smartTags", "p:photoAlbum", "p:modifyVerifier"}, n.Name()) {
			edits = append(edits, n.Replace(""))
		}
	}
	for extension := range root.Child("p:extLst").Children() {
		if !strings.HasSuffix(extension.First().Local(), "GuideLst") {
			edits = append(edits, extension.Replace(""))
		}
	}
	p.pkg.Splice(p.pkg.Main, root, edits...)

	kept := []string{"slide", "slideMaster", "notesMaster", "handoutMaster", "theme", "tableStyles", "presProps", "font"}
	if macros {
		kept = append(kept, "vbaProject")
	}
	var ids []string
	for _, r := range p.main.Rels.List() {
		if !slices.Contains(kept, r.Type) {
			ids = append(ids, r.ID)
		}
	}
	p.pkg.Unrelate(p.pkg.Main, ids...)
	settings := p.main.Related("presProps")
	if show := settings.Root.Child("p:showPr"); show != nil { // It may name the slides to show.
		p.pkg.Splice(settings.Name, show, show.Replace(""))
	}
	return settings.Err
}
