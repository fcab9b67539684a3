package sheet

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/recalc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

type editArgs struct {
	Path     string     `json:"path" jsonschema:"An .xlsx or .xlsm file"`
	Sheet    string     `json:"sheet,omitempty" jsonschema:"Default: the first"`
	Cells    []cellArgs `json:"cells" min:"1" jsonschema:"Each with a value or a formula"`
	AddSheet bool       `json:"add_sheet,omitempty" jsonschema:"Add the sheet if missing"`
}

type cellArgs struct {
	Cell    string  `json:"cell" jsonschema:"Like B4"`
	Value   *string `json:"value,omitempty" jsonschema:"Text, number, boolean or ISO date; empty clears"`
	Formula string  `json:"formula,omitempty" jsonschema:"Like =SUM(A1:A9)"`
}

// EditTool is edit_sheet.
func EditTool(g guard.Guard) sdk.Tool {
	return sdk.NewTool("edit_sheet", "Set cells of an Excel workbook, keeping all else. Recalculates formulas.", sdk.Destructive,
		func(ctx context.Context, c *sdk.Call, args editArgs) (string, error) {
			file, err := c.Resolve(ctx, args.Path)
			if err != nil {
				return "", err
			}
			if extension := strings.ToLower(filepath.Ext(file.Path)); extension == ".csv" || extension == ".tsv" {
				return "", sdk.Errorf(sdk.Unsupported, "%s is text, not an Excel workbook", file.Path).WithHint("use edit_file")
			}
			if err := c.Lock(ctx, file.Path); err != nil {
				return "", err
			}
			old, err := opc.ReadFile(ctx, c, file.Path)
			if err != nil {
				return "", err
			}
			e, err := guard.Run(ctx, g, func(ctx context.Context) (*edit, error) { return makeEdit(ctx, old, args) })
			if err != nil {
				return "", err
			}
			return e.report(file.Path), c.Apply(ctx, sdk.Change{Kind: sdk.Overwrite, Path: file.Path, Data: e.data, Was: old})
		})
}

// An edit is one call of edit_sheet.
type edit struct {
	book   *book.Book
	index  int // of the sheet
	added  bool
	tables []book.Table
	scope  *formula.Scope
	patch  *patch.Patch

	cells   map[a1.Ref]patch.Cell // as they were asked for
	results recalc.Results
	data    []byte
}

func (e *edit) sheet() *book.Sheet { return e.book.Sheets[e.index] }

func (e *edit) place(ref a1.Ref) formula.Place { return formula.Place{Sheet: e.index, Ref: ref} }

func makeEdit(ctx context.Context, data []byte, args editArgs) (*edit, error) {
	e := &edit{cells: map[a1.Ref]patch.Cell{}}
	if err := e.open(ctx, data, args); err != nil {
		return nil, err
	}
	for _, cell := range args.Cells {
		if err := e.add(cell); err != nil {
			return nil, err
		}
	}
	if err := e.checkBlocks(); err != nil {
		return nil, err
	}
	if err := e.renameColumns(); err != nil {
		return nil, err
	}
	contents := map[formula.Place]recalc.Content{}
	for ref, c := range e.cells {
		contents[e.place(ref)] = recalc.Content{Formula: c.Formula, Value: c.Value}
	}
	e.results = recalc.After(ctx, e.book, e.scope, contents).Results
	return e, e.write()
}

func (e *edit) open(ctx context.Context, data []byte, args editArgs) (err error) {
	if e.book, err = book.Open(ctx, data); err != nil {
		return err
	}
	if e.added = args.AddSheet && args.Sheet != "" && e.book.Sheet(args.Sheet) == nil; e.added {
		if e.book, err = withSheet(ctx, e.book, args.Sheet); err != nil {
			return err
		}
	}
	sheet := e.book.Sheet(args.Sheet)
	if args.Sheet == "" {
		sheet = firstSheet(e.book)
	}
	switch {
	case sheet == nil:
		return noSheet(e.book, args.Sheet).WithHint("add_sheet: true adds it")
	case !sheet.IsGrid():
		return sdk.Errorf(sdk.InvalidArgument, "sheet %q has no cells: it is a chart or a dialog", sheet.Name)
	}
	e.index = slices.Index(e.book.Sheets, sheet)
	e.tables, err = e.book.Tables()
	e.scope, e.patch = e.book.Scope(e.tables), patch.New(e.book)
	return err
}

// firstSheet is the first that a person sees cells on, or else the first with cells.
func firstSheet(b *book.Book) *book.Sheet {
	for _, hidden := range []bool{false, true} {
		for _, s := range b.Sheets {
			if s.IsGrid() && s.Hidden == hidden {
				return s
			}
		}
	}
	return nil
}

func withSheet(ctx context.Context, b *book.Book, name string) (*book.Book, error) {
	if book.SheetName(name) != name {
		return nil, sdk.Errorf(sdk.InvalidArgument, "a sheet cannot be named %q", name).
			WithHint(`a name has at most %d characters, none of \ / ? * [ ] :, and no ' or space at either end`, book.MaxSheetName)
	}
	p := patch.New(b)
	if err := p.AddSheet(name); err != nil {
		return nil, err
	}
	data, err := p.Bytes()
	if err != nil {
		return nil, err
	}
	return book.Open(ctx, data)
}

