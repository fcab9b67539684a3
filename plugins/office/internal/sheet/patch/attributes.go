package patch

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// SetAttr is the edit that gives an element's attribute an escaped value. It
// leaves the rest of the tag to other edits.
func SetAttr(n *xmltree.Node, name, value string) xmltree.Edit {
	start, end := findAttr(n.StartTag(), name)
	offset := n.Before("").Start
	return xmltree.Edit{Start: offset + start, End: offset + end, XML: " " + name + `="` + value + `"`}
}

// RemoveAttr is the edit that removes an element's attribute, if it has it.
func RemoveAttr(n *xmltree.Node, name string) xmltree.Edit {
	edit := SetAttr(n, name, "")
	edit.XML = ""
	return edit
}

// withAttr gives an attribute of the first tag of some well-formed XML an escaped value.
func withAttr(xml, name, value string) string {
	start, end := findAttr(xml, name)
	return xml[:start] + " " + name + `="` + value + `"` + xml[end:]
}

// withoutAttr removes an attribute from the first tag of some well-formed XML.
func withoutAttr(xml, name string) string {
	start, end := findAttr(xml, name)
	return xml[:start] + xml[end:]
}

// findAttr gives the place of an attribute, with the space before it, in the first
// tag of some XML. That of a missing one is right behind the tag's name.
func findAttr(xml, name string) (start, end int) {
	first := 1
	for xml[first] > ' ' && xml[first] != '/' && xml[first] != '>' {
		first++
	}
	for start, end = first, first; xml[end] != '>'; end++ {
		quote := xml[end]
		if quote != '"' && quote != '\'' {
			continue
		}
		found := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(xml[start:end]), "="))
		if end += 1 + strings.IndexByte(xml[end+1:], quote); found == name {
			return start, end + 1
		}
		start = end + 1
	}
	return first, first
}
