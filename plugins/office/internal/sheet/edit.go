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
	Value   *string `json:"value,omitempty" jsonschema:"As typed: text, 42, $5, 12%, a date; empty clears"`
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
	grid   *patch.Sheet

	entries map[a1.Ref]entry
	cells   map[a1.Ref]patch.Cell // what the entries become, and what goes with them
	outcome recalc.Outcome
	notes   notes.List
	data    []byte
}

func (e *edit) sheet() *book.Sheet { return e.book.Sheets[e.index] }

func (e *edit) place(ref a1.Ref) formula.Place { return formula.Place{Sheet: e.index, Ref: ref} }

func makeEdit(ctx context.Context, data []byte, args editArgs) (*edit, error) {
	e := &edit{entries: map[a1.Ref]entry{}, cells: map[a1.Ref]patch.Cell{}}
	for _, cell := range args.Cells {
		if err := e.add(cell); err != nil {
			return nil, err
		}
	}
	if err := e.open(ctx, data, args); err != nil {
		return nil, err
	}
	for index := range e.tables {
		if err := e.join(ctx, index); err != nil {
			return nil, err
		}
	}
	e.storeValues()
	for _, step := range []func() error{e.storeFormulas, e.checkBlocks, e.renameColumns} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	e.outcome = recalc.After(ctx, e.book, e.scope, e.contents())
	changes := e.changes()
	e.review(ctx, changes)
	return e, e.save(changes)
}

func (e *edit) contents() map[formula.Place]recalc.Content {
	contents := map[formula.Place]recalc.Content{}
	for ref, c := range e.cells {
		contents[e.place(ref)] = recalc.Content{Formula: c.Formula, Value: c.Value}
	}
	return contents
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
	return e.begin()
}

// begin starts a patch of the book.
func (e *edit) begin() (err error) {
	if e.tables, err = e.book.Tables(); err != nil {
		return err
	}
	e.scope, e.patch = e.book.Scope(e.tables), patch.New(e.book)
	e.grid, err = e.patch.Sheet(e.sheet())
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
	return reopened(ctx, p)
}

// reopened is the book that a patch makes.
func reopened(ctx context.Context, p *patch.Patch) (*book.Book, error) {
	data, err := p.Bytes()
	if err != nil {
		return nil, err
	}
	return book.Open(ctx, data)
}
