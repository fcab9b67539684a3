package amend

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

// Arrange keeps the given pages in that order, and turns them clockwise.
func (d *Document) Arrange(ctx context.Context, numbers []int, degrees int) error {
	if err := d.permit(mayArrange); err != nil {
		return err
	}
	pages := d.pages
	d.pinDestinations()
	if degrees != 0 {
		for _, ref := range pages {
			page := d.dict(ref)
			page["Rotate"] = types.Integer(((int(d.number(page["Rotate"]))+degrees%360)%360 + 360) % 360)
		}
	}
	var kids []types.IndirectRef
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
	if err := d.setPages(kids); err != nil {
		return failure(ctx, err)
	}
	if len(numbers) != len(pages) || !slices.IsSorted(numbers) {
		delete(d.pdf.RootDict, "PageLabels") // They go by position.
	}
	d.discard(pages, kept)
	return nil
}

// setPages replaces the tree of pages with a plain list.
func (d *Document) setPages(pages []types.IndirectRef) error {
	kids := make(types.Array, len(pages))
	root, err := d.pdf.IndRefForNewObject(types.Dict{"Type": types.Name("Pages"), "Kids": kids, "Count": types.Integer(len(pages))})
	if err != nil {
		return err
	}
	for i, ref := range pages {
		kids[i], d.dict(ref)["Parent"] = ref, *root
	}
	d.pages, d.pdf.PageCount, d.pdf.RootDict["Pages"] = pages, len(pages), *root
	return nil
}

// flatten gives each page what it inherits, and mends the faults of the tree that viewers overlook.
func (d *Document) flatten() error {
	var pages []types.IndirectRef
	seen := map[types.IndirectRef]bool{}
	var walk func(types.Object, types.Dict, int) error
	walk = func(o types.Object, parent types.Dict, depth int) (err error) {
		ref, indirect := o.(types.IndirectRef)
		node, again := d.dict(o), indirect && seen[ref]
		seen[ref] = true
		if node["Kids"] != nil && (again || depth > maxDepth) {
			return nil
		}
		// A page that is lost becomes a blank one, so that the others keep their numbers.
		if node == nil || !indirect || again {
			own := types.Dict{}
			maps.Copy(own, node)
			if ref, node, err = d.copyOf(own); err != nil {
				return err
			}
		}
		for _, key := range []string{"Resources", "MediaBox", "CropBox", "Rotate"} {
			if node[key] == nil && parent[key] != nil {
				node[key] = parent[key].Clone()
			}
		}
		if node["Kids"] == nil {
			node["Type"], pages = types.Name("Page"), append(pages, ref)
		}
		for _, kid := range d.array(node["Kids"]) {
			if err := walk(kid, node, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	root, letter := d.pdf.RootDict["Pages"], types.Dict{"MediaBox": types.NewNumberArray(0, 0, 612, 792)}
	if d.dict(root) == nil {
		return errors.New("it has no list of pages")
	}
	if err := walk(root, letter, 0); err != nil {
		return err
	}
	return d.setPages(pages)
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
