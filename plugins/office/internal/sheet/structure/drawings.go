package structure

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// An edge is one side of a shape: a line that counts from 0, and a distance into it.
type edge struct{ line, offset int }

// moveEdges moves the two sides of a shape. One that does not stretch keeps the lines between them.
func (s *splicer) moveEdges(from, to edge, stretches bool) (edge, edge) {
	move := func(e edge) edge {
		line, kept := s.Line(e.line + 1)
		if !kept {
			return edge{line - 1, 0}
		}
		return edge{line - 1, e.offset}
	}
	start := move(from)
	switch {
	case !stretches:
		return start, edge{min(to.line+start.line-from.line, s.Axis.Max()-1), to.offset}
	case to.offset == 0 && to.line == s.At-1 && to != from: // It ends where the new lines start.
		return start, to
	}
	return start, move(to)
}

// moveDrawings moves charts, pictures, shapes and controls with their cells.
func (s *splicer) moveDrawings() error {
	drawings, err := s.Related(s.sheet.Part, "drawing")
	for _, part := range append(drawings, patch.Frame(s.sheet)) {
		for n := range patch.Elements(part.Root) {
			if n.Local() == "from" && n.Child("xdr:row") != nil {
				s.moveAnchor(part, n.Parent(), n, n.Next())
			}
		}
	}
	return err
}

func (s *splicer) moveAnchor(part patch.Part, anchor, from, to *xmltree.Node) {
	name := "xdr:" + [...]string{"row", "col"}[s.Axis]
	read := func(n *xmltree.Node) edge {
		return edge{number(n.Child(name).Text()), number(n.Child(name + "Off").Text())}
	}
	write := func(n *xmltree.Node, e edge) {
		if e != read(n) && n.Child(name) != nil && n.Child(name+"Off") != nil {
			s.setNumber(part, patch.Slot{Node: n.Child(name)}, e.line)
			s.setNumber(part, patch.Slot{Node: n.Child(name + "Off")}, e.offset)
		}
	}
	moves, stretches := anchor.Attr("editAs") != "absolute", to.Local() == "to" && anchor.Attr("editAs") != "oneCell"
	if anchor.Local() == "anchor" { // of a control
		moves, stretches = anchor.Bool("moveWithCells"), anchor.Bool("sizeWithCells")
	}
	if !moves {
		return
	}
	start, end := s.moveEdges(read(from), read(to), stretches)
	// A control is described in several parts, so it is only flattened, as in Excel.
	if stretches && start == end && read(from) != read(to) && anchor.Parent() == part.Root {
		s.Remove(part, anchor)
		s.remarkOn("also deleted", strconv.Quote(anchor.Find("xdr:cNvPr").Attr("name")))
		return
	}
	write(from, start)
	write(to, end)
}

func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(text)) // What is no number counts as 0.
	return n
}

var (
	legacyShape  = regexp.MustCompile(`(?s)<(?:\w+:)?shape\s[^>]*[^/]>.*?</(?:\w+:)?shape>`)
	legacyAnchor = regexp.MustCompile(`<(?:\w+:)?Anchor>([^<]*)`)
	legacyLine   = [...]*regexp.Regexp{regexp.MustCompile(`<(?:\w+:)?Row>([^<]*)`), regexp.MustCompile(`<(?:\w+:)?Column>([^<]*)`)}
	// These two elements mean the opposite of their names, unless they say False.
	legacyStays = regexp.MustCompile(`<(?:\w+:)?MoveWithCells\s*(/>|>\s*[^Ff\s])`)
	legacyRigid = regexp.MustCompile(`<(?:\w+:)?SizeWithCells\s*(/>|>\s*[^Ff\s])`)
)

// moveNotes moves the boxes of notes, and the controls that the same part draws.
func (s *splicer) moveNotes() error {
	return s.RewriteLegacyDrawings(s.sheet.Part, legacyShape, func(match []string) string {
		shape := match[0]
		move := func(from, to edge) (edge, edge) { return s.moveEdges(from, to, !legacyRigid.MatchString(shape)) }
		if at := legacyLine[s.Axis].FindStringSubmatchIndex(shape); at != nil { // A note keeps its distance from its cell.
			old := number(shape[at[2]:at[3]]) + 1
			line, kept := s.Line(old)
			if !kept {
				return ""
			}
			if line == old {
				return shape
			}
			shape = shape[:at[2]] + strconv.Itoa(line-1) + shape[at[3]:]
			move = func(from, to edge) (edge, edge) {
				by := max(line-old, -from.line)
				return edge{from.line + by, from.offset}, edge{to.line + by, to.offset}
			}
		} else if legacyStays.MatchString(shape) {
			return shape
		}
		return moveLegacyAnchor(shape, s.Axis, move)
	})
}

// moveLegacyAnchor changes the list of a shape's left, top, right and bottom edges.
func moveLegacyAnchor(shape string, x a1.Axis, move func(from, to edge) (edge, edge)) string {
	at := legacyAnchor.FindStringSubmatchIndex(shape)
	if at == nil {
		return shape
	}
	items := strings.Split(shape[at[2]:at[3]], ",")
	if len(items) != 8 {
		return shape
	}
	first := [...]int{2, 0}[x]
	from, to := move(edge{number(items[first]), number(items[first+1])}, edge{number(items[first+4]), number(items[first+5])})
	for i, n := range map[int]int{first: from.line, first + 1: from.offset, first + 4: to.line, first + 5: to.offset} {
		items[i] = strings.Replace(items[i], strings.TrimSpace(items[i]), strconv.Itoa(n), 1)
	}
	return shape[:at[2]] + strings.Join(items, ",") + shape[at[3]:]
}
