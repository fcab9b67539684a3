// Package host is the core's side of the plugin protocol. It is here because
// Paddock's core, another module, cannot import the SDK's internal packages.
//
// It is not for plugin authors, and the SDK's compatibility promise does not
// cover it.
package host

import (
	"github.com/hashicorp/go-plugin"
	"google.golang.org/protobuf/proto"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/internal/schema"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// The protocol's own types, where the core needs them as they are.
type (
	// Schema describes a tool's input, or one value in it.
	Schema = schema.Schema
	// Property is one argument.
	Property = schema.Property
	// Tree answers sdk.Call.OpenTree.
	Tree = wire.Tree
	// Prepared answers sdk.Call.Apply.
	Prepared = wire.Prepared
	// Target holds the real paths of one change.
	Target = wire.Target
)

// The reserved arguments.
const (
	ArgWhy            = wire.ArgWhy
	ArgConfirmToken   = wire.ArgConfirmToken
	ArgOutsideSandbox = wire.ArgOutsideSandbox
)

// SchemaFor infers an input schema as sdk.NewTool does.
func SchemaFor[In any]() (*Schema, error) { return schema.For[In]() }

// CheckName reports whether name may be a plugin's.
func CheckName(name string) error { return wire.CheckName(name) }

// ClientConfig returns the protocol's part of go-plugin's settings. The caller
// adds how the process is run: its first extra file must be the lifeline, a pipe
// whose closing ends the plugin.
func ClientConfig() *plugin.ClientConfig {
	return &plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		VersionedPlugins: wire.PluginSets(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		GRPCDialOptions:  wire.DialOptions(),
	}
}

// Manifest is what a plugin says of itself, once validated.
type Manifest struct {
	Name    string
	Version string
	Needs   sdk.Needs
	Tools   []ToolSpec
	Formats []FormatSpec
	WarmsUp bool

	sent *wire.Manifest
}

// MarshalBinary gives the manifest as the plugin sent it.
func (m Manifest) MarshalBinary() ([]byte, error) { return proto.Marshal(m.sent) }

// UnmarshalBinary reverses MarshalBinary, and validates the manifest again.
func (m *Manifest) UnmarshalBinary(data []byte) (err error) {
	sent := new(wire.Manifest)
	if err = proto.Unmarshal(data, sent); err == nil {
		*m, err = manifestFrom(sent)
	}
	return err
}

// ToolSpec describes a tool. The flags are those of sdk's tool options.
type ToolSpec struct {
	Name, Title, Doc string
	Effect           sdk.Effect
	Input            *Schema

	OpenWorld, Unlisted, Unhurried, MayLeaveSandbox bool
}

// FormatSpec describes a format, and which of its functions it has.
type FormatSpec struct {
	Name                 string
	Extensions           []string
	Reads, Writes, Edits bool

	TakesTemplates, TracksChanges, Text bool
}

func manifestFrom(m *wire.Manifest) (Manifest, error) {
	if err := m.Validate(); err != nil {
		return Manifest{}, err
	}
	needs := m.GetNeeds()
	manifest := Manifest{
		sent:    m,
		WarmsUp: m.GetWarmsUp(),
		Name:    m.GetName(),
		Version: m.GetVersion(),
		Needs:   sdk.Needs{Read: needs.GetRead(), Write: needs.GetWrite(), Network: needs.GetNetwork(), Commands: needs.GetCommands(), Unsandboxed: needs.GetUnsandboxed()},
	}
	for _, t := range m.GetTools() {
		input, err := schema.Parse(t.GetInputSchema())
		if err != nil {
			return Manifest{}, err
		}
		manifest.Tools = append(manifest.Tools, ToolSpec{
			Name: t.GetName(), Title: t.GetTitle(), Doc: t.GetDoc(), Effect: sdk.Effect(t.GetEffect()), Input: input,
			OpenWorld: t.GetOpenWorld(), Unlisted: t.GetUnlisted(), Unhurried: t.GetUnhurried(), MayLeaveSandbox: t.GetMayLeaveSandbox(),
		})
	}
	for _, f := range m.GetFormats() {
		manifest.Formats = append(manifest.Formats, FormatSpec{
			Name: f.GetName(), Extensions: f.GetExtensions(), Reads: f.GetReads(), Writes: f.GetWrites(), Edits: f.GetEdits(),
			TakesTemplates: f.GetTakesTemplates(), TracksChanges: f.GetTracksChanges(), Text: f.GetText(),
		})
	}
	return manifest, nil
}