// add takes one entry of cells. A later one for the same cell wins.
func (e *edit) add(args cellArgs) error {
	ref, ok := a1.ParseRef(strings.TrimSpace(args.Cell))
	switch {
	case !ok:
		return sdk.Errorf(sdk.InvalidArgument, "cells: %.40q is not one cell from A1 to %s", args.Cell, a1.Whole.To)
	case args.Formula == "" && args.Value == nil, args.Formula != "" && args.Value != nil && *args.Value != "":
		return sdk.Errorf(sdk.InvalidArgument, "cells: %s needs either a value or a formula", ref)
	case args.Formula != "":
		stored, err := e.scope.Store(args.Formula, e.place(ref))
		if err != nil {
			return sdk.Errorf(sdk.InvalidArgument, "cells: the formula for %s is not valid: %v", ref, err)
		}
		e.cells[ref] = patch.Cell{Formula: stored}
	case book.Length(*args.Value) > literal.MaxLength:
		return sdk.Errorf(sdk.TooLarge, "cells: the value for %s is longer than the %d characters that a cell holds", ref, literal.MaxLength)
	default:
		l := literal.Parse(*args.Value, literal.Point, e.book.Epoch)
		e.cells[ref] = patch.Cell{Value: l.Value, Code: l.Code}
	}
	return nil
}

// checkBlocks refuses, as Excel does, to change only part of an array formula.
func (e *edit) checkBlocks() error {
	for _, cell := range e.sheet().Cells(a1.Whole) {
		if cell.Formula == nil || cell.Formula.Block.From == cell.Formula.Block.To {
			continue
		}
		block, inside := cell.Formula.Block, 0
		for ref := range e.cells {
			if block.Contains(ref) {
				inside++
			}
		}
		if inside > 0 && inside < block.Cells() {
			return sdk.Errorf(sdk.InvalidArgument, "cells: %s is filled by one array formula, so a part of it cannot be changed", block).
				WithHint("set all of its cells in one call; an empty value clears a cell")
		}
	}
	return nil
}

// renameColumns keeps each table's column names the same as its header cells,
// without which Excel takes the workbook for damaged.
func (e *edit) renameColumns() error {
	for _, t := range e.tables {
		if t.Sheet != e.index || t.HeaderRows == 0 {
			continue
		}
		names := map[string]bool{}
		for i, name := range t.Columns {
			ref := a1.Ref{Row: t.Area.From.Row, Col: t.Area.From.Col + i}
			if c, edited := e.cells[ref]; edited {
				if err := e.checkRename(t, ref, name); err != nil {
					return err
				}
				name = c.Value.Text
				e.patch.RenameColumn(t, i, name)
			}
			if names[strings.ToLower(name)] {
				return sdk.Errorf(sdk.InvalidArgument, "cells: table %s would have two columns named %q", t.Name, name)
			}
			names[strings.ToLower(name)] = true
		}
	}
	return nil
}

func (e *edit) checkRename(t book.Table, ref a1.Ref, old string) error {
	v := e.cells[ref].Value
	if v.Kind != book.Text {
		return sdk.Errorf(sdk.InvalidArgument, "cells: %s names a column of table %s, so it must hold text", ref, t.Name)
	}
	if !strings.EqualFold(v.Text, old) && e.anyFormula(func(f string) bool { return formula.NamesColumn(f, t.Name, old) }) {
		return sdk.Errorf(sdk.Unsupported, "%s names column %q of table %s, which formulas refer to by that name", ref, old, t.Name).
			WithHint("rename it in a spreadsheet program, which updates the formulas")
	}
	return nil
}

func (e *edit) anyFormula(matches func(string) bool) bool {
	for _, s := range e.book.Sheets {
		for _, c := range s.Cells(a1.Whole) {
			if c.Formula != nil && matches(c.Formula.Text) {
				return true
			}
		}
	}
	return slices.ContainsFunc(slices.Collect(e.book.Root.Child("x:definedNames").Children()),
		func(n *xmltree.Node) bool { return matches(n.Text()) })
}

func (e *edit) write() (err error) {
	changes := map[int]map[a1.Ref]patch.Cell{e.index: e.withUnshared()}
	for at, v := range e.results {
		c, replaced := changes[at.Sheet][at.Ref]
		if !replaced && v == e.book.Sheets[at.Sheet].Cell(at.Ref).Value() {
			continue
		}
		if changes[at.Sheet] == nil {
			changes[at.Sheet] = map[a1.Ref]patch.Cell{}
		}
		c.Value, c.KeepFormula = v, !replaced
		changes[at.Sheet][at.Ref] = c
	}
	for index, cells := range changes {
		if err := e.patch.SetCells(e.book.Sheets[index], cells); err != nil {
			return err
		}
	}
	if len(e.results) > 0 {
		e.patch.CalculateOnOpening()
	}
	for ref, c := range e.cells {
		if c.Formula == "" && e.sheet().Cell(ref).Formula != nil {
			if err := e.patch.DropCalculationOrder(); err != nil {
				return err
			}
			break
		}
	}
	e.data, err = e.patch.Bytes()
	return err
}

// withUnshared is the edited cells, and with a formula of their own all those
// that shared the formula of an edited one.
func (e *edit) withUnshared() map[a1.Ref]patch.Cell {
	cells := maps.Clone(e.cells)
	for ref, c := range e.sheet().Cells(a1.Whole) {
		if c.Formula == nil || !c.Formula.Shared {
			continue
		}
		_, orphaned := e.cells[c.Formula.Origin]
		if _, edited := e.cells[ref]; orphaned && !edited {
			cells[ref] = patch.Cell{Formula: c.Formula.At(ref), Value: c.Value()}
		}
	}
	return cells
}
