package patch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
)

// An element is what a cell's XML holds.
type element struct {
	prefix  string // of the sheet's elements, with its colon
	ref     a1.Ref
	style   int
	mark    int    // the attribute cm
	formula string // as XML
	value   book.Value
	result  bool // whether a formula gave the value
	runs    []book.Run
}

// ValueXML is the element for a cell that holds a plain value. Text of which
// some is struck is given in runs too.
func ValueXML(ref a1.Ref, style int, v book.Value, runs []book.Run) string {
	return element{ref: ref, style: style, value: v, runs: runs}.xml()
}

// oldErrors are all that a cell can store. Excel keeps newer ones, such as #CALC!, in other parts.
var oldErrors = []string{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}

func (e element) xml() string {
	attrs := ` r="` + e.ref.String() + `"`
	if e.style > 0 {
		attrs += ` s="` + strconv.Itoa(e.style) + `"`
	}
	content := e.tag("v", "", book.Escape(e.value.Text))
	switch kind := e.value.Kind; {
	case kind == book.None, kind == book.Error && !slices.Contains(oldErrors, e.value.Text):
		content = ""
	case kind == book.Bool:
		attrs += ` t="b"`
	case kind == book.Error:
		attrs += ` t="e"`
	case kind == book.Text && e.result:
		attrs += ` t="str"`
	case kind == book.Text:
		attrs += ` t="inlineStr"`
		content = e.tag("is", "", e.text())
	}
	if e.mark > 0 {
		attrs += ` cm="` + strconv.Itoa(e.mark) + `"`
	}
	return e.tag("c", attrs, e.formula+content)
}

func (e element) text() string {
	plain := func(text string) string { return e.tag("t", ` xml:space="preserve"`, book.Escape(text)) }
	if e.runs == nil {
		return plain(e.value.Text)
	}
	var xml strings.Builder
	for _, run := range e.runs {
		var font string
		if run.Font != nil && run.Font.Strike {
			font = `<rPr><rFont val="Calibri"/><strike/><sz val="11"/></rPr>`
		}
		xml.WriteString(e.tag("r", "", font+plain(run.Text)))
	}
	return xml.String()
}

func (e element) tag(name, attrs, content string) string {
	return "<" + e.prefix + name + attrs + ">" + content + "</" + e.prefix + name + ">"
}
