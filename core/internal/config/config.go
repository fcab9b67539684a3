// Package config turns config.toml, the environment and the command line into one value.
//
// A mistake in any of them is an error. It never falls back to a default, which could be wider
// than what the user meant.
package config

import (
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// Version is the newest format of config.toml that this program reads.
const Version = 1

// MatchNothing is a regex that no command matches. An allow list of it alone refuses everything,
// where an empty list would allow everything.
const MatchNothing = `[^\s\S]`

// Config is the settings in force. It is shared between goroutines and must not be changed.
// Paths in it are absolute, and its lists are never nil.
//
// The json tags are the keys of config.toml.
type Config struct {
	Version         int               `json:"version"`
	Profile         Profile           `json:"profile"`
	DefaultCwd      string            `json:"default_cwd"`
	StateDir        string            `json:"state_dir"`
	WaitMaxS        int               `json:"wait_max_s"`
	MaxOutputChars  int               `json:"max_output_chars"`
	ListCompatTools bool              `json:"list_compat_tools"`
	Elicitation     bool              `json:"elicitation"`
	Fence           Fence             `json:"fence"`
	Commands        Commands          `json:"commands"`
	Audit           Audit             `json:"audit"`
	Undo            Undo              `json:"undo"`
	Plugins         map[string]Plugin `json:"plugins"`

	// Home is the user's home folder.
	Home string `json:"-"`
	// Path is where the file is, or would be.
	Path       string `json:"-"`
	FileExists bool   `json:"-"`
	// EnvOverrides names the variables that won over the file.
	EnvOverrides []string `json:"-"`
	// Jail is the real path of --dir, or empty.
	Jail string `json:"-"`
	// AllowExec says that commands may run in the Jail.
	AllowExec bool `json:"-"`

	// standIn marks a value from Defaults.
	standIn bool
}

// WaitMax is the longest that a call waits for a command.
func (c *Config) WaitMax() time.Duration { return time.Duration(c.WaitMaxS) * time.Second }

// PluginNames lists the configured plugins, enabled or not: the built-in ones, then the rest by name.
func (c *Config) PluginNames() []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Plugins)), IsBuiltin)
	return slices.Concat(builtinPlugins, others)
}

// Profile says which tools are offered, and whether destructive ones need confirming.
type Profile string

// The values of profile.
const (
	ProfileFull     Profile = "full"
	ProfileStandard Profile = "standard"
	ProfileReadonly Profile = "readonly"
)

// Fence is the [fence] table. Its lists hold only the user's entries.
type Fence struct {
	Writable        []string `json:"writable"`
	Network         bool     `json:"network"`
	AllowHosts      []string `json:"allow_hosts"`
	OutsideSandbox  Outside  `json:"outside_sandbox"`
	OnFail          OnFail   `json:"on_fail"`
	DenyPaths       []string `json:"deny_paths"`
	ProtectedPaths  []string `json:"protected_paths"`
	ProtectedWrites []string `json:"protected_writes"`
	// ExceptPaths is kept as written: its entries name built-in rules, not files.
	ExceptPaths  []string `json:"except_paths"`
	AllowSockets []string `json:"allow_sockets"`
	HideEnv      []string `json:"hide_env"`
	ExceptEnv    []string `json:"except_env"`
}

// Outside is the answer to a call that asks to leave the fence.
type Outside string

// The values of fence.outside_sandbox.
const (
	OutsideAllow Outside = "allow"
	OutsideAsk   Outside = "ask"
	OutsideDeny  Outside = "deny"

	// outsideUnset holds only during Load. It is not valid UTF-8, so no file can spell it.
	outsideUnset Outside = "\xff"
)

// OnFail is what happens to commands when the fence fails its self-test.
type OnFail string

// The values of fence.on_fail.
const (
	OnFailRefuse      OnFail = "refuse"
	OnFailUnsandboxed OnFail = "unsandboxed"
)

// Commands is the [commands] table. Its regexes are known to compile.
type Commands struct {
	Shell             string   `json:"shell"`
	TimeoutDefaultSec int      `json:"timeout_default_sec"`
	TimeoutMaxSec     int      `json:"timeout_max_sec"`
	Allow             []string `json:"allow"`
	Deny              []string `json:"deny"`
	Ask               []string `json:"ask"`
	DenyPrograms      []string `json:"deny_programs"`
	ExceptPrograms    []string `json:"except_programs"`
}

// NeverLifted lists the programs that except_programs cannot name.
func NeverLifted() []string { return []string{"sudo", "su", "doas"} }

// Audit is the [audit] table.
type Audit struct {
	Arguments Arguments `json:"arguments"`
	MaxMB     int       `json:"max_mb"`
	Keep      int       `json:"keep"`
}

// Arguments says how much of a call's arguments the audit log holds.
type Arguments string

// The values of audit.arguments.
const (
	ArgumentsMasked Arguments = "masked"
	ArgumentsDigest Arguments = "digest"
)

// Undo is the [undo] table.
type Undo struct {
	Enabled  bool `json:"enabled"`
	MaxMB    int  `json:"max_mb"`
	KeepDays int  `json:"keep_days"`
}

// Plugin is a [plugins.NAME] table.
type Plugin struct {
	Enabled bool `json:"enabled"`
	// Path and SHA256 are empty for a built-in plugin, whose Access is fixed.
	Path    string `json:"path,omitempty"`
	SHA256  string `json:"sha256,omitempty"`
	Access  Access `json:"access"`
	Network bool   `json:"network,omitempty"`
	// Tmux and TmuxSocket are the shell plugin's alone, and are also its Settings.
	Tmux       string `json:"tmux,omitempty"`
	TmuxSocket string `json:"tmux_socket,omitempty"`
	// Settings is a JSON object for the plugin, or nil. It may hold secrets, so it is never listed.
	Settings json.RawMessage `json:"-"`
}

// Access is what a plugin is granted.
type Access string

// The values of plugins.NAME.access, from least to most.
const (
	AccessNone        Access = "none"
	AccessRead        Access = "read"
	AccessWrite       Access = "write"
	AccessUnsandboxed Access = "unsandboxed"
)

var builtinPlugins = []string{"shell", "files", "office", "system"}

var builtinAccess = map[string]Access{
	"shell":  AccessUnsandboxed,
	"files":  AccessWrite,
	"office": AccessWrite,
	"system": AccessUnsandboxed,
}

// IsBuiltin reports whether the plugin of that name ships with Paddock.
func IsBuiltin(name string) bool { return slices.Contains(builtinPlugins, name) }
