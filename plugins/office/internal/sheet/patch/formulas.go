package patch

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A Slot is an element's text, or one of its attributes.
type Slot struct {
	Node *xmltree.Node
	Attr string
}

// Text is what the slot holds.
func (s Slot) Text() string {
	if s.Attr != "" {
		return s.Node.Attr(s.Attr)
	}
	return s.Node.Text()
}

// Set gives the edit that makes the slot hold the text, or none if it does.
func (s Slot) Set(text string) []xmltree.Edit {
	switch {
	case text == s.Text():
		return nil
	case s.Attr != "":
		return []xmltree.Edit{SetAttr(s.Node, s.Attr, xmltree.Escape(text))}
	}
	edit := s.Node.Append(xmltree.Escape(text))
	if start := s.Node.Before("").Start + len(s.Node.StartTag()); start < edit.Start {
		edit.Start = start
	}
	return []xmltree.Edit{edit}
}

// Where formulas stand outside cells: as the text of these elements, and in these attributes.
var (
	formulaElements   = []string{"definedName", "calculatedColumnFormula", "totalsRowFormula", "formula", "formula1", "formula2", "f"}
	formulaAttributes = map[string][]string{
		"cfvo": {"val"}, "hyperlink": {"location"}, "Relationship": {"Target"},
		"controlPr": {"linkedCell", "listFillRange"}, "formControlPr": {"fmlaLink", "fmlaRange", "fmlaTxbx", "fmlaGroup"},
		"sp": {"textlink"}, "cameraTool": {"cellRange"}, "oleObject": {"link"},
	}
)

// Formulas lists the slots in and below an element that hold a formula or an address.
func Formulas(n *xmltree.Node) (slots []Slot) {
	for n := range Elements(n) {
		switch {
		case n.Local() == "hyperlink" && n.Rel("id") != "", n.Local() == "Relationship" && !strings.HasPrefix(n.Attr("Target"), "#"):
			// It leads to another file.
		case n.First() == nil && (slices.Contains(formulaElements, n.Local()) || n.Local() == "sqref" && strings.HasSuffix(n.Parent().Local(), "Ref")):
			slots = append(slots, Slot{Node: n})
		default:
			for _, name := range formulaAttributes[n.Local()] {
				if n.Attr(name) != "" {
					slots = append(slots, Slot{n, name})
				}
			}
		}
	}
	return slots
}

// Elements yields an element and all below it.
func Elements(n *xmltree.Node) iter.Seq[*xmltree.Node] {
	return func(yield func(*xmltree.Node) bool) {
		var walk func(*xmltree.Node) bool
		walk = func(n *xmltree.Node) bool {
			if !yield(n) {
				return false
			}
			for child := range n.Children() {
				if !walk(child) {
					return false
				}
			}
			return true
		}
		_ = n != nil && walk(n)
	}
}

// A Site is where a formula stands, outside the cells.
type Site struct {
	Sheet int // [formula.Everywhere] for a name
	Part  Part
	Node  *xmltree.Node // nil in a legacy drawing
}

// RewriteFormulas changes the formulas that stand outside cells: those of names, tables,
// validations, conditional formats, sparklines, links, charts, shapes and controls.
func (p *Patch) RewriteFormulas(change func(formula string, at Site) string) error {
	rewrite := func(sheet int, parts ...Part) {
		for _, part := range parts {
			for _, slot := range Formulas(part.Root) {
				p.Edit(part, slot.Set(change(slot.Text(), Site{sheet, part, slot.Node}))...)
			}
		}
	}
	rewrite(formula.Everywhere, p.Main())
	for index, sheet := range p.Book.Sheets {
		rewrite(index, Frame(sheet))
		for _, kinds := range [][]string{
			{"table"}, {"ctrlProp"}, {"drawing"}, {"drawing", "chart"}, {"drawing", "chartEx"}, {"drawing", "chart", "chartUserShapes"},
		} {
			parts, err := p.Related(sheet.Part, kinds...)
			if err != nil {
				return err
			}
			rewrite(index, parts...)
		}
		links, err := p.links(sheet.Part)
		if err != nil {
			return err
		}
		rewrite(index, links...)
		if err := p.RewriteLegacyDrawings(sheet.Part, legacyFormula, func(match []string) string {
			if text := xmltree.Unescape(match[2]); change(text, Site{Sheet: index}) != text {
				return match[1] + xmltree.Escape(change(text, Site{Sheet: index}))
			}
			return match[0]
		}); err != nil {
			return err
		}
	}
	return nil
}

// links gives the lists of relationships of a sheet and its drawing, which hold where shapes lead to.
func (p *Patch) links(sheet string) (parts []Part, err error) {
	drawings, err := p.relatedNames(sheet, "drawing")
	for _, name := range append(drawings, sheet) {
		part := Part{Name: opc.RelsPart(name)}
		if err == nil {
			part.Root, err = p.parse(part.Name)
		}
		parts = append(parts, part)
	}
	return parts, err
}

var legacyFormula = regexp.MustCompile(`(<(?:\w+:)?Fmla(?:Link|Range|Txbx|Group|Pict)>)([^<]*)`)

// RewriteLegacyDrawings replaces what a pattern matches in the VML that draws a sheet's
// notes and controls. That has no tree, since Excel does not keep it well formed.
func (p *Patch) RewriteLegacyDrawings(sheet string, pattern *regexp.Regexp, change func(match []string) string) error {
	names, err := p.relatedNames(sheet, "vmlDrawing")
	if err != nil {
		return err
	}
	for _, name := range names {
		if !p.Draft.Has(name) {
			continue
		}
		old, err := p.Draft.Bytes(name)
		if err != nil {
			return err
		}
		changed := pattern.ReplaceAllStringFunc(string(old), func(text string) string { return change(pattern.FindStringSubmatch(text)) })
		if changed != string(old) {
			p.Draft.Set(name, []byte(changed))
		}
	}
	return nil
}
