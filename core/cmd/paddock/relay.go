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
	go core.Tidy(ctx)
	page, err := web.Listen(c.Port, core.Dispatcher, core.Instructions())
	if err != nil {
		return err
	}

	fmt.Printf("The relay for %s is at\n\n  %s\n\nKeep the address to yourself. Ctrl-C stops it.\n", core.Settings.Current().Config.Jail, page.URL())
	if !c.NoOpen {
		redirect, err := openBrowser(ctx, core, page)
		if err != nil {
			fmt.Fprintln(os.Stderr, "No browser was opened:", err)
		}
		defer os.Remove(redirect)
	}
	return page.Serve(ctx)
}

func openBrowser(ctx context.Context, core *app.App, page *web.Relay) (redirect string, err error) {
	sc, err := core.Scope(ctx)
	if err != nil {
		return "", err
	}
	opener, err := sc.FindProgram(platform.Current().Opener)
	if err != nil {
		return "", err
	}
	if redirect, err = page.WriteRedirect(sc.Config.StateDir); err != nil {
		return "", err
	}
	go func() { _ = exec.Command(opener, redirect).Run() }() // it may last as long as the browser; the address is printed in any case
	return redirect, nil
}
