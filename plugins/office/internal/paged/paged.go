// Package paged makes the formats of Word and PowerPoint files, which are read as
// pages of Markdown, written from Markdown and edited as text.
package paged

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/sdk"
)

// Type is what tells one such format from another.
type Type struct {
	Name       string
	Extensions []string
	Kind       opc.Kind
	Read       retext.Reader
	// Tracker is nil for a format that has no tracked changes.
	Tracker *Tracker
	// Choose gives the numbers, from 1, of the pages that a request asks for.
	Choose func(r sdk.ReadRequest, count int) ([]int, error)
	// Compose makes a new file.
	Compose func(Manuscript) ([]byte, error)
	// ContentsNote, unless it is empty, goes in the reply when a new file has a table of contents.
	ContentsNote string
	// Operations has what edit_document can do to such a file, by the name of each.
	Operations map[string]Operator
}

// Tracker reads a format that has tracked changes.
type Tracker struct {
	// Show marks them in the text.
	Show retext.Reader
	// Edit gives the reader for an edit, which calls tracked with the author's name if it tracks the edit.
	Edit func(t sdk.Tracking, tracked func(author string)) retext.Reader
}

// TrackedNote is the line of a reply that says so.
func TrackedNote(author string) string { return "the changes are tracked under the name " + author }

// Manuscript is what a new file is made from.
type Manuscript struct {
	markdown.Document
	// Macros tells whether the file's extension allows for them.
	Macros bool
	Load   drawing.Loader
	// Template, unless it is nil, is a file of the same kind whose look the new one gets.
	Template *opc.Package
}

// Format keeps what it has read in the cache.
func (t Type) Format(converted *cache.Cache) sdk.Format {
	return sdk.Format{
		Name:       t.Name,
		Extensions: t.Extensions,

		TakesTemplates: true,
		TracksChanges:  t.Tracker != nil,
		Read: func(ctx context.Context, c *sdk.Call, r sdk.ReadRequest) (sdk.Excerpt, error) {
			data, err := opc.ReadFile(ctx, c, r.Path)
			if err != nil {
				return sdk.Excerpt{}, err
			}
			lines, err := t.Lines(data, r, converted)
			excerpt := r.Excerpt(lines)
			excerpt.Unread = unread(lines)
			return excerpt, err
		},
		Write: func(ctx context.Context, c *sdk.Call, r sdk.WriteRequest) ([]byte, error) {
			template, err := t.template(ctx, c, r.Template)
			if err != nil {
				return nil, err
			}
			m := Manuscript{Document: markdown.ParseDocument(r.Content), Macros: opc.MacroEnabled(r.Path), Load: loader(ctx, c, r.Path), Template: template}
			data, err := t.Compose(m)
			if err == nil && t.ContentsNote != "" && slices.ContainsFunc(m.Blocks, func(b markdown.Block) bool { return b.Kind == markdown.Contents }) {
				err = c.Note(ctx, t.ContentsNote)
			}
			return data, err
		},
		Edit: func(ctx context.Context, c *sdk.Call, r sdk.EditRequest) (sdk.Edited, error) {
			data, err := opc.ReadFile(ctx, c, r.Path)
			if err != nil {
				return sdk.Edited{}, err
			}
			if t.Tracker == nil {
				return retext.Edit(data, t.Kind, t.Read, r.Edits)
			}
			var note string
			edited, err := retext.Edit(data, t.Kind, t.Tracker.Edit(r.Tracking, func(author string) { note = TrackedNote(author) }), r.Edits)
			if err == nil && note != "" && !bytes.Equal(edited.Data, data) {
				err = c.Note(ctx, note)
			}
			return edited, err
		},
	}
}

// template opens the file at path. It is nil if the path is empty.
func (t Type) template(ctx context.Context, c *sdk.Call, path string) (*opc.Package, error) {
	if path == "" {
		return nil, nil
	}
	data, err := opc.ReadFile(ctx, c, path)
	if err != nil {
		return nil, err
	}
	p, err := opc.Open(data, t.Kind)
	if err != nil {
		return nil, fmt.Errorf("template %s: %w", path, err)
	}
	return p, nil
}

// loader finds the images that are named in text for the document at path.
func loader(ctx context.Context, c *sdk.Call, path string) drawing.Loader {
	return func(ref string) (markdown.Image, error) { return markdown.LoadImage(ctx, c, path, ref) }
}

// Lines reads the pages of a file that a request asks for.
func (t Type) Lines(data []byte, r sdk.ReadRequest, converted *cache.Cache) ([]string, error) {
	if r.ShowChanges && t.Tracker != nil {
		t.Name, t.Read = t.Name+" with changes", t.Tracker.Show
	}
	all, err := cache.Get(converted, data, t.Name, func() (pages, error) { return t.convert(data) })
	if err != nil {
		return nil, err
	}
	numbers, err := t.Choose(r, len(all))
	if err != nil {
		return nil, err
	}
	if len(numbers) == 1 {
		return all[numbers[0]-1], nil
	}
	var lines []string
	for i, number := range numbers {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, all[number-1]...)
	}
	return lines, nil
}

func (t Type) convert(data []byte) (pages, error) {
	p, err := opc.Open(data, t.Kind)
	if err != nil {
		return nil, err
	}
	texts, err := t.Read(p, nil)
	var all pages
	for _, text := range texts {
		all = append(all, sdk.WrapLines(text))
	}
	return all, err
}

// pages holds the lines of each page.
type pages [][]string

// Size estimates the memory that the pages take.
func (p pages) Size() int {
	const header = 16
	size := 0
	for _, lines := range p {
		for _, line := range lines {
			size += header + len(line)
		}
	}
	return size
}
