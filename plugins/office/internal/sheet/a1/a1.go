// Package a1 names the cells of a sheet in the usual notation: B4, A1:C9, A:C, 2:5.
package a1

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
)

// The size of a sheet.
const (
	MaxRow = 1 << 20
	MaxCol = 1 << 14
)

// Ref is one cell. Rows and columns count from 1.
type Ref struct{ Row, Col int }

// Area is a rectangle of cells, from its top left to its bottom right corner.
type Area struct{ From, To Ref }

// Whole is every cell of a sheet.
var Whole = Area{Ref{1, 1}, Ref{MaxRow, MaxCol}}

func (r Ref) String() string { return Column(r.Col) + strconv.Itoa(r.Row) }

// Compare orders cells as a sheet stores them, row after row.
func (r Ref) Compare(s Ref) int { return cmp.Or(r.Row-s.Row, r.Col-s.Col) }

// Area is the area that holds only this cell.
func (r Ref) Area() Area { return Area{r, r} }

func (a Area) String() string {
	if a.From == a.To {
		return a.From.String()
	}
	return a.From.String() + ":" + a.To.String()
}

// Contains reports whether the cell lies in the area.
func (a Area) Contains(r Ref) bool {
	return a.From.Row <= r.Row && r.Row <= a.To.Row && a.From.Col <= r.Col && r.Col <= a.To.Col
}

// Overlaps reports whether the areas share a cell.
func (a Area) Overlaps(b Area) bool {
	return a.From.Row <= b.To.Row && b.From.Row <= a.To.Row && a.From.Col <= b.To.Col && b.From.Col <= a.To.Col
}

// Union is the smallest area that holds both.
func (a Area) Union(b Area) Area {
	return Area{
		Ref{min(a.From.Row, b.From.Row), min(a.From.Col, b.From.Col)},
		Ref{max(a.To.Row, b.To.Row), max(a.To.Col, b.To.Col)},
	}
}

// Rows is the area with the same columns in other rows.
func (a Area) Rows(first, last int) Area {
	a.From.Row, a.To.Row = first, last
	return a
}

// All yields the cells of the area, row after row.
func (a Area) All() iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for row := a.From.Row; row <= a.To.Row; row++ {
			for col := a.From.Col; col <= a.To.Col; col++ {
				if !yield(Ref{row, col}) {
					return
				}
			}
		}
	}
}

// Cells is the number of cells in the area.
func (a Area) Cells() int { return (a.To.Row - a.From.Row + 1) * (a.To.Col - a.From.Col + 1) }

// Column gives a column's letters.
func Column(col int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if 0 < col && col <= len(alphabet) {
		return alphabet[col-1 : col]
	}
	var letters []byte
	for ; col > 0; col = (col - 1) / 26 {
		letters = append([]byte{byte('A' + (col-1)%26)}, letters...)
	}
	return string(letters)
}

// Corner is one end of a reference as it is written. A Row or Col of 0 was left
// out, as in A:C.
type Corner struct {
	Ref
	FixedRow, FixedCol bool // marked with $
}

func (c Corner) String() string {
	var s string
	if c.FixedCol {
		s = "$"
	}
	s += Column(c.Col)
	if c.FixedRow {
		s += "$"
	}
	if c.Row > 0 {
		s += strconv.Itoa(c.Row)
	}
	return s
}

// ParseCorner reads B4, $B$4, B or 4, in either letter case.
func ParseCorner(s string) (c Corner, ok bool) {
	i, dollar := 0, len(s) > 0 && s[0] == '$'
	if dollar {
		i++
	}
	for ; i < len(s) && s[i]|0x20 >= 'a' && s[i]|0x20 <= 'z' && c.Col <= MaxCol; i++ {
		c.Col = c.Col*26 + int(s[i]|0x20-'a') + 1
	}
	if c.Col > 0 {
		c.FixedCol, dollar = dollar, i < len(s) && s[i] == '$'
		if dollar {
			i++
		}
	}
	c.FixedRow = dollar
	hasRow := dollar || i < len(s) || c.Col == 0
	for ; i < len(s) && s[i] >= '0' && s[i] <= '9' && c.Row <= MaxRow; i++ {
		c.Row = c.Row*10 + int(s[i]-'0')
	}
	return c, i == len(s) && c.Col <= MaxCol && c.Row <= MaxRow && hasRow == (c.Row > 0)
}

// ParseRef reads the name of one cell.
func ParseRef(s string) (Ref, bool) {
	c, ok := ParseCorner(s)
	return c.Ref, ok && c.Row > 0 && c.Col > 0
}

// ParseArea reads a cell, or two corners in any order. What the first corner
// leaves out starts at the sheet's edge, and what the second leaves out ends there.
func ParseArea(s string) (Area, bool) {
	first, second, two := strings.Cut(s, ":")
	if !two {
		r, ok := ParseRef(s)
		return r.Area(), ok
	}
	from, okFrom := ParseCorner(first)
	to, okTo := ParseCorner(second)
	start := Ref{cmp.Or(from.Row, 1), cmp.Or(from.Col, 1)}
	end := Ref{cmp.Or(to.Row, MaxRow), cmp.Or(to.Col, MaxCol)}
	return start.Area().Union(end.Area()), okFrom && okTo
}

// ParseAreas reads a list of areas with spaces between them. It leaves out what is none.
func ParseAreas(s string) []Area {
	var areas []Area
	for field := range strings.FieldsSeq(s) {
		if a, ok := ParseArea(field); ok {
			areas = append(areas, a)
		}
	}
	return areas
}
