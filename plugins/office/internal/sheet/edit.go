package sheet

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/notes"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/patch"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/recalc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/structure"
	"github.com/paddock-mcp/paddock/sdk"
)

type editArgs struct {
	Path       string          `json:"path" jsonschema:"An .xlsx or .xlsm file"`
	Sheet      string          `json:"sheet,omitempty" jsonschema:"Default: the first"`
	Cells      []cellArgs      `json:"cells,omitempty" jsonschema:"Each with a value, formula or format"`
	AddSheet   bool            `json:"add_sheet,omitempty" jsonschema:"Add the sheet if missing"`
	Operations []operationArgs `json:"operations,omitempty" jsonschema:"Run in order, before cells. References follow; a total right below a new row takes it in"`
}

type cellArgs struct {
	Cell    string  `json:"cell" jsonschema:"Like B4; to format, also B2:D9"`
	Value   *string `json:"value,omitempty" jsonschema:"As typed: text, 42, $5, 12%, a date; empty clears"`
	Formula string  `json:"formula,omitempty" jsonschema:"Like =SUM(A1:A9)"`
	Format  string  `json:"format,omitempty" jsonschema:"Like #,##0.00"`
	Bold    *bool   `json:"bold,omitempty" jsonschema:"On or off"`
	Fill    string  `json:"fill,omitempty" jsonschema:"#RRGGBB or none"`
}

