package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/paddock-mcp/paddock/core/internal/live"
	"github.com/paddock-mcp/paddock/core/internal/relay"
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
	page, err := relay.Listen(c.Port, core.Dispatcher, core.Instructions())
	if err != nil {
		return err
	}

	settings := core.Settings.Current()
	fmt.Printf("The relay for %s is at\n\n  %s\n\nKeep the address to yourself. Ctrl-C stops it.\n", settings.Config.Jail, page.URL())
	if !c.NoOpen {
		redirect, err := openBrowser(ctx, settings, page)
		if err != nil {
			fmt.Fprintln(os.Stderr, "No browser was opened:", err)
		}
		defer os.Remove(redirect)
	}
	return page.Serve(ctx)
}

func openBrowser(ctx context.Context, settings *live.Settings, page *relay.Relay) (redirect string, err error) {
	fence, err := settings.Fence(ctx)
	if err != nil {
		return "", err
	}
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "/usr/bin/open"
	}
	if opener, err = fence.FindProgram(opener); err != nil {
		return "", err
	}
	if redirect, err = page.WriteRedirect(settings.Config.StateDir); err != nil {
		return "", err
	}
	go func() { _ = exec.Command(opener, redirect).Run() }() // it may last as long as the browser; the address is printed in any case
	return redirect, nil
}
