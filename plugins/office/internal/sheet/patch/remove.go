package patch

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Remove takes an element out of a part. With it go a list that it leaves empty,
// which the schemas forbid, and the parts that only it referred to.
func (p *Patch) Remove(part Part, n *xmltree.Node) { p.Replace(part, n, nil) }

// Replace puts any number of elements in the place of one, and keeps the count of their list right.
func (p *Patch) Replace(part Part, n *xmltree.Node, elements []string) {
	p.part(part).replaced[n] = elements
}

func (e *editedPart) isRemoved(n *xmltree.Node) bool {
	elements, replaced := e.replaced[n]
	return replaced && elements == nil
}

// mayBeEmpty are the elements that stay when their last child goes.
var mayBeEmpty = []string{"autoFilter", "commentList", "customSheetView", "nsvFilter"}

// prune turns the replacements into edits, and gives the ids of the relationships
// that the part no longer uses.
func (e *editedPart) prune() (unused []string) {
	if len(e.replaced) == 0 {
		return nil
	}
	e.pruneBelow(e.root)
	used := map[string]bool{}
	var note func(n *xmltree.Node, stays bool)
	note = func(n *xmltree.Node, stays bool) {
		stays = stays && !e.isRemoved(n)
		for _, attribute := range [...]string{"id", "embed", "link", "dm", "lo", "qs", "cs"} {
			if id := n.Rel(attribute); id != "" {
				used[id] = used[id] || stays
			}
		}
		for child := range n.Children() {
			note(child, stays)
		}
	}
	note(e.root, true)
	maps.DeleteFunc(used, func(_ string, stays bool) bool { return stays })
	return slices.Sorted(maps.Keys(used))
}

func (e *editedPart) pruneBelow(n *xmltree.Node) {
	before, after := 0, 0
	for child := range n.Children() {
		if _, replaced := e.replaced[child]; !replaced {
			e.pruneBelow(child)
		}
		before++
		elements, replaced := e.replaced[child]
		if !replaced {
			after++
			continue
		}
		after, e.edits = after+len(elements), append(e.edits, child.Replace(strings.Join(elements, "")))
		if child.Local() == "sparklines" { // The rest of their group is only their colours.
			e.replaced[n] = nil
		}
	}
	switch {
	case after == before:
	case after == 0 && n != e.root && !slices.Contains(mayBeEmpty, n.Local()):
		e.replaced[n] = nil
	default:
		for _, name := range [...]string{"count", "manualBreakCount"} {
			if count := n.Int(name, -1); count >= 0 {
				e.edits = append(e.edits, SetAttr(n, name, strconv.Itoa(max(count+after-before, 0))))
			}
		}
	}
}

// ForgetStrings empties the shared strings that were in use before and are no
// longer, so that deleted text does not stay in the file. The others keep their index.
func (p *Patch) ForgetStrings(before []bool) error {
	table := p.Book.Strings
	if slices.Equal(before, table.Used) || len(before) != len(table.Used) {
		return nil
	}
	source, err := p.Draft.Read(table.Part)
	if err != nil {
		return err
	}
	out, copied := make([]byte, 0, len(source)), 0
	s := xmltree.NewScanner(bytes.NewReader(source))
	for index := 0; index < len(before) && s.Next(); {
		if !s.Opens("si") {
			continue
		}
		if before[index] && !table.Used[index] && !s.Ends("si") {
			out = append(out, source[copied:s.End()]...)
			for !s.Ends("si") {
				if !s.Next() {
					return opc.Damaged(table.Part, s.Err())
				}
			}
			prefix := strings.TrimSuffix(strings.Trim(s.Tag(), "</> \t\r\n"), "si")
			out, copied = append(out, "<"+prefix+"t/>"...), s.Start()
		}
		index++
	}
	p.Draft.Set(table.Part, append(out, source[copied:]...))
	return nil
}