// EditTool is edit_sheet.
func EditTool(g guard.Guard) sdk.Tool {
	return sdk.NewTool("edit_sheet", "Edit one sheet of an Excel workbook, keeping all else. Recalculates formulas and charts.", sdk.Destructive,
		func(ctx context.Context, c *sdk.Call, args editArgs) (string, error) {
			file, err := c.Resolve(ctx, args.Path)
			if err != nil {
				return "", err
			}
			if extension := strings.ToLower(filepath.Ext(file.Path)); extension == ".csv" || extension == ".tsv" {
				return "", sdk.Errorf(sdk.Unsupported, "%s is text, not an Excel workbook", file.Path).WithHint("use edit_file")
			} else if IsWorkbook(file.Path) && extension != ".xlsx" && extension != ".xlsm" {
				return "", sdk.Errorf(sdk.Unsupported, "%s: Paddock reads %s files, but cannot edit them", file.Path, extension).
					WithHint("ask the user to save it as .xlsx")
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

// An edit is one call of edit_sheet. It goes in steps, each of which patches the
// book that the one before it left in the draft.
type edit struct {
	draft  *opc.Draft
	book   *book.Book
	tables []book.Table
	scope  *formula.Scope
	patch  *patch.Patch
	grid   *patch.Sheet // of the sheet, while cells are set

	index int // of the sheet, or noSheetLeft
	name  string
	added bool

	entries map[a1.Ref]entry
	formats []patch.Format
	cells   map[a1.Ref]patch.Cell // what the entries become, and what goes with them

	effects structure.Effects // of the operations
	moved   []a1.Area         // what they may have changed on the sheet
	outcome recalc.Outcome

	done  []string
	notes notes.List
	data  []byte
}

const noSheetLeft = -1

func (e *edit) sheet() *book.Sheet { return e.book.Sheets[e.index] }

func (e *edit) place(ref a1.Ref) formula.Place { return formula.Place{Sheet: e.index, Ref: ref} }

func makeEdit(ctx context.Context, data []byte, args editArgs) (*edit, error) {
	if len(args.Cells) == 0 && len(args.Operations) == 0 && (!args.AddSheet || args.Sheet == "") {
		return nil, sdk.Errorf(sdk.InvalidArgument, "there is nothing to do: give cells or operations")
	}
	e := &edit{entries: map[a1.Ref]entry{}, cells: map[a1.Ref]patch.Cell{}}
	for _, cell := range args.Cells {
		if err := e.add(cell); err != nil {
			return nil, err
		}
	}
	operations, charts, err := parseOperations(args)
	if err != nil {
		return nil, err
	}
	if err := e.open(ctx, data, args); err != nil {
		return nil, err
	}
	used := e.book.Strings.Used
	for _, step := range []func() error{
		func() error { return e.operate(ctx, operations) },
		func() error { return e.advance(ctx) },
		func() error { return e.patch.ForgetStrings(used) },
		func() error { return e.setCells(ctx) },
		func() error { return e.format(ctx) },
		func() error { return e.operate(ctx, charts) },
		func() error { return e.patch.Commit() },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	e.data, err = e.draft.Save()
	return e, err
}

// setCells stores the entries, and calculates all that they and the operations change.
func (e *edit) setCells(ctx context.Context) error {
	e.noteEffects()
	for index := range e.tables {
		if err := e.join(ctx, index); err != nil {
			return err
		}
	}
	outdated := recalc.Outdated(ctx, e.book, e.scope, e.effects.Doubted)
	if len(e.entries) == 0 && len(e.cells) == 0 && len(outdated) == 0 {
		return e.refreshCharts(ctx, nil)
	}
	if e.index != noSheetLeft && e.sheet().IsGrid() {
		for _, step := range []func() error{e.openGrid, e.storeValues, e.storeFormulas, e.checkBlocks, e.renameColumns} {
			if err := step(); err != nil {
				return err
			}
		}
	}
	e.outcome = recalc.After(ctx, e.book, e.scope, e.contents(), outdated...)
	all := e.changes()
	e.review(ctx, all)
	if err := e.save(all); err != nil {
		return err
	}
	return e.refreshCharts(ctx, all)
}

func (e *edit) contents() map[formula.Place]recalc.Content {
	contents := map[formula.Place]recalc.Content{}
	for ref, c := range e.cells {
		contents[e.place(ref)] = recalc.Content{Formula: c.Formula, Value: c.Value}
	}
	return contents
}

func (e *edit) open(ctx context.Context, data []byte, args editArgs) error {
	stored, err := opc.Open(data, opc.Workbook)
	if err != nil {
		return err
	}
	e.draft = stored.Draft()
	if err := e.read(ctx); err != nil {
		return err
	}
	if e.added = args.AddSheet && args.Sheet != "" && e.book.Sheet(args.Sheet) == nil; e.added {
		if err := e.addSheet(ctx, args.Sheet); err != nil {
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
	case !sheet.IsGrid() && len(args.Cells) > 0:
		return noCells(sheet)
	}
	e.index, e.name = slices.Index(e.book.Sheets, sheet), sheet.Name
	return nil
}

func noCells(sheet *book.Sheet) error {
	return sdk.Errorf(sdk.InvalidArgument, "sheet %q has no cells: it is a chart or a dialog", sheet.Name)
}

func (e *edit) addSheet(ctx context.Context, name string) error {
	if err := checkSheetName(name); err != nil {
		return err
	}
	if err := e.patch.AddSheet(name); err != nil {
		return err
	}
	return e.advance(ctx)
}

// read starts a patch of the book that the draft holds.
func (e *edit) read(ctx context.Context) (err error) {
	e.book, e.patch, e.grid, e.outcome = nil, nil, nil, recalc.Outcome{} // They may be large.
	if e.book, err = book.Read(ctx, e.draft.Package); err != nil {
		return err
	}
	if e.tables, err = e.book.Tables(); err != nil {
		return err
	}
	e.scope, e.patch = e.book.Scope(e.tables), patch.New(e.draft, e.book)
	return nil
}

// advance goes on to the book that the patch makes.
func (e *edit) advance(ctx context.Context) error {
	if !e.patch.Pending() {
		return nil
	}
	if err := e.patch.Commit(); err != nil {
		return err
	}
	return e.read(ctx)
}

// complete is advance for a step that needs values, be they of formulas that were saved without one.
func (e *edit) complete(ctx context.Context) error {
	if err := e.advance(ctx); err != nil {
		return err
	}
	return recalc.Complete(ctx, e.book)
}

func (e *edit) openGrid() (err error) {
	if e.grid == nil {
		e.grid, err = e.patch.Sheet(e.sheet())
	}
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
