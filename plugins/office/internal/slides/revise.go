package slides

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// operations are those of edit_document. Where one finds text, slide narrows the search.
var operations = map[string]paged.Operator{
	"add_slide":     operator((*presentation).addSlide, "text", "slide"),
	"copy_slide":    operator((*presentation).copySlide, "slide", ""),
	"move_slide":    operator((*presentation).moveSlide, "slide to", ""),
	"delete_slide":  operator((*presentation).deleteSlide, "slide", ""),
	"set_notes":     operator((*presentation).setNotes, "slide text", ""),
	"insert_before": operator((*presentation).insert, "text", "at slide"),
	"insert_after":  operator((*presentation).insert, "text", "at slide"),
	"delete":        operator((*presentation).delete, "at", "through slide"),
	"add_row":       operator((*presentation).addRow, "at", "cells slide"),
	"delete_row":    operator((*presentation).deleteRow, "at", "slide"),
	"set_cell":      operator((*presentation).setCell, "at column text", "slide"),
}

func operator(apply func(*presentation, *paged.Revision, paged.Operation) error, needs, allows string) paged.Operator {
	return paged.Operator{Needs: strings.Fields(needs), Allows: strings.Fields(allows), Apply: func(r *paged.Revision, op paged.Operation) error {
		p, err := openPresentation(r.Draft)
		if err != nil {
			return err
		}
		return cmp.Or(apply(p, r, op), p.main.Err)
	}}
}

func (p *presentation) addSlide(r *paged.Revision, op paged.Operation) error {
	at := len(p.slides)
	if op.Slide != nil {
		if _, err := p.index("slide", *op.Slide); err != nil && *op.Slide != 0 {
			return err
		}
		at = *op.Slide
	}
	before := len(p.slides)
	if err := p.addSlides(at, markdown.Document{Blocks: markdown.Parse(*op.Text)}, r.Load); err != nil {
		return err
	}
	if added := len(p.slides) - before; added > 1 {
		r.Note("the text made %d slides, %d to %d", added, at+1, at+added)
	}
	return nil
}

func (p *presentation) moveSlide(_ *paged.Revision, op paged.Operation) error {
	from, errFrom := p.index("slide", *op.Slide)
	to, errTo := p.index("to", op.To)
	if err := cmp.Or(errFrom, errTo); err != nil || from == to {
		return err
	}
	moved := p.slides[from]
	return p.arrange(slices.Insert(slices.Delete(slices.Clone(p.slides), from, from+1), to, moved), moved)
}

// change makes edits in a part, and lets go of the pictures and addresses that it then no longer uses.
func (p *presentation) change(part *drawing.Source, edits ...xmltree.Edit) error {
	p.splice(part.Name, part.Root, edits...)
	now, err := p.pkg.Parse(part.Name)
	if err != nil {
		return err
	}
	var unused []string
	before, after := usedLinks(part.Root), usedLinks(now)
	for id := range before {
		if !after[id] {
			unused = append(unused, id)
		}
	}
	p.pkg.Unrelate(part.Name, unused...)
	return nil
}

func usedLinks(root *xmltree.Node) map[string]bool {
	ids := map[string]bool{}
	for n := range root.Walk() {
		ids[n.Rel("id")], ids[n.Rel("embed")], ids[n.Rel("link")] = true, true, true
	}
	delete(ids, "")
	return ids
}

// refusal is the error for a change that cannot be made safely.
func refusal(format string, args ...any) *sdk.Error {
	return sdk.Errorf(sdk.Unsupported, format, args...)
}
