// Package amend rearranges the pages of a PDF and fills its form, on pdfcpu's
// model of the file. It changes the document in place, where pdfcpu's own
// commands would copy the pages to a new one and lose its bookmarks and title.
package amend

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pdfcpu/pdfcpu/pkg/api"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/engine"
	"github.com/paddock-mcp/paddock/sdk"
)

// Document is a PDF that is being changed.
type Document struct {
	// Notes tells of side effects that the user should hear about.
	Notes []string

	pdf   *model.Context
	pages []types.IndirectRef
}

// Open parses a PDF. It does not validate it, since many files that every viewer
// shows break some rule. If it cannot be parsed, the copy that repair gives is tried.
func Open(ctx context.Context, data []byte, repair func([]byte) ([]byte, error)) (*Document, error) {
	d, err := parse(ctx, data)
	if err != nil {
		if data, err = repair(data); err != nil {
			return nil, err
		}
		if d, err = parse(ctx, data); err != nil {
			return nil, failure(ctx, err)
		}
	}
	for _, f := range d.fields() {
		if f.kind == "Sig" && f.dict["V"] != nil {
			d.note("the digital signature no longer holds, since the file has changed")
		}
	}
	return d, nil
}

func parse(ctx context.Context, data []byte) (*Document, error) {
	config := model.NewStatelessConfiguration() // The default reads and writes a folder in the user's home.
	config.Cmd = model.VALIDATE                 // Under other commands it refuses every encrypted file.
	config.CreateBookmarks = false
	pdf, err := api.ReadContext(ctx, bytes.NewReader(data), config)
	if err != nil {
		return nil, err
	}
	pdf.Cmd = model.MERGECREATE
	// An object that stays packed is written without what it refers to.
	for number := range pdf.Table {
		_, _ = pdf.Dereference(*types.NewIndirectRef(number, 0)) // A broken one matters only if it is used.
	}
	for _, entry := range pdf.Table {
		switch o := entry.Object.(type) {
		case types.StreamDict:
			if pdf.E == nil && !endsInPlace(o, data) {
				return nil, errors.New("a stream is not as long as it says")
			}
		case types.ObjectStreamDict, types.XRefStreamDict:
			entry.Object = nil // A stale reference can lead here, and pdfcpu would refuse to write it.
		}
	}
	if _, err := pdf.Catalog(); err != nil {
		return nil, err
	}
	d := &Document{pdf: pdf}
	return d, d.flatten()
}

// endsInPlace reports whether pdfcpu, which believes a stream's stated length, has read all of it.
func endsInPlace(stream types.StreamDict, data []byte) bool {
	rest := data[min(max(stream.StreamOffset, 0)+int64(len(stream.Raw)), int64(len(data))):]
	return bytes.HasPrefix(bytes.TrimLeft(rest, " \t\r\n\x00"), []byte("endstream"))
}

func failure(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, pdfcpu.ErrWrongPassword), strings.Contains(err.Error(), "encrypted"):
		return engine.ErrPassword
	}
	return sdk.Errorf(sdk.Unsupported, "the PDF is damaged, or is of a form that cannot be edited: %v", err)
}

// What an encrypted file must allow, in one of two ways, from ISO 32000-1, table 22.
const (
	mayFill    = model.PermissionModAnnFillForm | model.PermissionFillRev3
	mayArrange = model.PermissionModify | model.PermissionAssembleRev3
)

// permit refuses a change that the author of an encrypted file has forbidden.
func (d *Document) permit(needed model.PermissionFlags) error {
	if d.pdf.E == nil || model.PermissionFlags(d.pdf.E.P)&needed != 0 {
		return nil
	}
	return sdk.Errorf(sdk.Unsupported, "the PDF can be read, but a password protects it against this change").
		WithHint("ask the user for a copy without restrictions")
}

func (d *Document) note(text string) {
	if !slices.Contains(d.Notes, text) {
		d.Notes = append(d.Notes, text)
	}
}

// Pages is the number of pages.
func (d *Document) Pages() int { return d.pdf.PageCount }

// Append adds the pages and bookmarks of another PDF, which is of no use afterwards.
func (d *Document) Append(ctx context.Context, other *Document) error {
	if err := cmp.Or(d.permit(mayArrange), other.permit(mayArrange)); err != nil {
		return err
	}
	other.pinDestinations()
	// pdfcpu would join these only for files that break no rule, and let the names of one replace the other's.
	kept := types.Dict{}
	for _, key := range []string{"Outlines", "Names"} {
		kept[key] = other.pdf.RootDict[key]
		delete(other.pdf.RootDict, key)
	}
	for name := range d.destinations() {
		delete(other.dict(other.pdf.RootDict["Dests"]), name)
	}
	if _, err := other.pdf.IndRefForNewObject(kept); err != nil { // As an object, it is renumbered with the rest.
		return failure(ctx, err)
	}
	if err := pdfcpu.MergeXRefTables(ctx, "appended", other.pdf, d.pdf, false, false); err != nil {
		return failure(ctx, err)
	}
	if err := cmp.Or(d.appendBookmarks(d.dict(kept["Outlines"])), d.appendNames(d.dict(kept["Names"])), d.flatten()); err != nil {
		return failure(ctx, err)
	}
	return nil
}

// Bytes is the changed file. It holds only what the document still uses.
func (d *Document) Bytes(ctx context.Context) ([]byte, error) {
	var out bytes.Buffer
	if err := api.WriteContext(ctx, d.pdf, &out); err != nil {
		return nil, failure(ctx, err)
	}
	return out.Bytes(), nil
}

// The lookups below take a missing or broken object for an empty one.

func (d *Document) dict(o types.Object) types.Dict {
	found, _ := d.pdf.DereferenceDict(o)
	return found
}

func (d *Document) array(o types.Object) types.Array {
	found, _ := d.pdf.DereferenceArray(o)
	return found
}

func (d *Document) number(o types.Object) float64 {
	found, _ := d.pdf.DereferenceNumber(o)
	return found
}

// text is a string or a name.
func (d *Document) text(o types.Object) string {
	o, _ = d.pdf.Dereference(o)
	if name, ok := o.(types.Name); ok {
		return string(name)
	}
	if found, err := types.StringOrHexLiteral(o); err == nil && found != nil {
		return *found
	}
	return ""
}

// maxDepth bounds a walk up or down a tree, which in a damaged file has loops.
const maxDepth = 64

// inherited is an entry of a page or a field, or of the nearest parent that has it.
func (d *Document) inherited(node types.Dict, key string) types.Object {
	for range maxDepth {
		if node == nil || node[key] != nil {
			break
		}
		node = d.dict(node["Parent"])
	}
	return node[key]
}

// copyOf is a shallow copy of a dictionary, as a new object.
func (d *Document) copyOf(dict types.Dict) (types.IndirectRef, types.Dict, error) {
	dict = maps.Clone(dict)
	ref, err := d.pdf.IndRefForNewObject(dict)
	if err != nil {
		return types.IndirectRef{}, nil, err
	}
	return *ref, dict, nil
}
