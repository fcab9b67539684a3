package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// Core is the [Tool].Plugin of the tools that the core has itself.
const Core = "core"

// Tool is something that the dispatcher can call.
type Tool struct {
	host.ToolSpec
	Plugin string
	// Essential tools can be called under every profile, and with a bad config.
	Essential bool
	// NeedsWhy makes the argument why a required one.
	NeedsWhy bool
	// OnlyCommands marks a tool that leaves the fence only by commands that the core
	// judges. [Call.Approve] is left until then, so that nobody is asked about
	// one that the rules refuse.
	OnlyCommands bool
	Run          func(context.Context, *Call) (sdk.Result, error)
}

// A Catalogue holds the tools. A plugin that is slow to describe itself is
// missing from Ready until it has, and only All waits for it.
type Catalogue struct {
	Ready, All func() []Tool
}

// NewTool makes a core tool as sdk.NewTool makes a plugin's. It panics if In
// has no schema.
func NewTool[In, Out any](name, title, doc string, effect sdk.Effect, handler func(context.Context, *Call, In) (Out, error)) Tool {
	input, err := host.SchemaFor[In]()
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	return Tool{
		ToolSpec: host.ToolSpec{Name: name, Title: title, Doc: doc, Effect: effect, Input: input},
		Plugin:   Core,
		Run: func(ctx context.Context, call *Call) (sdk.Result, error) {
			var in In
			if err := json.Unmarshal(call.Arguments, &in); err != nil {
				return sdk.Result{}, sdk.Errorf(sdk.InvalidArgument, "%v", err)
			}
			out, err := handler(ctx, call, in)
			if err != nil {
				return sdk.Result{}, err
			}
			return sdk.ResultOf(out)
		},
	}
}

// List returns the tools that a client is shown, with the arguments that the
// dispatcher adds to them.
func (d *Dispatcher) List() []host.ToolSpec {
	cfg := d.settings.Current().Config
	var specs []host.ToolSpec
	for _, tool := range d.tools.Ready() {
		if !tool.enabledIn(cfg) || !tool.allowedBy(cfg.Profile) || tool.Unlisted && !cfg.ListCompatTools {
			continue
		}
		spec := tool.ToolSpec
		spec.Input = tool.Input.With(tool.reserved(cfg.Profile)...)
		if tool.NeedsWhy {
			spec.Input.Required = append(slices.Clip(spec.Input.Required), host.ArgWhy)
		}
		if cfg.Profile == config.ProfileReadonly {
			// Clients may hide all else in this mode, and an essential tool
			// changes nothing of the user's.
			spec.Effect = sdk.ReadOnly
		}
		specs = append(specs, spec)
	}
	return specs
}

func (d *Dispatcher) find(name string, cfg *config.Config) (Tool, bool) {
	for _, tools := range []func() []Tool{d.tools.Ready, d.tools.All} {
		for _, tool := range tools() {
			if tool.Name == name {
				return tool, tool.enabledIn(cfg)
			}
		}
	}
	return Tool{}, false
}

// enabledIn matters after a start with a bad config, whose mended form may
// switch off a plugin that was loaded.
func (t Tool) enabledIn(cfg *config.Config) bool {
	return t.Plugin == Core || cfg.Plugins[t.Plugin].Enabled
}

func (t Tool) allowedBy(profile config.Profile) bool {
	return profile != config.ProfileReadonly || t.Effect == sdk.ReadOnly || t.Essential
}
