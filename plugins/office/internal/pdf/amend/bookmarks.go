package amend

import (
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

// bookmarks lists those right under parent that were not seen before.
func (d *Document) bookmarks(parent types.Dict, seen map[types.IndirectRef]bool) []types.IndirectRef {
	var items []types.IndirectRef
	for ref, ok := parent["First"].(types.IndirectRef); ok && !seen[ref] && d.dict(ref) != nil; ref, ok = d.dict(ref)["Next"].(types.IndirectRef) {
		items, seen[ref] = append(items, ref), true
	}
	return items
}

// setBookmarks makes items the list under parent.
func (d *Document) setBookmarks(parent types.Dict, items []types.IndirectRef) {
	closed := d.number(parent["Count"]) < 0
	for _, key := range []string{"First", "Last", "Count"} {
		delete(parent, key)
	}
	visible := len(items)
	for i, ref := range items {
		item := d.dict(ref)
		visible += max(int(d.number(item["Count"])), 0)
		delete(item, "Prev")
		delete(item, "Next")
		if i > 0 {
			item["Prev"], d.dict(items[i-1])["Next"] = items[i-1], ref
		}
	}
	if closed {
		visible = -visible
	}
	if len(items) > 0 {
		parent["First"], parent["Last"], parent["Count"] = items[0], items[len(items)-1], types.Integer(visible)
	}
}

// appendBookmarks puts those under another root after the document's own.
func (d *Document) appendBookmarks(other types.Dict) error {
	root, seen := types.Dict{"Type": types.Name("Outlines")}, map[types.IndirectRef]bool{}
	items := append(d.bookmarks(d.dict(d.pdf.RootDict["Outlines"]), seen), d.bookmarks(other, seen)...)
	if len(items) == 0 {
		return nil
	}
	ref, err := d.pdf.IndRefForNewObject(root)
	if err != nil {
		return err
	}
	for _, item := range items {
		d.dict(item)["Parent"] = *ref
	}
	d.setBookmarks(root, items)
	d.pdf.RootDict["Outlines"] = *ref
	return nil
}

// dropBookmarks removes the bookmarks under parent that lead only to dropped pages.
func (d *Document) dropBookmarks(parent types.Dict, gone, seen map[types.IndirectRef]bool) {
	var left []types.IndirectRef
	for _, ref := range d.bookmarks(parent, seen) {
		item := d.dict(ref)
		d.dropBookmarks(item, gone, seen)
		if gone[d.target(item)] {
			delete(item, "Dest")
			delete(item, "A")
			if item["First"] == nil {
				continue
			}
		}
		left = append(left, ref)
	}
	d.setBookmarks(parent, left)
}

// target is the page that a pinned bookmark leads to, if it leads to one.
func (d *Document) target(item types.Dict) types.IndirectRef {
	destination := item["Dest"]
	if destination == nil {
		destination = d.dict(item["A"])["D"]
	}
	place := d.array(destination)
	if len(place) == 0 {
		return types.IndirectRef{}
	}
	page, _ := place[0].(types.IndirectRef)
	return page
}
