package opc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

const (
	// Declaration starts each new XML part.
	Declaration = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	// RelNamespace is the namespace of r:id, and the start of most relationship types.
	RelNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

	relsStart = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	relsType  = "application/vnd.openxmlformats-package.relationships+xml"
)

// Builder assembles a new package. The zero value is ready to use.
type Builder struct {
	parts []newPart
	links map[string][]link // by source part
	ids   map[link]string
}

type newPart struct {
	name, contentType string
	content           []byte
}

type link struct {
	from, relType, target string
	external              bool
}

func (l link) xml(element, id string) string {
	mode := ""
	if l.external {
		mode = ` TargetMode="External"`
	}
	return fmt.Sprintf(`<%s Id="%s" Type="%s" Target="%s"%s/>`, element, id, xmltree.Escape(l.relType), xmltree.Escape(l.target), mode)
}

// AddXML adds a part, given its root element.
func (b *Builder) AddXML(name, contentType, root string) {
	b.Add(name, contentType, []byte(Declaration+root))
}

// FreeName is like [Draft.FreeName].
func (b *Builder) FreeName(pattern string) string {
	return freeName(pattern, func(name string) bool {
		return slices.ContainsFunc(b.parts, func(p newPart) bool { return p.name == name })
	})
}

// Add adds a part.
func (b *Builder) Add(name, contentType string, content []byte) {
	b.parts = append(b.parts, newPart{name, contentType, content})
}

// Relate links one part to another and returns the link's id. The package
// itself is the part "".
func (b *Builder) Relate(from, relType, to string) string {
	return b.link(link{from: from, relType: RelNamespace + "/" + relType, target: relative(from, to)})
}

// Hyperlink links a part to an address and returns the link's id.
func (b *Builder) Hyperlink(from, address string) string {
	return b.link(link{from: from, relType: RelNamespace + "/hyperlink", target: address, external: true})
}

func (b *Builder) link(l link) string {
	if b.ids == nil {
		b.links, b.ids = map[string][]link{}, map[link]string{}
	}
	if b.ids[l] == "" {
		b.links[l.from] = append(b.links[l.from], l)
		b.ids[l] = fmt.Sprint("rId", len(b.links[l.from]))
	}
	return b.ids[l]
}

func relative(from, to string) string {
	for {
		folder, rest, ok := strings.Cut(from, "/")
		if !ok || !strings.HasPrefix(to, folder+"/") {
			return strings.Repeat("../", strings.Count(from, "/")) + to
		}
		from, to = rest, to[len(folder)+1:]
	}
}

// Bytes is the finished package.
func (b *Builder) Bytes() ([]byte, error) {
	entries := []newPart{{name: ContentTypesPart, content: b.contentTypes()}, {name: RelsPart(""), content: b.rels("")}}
	for _, part := range b.parts {
		entries = append(entries, part, newPart{name: RelsPart(part.name), content: b.rels(part.name)})
	}
	var out bytes.Buffer
	w := newWriter(&out)
	for _, entry := range entries {
		if err := store(w, entry.name, entry.content); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), checkSize(int64(out.Len()))
}

func (b *Builder) contentTypes() []byte {
	xml := []byte(Declaration + `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="` + relsType + `"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>`)
	for _, part := range b.parts {
		xml = fmt.Appendf(xml, `<Override PartName="/%s" ContentType="%s"/>`, part.name, part.contentType)
	}
	return append(xml, "</Types>"...)
}

// rels is nil for a part with no links.
func (b *Builder) rels(from string) []byte {
	if len(b.links[from]) == 0 {
		return nil
	}
	xml := []byte(Declaration + relsStart)
	for _, l := range b.links[from] {
		xml = append(xml, l.xml("Relationship", b.ids[l])...)
	}
	return append(xml, "</Relationships>"...)
}
