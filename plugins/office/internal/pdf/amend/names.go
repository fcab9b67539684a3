package amend

import (
	"maps"
	"slices"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

// names is the content of a name tree, by the bytes of each name.
type names map[string]types.Object

// key is the bytes of a string or a name.
func (d *Document) key(o types.Object) string {
	var key []byte
	switch o, _ := d.pdf.Dereference(o); o := o.(type) {
	case types.Name:
		key = []byte(o)
	case types.StringLiteral:
		key, _ = types.Unescape(string(o))
	case types.HexLiteral:
		key, _ = o.Bytes()
	}
	return string(key)
}

// names reads a tree, such as that of destinations or of attached files.
func (d *Document) names(root types.Object) names {
	found, seen := names{}, map[types.IndirectRef]bool{}
	for nodes := []types.Object{root}; len(nodes) > 0; nodes = nodes[1:] {
		if ref, ok := nodes[0].(types.IndirectRef); ok {
			if seen[ref] {
				continue
			}
			seen[ref] = true
		}
		node := d.dict(nodes[0])
		for pairs := d.array(node["Names"]); len(pairs) > 1; pairs = pairs[2:] {
			found[d.key(pairs[0])] = pairs[1]
		}
		nodes = append(nodes, d.array(node["Kids"])...)
	}
	return found
}

// appendNames adds the trees of another file to the document's own. A name that is taken gets a suffix.
func (d *Document) appendNames(others types.Dict) error {
	trees := types.Dict{}
	maps.Copy(trees, d.dict(d.pdf.RootDict["Names"]))
	for kind, other := range others {
		all, added := d.names(trees[kind]), d.names(other)
		for _, name := range slices.Sorted(maps.Keys(added)) {
			free := name
			for all[free] != nil {
				free += "__" // Two bytes, as the name may be in UTF-16.
			}
			all[free] = added[name]
		}
		pairs := types.Array{}
		for _, name := range slices.Sorted(maps.Keys(all)) {
			pairs = append(pairs, types.NewHexLiteral([]byte(name)), all[name])
		}
		ref, err := d.pdf.IndRefForNewObject(types.Dict{"Names": pairs})
		if err != nil {
			return err
		}
		trees[kind], d.pdf.RootDict["Names"] = *ref, trees
	}
	return nil
}

// destinations are the places that have names, of the old kind or the new.
func (d *Document) destinations() names {
	found := d.names(d.dict(d.pdf.RootDict["Names"])["Dests"])
	maps.Copy(found, d.dict(d.pdf.RootDict["Dests"]))
	return found
}

// place is a destination as a page and a view of it, whether or not it is given by its name.
func (d *Document) place(destination types.Object, named names) types.Array {
	if name := d.key(destination); name != "" {
		destination = named[name]
	}
	if place := d.array(destination); place != nil {
		return place
	}
	return d.array(d.dict(destination)["D"])
}

// pinDestinations makes bookmarks and links refer to their pages directly. A name
// or a page's number would mean another page once there are other pages.
func (d *Document) pinDestinations() {
	named := d.destinations()
	pin := func(holder types.Dict, key string) {
		place := slices.Clone(d.place(holder[key], named))
		if len(place) == 0 {
			delete(holder, key)
			return
		}
		if n, ok := place[0].(types.Integer); ok && n >= 0 && int(n) < len(d.pages) {
			place[0] = d.pages[n]
		}
		holder[key] = place.Clone() // Appending renumbers in place, so nothing may be shared.
	}
	var visit func(types.Object)
	visit = func(o types.Object) {
		switch o := o.(type) {
		case types.Array:
			for _, item := range o {
				visit(item)
			}
		case types.Dict:
			for _, value := range o {
				visit(value)
			}
			if d.text(o["S"]) == "GoTo" {
				pin(o, "D")
			} else if o["Dest"] != nil && (o["Title"] != nil || o["Rect"] != nil) {
				pin(o, "Dest")
			}
		}
	}
	for _, entry := range d.pdf.Table {
		if entry != nil {
			visit(entry.Object)
		}
	}
}
