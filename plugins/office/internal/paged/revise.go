package paged

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

type editArgs struct {
	Path         string      `json:"path" jsonschema:"A .docx or .pptx file"`
	Operations   []Operation `json:"operations" min:"1" max:"500" jsonschema:"In order; all or none"`
	TrackChanges *bool       `json:"track_changes" jsonschema:"Word; default: as the document is set"`
	Author       string      `json:"author,omitempty" jsonschema:"Of changes and comments; default: Claude"`
	DryRun       bool        `json:"dry_run,omitempty" jsonschema:"Only show the diff"`
}

// Operation is one step of edit_document.
type Operation struct {
	Op      string   `json:"op" enum:"insert_before,insert_after,delete,add_row,delete_row,set_cell,comment,accept,reject,add_slide,copy_slide,move_slide,delete_slide,set_notes" jsonschema:"What to do"`
	At      string   `json:"at,omitempty" jsonschema:"Text that just one paragraph or row holds. Without it, inserts go at the start or end, and accept and reject take all"`
	Through string   `json:"through,omitempty" jsonschema:"delete: text of the last paragraph"`
	Text    *string  `json:"text" jsonschema:"Markdown; takes the document's styles"`
	Cells   []string `json:"cells,omitempty" jsonschema:"add_row: the row after at"`
	Column  int      `json:"column,omitempty" jsonschema:"set_cell: from 1"`
	Slide   *int     `json:"slide" jsonschema:"Its number; add_slide goes after it (0: first; default: last)"`
	To      int      `json:"to,omitempty" jsonschema:"move_slide: the new number"`
}

// An Operator carries out one kind of operation.
type Operator struct {
	// Needs and Allows name the operation's fields that must be given, and the others that may be.
	Needs, Allows []string
	Apply         func(*Revision, Operation) error
}

// Revision is one call of edit_document.
type Revision struct {
	// Draft is the file as the operations so far have left it.
	*opc.Draft
	sdk.Tracking
	Load drawing.Loader
	// Notes are added to the reply, each once.
	Notes []string
}

// EditTool is edit_document, for files of the types.
func EditTool(g guard.Guard, types ...Type) sdk.Tool {
	const description = "Insert or delete paragraphs, table rows and slides in a Word or PowerPoint file; fill cells; comment; accept or reject tracked changes. edit_file changes words."
	return sdk.NewTool("edit_document", description, sdk.Destructive, func(ctx context.Context, c *sdk.Call, args editArgs) (string, error) {
		file, err := c.Resolve(ctx, args.Path)
		if err != nil {
			return "", err
		}
		at := slices.IndexFunc(types, func(t Type) bool { return slices.Contains(t.Extensions, strings.ToLower(filepath.Ext(file.Path))) })
		if at < 0 {
			return "", sdk.Errorf(sdk.Unsupported, "%s is not a .docx or .pptx file", file.Path).
				WithHint("use edit_sheet for a workbook, edit_pdf for a PDF and edit_file for text")
		}
		heading, commit := "dry run: would edit ", c.Check
		if !args.DryRun {
			heading, commit = "edited ", c.Apply
			if err := c.Lock(ctx, file.Path); err != nil {
				return "", err
			}
		}
		old, err := opc.ReadFile(ctx, c, file.Path)
		if err != nil {
			return "", err
		}
		r := &Revision{Tracking: sdk.Tracking{TrackChanges: args.TrackChanges, Author: args.Author}, Load: loader(ctx, c, file.Path)}
		edited, err := guard.Run(ctx, g, func(ctx context.Context) (sdk.Edited, error) { return types[at].Revise(ctx, old, r, args.Operations) })
		if err != nil {
			return "", err
		}
		lines := append([]string{heading + file.Path}, r.Notes...)
		if !r.Changed() {
			lines[0] = file.Path + " is unchanged"
			return strings.Join(lines, "\n"), nil
		}
		return strings.Join(append(lines, hunks(edited)), "\n"), commit(ctx, sdk.Change{Kind: sdk.Overwrite, Path: file.Path, Data: edited.Data, Was: old})
	})
}

// Note adds a line to the reply, unless it is there.
func (r *Revision) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// Revise applies the operations to a file, each to the result of the last, and sets
// r's draft. It reads the result back, so a file that it returns is one that opens.
func (t Type) Revise(ctx context.Context, data []byte, r *Revision, operations []Operation) (edited sdk.Edited, err error) {
	if t.Tracker != nil {
		t.Read = t.Tracker.Show // or accepting a change would show no difference
	} else if r.Demanded() {
		return edited, sdk.Errorf(sdk.InvalidArgument, "track_changes does not apply to %s", t.Kind)
	}
	p, err := opc.Open(data, t.Kind)
	if err != nil {
		return edited, err
	}
	r.Draft = p.Draft()
	if edited.Before, err = t.Read.Text(r.Package); err != nil {
		return edited, err
	}
	for i, op := range operations {
		if err := cmp.Or(ctx.Err(), t.apply(r, op)); err != nil {
			return edited, fmt.Errorf("nothing was changed: operation %d (%s): %w", i+1, op.Op, err)
		}
	}
	if edited.Data, err = r.Save(); err != nil {
		return edited, err
	}
	edited.After, err = t.Read.Text(r.Package)
	return edited, err
}

func (t Type) apply(r *Revision, op Operation) error {
	operator, ok := t.Operations[op.Op]
	if !ok {
		return sdk.Errorf(sdk.InvalidArgument, "it does not apply to %s", t.Kind).
			WithHint("these do: %s", strings.Join(slices.Sorted(maps.Keys(t.Operations)), ", "))
	}
	text := ""
	if op.Text != nil {
		text = *op.Text
	}
	for _, field := range []struct {
		name string
		// A field that is sent with its zero value is given, but harmless where it has no use.
		given, matters bool
	}{
		{"at", op.At != "", op.At != ""}, {"through", op.Through != "", op.Through != ""}, {"text", op.Text != nil, text != ""},
		{"cells", op.Cells != nil, len(op.Cells) > 0}, {"column", op.Column != 0, op.Column != 0},
		{"slide", op.Slide != nil, op.Slide != nil && *op.Slide != 0}, {"to", op.To != 0, op.To != 0},
	} {
		switch needed := slices.Contains(operator.Needs, field.name); {
		case needed && !field.given:
			return sdk.Errorf(sdk.InvalidArgument, "it needs %s", field.name)
		case !needed && field.matters && !slices.Contains(operator.Allows, field.name):
			return sdk.Errorf(sdk.InvalidArgument, "it takes no %s", field.name).
				WithHint("it takes %s", strings.Join(slices.Concat(operator.Needs, operator.Allows), ", "))
		}
	}
	for _, c := range text + strings.Join(op.Cells, "") {
		if !xmltree.Allowed(c) {
			return sdk.Errorf(sdk.InvalidArgument, "its text has the character %U, which a document cannot hold", c)
		}
	}
	return operator.Apply(r, op)
}

// hunks is the unified diff of an edit, without the names of files.
func hunks(e sdk.Edited) string {
	if e.Before == e.After {
		return "the text reads the same"
	}
	const headerLines = 3
	lines := bytes.SplitN(diff.Diff("", []byte(e.Before), "", []byte(e.After)), []byte("\n"), headerLines+1)
	return strings.TrimSuffix(string(lines[headerLines]), "\n")
}
