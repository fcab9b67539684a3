// Package scope turns one version of the settings into what a call may do, and
// proves that the kernel holds it to that.
package scope

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/proxy"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
	"github.com/paddock-mcp/paddock/sdk"
)

// A Scope is what one call may do: the path rules, the command rules and the
// plans for the kernel, which all follow from one version of the settings. It
// never changes, and is safe for concurrent use.
type Scope struct {
	// Files is what the file tools obey, and Commands what commands do. They
	// differ under --dir, and in a scope that has been narrowed.
	Files, Commands *policy.Paths
	// Rules returns the command rules.
	Rules func() *cmdrules.Rules
	// Fingerprint stands for the [fence] settings and the grants. Two scopes with
	// the same one confine their commands alike: see also [FingerprintIncludes].
	Fingerprint string

	// Git describes the relay that each command gets, if any.
	Git *job.Git

	// Proof is the self-test's report. The rules above are right even when it
	// says that the kernel does not enforce them.
	Proof selftest.Report
	// LoginError, unless empty, says why commands get the server's environment in
	// place of the login shell's.
	LoginError string
	// LoginSecrets are the login shell's variables that commands do not get.
	LoginSecrets login.Env
	// UnusedExceptPaths are the items of except_paths that lift nothing.
	UnusedExceptPaths []string

	machine
	env         login.Env // the commands'
	copies      login.Env // what leads programs to redacted copies of their settings
	survey      *survey
	offline     bool
	gitTemplate string
	sockets     []string // outside the fence, that commands may reach
	hosts       []string // if any, the only ones that commands may reach

	// What [Scope.Widen] draws on, and what it adds.
	unhidden       login.Env // the login shell's whole environment
	reserved       policy.Reserved
	grantedSockets []string
	narrower       []string // the fingerprints of the scopes that this one widens
}

// scope takes the login shell's environment, or nil before that is known. That first
// scope reads the start-up files whole.
func (m machine) scope(env login.Env) *Scope {
	inputs := m.policyInputs(env)
	spec := policy.Build(inputs)
	spec.Settings.Whole = env == nil
	s := &Scope{
		Fingerprint: fingerprint(m.Config), UnusedExceptPaths: policy.IdleExceptions(inputs),
		machine: m, offline: !m.Config.Fence.Network, sockets: m.Config.Fence.AllowSockets, hosts: m.Config.Fence.AllowHosts,
		reserved: policy.Reserve(inputs),
	}
	s.setRules(spec)
	if env == nil {
		env = m.server
	}
	s.unhidden, s.env, s.LoginSecrets = env, s.commandEnv(env), env.Secrets(m.Config.Fence)
	return s
}

func (m machine) rules(paths *policy.Paths) func() *cmdrules.Rules {
	return sync.OnceValue(func() *cmdrules.Rules {
		return cmdrules.New(m.Config.Commands.Settings, m.Config.Home, paths).WithAliases(m.Definitions.Aliases)
	})
}

// Offline returns a scope whose commands reach neither the network nor a socket
// outside the fence.
func (s Scope) Offline() *Scope {
	s.offline, s.sockets, s.Fingerprint = true, nil, s.Fingerprint+"-offline"
	s.grantedSockets, s.narrower = nil, nil
	return &s
}

// ReadOnly returns a scope whose commands write nothing but temp and caches.
func (s Scope) ReadOnly() *Scope {
	s.Commands, s.Fingerprint = policy.Compile(s.Commands.Spec().ReadOnly()), s.Fingerprint+"-readonly"
	s.narrower = nil
	if s.Git != nil { // or it could push
		s.Git = new(*s.Git)
		s.Git.Credentials = false
	}
	return &s
}

func (m machine) policyInputs(env login.Env) policy.Inputs {
	// A fenced shell had a hand in env. It may add to what is guarded, but
	// never to what can be written.
	harmless := env.Without("TMPDIR")
	if m.Config.Jail != "" {
		harmless = harmless.Without("XDG_CACHE_HOME")
	}
	f := m.Config.Fence
	return policy.Inputs{
		Places: platform.Current().Places, VetsGit: platform.Current().Fence.VetsGit,
		Home: m.Config.Home, UID: os.Getuid(),
		Env:      slices.Concat(m.server, harmless),
		Writable: f.Writable, DenyPaths: f.DenyPaths, ProtectedPaths: f.ProtectedPaths,
		ProtectedWrites: f.ProtectedWrites, ExceptPaths: f.ExceptPaths,
		Temp:      m.temp,
		LoginPath: filepath.SplitList(env.Get("PATH")),
		Own:       []string{m.Config.Path, m.Config.StateDir},
		Programs:  m.programs(),
		Loaded:    m.loaded,
		GitStage:  m.gitStage(),
		Made:      filepath.Join(m.stateDir, madeFolder), Copies: filepath.Join(m.stateDir, copiesFolder),
		Jail: m.Config.Jail,
	}
}

