package word

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

//go:embed parts/styles.xml
var stylesXML string

// ownStyles are those of a document that has no template.
var ownStyles = sync.OnceValue(func() *styles {
	root, _ := xmltree.Parse(stylesXML) // The tests would fail.
	return newStyles(root)
})

// A stylesheet gives the styles that new content needs. It adds those that a document lacks.
type stylesheet struct {
	*styles
	ids   map[string]string // by the id in [ownStyles]
	added strings.Builder
}

// named is the id of the document's style of that name and type, or "". Ids are
// translated, but the names of built-in styles are not.
func (s *styles) named(name, kind string) string {
	for _, n := range s.byName[strings.ToLower(name)] {
		if n.Attr("type") == kind || n.Attr("type") == "" && kind == "paragraph" {
			return n.Attr("styleId")
		}
	}
	return ""
}

// id is that of the document's counterpart to one of [ownStyles]. It is "" for a default
// style that the document does not have.
func (s *stylesheet) id(own string) string {
	if id, known := s.ids[own]; known {
		return id
	}
	style := ownStyles().byID[own]
	id := s.named(value(style, "w:name"), style.Attr("type"))
	if s.ids[own] = id; id == "" && !style.Bool("default") {
		s.add(style)
	}
	return s.ids[own]
}

// add leaves out our colours for text, so that it takes those of the document.
func (s *stylesheet) add(style *xmltree.Node) {
	own, suffix := style.Attr("styleId"), ""
	for s.byID[own+suffix] != nil || s.byName[strings.ToLower(value(style, "w:name")+suffix)] != nil {
		suffix += "0"
	}
	s.ids[own] = own + suffix
	content := style.Rebuild(func(n *xmltree.Node) string {
		switch n.Name() {
		case "w:name":
			return "<w:name" + val(n.Attr("val")+suffix) + "/>"
		case "w:basedOn", "w:next":
			if id := s.id(n.Attr("val")); id != "" {
				return "<" + n.Name() + val(id) + "/>"
			}
			return ""
		case "w:rPr":
			if style.Attr("type") == "paragraph" {
				return n.With(overlay(n, runOrder, map[string]string{"w:color": ""}))
			}
		}
		return n.XML()
	})
	s.added.WriteString(strings.Replace(style.With(content), `w:styleId="`+own, `w:styleId="`+own+suffix, 1))
}

// look is that of a paragraph in one of the document's styles, or in none.
func (s *stylesheet) look(id string) look {
	if id == "" {
		return look{}
	}
	l := look{}.with("pStyle", val(id))
	if s.byID[id] != nil {
		l.format = s.resolve(id, 0).paragraph
	}
	return l
}
