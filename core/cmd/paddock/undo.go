package main

import (
	"context"
	"encoding/json"

	"github.com/paddock-mcp/paddock/core/internal/undo"
)

// These commands are their tools' arguments, so that both take one path.

type historyCmd struct {
	ID       string `arg:"" optional:"" json:"id,omitempty" help:"Show this change's files and diff."`
	AndLater bool   `json:"and_later,omitempty" help:"Show the net diff of that change and all later ones."`
	Path     string `placeholder:"PATH" json:"path,omitempty" help:"Show only the changes to this file or folder."`
	Since    string `placeholder:"TIME" json:"since,omitempty" help:"List only the changes since then: 2h, today or a date."`
	Limit    int    `short:"n" default:"20" json:"limit" help:"List this many changes."`
	Offset   int    `placeholder:"N" json:"offset,omitempty" help:"Skip this many of the change's files."`
}

func (c *historyCmd) Run(ctx context.Context, f *flags) error {
	arguments, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return callTool(ctx, f, "history", arguments)
}

type undoCmd struct {
	ID       string   `arg:"" optional:"" json:"id" help:"The change to take back (default: the latest)."`
	AndLater bool     `json:"and_later,omitempty" help:"Take back all later changes too."`
	Paths    []string `name:"path" sep:"none" placeholder:"PATH" json:"paths,omitempty" help:"Restore only this file or folder. May be repeated."`
	DryRun   bool     `json:"dry_run,omitempty" help:"Only say what would be done."`
	Token    string   `name:"confirm-token" placeholder:"TOKEN" json:"confirm_token,omitempty" help:"Confirm, under the standard profile."`
}

func (c *undoCmd) Run(ctx context.Context, f *flags) error {
	if c.ID == "" {
		var err error
		if c.ID, err = latestChange(ctx, f); err != nil {
			return err
		}
	}
	arguments, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return callTool(ctx, f, "undo", arguments)
}

func latestChange(ctx context.Context, f *flags) (string, error) {
	core, err := f.start()
	if err != nil {
		return "", err
	}
	defer core.Close()
	sc, err := core.Scope(ctx)
	if err != nil {
		return "", err
	}
	return undo.Open(sc.Config, sc.Files).Latest()
}
