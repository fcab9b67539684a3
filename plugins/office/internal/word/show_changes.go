package word

import (
	"github.com/paddock-mcp/paddock/plugins/office/internal/word/revision"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A change is how some text is tracked. It is shown as {-old-}{+new+}{by Ann}, and the
// zero value is text that is not tracked.
type change struct{ sign, author string }

// with adds an element to what is known of a change. Text that is inserted and then deleted is deleted.
func (c change) with(n *xmltree.Node) change {
	switch {
	case revision.Removes(n) && c.sign != "-":
		return change{"-", authorOf(n)}
	case revision.Adds(n) && c.sign == "":
		return change{"+", authorOf(n)}
	}
	return c
}

// around marks text that stands by itself.
func (c change) around(text string) string {
	if c.sign == "" {
		return text
	}
	return "{" + c.sign + text + c.sign + "}{by " + c.author + "}"
}

// content is like the function of that name, and also has deleted text if that is shown.
func (s *story) content(n *xmltree.Node) *xmltree.Node {
	if s.doc.showsChanges && revision.Removes(n) {
		return n
	}
	return content(n)
}

// changeOf is how an element is tracked, if that is shown.
func (s *story) changeOf(n *xmltree.Node) (c change) {
	if s.doc.showsChanges {
		for around := range revision.Around(n) {
			c = c.with(around)
		}
	}
	return c
}

// showChangeOf prepares the line for an element's text.
func (s *story) showChangeOf(n *xmltree.Node) {
	if n != nil {
		s.show(s.changeOf(n))
	}
}

// show ends the change that is open on the line, and opens another.
func (s *story) show(next change) {
	if next == s.change {
		return
	}
	s.mixed = s.line.Len() > 0
	if s.change.sign != "" {
		s.line.AddVerbatim(s.change.sign+"}", 0)
		if next.author != s.change.author {
			s.Spend(len(s.change.author))
			s.line.AddVerbatim("{by "+s.change.author+"}", 0)
		}
	}
	if s.change = next; next.sign != "" {
		s.line.AddVerbatim("{"+next.sign, 0)
	}
}

// showMark shows a tracked paragraph mark as ¶, unless it only ends a paragraph that
// is tracked in the same way as a whole.
func (s *story) showMark(p *xmltree.Node) {
	var mark change
	for flag := range revision.Flags(p).Children() {
		mark = mark.with(flag)
	}
	if whole := s.change == mark && !s.mixed; mark.sign != "" && !whole {
		s.show(mark)
		s.line.AddVerbatim("¶", 0)
	}
}
