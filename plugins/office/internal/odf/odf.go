// Package odf reads OpenDocument texts, presentations and spreadsheets, in the
// form that their Office counterparts are read in.
package odf

import (
	"errors"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

const stylesPart = "styles.xml"

// document is what the stories of one file share.
type document struct {
	*drawing.Reading
	// content has the styles of the body, and common those of the master pages.
	content, common *styles
	masters         []*xmltree.Node
	// controls holds the fields of forms, by their ids.
	controls map[string]*xmltree.Node
	// opened holds the folders of the embedded objects that have been read.
	opened map[string]bool
	// isSlides is set in a presentation, where text takes the style of its shape.
	isSlides bool
	asides
}

func newDocument(p *opc.Package) *document {
	d := &document{Reading: &drawing.Reading{Package: p}, controls: map[string]*xmltree.Node{}, opened: map[string]bool{}}
	var root *xmltree.Node
	root, d.Err = p.ParseOptional(stylesPart)
	d.content, d.common = newStyles(), newStyles()
	d.content.add(root.Child("office:styles"))
	d.common.add(root.Child("office:styles"))
	d.common.add(root.Child("office:automatic-styles"))
	for master := range root.Child("office:master-styles").All("style:master-page") {
		d.masters = append(d.masters, master)
	}
	return d
}

// body parses the content, and gives its element of the name.
func (d *document) body(name string) *xmltree.Node {
	if d.Err != nil {
		return nil
	}
	var root *xmltree.Node
	root, d.Err = d.Package.Parse(d.Package.Main)
	d.content.add(root.Child("office:automatic-styles"))
	body := root.Child("office:body", name)
	if body == nil && d.Err == nil {
		d.Err = errOtherBody(d.Package)
	}
	return body
}

func errOtherBody(p *opc.Package) error {
	return opc.Damaged(p.Main, errors.New("it holds another kind of document than the file's extension says"))
}

func (d *document) master(name string) *xmltree.Node {
	for _, master := range d.masters {
		if master.Attr("name") == name {
			return master
		}
	}
	return nil
}
