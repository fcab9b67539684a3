package formula

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

// MoveRows gives a formula of a sheet with the rows that move chooses for each of
// its references, other than whole rows and columns. fixed is set if the
// reference's last row has a $.
func (s *Scope) MoveRows(formula string, sheet int, move func(r Range, fixed bool) (top, bottom int)) string {
	return rewrite(formula, func(t token) string {
		if t.kind != reference {
			return t.text
		}
		first, last, ok := s.sheets(t.sheet, sheet)
		start, end, two := strings.Cut(t.text, ":")
		if !two {
			end = start
		}
		from, _ := a1.ParseCorner(start)
		to, _ := a1.ParseCorner(end)
		if !ok || first != last || from.Row == 0 || from.Col == 0 || from.Row > to.Row {
			return t.text
		}
		top, bottom := move(Range{first, from.Area().Union(to.Area())}, to.FixedRow)
		if top == from.Row && bottom == to.Row {
			return t.text
		}
		if from.Row, to.Row = top, bottom; !two && top == bottom {
			return from.String()
		}
		return from.String() + ":" + to.String()
	})
}
