package slides

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// shared are the kinds of part that a copy of a slide uses together with the original.
// It gets its own of any other, such as a chart with its workbook.
var shared = []string{"slide", "slideLayout", "slideMaster", "notesMaster", "image", "hdphoto", "media", "audio", "video"}

func (p *presentation) copySlide(r *paged.Revision, op paged.Operation) error {
	original, err := p.open(*op.Slide)
	if err != nil {
		return err
	}
	copies := map[string]string{}
	if err := p.duplicate(original.Name, copies); err != nil {
		return err
	}
	// These extensions hold the slide's identity, and the link to its comments.
	var edits []xmltree.Edit
	for _, list := range []*xmltree.Node{original.Root.Child("p:cSld", "p:extLst"), original.Root.Child("p:extLst")} {
		for extension := range list.Children() {
			if name := extension.First().Local(); name == "creationId" || name == "commentRel" {
				edits = append(edits, extension.Replace(""))
			}
		}
	}
	p.pkg.Splice(copies[original.Name], original.Root, edits...)
	if original.Rels.All("comments") != nil {
		r.Note("comments stay with the slide that was copied")
	}
	return p.enter(*op.Slide, copies[original.Name])
}

// duplicate copies a part, into its own folder, with all that it does not share. Copies
// holds the names of those that are made, by their originals'.
func (p *presentation) duplicate(part string, copies map[string]string) error {
	content, errContent := p.pkg.Bytes(part)
	rels, errRels := p.pkg.Rels(part)
	list, errList := p.pkg.ParseOptional(opc.RelsPart(part))
	if err := cmp.Or(errContent, errRels, errList); err != nil {
		return err
	}
	stem := strings.TrimRight(strings.TrimSuffix(part, path.Ext(part)), "0123456789")
	literal := strings.NewReplacer("%", "%%")
	name := p.pkg.FreeName(literal.Replace(stem) + "%d" + literal.Replace(path.Ext(part)))
	copies[part] = name
	p.pkg.Add(name, p.pkg.ContentType(part), content)
	if list == nil {
		return nil
	}
	var edits []xmltree.Edit
	for n := range list.Children() {
		rel := rels.ByID(n.Attr("Id"))
		if rel.Type == "comments" {
			edits = append(edits, n.Replace(""))
			continue
		}
		if !rel.External && copies[rel.Target] == "" && p.pkg.Has(rel.Target) && !slices.Contains(shared, rel.Type) {
			if err := p.duplicate(rel.Target, copies); err != nil {
				return err
			}
		}
		if target := copies[rel.Target]; target != "" && !rel.External {
			folder, _ := path.Split(n.Attr("Target"))
			edits = append(edits, n.Replace("<"+n.SourceName()+attributes(n, "Id", "Type")+` Target="`+xmltree.Escape(folder+path.Base(target))+`"/>`))
		}
	}
	p.pkg.Add(opc.RelsPart(name), p.pkg.ContentType(opc.RelsPart(part)), []byte(xmltree.Splice(list, edits...)))
	return nil
}
