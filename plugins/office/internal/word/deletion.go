package word

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/word/revision"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A deletion marks content as deleted. What is not to be tracked is then accepted at once.
type deletion struct {
	*editor
	// spared holds the children of runs that stay: a note's number, and the parts of a field that goes on outside.
	spared map[*xmltree.Node]bool
	// endings holds the paragraphs that keep their marks, with what becomes of them.
	endings map[*xmltree.Node]ending
	// released holds the settings of the controls that get other text.
	released map[*xmltree.Node]bool
	err      error
}

// An ending is the w:pPr of a paragraph that stays, and the content that it gets.
type ending struct{ properties, content string }

func (e *editor) newDeletion(elements ...*xmltree.Node) *deletion {
	d := &deletion{editor: e, spared: map[*xmltree.Node]bool{}, endings: map[*xmltree.Node]ending{}, released: map[*xmltree.Node]bool{}}
	var fields [][]*xmltree.Node // that are open, with their parts
	for _, element := range elements {
		for n := range element.Walk() {
			switch kind := n.Attr("fldCharType"); {
			case n.Name() == "w:footnoteRef" || n.Name() == "w:endnoteRef":
				d.spared[n] = true
			case n.Name() == "w:bookmarkStart":
				e.noteReferences(n)
			case n.Name() != "w:fldChar" && n.Name() != "w:instrText":
			case kind == "begin":
				fields = append(fields, []*xmltree.Node{n})
			case len(fields) == 0:
				d.spared[n] = true
			case kind == "end":
				fields = fields[:len(fields)-1]
			default:
				fields[len(fields)-1] = append(fields[len(fields)-1], n)
			}
		}
	}
	for _, n := range slices.Concat(fields...) {
		d.spared[n] = true
	}
	return d
}

// noteReferences says so if a field refers to a bookmark whose text goes.
func (e *editor) noteReferences(bookmark *xmltree.Node) {
	if name := bookmark.Attr("name"); name != "" && strings.Contains(e.main.Root.XML(), "REF "+name+" ") {
		e.call.Note("a cross-reference or the table of contents refers to what was deleted; it keeps its text until it is changed or updated")
	}
}

// spareMarks keeps a cell's last paragraph, so that the cell keeps its look, and the end of
// each section that goes on outside the deletion or hands its headers on.
func (d *deletion) spareMarks(elements []*xmltree.Node) {
	before := previousBlock(elements[0])
	whole := before == nil || before.Child("w:pPr", "w:sectPr") != nil
	for _, n := range elements {
		p, section := d.entryOf(n), n.Child("w:pPr", "w:sectPr")
		if p == nil || p.RunsOn {
			continue
		}
		handsOn := section.Child("w:headerReference") != nil || section.Child("w:footerReference") != nil
		if section != nil && (!whole || handsOn) || n.Parent().Name() == "w:tc" && before == nil && nextBlock(n) == nil {
			d.endings[n] = ending{properties: d.paragraphProperties(retext.Look{Like: p.Paragraph, Plain: true}, paragraphMark{owner: n, section: section})}
		}
		whole = whole || section != nil
	}
}

func (d *deletion) apply(elements ...*xmltree.Node) error {
	for _, n := range elements {
		d.edit(n, n.Replace(d.struck(n, false)))
		if n.Name() == "w:tr" {
			d.handOnMerges(n, func(row *xmltree.Node) bool { return slices.Contains(elements, row) })
		}
	}
	return d.err
}

// struck is an element with all its content deleted. Final says that this is not to be tracked.
func (d *deletion) struck(n *xmltree.Node, final bool) string {
	inner := func(child *xmltree.Node) string { return d.struck(child, final) }
	switch n.Name() {
	case "w:p":
		return d.paragraph(n, final)
	case "w:tr":
		return d.row(n)
	case "w:r":
		return d.run(n, final)
	case "m:oMath", "m:oMathPara":
		return d.deleted(n.Parent(), n.XML(), final)
	case "w:del", "w:moveFrom":
		d.outright[n.Attr("id")] = d.outright[n.Attr("id")] || final
		return n.XML()
	case "w:altChunk":
		d.err = sdk.Errorf(sdk.Unsupported, "the stretch holds imported content, which Word has yet to merge into the document").WithHint("open the file in Word and save it first")
	case "w:ins":
		final = final || d.isOurs(n) && !d.insertedByOther(n)
	}
	if d.released[n] {
		return released(n, "")
	}
	if n.First() == nil || isProperties(n) || n.Name() == "w:tblGrid" {
		return n.XML()
	}
	return n.With(n.Rebuild(inner))
}

