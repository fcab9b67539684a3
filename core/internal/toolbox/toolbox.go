// Package toolbox makes the plugins' tools callable by the dispatcher, and
// decides what each plugin may ask of the core during a call.
package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/access"
	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/command"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/fence/setup"
	"github.com/paddock-mcp/paddock/core/internal/host"
	"github.com/paddock-mcp/paddock/sdk"
	sdkhost "github.com/paddock-mcp/paddock/sdk/host"
)

type toolbox struct {
	formats  formats
	commands *command.Runner
}

// Tools returns the tools of the plugins that are loaded.
func Tools(plugins []*host.Plugin, commands *command.Runner) []dispatch.Tool {
	box := &toolbox{formats: formatsOf(plugins), commands: commands}
	var tools []dispatch.Tool
	for _, plugin := range plugins {
		if !plugin.Loaded() {
			continue
		}
		for _, spec := range plugin.Manifest.Tools {
			tools = append(tools, dispatch.Tool{
				ToolSpec: spec, Plugin: plugin.Name,
				Run: func(ctx context.Context, call *dispatch.Call) (sdk.Result, error) {
					return box.run(ctx, call, plugin, spec)
				},
			})
		}
	}
	return tools
}

func (b *toolbox) run(ctx context.Context, call *dispatch.Call, plugin *host.Plugin, spec sdkhost.ToolSpec) (result sdk.Result, err error) {
	fence, err := call.Fence(ctx)
	if err != nil {
		return result, err
	}
	switch {
	case plugin.Fenced(fence):
		call.NoteHow(audit.Fenced)
	case plugin.Name != "shell": // whose work is its commands, each of which says how it ran
		call.NoteHow(audit.Unsandboxed)
	}

	files := access.New(call, fence.Paths, plugin.Grant.Access, spec.Effect == sdk.ReadOnly)
	defer func() { files.Close(err != nil) }()
	inner := b.callOf(call, plugin, fence, files)
	inner.OutsideSandbox = call.Outside
	inner.Services.ServeDocuments(&documents{b, call, fence, files})
	if plugin.Grant.Access == config.AccessUnsandboxed {
		inner.Services.ServeCommands(b.commands.For(call, spec.Effect == sdk.ReadOnly))
	}

	rpc, done := untilSafe(ctx, files)
	defer done()
	err = plugin.Use(fence, func(client *sdkhost.Client) (err error) {
		if err := ctx.Err(); err != nil { // starting the plugin took time
			return err
		}
		if spec.Effect == sdk.ReadOnly {
			foreseePath(inner, files, call.Arguments)
		}
		result, err = client.CallTool(rpc, inner, spec.Name, call.Arguments)
		return err
	})
	return result, err
}

// foreseePath judges the argument "path", with which most tools that read begin.
func foreseePath(inner *sdkhost.Call, files *access.Files, arguments []byte) {
	var in struct{ Path string }
	if json.Unmarshal(arguments, &in) != nil || in.Path == "" {
		return
	}
	if info, ok := files.Foresee(in.Path); ok {
		inner.Foresee(in.Path, info)
	}
}

// callOf returns what a tool and a format have in common.
func (b *toolbox) callOf(call *dispatch.Call, plugin *host.Plugin, fence *setup.Ready, files *access.Files) *sdkhost.Call {
	inner := &sdkhost.Call{
		Dir: call.Dir, CacheDir: plugin.CacheDir(), Settings: plugin.Grant.Settings,
		FormatExtensions: b.formats.extensions, Limits: call.Limits(), Progress: call.Progress,
	}
	inner.Services.ServeFiles(files)
	inner.Services.ServeMachine(machine{fence, plugin.Grant.Access})
	return inner
}

// untilSafe returns a context that ends with ctx, except that a plugin which is
// changing files gets a moment to finish: its locks and its undo record must
// not be closed under it.
func untilSafe(ctx context.Context, files *access.Files) (context.Context, context.CancelFunc) {
	const moment = 5 * time.Second
	deadline, _ := ctx.Deadline() // the dispatcher always sets one
	safe, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	stop := context.AfterFunc(ctx, func() {
		switch {
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
		case files.Changing():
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

// machine is a [sdkhost.Machine].
type machine struct {
	fence *setup.Ready
	grant config.Access
}

func (m machine) FindProgram(_ context.Context, name string) (string, error) {
	if m.grant != config.AccessUnsandboxed {
		return "", dispatch.Refusal(`access = "`+string(m.grant)+`"`, "a fenced plugin starts no programs")
	}
	return m.fence.FindProgram(name)
}

func (m machine) CheckHost(_ context.Context, name string) error { return m.fence.CheckHost(name) }
