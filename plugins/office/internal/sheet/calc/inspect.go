package calc

import (
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
)

// Reads passes on the ranges that the formula in a cell names. It returns false
// if the result may depend on more than those.
func Reads(x formula.Expr, at formula.Place, read func(formula.Range)) (complete bool) {
	switch x := x.(type) {
	case *formula.Reference:
		for sheet := x.First; sheet <= x.Last; sheet++ {
			read(formula.Range{Sheet: sheet, Area: x.Area(at.Ref)})
		}
	case *formula.Call:
		f := functions[x.Name]
		complete = (f == nil || !f.is(volatile)) && !stretches(x, at)
		for _, arg := range x.Args {
			complete = Reads(arg, at, read) && complete
		}
		return complete
	}
	return x != nil
}

// stretches reports whether a call is one of SUMIF or AVERAGEIF, which read as many
// cells from their last argument as the first has, and may have to look beyond it.
func stretches(c *formula.Call, at formula.Place) bool {
	if c.Name != "SUMIF" && c.Name != "AVERAGEIF" || len(c.Args) != 3 {
		return false
	}
	tested, ok := writtenShape(c.Args[0], at)
	summed, _ := writtenShape(c.Args[2], at)
	return !ok || tested != summed
}

func writtenShape(x formula.Expr, at formula.Place) (shape, bool) {
	switch x := x.(type) {
	case *formula.Reference:
		return shapeOf(x.Area(at.Ref)), true
	case *formula.Call:
		if x.Name == formula.Definition {
			return writtenShape(x.Args[0], at)
		}
	}
	return shape{}, false
}

// Nature reports whether a formula that is typed into today's Excel could mean
// something else if it were stored as a plain formula, and whether it may give many
// values. It assumes both of a function that is not known here.
func Nature(x formula.Expr, at formula.Place) (needsArray, maySpill bool) {
	i := inspection{at: at, variables: map[formula.Variable]bool{}}
	maySpill = x == nil || i.givesMany(x, intersecting)
	return maySpill || i.differs, maySpill
}

type inspection struct {
	at        formula.Place
	variables map[formula.Variable]bool // whether each may hold many values
	differs   bool
}

func (in *inspection) givesMany(x formula.Expr, m mode) bool {
	switch x := x.(type) {
	case formula.Array:
		return true
	case formula.Variable:
		return in.variables[x]
	case *formula.Reference:
		return x.Area(in.at.Ref).Cells() > 1
	case *formula.Call:
		if x.Name != "LET" || len(x.Args)%2 == 0 {
			return in.callGivesMany(x, m)
		}
		for i := 0; i+1 < len(x.Args); i += 2 {
			name, _ := x.Args[i].(formula.Variable)
			in.variables[name] = in.givesMany(x.Args[i+1], undecided)
		}
		return in.givesMany(x.Args[len(x.Args)-1], undecided)
	}
	return false
}

func (in *inspection) callGivesMany(c *formula.Call, m mode) bool {
	f := functions[c.Name]
	if f == nil || !f.takes(len(c.Args)) {
		in.differs = true
		return true
	}
	many := f.is(spills)
	for i, arg := range c.Args {
		p, m := f.param(i), f.modeOf(i, m, true)
		argMany := in.givesMany(arg, m)
		lifts := argMany && (p.isSingle() || c.Name == "ROW" || c.Name == "COLUMN")
		in.differs = in.differs || lifts && m != lifting || c.Name == "TRANSPOSE"
		many = many || lifts || argMany && (p == aBranch || f.is(transparent))
	}
	return many || in.picksMany(c)
}

// picksMany reports whether a lookup is written so that it gives a range.
func (in *inspection) picksMany(c *formula.Call) bool {
	switch c.Name {
	case "INDEX":
		return slices.ContainsFunc(c.Args[1:], func(x formula.Expr) bool { return x == formula.Number(0) || x == formula.Omitted{} })
	case "OFFSET":
		base, _ := writtenShape(c.Args[0], in.at)
		return base.size() != 1 || slices.ContainsFunc(c.Args[3:], func(x formula.Expr) bool { return x != formula.Number(1) })
	case "XLOOKUP":
		results, _ := writtenShape(c.Args[2], in.at)
		return results.rows > 1 && results.cols > 1
	}
	return false
}
