package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/paddock-mcp/paddock/core/internal/app"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/web"
)

type uiCmd struct {
	Port   int  `default:"${page_port}" help:"Listen on this port of 127.0.0.1."`
	NoOpen bool `help:"Do not open a browser."`
}

func (c *uiCmd) Run(ctx context.Context, f *flags) error {
	core, err := f.start()
	if err != nil {
		return err
	}
	defer core.Close()
	sc, err := core.Scope(ctx)
	if err != nil {
		return err
	}
	return servePage(ctx, core, "The activity page", web.Activity(core.Dispatcher, sc), c.Port, !c.NoOpen)
}

type relayCmd struct {
	Port   int  `default:"8799" help:"Listen on this port of 127.0.0.1."`
	NoOpen bool `help:"Do not open a browser."`
}

func (c *relayCmd) Run(ctx context.Context, f *flags) error {
	f.Dir = cmp.Or(f.Dir, ".")
	core, err := f.start()
	if err != nil {
		return err
	}
	defer core.Close()
	folder := core.Settings.Current().Config.Jail
	return servePage(ctx, core, "The relay for "+folder, web.Relay(core.Dispatcher, folder, core.Instructions()), c.Port, !c.NoOpen)
}

// servePage prints a site's address, and serves it until ctx ends.
func servePage(ctx context.Context, core *app.App, title string, site web.Site, port int, open bool) error {
	go core.Tidy(ctx)
	server, err := web.Listen(port, site)
	if err != nil {
		return err
	}
	fmt.Printf("%s is at\n\n  %s\n\nKeep the address to yourself. Ctrl-C stops it.\n", title, server.URL())
	if open {
		redirect, err := openBrowser(ctx, core, server)
		if err != nil {
			fmt.Fprintln(os.Stderr, "No browser was opened:", err)
		}
		defer os.Remove(redirect)
	}
	return server.Serve(ctx)
}

func openBrowser(ctx context.Context, core *app.App, server *web.Server) (redirect string, err error) {
	sc, err := core.Scope(ctx)
	if err != nil {
		return "", err
	}
	opener, err := sc.FindProgram(platform.Current().Opener)
	if err != nil {
		return "", err
	}
	if redirect, err = server.WriteRedirect(sc.Config.StateDir); err != nil {
		return "", err
	}
	go func() { _ = exec.Command(opener, redirect).Run() }() // it may last as long as the browser; the address is printed in any case
	return redirect, nil
}
