// Package config turns config.toml, the environment and the command line into one value.
//
// A mistake in any of them is an error. It never falls back to a default, which could be wider
// than what the user meant.
package config

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
)

// Version is the newest format of config.toml that this program reads.
const Version = 1

// MatchNothing is a regex that no command matches. An allow list of it alone refuses everything,
// where an empty list would allow everything.
const MatchNothing = `[^\s\S]`

// Config is the settings in force. It is shared between goroutines and must not be changed.
// Paths in it are absolute, and its lists are never nil.
type Config struct {
	Version         int      `toml:"version"`
	Profile         Profile  `toml:"profile"`
	DefaultCwd      string   `toml:"default_cwd"`
	StateDir        string   `toml:"state_dir"`
	WaitMaxS        int      `toml:"wait_max_s"`
	MaxOutputChars  int      `toml:"max_output_chars"`
	ListCompatTools bool     `toml:"list_compat_tools"`
	Elicitation     bool     `toml:"elicitation"`
	Prompt          bool     `toml:"prompt"`
	Fence           Fence    `toml:"fence"`
	Commands        Commands `toml:"commands"`
	Git             Git      `toml:"git"`
	Audit           Audit    `toml:"audit"`
	Undo            Undo     `toml:"undo"`
	// Plugins are decoded one by one, since each starts from its own defaults.
	Plugins map[string]Plugin `toml:"-"`

	// Home is the user's home folder.
	Home string `toml:"-"`
	// Path is where the file is, or would be.
	Path       string `toml:"-"`
	FileExists bool   `toml:"-"`
	// EnvOverrides names the variables that won over the file.
	EnvOverrides []string `toml:"-"`
	// Jail is the real path of --dir, or empty.
	Jail string `toml:"-"`
	// AllowExec says that commands may run in the Jail.
	AllowExec bool `toml:"-"`

	// standIn marks a value from Defaults.
	standIn bool
}

// WaitMax is the longest that a call waits for a command.
func (c *Config) WaitMax() time.Duration { return time.Duration(c.WaitMaxS) * time.Second }

// PromptsOnDesktop reports whether a request for approval raises a prompt there.
func (c *Config) PromptsOnDesktop() bool { return c.Prompt && !c.Elicitation }

// PluginNames lists the configured plugins, enabled or not: the built-in ones, then the rest by name.
func (c *Config) PluginNames() []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Plugins)), IsBuiltin)
	return slices.Concat(builtinNames(), others)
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
	Writable        []string `toml:"writable" json:"writable"`
	Network         bool     `toml:"network" json:"network"`
	AllowHosts      []string `toml:"allow_hosts" json:"allow_hosts"`
	OutsideSandbox  Outside  `toml:"outside_sandbox" json:"outside_sandbox"`
	OnFail          OnFail   `toml:"on_fail" json:"on_fail"`
	DenyPaths       []string `toml:"deny_paths" json:"deny_paths"`
	ProtectedPaths  []string `toml:"protected_paths" json:"protected_paths"`
	ProtectedWrites []string `toml:"protected_writes" json:"protected_writes"`
	// ExceptPaths is kept as written: its entries name built-in rules, not files.
	ExceptPaths  []string `toml:"except_paths" json:"except_paths"`
	ExceptGuards []string `toml:"except_guards" json:"except_guards"`
	AllowSockets []string `toml:"allow_sockets" json:"allow_sockets"`
	HideEnv      []string `toml:"hide_env" json:"hide_env"`
	ExceptEnv    []string `toml:"except_env" json:"except_env"`
}

// HidingGlob returns the item of hide_env that hides a variable, or "".
func (f Fence) HidingGlob(name string) string {
	for _, glob := range f.HideEnv {
		if ok, _ := path.Match(strings.ToUpper(glob), strings.ToUpper(name)); ok {
			return glob
		}
	}
	return ""
}

// Outside is the answer to a call that asks to leave the fence, or to widen it.
type Outside string

// The values of fence.outside_sandbox.
const (
	OutsideAllow Outside = "allow"
	OutsideAsk   Outside = "ask"
	OutsideDeny  Outside = "deny"
)

// OutsideRule names the setting that makes outside_sandbox "deny".
func (c *Config) OutsideRule() string {
	if c.Jail != "" {
		return "--dir"
	}
	return `outside_sandbox = "deny"`
}

// OnFail is what happens to commands when the fence fails its self-test.
type OnFail string

// The values of fence.on_fail.
const (
	OnFailRefuse      OnFail = "refuse"
	OnFailUnsandboxed OnFail = "unsandboxed"
)

// Commands is the [commands] table. Its regexes are known to compile.
type Commands struct {
	TimeoutDefaultSec int `toml:"timeout_default_sec" json:"timeout_default_sec"`
	TimeoutMaxSec     int `toml:"timeout_max_sec" json:"timeout_max_sec"`
	cmdrules.Settings
}

// Git is the [git] table.
type Git struct {
	Credentials bool `toml:"credentials" json:"credentials"`
}

// Audit is the [audit] table.
type Audit struct {
	Arguments Arguments `toml:"arguments" json:"arguments"`
	MaxMB     int       `toml:"max_mb" json:"max_mb"`
	Keep      int       `toml:"keep" json:"keep"`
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
	Enabled  bool `toml:"enabled" json:"enabled"`
	MaxMB    int  `toml:"max_mb" json:"max_mb"`
	KeepDays int  `toml:"keep_days" json:"keep_days"`
}

// Plugin is a [plugins.NAME] table.
type Plugin struct {
	Enabled bool `toml:"enabled" json:"enabled"`
	// Path and SHA256 are empty for a built-in plugin, whose Access is fixed.
	Path    string `toml:"path" json:"path,omitempty"`
	SHA256  string `toml:"sha256" json:"sha256,omitempty"`
	Access  Access `toml:"access" json:"access"`
	Network bool   `toml:"network" json:"network,omitempty"`
	// Commands lets a fenced plugin have commands run.
	Commands bool `toml:"commands" json:"commands,omitempty"`
	// Tmux and TmuxSocket are the terminal plugin's alone, and are also its Settings.
	Tmux       string `toml:"tmux" json:"tmux,omitempty"`
	TmuxSocket string `toml:"tmux_socket" json:"tmux_socket,omitempty"`
	// Settings is a JSON object for the plugin, or nil. It may hold secrets, so it is never listed.
	Settings json.RawMessage `toml:"-" json:"-"`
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
