package opc

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Draft is an existing package under revision. It reads as it will be saved, and
// keeps the relationships and the media types in step with its parts. The first
// failure of a method that returns no error is returned by [Draft.Save].
type Draft struct {
	*Package
	names map[string]string    // of the pending parts, by key
	links map[string]*linkList // by key
	err   error
}

// Draft starts a revision of the package, which itself stays as it is.
func (p *Package) Draft() *Draft {
	draft := *p
	draft.pending, draft.parsed = map[string][]byte{}, map[string]*xmltree.Node{}
	return &Draft{Package: &draft, names: map[string]string{}, links: map[string]*linkList{}}
}

// Changed reports whether any part was set, added or removed.
func (d *Draft) Changed() bool { return len(d.pending) > 0 }

// Save packs the draft. Every part that it has not changed is copied as it is stored.
func (d *Draft) Save() ([]byte, error) {
	if d.err != nil {
		return nil, d.err
	}
	changes := make(map[string][]byte, len(d.pending))
	for k, content := range d.pending {
		changes[d.names[k]] = content
	}
	data, err := d.Rewrite(changes)
	if err != nil {
		return nil, err
	}
	return data, checkSize(int64(len(data)))
}

// Set replaces the content of a part.
func (d *Draft) Set(name string, content []byte) {
	d.pending[key(name)], d.names[key(name)] = content, name
	delete(d.links, key(name))
	delete(d.parsed, key(name))
}

// Splice makes edits in a part. The node is any of those that parsing it gave.
func (d *Draft) Splice(name string, n *xmltree.Node, edits ...xmltree.Edit) {
	if len(edits) > 0 {
		d.Set(name, []byte(xmltree.Splice(n, edits...)))
	}
}

// FreeName is the first name of a pattern, such as "word/media/image%d.png", that no part has.
func (d *Draft) FreeName(pattern string) string { return freeName(pattern, d.Has) }

func freeName(pattern string, taken func(string) bool) string {
	for n := 1; ; n++ {
		if name := fmt.Sprintf(pattern, n); !taken(name) {
			return name
		}
	}
}

// AddXML adds a part, given its root element.
func (d *Draft) AddXML(name, contentType, root string) {
	d.Add(name, contentType, []byte(Declaration+root))
}

// Add adds a part, or replaces the one of that name.
func (d *Draft) Add(name, contentType string, content []byte) {
	d.Set(name, content)
	d.Declare(name, contentType)
}

// Declare gives a part its media type.
func (d *Draft) Declare(name, contentType string) {
	if d.ContentType(name) == contentType {
		return
	}
	if types := d.parse(ContentTypesPart); types != nil {
		override := fmt.Sprintf(`<%s PartName="/%s" ContentType="%s"/>`, types.Qualify("Override"), xmltree.Escape(name), xmltree.Escape(contentType))
		d.Splice(ContentTypesPart, types, append(undeclare(types, name), types.Append(override))...)
	}
}

func undeclare(types *xmltree.Node, name string) []xmltree.Edit {
	var edits []xmltree.Edit
	for override := range types.All("ct:Override") {
		if key(override.Attr("PartName")) == key(name) {
			edits = append(edits, override.Replace(""))
		}
	}
	return edits
}

// Relate links one part to another and returns the link's id. The package itself is
// the part "". The type is a whole URI, or the last segment of one under [RelNamespace].
func (d *Draft) Relate(from, relType, to string) string {
	return d.link(from, relType, to, false)
}

// Hyperlink links a part to an address and returns the link's id.
func (d *Draft) Hyperlink(from, address string) string {
	return d.link(from, "hyperlink", address, true)
}

func (d *Draft) link(from, relType, target string, external bool) string {
	list := d.linksOf(from)
	wanted := Rel{Type: path.Base(relType), Target: target, External: external}
	if id := list.ids[wanted]; id != "" {
		return id
	}
	if !strings.Contains(relType, "/") {
		relType = list.namespace + "/" + relType
	}
	if !external {
		target = relative(from, target)
	}
	number := len(list.taken) + 1
	for list.taken[fmt.Sprint("rId", number)] {
		number++
	}
	id := fmt.Sprint("rId", number)
	list.ids[wanted], list.taken[id] = id, true
	list.head = append(list.head, link{from, relType, target, external}.xml(list.element, id)...)
	d.Set(RelsPart(from), append(list.head, list.tail...))
	d.links[key(RelsPart(from))] = list
	return id
}

// A linkList is a part of relationships, kept ready so that adding thousands takes no parse each.
type linkList struct {
	// A new element goes between head and tail.
	head                     []byte
	tail, element, namespace string
	ids                      map[Rel]string // by the relationship without its id
	taken                    map[string]bool
}

func (d *Draft) linksOf(from string) *linkList {
	part := RelsPart(from)
	if list := d.links[key(part)]; list != nil {
		return list
	}
	if d.Size(part) == 0 {
		d.AddXML(part, relsType, relsStart+"</Relationships>")
	}
	list := &linkList{namespace: d.relNamespace(), ids: map[Rel]string{}, taken: map[string]bool{}}
	if root := d.parse(part); root != nil {
		const gap = "\x00"
		head, tail, _ := strings.Cut(xmltree.Splice(root, root.Append(gap)), gap)
		list.head, list.tail, list.element = []byte(head), tail, root.Qualify("Relationship")
	}
	for _, r := range d.rels(from).list {
		list.ids[Rel{Type: r.Type, Target: r.Target, External: r.External}], list.taken[r.ID] = r.ID, true
	}
	d.links[key(part)] = list
	return list
}

// relNamespace is [RelNamespace], or its twin in a strict document.
func (d *Draft) relNamespace() string {
	for n := range d.parse(RelsPart("")).Children() {
		if namespace, ok := strings.CutSuffix(n.Attr("Type"), "/officeDocument"); ok {
			return namespace
		}
	}
	return RelNamespace
}

// Unrelate removes links from a part, and with them every part that only they led to.
func (d *Draft) Unrelate(from string, ids ...string) {
	root := d.parse(RelsPart(from))
	var edits []xmltree.Edit
	for n := range root.Children() {
		if slices.Contains(ids, n.Attr("Id")) {
			edits = append(edits, n.Replace(""))
		}
	}
	if edits == nil {
		return
	}
	before := d.reachable()
	d.Splice(RelsPart(from), root, edits...)
	after := d.reachable()
	types := d.parse(ContentTypesPart)
	edits = nil
	for _, part := range slices.Sorted(maps.Keys(before)) {
		for _, name := range []string{part, RelsPart(part)} {
			if !after[part] && d.Has(name) {
				d.Set(name, nil)
				edits = append(edits, undeclare(types, name)...)
			}
		}
	}
	d.Splice(ContentTypesPart, types, edits...)
}

// reachable holds the parts that relationships lead to.
func (d *Draft) reachable() map[string]bool {
	found := map[string]bool{}
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		for _, r := range d.rels(queue[0]).list {
			if !r.External && !found[r.Target] {
				found[r.Target], queue = true, append(queue, r.Target)
			}
		}
	}
	return found
}

func (d *Draft) rels(part string) Rels {
	rels, err := d.Rels(part)
	d.err = cmp.Or(d.err, err)
	return rels
}

func (d *Draft) parse(name string) *xmltree.Node {
	root, err := d.ParseOptional(name)
	d.err = cmp.Or(d.err, err)
	return root
}
