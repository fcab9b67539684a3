package main

import (
	"context"
	"os"

	"github.com/paddock-mcp/paddock/core/internal/app"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/install"
)

type installCmd struct {
	Client string `placeholder:"NAME" help:"claude-desktop (the default), claude-code, codex, cursor, windsurf or vscode."`
	Check  bool   `help:"Say what would be done, and change nothing."`
	Remove bool   `xor:"mode" help:"Remove the programs and the clients' entries; keep config and state."`
	Import string `xor:"mode" placeholder:"FILE" help:"Convert a mac-terminal policy.json or a local-terminal config.json."`
}

func (c *installCmd) Run(ctx context.Context, f *flags) error {
	if c.Import != "" {
		// While it is set, the settings do not load and their error says to import.
		_ = os.Unsetenv("LOCAL_TERMINAL_MCP_CONFIG")
	}
	cfg, err := f.load()
	if err != nil {
		// An import may create the config, but a bad --dir must not drop out of the entry.
		cfg = config.Defaults(f.options())
		if creates := c.Import != "" && !cfg.FileExists && (f.Dir == "" || cfg.Jail != ""); !c.Remove && !creates {
			return err
		}
	}
	binDir, err := app.BinDir()
	if err != nil {
		return err
	}
	installer := install.Installer{Config: cfg, BinDir: binDir, Client: c.Client, Import: c.Import, Check: c.Check, Out: os.Stdout}
	if c.Remove {
		return installer.Remove()
	}
	installer.Flags = install.Flags{Profile: f.Profile, Dir: cfg.Jail, AllowExec: f.AllowExec}
	return installer.Install(ctx)
}
