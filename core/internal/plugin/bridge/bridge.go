// Package bridge makes the plugins' tools callable by the dispatcher, and
// decides what each plugin may ask of the core during a call.
package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/plugin/files"
	"github.com/paddock-mcp/paddock/core/internal/plugin/jobs"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

type bridge struct {
	formats  formats
	commands *jobs.Runner
}

// Catalogue returns the tools of the plugins that are loaded, and then the core's own.
func Catalogue(plugins *plugin.Set, commands *jobs.Runner, own []dispatch.Tool) dispatch.Catalogue {
	early := sync.OnceValue(func() []dispatch.Tool { return append(toolsOf(plugins.Early(), commands), own...) })
	all := sync.OnceValue(func() []dispatch.Tool { return append(toolsOf(plugins.All(), commands), own...) })
	return dispatch.Catalogue{All: all, Ready: func() []dispatch.Tool {
		if plugins.Complete() {
			return all()
		}
		return early()
	}}
}

func toolsOf(plugins []*plugin.Plugin, commands *jobs.Runner) (tools []dispatch.Tool) {
	b := &bridge{formats: formatsOf(plugins), commands: commands}
	for _, p := range plugins {
		if !p.Loaded() {
			continue
		}
		for _, spec := range p.Manifest.Tools {
			tools = append(tools, dispatch.Tool{
				ToolSpec: spec, Plugin: p.Name, OnlyCommands: p.Builtin.Terminal,
				Run: func(ctx context.Context, call *dispatch.Call) (sdk.Result, error) { return b.run(ctx, call, p, spec) },
			})
		}
	}
	return tools
}

func (b *bridge) run(ctx context.Context, call *dispatch.Call, p *plugin.Plugin, spec host.ToolSpec) (result sdk.Result, err error) {
	readOnly := spec.Effect == sdk.ReadOnly
	switch {
	case p.Fenced(call.Scope):
		call.NoteHow(audit.Fenced)
	case !p.Builtin.Terminal: // the shell plugin notes this for each command instead
		call.NoteHow(audit.Unsandboxed)
	}

	fileService := files.New(call, p.Config.Access, readOnly)
	cutShort := false
	defer func() { fileService.Close(err != nil, cutShort) }()
	inner := b.callOf(call, p, fileService)
	inner.OutsideSandbox = call.Outside
	notes := &host.Notes{}
	inner.Services.ServeNotes(notes)
	inner.Services.ServeDocuments(&documents{b, call, fileService, notes})
	commands := b.commands.For(call, p.Config, readOnly)
	inner.Services.ServeCommands(commands)
	if p.Config.Access == config.AccessUnsandboxed {
		inner.Services.ServeJobControl(commands)
	}

	rpc, done := withGraceForChanges(ctx, fileService.Changing)
	defer done()
	err = p.Use(call.Scope, func(client *host.Client) (err error) {
		if err := ctx.Err(); err != nil { // starting the plugin took time
			return err
		}
		if readOnly {
			foreseePath(inner, fileService, call.Arguments)
		}
		result, err = client.CallTool(rpc, inner, spec.Name, call.Arguments)
		result.Text = notes.After(result.Text)
		if cutShort = host.Unanswered(err) || errors.Is(err, sdk.ActionUnverified) && fileService.Stepwise(); cutShort && fileService.Stepwise() {
			return plugin.MustStop{Err: err}
		}
		return err
	})
	return result, err
}

// foreseePath judges the argument "path", with which most tools that read begin.
func foreseePath(inner *host.Call, fileService *files.Service, arguments []byte) {
	var in struct{ Path string }
	if json.Unmarshal(arguments, &in) != nil || in.Path == "" {
		return
	}
	if info, ok := fileService.ResolveAhead(in.Path); ok {
		inner.Foresee(in.Path, info)
	}
}

// callOf returns what a tool and a format have in common.
func (b *bridge) callOf(call *dispatch.Call, p *plugin.Plugin, fileService host.Files) *host.Call {
	inner := &host.Call{
		Dir: call.Dir, CacheDir: p.CacheDir(), Settings: p.Config.Settings,
		FormatExtensions: b.formats.extensions, TextExtensions: b.formats.text, Limits: call.Limits(), Progress: call.Progress,
	}
	inner.Services.ServeFiles(fileService)
	inner.Services.ServeMachine(machine{call.Scope, p.Config.Access})
	return inner
}

// withGraceForChanges returns a context that ends with ctx, except that a plugin which is
// changing files gets a moment to finish: its locks and its undo record must
// not be closed under it.
func withGraceForChanges(ctx context.Context, changing func() bool) (context.Context, context.CancelFunc) {
	const moment = 5 * time.Second
	deadline, _ := ctx.Deadline() // the dispatcher always sets one
	safe, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	stop := context.AfterFunc(ctx, func() {
		switch {
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
		case changing():
			time.AfterFunc(moment, cancel)
		default:
			cancel()
		}
	})
	return safe, func() {
		stop()
		cancel()
	}
}

// machine is a [host.Machine].
type machine struct {
	scope *scope.Scope
	grant config.Access
}

func (m machine) FindProgram(_ context.Context, name string) (string, error) {
	if m.grant != config.AccessUnsandboxed {
		return "", dispatch.Refusal(`access = "`+string(m.grant)+`"`, "a fenced plugin starts no programs itself")
	}
	return m.scope.FindProgram(name)
}

func (m machine) CheckHost(_ context.Context, name string) error { return m.scope.CheckHost(name) }
