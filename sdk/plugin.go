// Package sdk is for writing Paddock plugins: programs that add tools, or file
// formats, to the MCP server.
//
// A plugin is a [Plugin] value and a main function that passes it to [Main]. A
// tool is a plain function, made with [NewTool], whose input type is its
// schema. Paddock checks the arguments, applies the user's policy, logs the
// call and runs the plugin in a kernel sandbox that holds no more than the user
// granted. Files changed through the [Call] can be undone.
//
// Package sdktest runs a plugin in a test. Package jobctl is for the rare
// plugin that presents a terminal.
//
// # Compatibility
//
// A plugin that is built keeps running with later releases, and its source keeps
// compiling if it uses what the manual shows. Structs gain fields, so write their
// literals with field names.
package sdk

import (
	"context"
	"errors"
	"fmt"

	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Plugin describes a plugin.
type Plugin struct {
	// Name is up to 24 lower-case letters, digits and underscores. It is the
	// plugin's key in config.toml. Each tool's name starts with it and "_".
	Name string
	// Version is for people to read. It may be empty.
	Version string
	Needs   Needs
	Tools   []Tool
	Formats []Format
	// WarmUp, unless it is nil, fills [Call.CacheDir] with what a first call would have
	// to wait for. Paddock runs it once for each version of the program, when it is idle,
	// in a process of its own and with none of the user's files. A call may come first.
	WarmUp func(context.Context, *Call) error
}

// Needs is the access that a plugin asks for. The user's config grants it, and
// a plugin that needs more than it was granted is not loaded. The zero value
// sees none of the user's files and has no network.
type Needs struct {
	// Read is for reading the files that a sandboxed command may read.
	Read bool
	// Write is for changing the files that a sandboxed command may change. It
	// includes Read.
	Write bool
	// Network is for connections, within the user's network settings.
	Network bool
	// Commands is for [Call.Run]. The commands can read and change what those of
	// the run tool can, whatever Read and Write say of the plugin itself.
	Commands bool
	// Unsandboxed runs the plugin with all of the user's rights. Only such a
	// plugin can start programs by itself.
	Unsandboxed bool
}

// Access names the least value of the config key "access" that grants n:
// "none", "read", "write" or "unsandboxed".
func (n Needs) Access() string {
	switch {
	case n.Unsandboxed:
		return "unsandboxed"
	case n.Write:
		return "write"
	case n.Read:
		return "read"
	}
	return "none"
}

// manifest describes p to the core, or returns all that is wrong with it.
func (p *Plugin) manifest() (*wire.Manifest, error) {
	m := &wire.Manifest{
		WarmsUp: p.WarmUp != nil,
		Name:    p.Name,
		Version: p.Version,
		Needs:   &wire.Needs{Read: p.Needs.Read, Write: p.Needs.Write, Network: p.Needs.Network, Commands: p.Needs.Commands, Unsandboxed: p.Needs.Unsandboxed},
	}
	var problems []error
	for _, tool := range p.Tools {
		if tool.err != nil {
			problems = append(problems, fmt.Errorf("tool %q: %w", tool.spec.GetName(), tool.err))
		}
		m.Tools = append(m.Tools, tool.spec)
	}
	for _, f := range p.Formats {
		m.Formats = append(m.Formats, &wire.Format{
			Name: f.Name, Extensions: f.Extensions,
			Reads: f.Read != nil, Writes: f.Write != nil, Edits: f.Edit != nil,
			TakesTemplates: f.TakesTemplates, TracksChanges: f.TracksChanges, Text: f.Text,
		})
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	return m, m.Validate()
}
