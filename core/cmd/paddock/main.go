// Command paddock is a local MCP server that gives a model a terminal, files and
// office documents inside a kernel sandbox. This package is only its wiring.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/app"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/git/relay"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/plugin/jobs"
	"github.com/paddock-mcp/paddock/core/internal/version"
)

// cli is the command line. A command's Run method may take a context.Context,
// which ends on SIGINT or SIGTERM, and the *flags. For the tag person, see [personOnly].
type cli struct {
	Flags flags `embed:""`

	Serve   serveCmd   `cmd:"" default:"withargs" help:"Serve MCP on standard input and output (the default)."`
	Call    callCmd    `cmd:"" help:"Make one call, as a client would."`
	Doctor  doctorCmd  `cmd:"" help:"Test the fence, and check the plugins and clients."`
	Install installCmd `cmd:"" person:"" help:"Install Paddock, and add it to a client."`
	Attach  attachCmd  `cmd:"" help:"Watch a session or a job."`
	Audit   auditCmd   `cmd:"" help:"Read the audit log."`
	Pending pendingCmd `cmd:"" help:"List the calls that wait for your approval, and the standing grants."`
	Approve approveCmd `cmd:"" person:"" help:"Let a waiting call run once."`
	Deny    denyCmd    `cmd:"" help:"Turn a waiting call down, or end a grant."`
	History historyCmd `cmd:"" help:"List recent changes, or show one."`
	Undo    undoCmd    `cmd:"" help:"Take a change back."`
	Forget  forgetCmd  `cmd:"" person:"" help:"Drop a change for good, to free its space."`
	Plugin  pluginCmd  `cmd:"" help:"List, write, add and remove plugins."`
	UI      uiCmd      `cmd:"" name:"ui" person:"" help:"Open a page that shows what was done, and takes it back."`
	Relay   relayCmd   `cmd:"" help:"Serve a local page for a chat that has no tools."`
	Version versionCmd `cmd:"" help:"Print the version."`
}

// flags choose the settings, for every command.
type flags struct {
	Config    string `placeholder:"FILE" help:"Read this config file."`
	Profile   string `placeholder:"NAME" help:"Use this profile: full, standard or readonly."`
	Dir       string `placeholder:"DIR" help:"Work in this one folder, with the file tools only."`
	AllowExec bool   `help:"With --dir, allow commands too."`
}

func (f *flags) options() config.Options {
	return config.Options{Path: f.Config, Profile: f.Profile, Dir: f.Dir, AllowExec: f.AllowExec}
}

// load reads the settings, for a command that needs no more.
func (f *flags) load() (*config.Config, error) { return config.Load(f.options()) }

// start brings up the core for a person's command, which a bad config stops.
// What goes wrong later is in the command's own output, so nothing is logged.
func (f *flags) start() (*app.App, error) {
	if _, err := f.load(); err != nil {
		return nil, err
	}
	return app.Start(f.options(), plugin.Ask, hclog.NewNullLogger())
}

// exitStatus ends the program with no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

type versionCmd struct{}

func (versionCmd) Run() error {
	fmt.Println("paddock", version.Version)
	return nil
}

func main() {
	if jobs.IsSpareLauncher(os.Args) {
		os.Exit(launcher.Main(os.Args[2:]))
	}
	err := run()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "paddock:", err)
		os.Exit(1)
	}
}

func run() error {
	if len(os.Args) == 3 && os.Args[1] == job.GitRelayMode {
		return relay.Main(job.Record(os.Args[2]))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once

	var line cli
	parsed, err := kong.Must(&line,
		kong.Name("paddock"),
		kong.Description("A terminal, files and office documents for Claude, inside a kernel sandbox."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"page_port": strconv.Itoa(fence.PagePort)},
		kong.BindTo(ctx, (*context.Context)(nil)),
	).Parse(os.Args[1:])
	if err == nil {
		err = noEmptyValues(parsed)
	}
	if err != nil {
		return fmt.Errorf("%w; see paddock --help", err)
	}
	if err := personOnly(parsed); err != nil {
		return err
	}
	return parsed.Run(&line.Flags)
}

// personOnly keeps a model from running a command with the tag person: one that widens
// what it may do. In the fence it could not anyway.
func personOnly(parsed *kong.Context) error {
	if command := parsed.Selected(); command != nil && command.Tag.Has("person") && os.Getenv("PADDOCK") == "1" {
		return fmt.Errorf("%s is for a person, and this runs under Paddock (PADDOCK=1); use a terminal of your own", command.Path())
	}
	return nil
}

// noEmptyValues refuses the "" that an unset variable leaves. Taken as absent,
// it would drop the confinement of --dir "$project", or undo the latest change.
func noEmptyValues(parsed *kong.Context) error {
	for _, element := range parsed.Path {
		value := element.Positional
		if element.Flag != nil {
			value = element.Flag.Value
		}
		if value != nil && value.Target.Interface() == "" {
			return fmt.Errorf("%s is empty", value.ShortSummary())
		}
	}
	return nil
}