func (s *Scope) commandEnv(env login.Env) login.Env {
	env = s.withDetours(s.withWorkarounds(env)).Hide(s.Config.Fence)
	// A desktop client passes no TMPDIR. On macOS, commands then get the one that a terminal would.
	temps := append([]string{env.Absolute("TMPDIR"), s.server.Absolute("TMPDIR")}, s.temp...)
	env = env.Without("TMPDIR")
	if i := slices.IndexFunc(temps, s.usableTemp); i >= 0 {
		env = env.With("TMPDIR=" + temps[i])
	}
	// Root has no capabilities in the fence, so tar could not hand files to their owners.
	if platform.Current().Fence.DropsRoot && os.Geteuid() == 0 && !strings.Contains(env.Get("TAR_OPTIONS"), "same-owner") {
		env = env.With("TAR_OPTIONS=" + strings.TrimSpace("--no-same-owner "+env.Get("TAR_OPTIONS")))
	}
	return env
}

func (s *Scope) usableTemp(dir string) bool {
	_, err := os.Stat(dir)
	return err == nil && s.Commands.Check(policy.Write, filepath.Join(policy.Real(dir), "tmp")) == nil
}

// CommandPlan is the fence for a command or a pane.
func (s *Scope) CommandPlan() fence.Plan {
	plan := s.plan(s.Commands.Spec())
	plan.Network, plan.AllowHosts, plan.AllowSockets = !s.offline, s.hosts, slices.Clone(s.grantedSockets)
	for _, socket := range s.sockets {
		plan.AllowSockets = append(plan.AllowSockets, policy.Real(socket))
	}
	plan.SocketRecord = s.socketRecord(s.Fingerprint)
	for _, fingerprint := range s.narrower {
		plan.NarrowerRecords = append(plan.NarrowerRecords, s.socketRecord(fingerprint))
	}
	plan.Env, plan.GitTemplate = slices.Clone(s.env.With(s.copies...)), s.gitTemplate
	return plan
}

// PluginRights are what the settings give one fenced plugin.
type PluginRights struct {
	Program string
	Access  config.Access
	Network bool
	// Builtin marks Paddock's own plugins.
	Builtin bool
	// SocketDir, under [SocketRoot], and CacheDir are the plugin's own. They must exist.
	SocketDir, CacheDir string
}

// PluginPlan is the fence for a plugin, which can start no program. Its network
// is never wider than the commands'. Its Env holds nothing of the user's but
// home and locale; the caller adds the plugin's handshake.
func (s *Scope) PluginPlan(g PluginRights) fence.Plan {
	plan := s.plan(s.Files.Spec().ForPlugin(policy.PluginGrant{
		Read:    g.Access == config.AccessRead || g.Access == config.AccessWrite,
		Write:   g.Access == config.AccessWrite,
		Program: g.Program,
		Private: []string{g.SocketDir, g.CacheDir},
		Places:  platform.Current().Places,
	}))
	plan.Network = g.Network && s.Config.Fence.Network
	plan.NoPrograms = true
	plan.MayMakeGuardedParents = g.Builtin
	if g.Builtin && !plan.Paths.VetsGit { // the core has it delete only whole projects
		plan.Paths.Reach.Deleted = plan.Paths.Roots()
	}
	env := s.server.Filter(func(name string) bool {
		return name == "HOME" || name == "LANG" || name == "TZ" || strings.HasPrefix(name, "LC_")
	}).With("PADDOCK=1")
	if g.SocketDir != "" {
		plan.SocketDir = policy.Real(g.SocketDir)
	}
	if g.CacheDir != "" {
		env = env.With("TMPDIR=" + policy.Real(g.CacheDir))
	}
	plan.Env = env
	return plan
}

// plan holds what all fences share.
func (s *Scope) plan(spec policy.Spec) fence.Plan {
	return fence.Plan{
		Version:     fence.Version,
		Paths:       spec,
		AllowHosts:  s.Config.Fence.AllowHosts,
		DenySockets: s.denySockets(),
		Home:        policy.Real(s.Config.Home),
		Guards:      s.guards,
	}
}

func (s *Scope) denySockets() []string {
	return slices.Concat(socketRoots(s.Config), tmuxFolders(s.server, s.env))
}

func fingerprint(cfg *config.Config) string {
	// The names and order of these fields are part of every stored fingerprint.
	f := cfg.Fence
	data, _ := json.Marshal(struct {
		Writable, Hosts, Denied, Protected, Patterns, Except, Sockets, Hide, Show []string `json:",omitempty"`

		Network bool   `json:",omitempty"`
		Jail    string `json:",omitempty"`

		ExceptGuards []string `json:",omitempty"`

		NoCredentials bool `json:",omitempty"`
	}{
		f.Writable, f.AllowHosts, f.DenyPaths, f.ProtectedPaths, f.ProtectedWrites, f.ExceptPaths,
		f.AllowSockets, f.HideEnv, f.ExceptEnv, f.Network, cfg.Jail, f.ExceptGuards, !cfg.Git.Credentials,
	})
	return digest(string(data))
}

// CheckHost refuses a host that a fenced command could not reach.
func (s *Scope) CheckHost(host string) error {
	var rule policy.Rule
	switch {
	case s.offline:
		rule = policy.Rule{Key: fence.RuleNetwork, Entry: "false"}
	case len(s.hosts) > 0 && !proxy.Hosts(s.hosts).Allows(host):
		rule = policy.Rule{Key: fence.RuleAllowHosts, Entry: fence.NotListed}
	default:
		return nil
	}
	denial := fence.Denial{Op: "connect", Target: host, Rule: rule}
	return &sdk.Error{Code: sdk.Refused, Rule: rule.String(), Message: denial.String(), Hint: s.Advisor().ForTool(denial)}
}
