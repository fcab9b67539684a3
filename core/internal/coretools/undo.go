package coretools

import (
	"context"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/sdk"
)

type historyInput struct {
	ID    string `json:"id,omitempty" jsonschema:"An undo id" max:"64"`
	Limit int    `json:"limit,omitempty" jsonschema:"Changes to list" default:"20" min:"1" max:"1000"`
}

func historyTool() dispatch.Tool {
	return dispatch.NewTool("history", "Show recent changes", "Recent file changes with their undo ids; with id, that change's files and diff.",
		sdk.ReadOnly, history)
}

func history(_ context.Context, call *dispatch.Call, in historyInput) (string, error) {
	store := undo.Open(call.Config, call.Scope.Files)
	if id := strings.TrimSpace(in.ID); id != "" {
		return store.Show(id, call.Config.MaxOutputChars)
	}
	return store.History(in.Limit)
}

type undoInput struct {
	ID     string   `json:"id" jsonschema:"An undo id" min:"1" max:"64"`
	Paths  []string `json:"paths,omitempty" jsonschema:"Only these files or folders"`
	DryRun bool     `json:"dry_run,omitempty" jsonschema:"Only say what it would do"`
}

func undoTool() dispatch.Tool {
	return dispatch.NewTool("undo", "Undo a change", "Put back the files that one call or command changed, all or nothing. Never overwrites later work.",
		sdk.Destructive, undoChange)
}

func undoChange(ctx context.Context, call *dispatch.Call, in undoInput) (string, error) {
	store := undo.Open(call.Config, call.Scope.Files)
	request := undo.Request{ID: strings.TrimSpace(in.ID), DryRun: in.DryRun}
	for _, path := range in.Paths {
		if path == "" || strings.ContainsRune(path, 0) {
			return "", sdk.Errorf(sdk.InvalidArgument, "paths holds %q, which is no path", path)
		}
		request.Paths = append(request.Paths, call.Abs(path))
	}
	report, summary, err := store.Undo(ctx, request)
	call.Note(summary.Notes()...)
	call.NoteUndo(summary.ID)
	return report, err
}
