package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/term"

	"github.com/paddock-mcp/paddock/core/internal/app"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/server"
	"github.com/paddock-mcp/paddock/core/internal/version"
	"github.com/paddock-mcp/paddock/core/internal/web"
)

type serveCmd struct{}

func (serveCmd) Run(ctx context.Context, f *flags) error {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(os.Stderr, "Waiting for an MCP client on standard input. Ctrl-D stops; paddock --help lists the other commands.")
	}
	in, out, err := server.TakeStdio()
	if err != nil {
		return err
	}
	// Go ends a program that logs to a closed pipe, unless it asks for the signal.
	// Ignoring it instead would pass on to commands.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	log := hclog.New(&hclog.LoggerOptions{Name: "paddock", Level: hclog.Info})
	core, err := app.Start(f.options(), plugin.Recall, log)
	if err != nil {
		return err
	}
	defer core.Close()
	go core.Tidy(ctx)
	go core.WarmUp(ctx)
	// A server that exits shows only as "disconnected", so each call explains instead.
	if err := core.Settings.Current().Err; err != nil {
		log.Error("nothing runs until the settings are mended", "error", err)
	}
	s := server.Server{Dispatcher: core.Dispatcher, Version: version.Version, Instructions: core.Instructions(), Card: web.Card(), Log: log}
	return s.Serve(ctx, in, out)
}
