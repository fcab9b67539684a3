package opc

import (
	"fmt"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

const (
	corePart     = "docProps/core.xml"
	coreType     = "application/vnd.openxmlformats-package.core-properties+xml"
	coreRelation = "http://schemas.openxmlformats.org/package/2006/relationships/metadata/core-properties"
	customPart   = "docProps/custom.xml"
	customType   = "application/vnd.openxmlformats-officedocument.custom-properties+xml"
)

// Describe adds the properties and dates that file managers and search show.
func (b *Builder) Describe(p markdown.Properties, now time.Time) {
	b.AddXML(corePart, coreType, coreProperties(p, now))
	b.link(link{relType: coreRelation, target: corePart})
	if len(p.Custom) > 0 {
		b.AddXML(customPart, customType, customProperties(p.Custom))
		b.Relate("", "custom-properties", customPart)
	}
}

// Describe is like [Builder.Describe], for a new file that is made from a template. It
// removes all that the template says about itself, such as its author and its thumbnail.
func (d *Draft) Describe(p markdown.Properties, now time.Time) {
	var ids []string
	for _, r := range d.rels("").list {
		if r.Target != d.Main {
			ids = append(ids, r.ID)
		}
	}
	d.Unrelate("", ids...)
	d.AddXML(corePart, coreType, coreProperties(p, now))
	d.Relate("", coreRelation, corePart)
	if len(p.Custom) > 0 {
		d.AddXML(customPart, customType, customProperties(p.Custom))
		d.Relate("", RelNamespace+"/custom-properties", customPart)
	}
}

func coreProperties(p markdown.Properties, now time.Time) string {
	var xml strings.Builder
	xml.WriteString(`<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"` +
		` xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">`)
	for _, e := range [][2]string{
		{"dc:title", p.Title}, {"dc:subject", p.Subject}, {"dc:creator", p.Author},
		{"cp:keywords", p.Keywords}, {"dc:description", p.Description}, {"dc:language", p.Language},
	} {
		if e[1] != "" {
			fmt.Fprintf(&xml, "<%s>%s</%[1]s>", e[0], xmltree.Escape(e[1]))
		}
	}
	fmt.Fprintf(&xml, `<dcterms:created xsi:type="dcterms:W3CDTF">%s</dcterms:created>`+
		`<dcterms:modified xsi:type="dcterms:W3CDTF">%[1]s</dcterms:modified></cp:coreProperties>`, now.UTC().Format(time.RFC3339))
	return xml.String()
}

func customProperties(all []markdown.Property) string {
	var xml strings.Builder
	xml.WriteString(`<Properties xmlns="http://schemas.openxmlformats.org/officeDocument/2006/custom-properties"` +
		` xmlns:vt="http://schemas.openxmlformats.org/officeDocument/2006/docPropsVTypes">`)
	for i, p := range all { // The format id is that of the user's own properties, which count from 2.
		fmt.Fprintf(&xml, `<property fmtid="{D5CDD505-2E9C-101B-9397-08002B2CF9AE}" pid="%d" name="%s"><vt:lpwstr>%s</vt:lpwstr></property>`,
			i+2, xmltree.Escape(p.Name), xmltree.Escape(p.Value))
	}
	return xml.String() + "</Properties>"
}