// isFinal reports whether a paragraph or a row goes without a trace. One with someone
// else's tracked changes never does, or those would be lost unseen.
func (d *deletion) isFinal(n *xmltree.Node) bool {
	others := d.insertedByOther(n)
	for change := range revision.In(n) {
		others = others || revision.KindOf(change) != revision.Formatting && !d.isOurs(change)
	}
	if others && !d.tracks {
		d.call.Note("what has someone else's tracked changes is deleted as a tracked change too")
	}
	return !others && (!d.tracks || n.Name() == "w:tr" && n.Child("w:trPr", "w:ins") != nil)
}

// deleted is content as a tracked deletion or, without content, the flag for one.
func (d *deletion) deleted(like *xmltree.Node, content string, final bool) string {
	id := d.unusedID()
	if final {
		d.outright[id] = true
	}
	return d.revisionWithID(like, "del", id, content)
}

func (d *deletion) paragraph(p *xmltree.Node, final bool) string {
	final = final || d.isFinal(p)
	old, flags := p.Child("w:pPr"), revision.Flags(p)
	end, stays := d.endings[p]
	switch {
	case stays:
	case flags.Child("w:del") != nil || flags.Child("w:moveFrom") != nil:
		d.struck(cmp.Or(flags.Child("w:del"), flags.Child("w:moveFrom")), final)
		end.properties = old.XML()
	default:
		flag := d.deleted(p, "", final || flags.Child("w:ins") != nil && d.isOurs(flags.Child("w:ins")))
		switch inserted := flags.Child("w:ins"); {
		case inserted != nil:
			end.properties = old.Edited(inserted.After(flag))
		case flags != nil:
			end.properties = old.Edited(flags.Replace(flags.With(flag + flags.Inner())))
		case old != nil:
			end.properties = old.Edited(inOrder(old, tag(p, "rPr", flag), "w:sectPr", "w:pPrChange"))
		default:
			end.properties = tag(p, "pPr", tag(p, "rPr", flag))
		}
	}
	content := p.Rebuild(func(n *xmltree.Node) string {
		if n == old {
			return ""
		}
		return d.struck(n, final)
	})
	return p.With(end.properties + content + end.content)
}

func (d *deletion) row(row *xmltree.Node) string {
	old := row.Child("w:trPr")
	if old.Child("w:del") != nil {
		return row.XML()
	}
	for n := range row.Descendants("w:fldChar") {
		if d.spared[n] {
			d.err = sdk.Errorf(sdk.Unsupported, "a field starts or ends in the row, and goes on outside it")
		}
	}
	final := d.isFinal(row)
	flag := d.deleted(row, "", final)
	properties := tag(row, "trPr", flag)
	if old != nil {
		properties = old.Edited(inOrder(old, flag, "w:trPrChange"))
	}
	return row.With(row.Rebuild(func(n *xmltree.Node) string {
		if n.Name() == "w:tblPrEx" {
			return n.XML()
		}
		xml := properties
		if properties = ""; n != old {
			xml += d.struck(n, final)
		}
		return xml
	}))
}

func (d *deletion) run(run *xmltree.Node, final bool) string {
	children := slices.Collect(run.Children())
	if !slices.ContainsFunc(children, func(n *xmltree.Node) bool { return d.spared[n] }) {
		return d.deleted(run, run.With(run.Rebuild(asDeleted)), final)
	}
	var xml strings.Builder
	for _, n := range children {
		switch properties := d.renumbered(run.Child("w:rPr").XML()); {
		case d.spared[n]:
			xml.WriteString(run.With(properties + n.XML()))
		case !isProperties(n):
			xml.WriteString(d.deleted(run, run.With(properties+asDeleted(n)), final))
		}
	}
	return xml.String()
}
