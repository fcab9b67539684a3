package coretools

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/plugin/bridge"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/sdk"
)

type historyInput struct {
	ID       string `json:"id,omitempty" jsonschema:"An undo id" max:"64"`
	AndLater bool   `json:"and_later,omitempty" jsonschema:"With id: net diff of it and all later changes"`
	Path     string `json:"path,omitempty" jsonschema:"Only this file or folder"`
	Since    string `json:"since,omitempty" jsonschema:"2h, today or a date"`
	Limit    int    `json:"limit,omitempty" jsonschema:"Changes to list" default:"20" min:"1" max:"1000"`
	Offset   int    `json:"offset,omitempty" jsonschema:"With id: files to skip" min:"0"`
}

// pageData is what history and undo give the activity page and the card.
type pageData struct {
	Home    string        `json:"home"`
	Listing *undo.Listing `json:"listing,omitempty"`
	Detail  *undo.Detail  `json:"detail,omitempty"`
	Report  *undo.Report  `json:"report,omitempty"`
}

// maxShownDiff is how many bytes of one diff a page gets.
const maxShownDiff = 100 << 10

func historyTool(plugins func() []*plugin.Plugin) dispatch.Tool {
	return dispatch.NewTool("history", "Show recent changes", "Recent file changes with their undo ids; with id, that change's files and diff.",
		sdk.ReadOnly, func(ctx context.Context, call *dispatch.Call, in historyInput) (string, error) {
			return history(call, in, bridge.SavedDocuments(ctx, call, plugins))
		})
}

func history(call *dispatch.Call, in historyInput, documents undo.Documents) (_ string, err error) {
	query := undo.Query{Limit: in.Limit}
	if in.Path != "" {
		if query.Path, err = absolute(call, in.Path); err != nil {
			return "", err
		}
	}
	if query.Since, err = parseSince(in.Since, time.Now()); err != nil {
		return "", err
	}
	store, home := undo.Open(call.Config, call.Scope.Files), policy.Real(call.Config.Home)
	switch id := strings.TrimSpace(in.ID); {
	case id != "":
		detail, err := store.Show(undo.View{
			ID: id, AndLater: in.AndLater, Path: query.Path, Offset: in.Offset, Budget: call.Config.MaxOutputChars, Documents: documents,
		})
		call.Attach(pageData{Home: home, Detail: new(detail.Abridged(maxShownDiff))})
		return detail.String(), err
	case in.AndLater:
		return "", sdk.Errorf(sdk.InvalidArgument, "and_later needs the id of the first change").WithHint("history without it lists the ids")
	}
	list, err := store.History(query)
	call.Attach(pageData{Home: home, Listing: &list})
	return list.String(), err
}

// parseSince reads a span of time back from now, or a moment in now's zone. Nothing gives the zero time.
func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	year, month, day := now.Date()
	switch strings.ToLower(text) {
	case "":
		return time.Time{}, nil
	case "today":
		return time.Date(year, month, day, 0, 0, 0, 0, now.Location()), nil
	case "yesterday":
		return time.Date(year, month, day-1, 0, 0, 0, 0, now.Location()), nil
	}
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if span, err := time.ParseDuration(text); err == nil && span >= 0 {
		return now.Add(-span), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, sdk.Errorf(sdk.InvalidArgument, "since is %q, which is no time", text).
		WithHint("give 30m, 2h, 3d, today, yesterday, 2026-03-02 or 2026-03-02 14:30")
}

func absolute(call *dispatch.Call, path string) (string, error) {
	if path == "" || strings.ContainsRune(path, 0) {
		return "", sdk.Errorf(sdk.InvalidArgument, "%q is no path", path)
	}
	return call.Abs(path), nil
}

type undoInput struct {
	ID       string   `json:"id" jsonschema:"An undo id" min:"1" max:"64"`
	AndLater bool     `json:"and_later,omitempty" jsonschema:"Also all later changes"`
	Paths    []string `json:"paths,omitempty" jsonschema:"Only these files or folders"`
	DryRun   bool     `json:"dry_run,omitempty" jsonschema:"Only say what it would do"`
}

func undoTool() dispatch.Tool {
	return dispatch.NewTool("undo", "Undo a change", "Put back the files that one call or command changed, all or nothing. Never overwrites later work.",
		sdk.Destructive, undoChange)
}

func undoChange(ctx context.Context, call *dispatch.Call, in undoInput) (string, error) {
	store := undo.Open(call.Config, call.Scope.Files)
	request := undo.Request{ID: strings.TrimSpace(in.ID), AndLater: in.AndLater, DryRun: in.DryRun, Why: call.Audit.Mask(call.Why)}
	for _, path := range in.Paths {
		path, err := absolute(call, path)
		if err != nil {
			return "", err
		}
		request.Paths = append(request.Paths, path)
	}
	report, summary, err := store.Undo(ctx, request)
	call.Note(summary.Notes()...)
	call.NoteUndo(summary.ID)
	call.Attach(pageData{Home: policy.Real(call.Config.Home), Report: &report})
	return report.String(), err
}
