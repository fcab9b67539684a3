package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/paddock-mcp/paddock/core/internal/audit"
)

type auditCmd struct {
	Tail    auditTailCmd    `cmd:"" default:"withargs" help:"Show the latest records."`
	Summary auditSummaryCmd `cmd:"" help:"Count calls by day and by tool."`
}

type auditTailCmd struct {
	Lines  int  `short:"n" default:"20" placeholder:"N" help:"Show this many records."`
	Follow bool `short:"f" help:"Go on showing records as they come."`
}

func (c *auditTailCmd) Run(ctx context.Context, f *flags) error {
	if c.Lines < 0 {
		return errors.New("-n cannot be negative")
	}
	cfg, err := f.load()
	if err != nil {
		return err
	}
	records, reader, err := audit.Tail(cfg.StateDir, c.Lines)
	if err != nil {
		return err
	}
	defer reader.Close()

	colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	show := func(r audit.Record) { fmt.Println(r.Format(colour)) }
	for _, r := range records {
		show(r)
	}
	if c.Follow {
		return reader.Follow(ctx, show)
	}
	if len(records) == 0 && c.Lines > 0 {
		fmt.Fprintln(os.Stderr, "no records in", audit.Path(cfg.StateDir))
	}
	return nil
}

type auditSummaryCmd struct {
	Days int `default:"30" placeholder:"N" help:"Count this many days, today included."`
}

func (c *auditSummaryCmd) Run(f *flags) error {
	if c.Days < 1 {
		return errors.New("--days must be at least 1")
	}
	cfg, err := f.load()
	if err != nil {
		return err
	}
	summary, err := audit.Summarize(cfg.StateDir, c.Days)
	if err != nil {
		return err
	}
	if summary.Total.Calls == 0 {
		fmt.Printf("no calls in the last %d days\n", c.Days)
		return nil
	}
	fmt.Print(summary.Format())
	return nil
}
