package amend

import (
	"context"
	"errors"
	"slices"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

// Arrange keeps the given pages in that order, and turns them clockwise.
func (d *Document) Arrange(ctx context.Context, numbers []int, degrees int) error {
	if err := d.permit(mayArrange); err != nil {
		return err
	}
	rootRef := d.pdf.RootDict["Pages"]
	pages := d.pagesUnder(rootRef, map[types.IndirectRef]bool{})
	if len(pages) != d.Pages() {
		return failure(ctx, errors.New("its list of pages does not match their count"))
	}
	for _, ref := range pages {
		page := d.dict(ref)
		for _, key := range []string{"Resources", "MediaBox", "CropBox", "Rotate"} {
			if value := d.inherited(page, key); value != nil {
				page[key] = value
			}
		}
		if degrees != 0 {
			page["Rotate"] = types.Integer(((int(d.number(page["Rotate"]))+degrees%360)%360 + 360) % 360)
		}
		page["Parent"] = rootRef
	}

	var kids types.Array
	kept := make([]bool, len(pages))
	for _, n := range numbers {
		ref := pages[n-1]
		if kept[n-1] { // A page can stand in the list only once.
			var err error
			if ref, _, err = d.copyOf(d.dict(ref)); err != nil {
				return failure(ctx, err)
			}
		}
		kids, kept[n-1] = append(kids, ref), true
	}
	root := d.dict(rootRef)
	root["Kids"], root["Count"], d.pdf.PageCount = kids, types.Integer(len(kids)), len(kids)
	if len(numbers) != len(pages) || !slices.IsSorted(numbers) {
		delete(d.pdf.RootDict, "PageLabels") // They go by position.
	}
	d.discard(pages, kept)
	return nil
}

func (d *Document) pagesUnder(node types.Object, seen map[types.IndirectRef]bool) []types.IndirectRef {
	ref, ok := node.(types.IndirectRef)
	if !ok || seen[ref] || d.dict(ref) == nil {
		return nil
	}
	seen[ref] = true
	if d.dict(ref)["Kids"] == nil {
		return []types.IndirectRef{ref}
	}
	var pages []types.IndirectRef
	for _, kid := range d.array(d.dict(ref)["Kids"]) {
		pages = append(pages, d.pagesUnder(kid, seen)...)
	}
	return pages
}

// discard empties the pages that were not kept. Links and tags may still point
// to them, and must not carry their content into the new file.
func (d *Document) discard(pages []types.IndirectRef, kept []bool) {
	gone := map[types.IndirectRef]bool{}
	for i, ref := range pages {
		if kept[i] {
			continue
		}
		gone[ref] = true
		for _, annotation := range d.array(d.dict(ref)["Annots"]) {
			if ref, ok := annotation.(types.IndirectRef); ok {
				gone[ref] = true
			}
		}
	}
	if len(gone) == 0 {
		return
	}
	if form := d.form(); form != nil {
		form["Fields"] = d.withoutFields(form["Fields"], gone, 0)
		delete(form, "XFA") // It repeats every value.
		delete(form, "CO")
	}
	d.dropBookmarks(d.dict(d.pdf.RootDict["Outlines"]), gone, map[types.IndirectRef]bool{})
	delete(d.pdf.RootDict, "OpenAction")
	for ref := range gone {
		clear(d.dict(ref))
	}
}

// withoutFields is a list of fields less those that show only on dropped pages.
func (d *Document) withoutFields(list types.Object, gone map[types.IndirectRef]bool, depth int) types.Array {
	left := types.Array{}
	for _, o := range d.array(list) {
		ref, _ := o.(types.IndirectRef)
		if field := d.dict(o); len(d.array(field["Kids"])) > 0 && depth < maxDepth {
			kids := d.withoutFields(field["Kids"], gone, depth+1)
			field["Kids"], gone[ref] = kids, len(kids) == 0
		}
		if gone[ref] {
			continue
		}
		delete(gone, ref)
		left = append(left, o)
	}
	return left
}

// dropBookmarks removes the bookmarks under parent that lead only to dropped pages.
func (d *Document) dropBookmarks(parent types.Dict, gone, seen map[types.IndirectRef]bool) {
	var left []types.IndirectRef
	for ref, ok := parent["First"].(types.IndirectRef); ok && !seen[ref]; ref, ok = d.dict(ref)["Next"].(types.IndirectRef) {
		seen[ref] = true
		item := d.dict(ref)
		d.dropBookmarks(item, gone, seen)
		if gone[d.target(item)] {
			delete(item, "Dest")
			delete(item, "A")
			if item["First"] == nil {
				continue
			}
		}
		if item != nil {
			left = append(left, ref)
		}
	}
	closed := d.number(parent["Count"]) < 0
	for _, key := range []string{"First", "Last", "Count"} {
		delete(parent, key)
	}
	visible := len(left)
	for i, ref := range left {
		item := d.dict(ref)
		visible += max(int(d.number(item["Count"])), 0)
		delete(item, "Prev")
		delete(item, "Next")
		if i > 0 {
			item["Prev"], d.dict(left[i-1])["Next"] = left[i-1], ref
		}
	}
	if closed {
		visible = -visible
	}
	if len(left) > 0 {
		parent["First"], parent["Last"], parent["Count"] = left[0], left[len(left)-1], types.Integer(visible)
	}
}

// target is the page that a bookmark leads to, if it leads to one.
func (d *Document) target(item types.Dict) types.IndirectRef {
	destination := item["Dest"]
	if destination == nil {
		destination = d.dict(item["A"])["D"]
	}
	place := d.array(destination)
	if name := d.text(destination); name != "" {
		place, _ = d.pdf.DereferenceDestArray(context.Background(), name)
	}
	if len(place) == 0 {
		return types.IndirectRef{}
	}
	page, _ := place[0].(types.IndirectRef)
	return page
}
