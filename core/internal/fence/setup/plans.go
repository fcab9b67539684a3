package setup

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/proxy"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/sdk"
)

// Plans hands out the fences for commands and plugins. It is safe for
// concurrent use.
type Plans struct {
	// Paths is what the file tools obey, and CommandPaths what commands do.
	// They differ only under --dir.
	Paths, CommandPaths *policy.Paths
	// Launcher is the path of paddock-fence, which may be missing.
	Launcher string
	// Shell runs commands.
	Shell string
	// IdleExceptions are the items of except_paths that lift nothing.
	IdleExceptions []string

	machine
	env environ
}

// plans takes the login shell's environment, or nil before that is known.
func (m machine) plans(login environ) *Plans {
	p := &Plans{
		Launcher: filepath.Join(m.binDir, "paddock-fence"),
		Shell:    m.cfg.Commands.Shell,
		machine:  m,
	}
	inputs := m.policyInputs(login)
	p.IdleExceptions = policy.IdleExceptions(inputs)
	spec := policy.Build(inputs)
	p.CommandPaths = policy.Compile(spec)
	p.Paths = p.CommandPaths
	if m.cfg.Jail != "" {
		p.Paths = policy.Compile(spec.Jailed(m.cfg.Jail))
	}
	if login == nil {
		login = m.server
	}
	p.env = p.commandEnv(login)
	return p
}

func (m machine) policyInputs(login environ) policy.Inputs {
	// A fenced shell had a hand in login. It may add to what is guarded, but
	// never to what can be written.
	harmless := login.without("TMPDIR")
	if m.cfg.Jail != "" {
		harmless = harmless.without("XDG_CACHE_HOME")
	}
	f := m.cfg.Fence
	return policy.Inputs{
		GOOS: runtime.GOOS, Home: m.cfg.Home, UID: os.Getuid(),
		Env:      slices.Concat(m.server, harmless),
		Writable: f.Writable, DenyPaths: f.DenyPaths, ProtectedPaths: f.ProtectedPaths,
		ProtectedWrites: f.ProtectedWrites, ExceptPaths: f.ExceptPaths,
		Temp:      m.temp,
		LoginPath: filepath.SplitList(login.get("PATH")),
		Own:       []string{m.cfg.Path, m.cfg.StateDir},
		Programs:  m.programs(),
		Jail:      m.cfg.Jail,
	}
}

func (p *Plans) commandEnv(env environ) environ {
	env = env.hide(p.cfg.Fence)
	// A desktop client passes no TMPDIR. On macOS, commands then get the one that a terminal would.
	temps := append([]string{env.absolute("TMPDIR"), p.server.absolute("TMPDIR")}, p.temp...)
	env = env.without("TMPDIR")
	if i := slices.IndexFunc(temps, p.usableTemp); i >= 0 {
		env = env.with("TMPDIR=" + temps[i])
	}
	// Root has no capabilities in the fence, so tar could not hand files to their owners.
	if runtime.GOOS == "linux" && os.Geteuid() == 0 && !strings.Contains(env.get("TAR_OPTIONS"), "same-owner") {
		env = env.with("TAR_OPTIONS=" + strings.TrimSpace("--no-same-owner "+env.get("TAR_OPTIONS")))
	}
	return env
}

func (p *Plans) usableTemp(dir string) bool {
	_, err := os.Stat(dir)
	return err == nil && p.CommandPaths.Check(policy.Write, filepath.Join(realPath(dir), "tmp")) == nil
}

// CommandPlan is the fence for a command or a pane.
func (p *Plans) CommandPlan() fence.Plan {
	plan := p.plan(p.CommandPaths.Spec())
	plan.Network = p.cfg.Fence.Network
	for _, socket := range p.cfg.Fence.AllowSockets {
		plan.AllowSockets = append(plan.AllowSockets, realPath(socket))
	}
	plan.SocketRecord = filepath.Join(p.stateDir, "sockets", p.Fingerprint())
	plan.Env = slices.Clone(p.env)
	return plan
}

// A Grant is what the settings give one fenced plugin.
type Grant struct {
	Program string
	Access  config.Access
	Network bool
	// SocketDir, under [SocketRoot], and CacheDir are the plugin's own. They must exist.
	SocketDir, CacheDir string
}

// PluginPlan is the fence for a plugin, which can start no program. Its network
// is never wider than the commands'. Its Env holds nothing of the user's but
// home and locale; the caller adds the plugin's handshake.
func (p *Plans) PluginPlan(g Grant) fence.Plan {
	plan := p.plan(p.Paths.Spec().ForPlugin(policy.PluginGrant{
		Read:    g.Access == config.AccessRead || g.Access == config.AccessWrite,
		Write:   g.Access == config.AccessWrite,
		Program: g.Program,
		Private: []string{g.SocketDir, g.CacheDir},
		GOOS:    runtime.GOOS,
	}))
	plan.Network = g.Network && p.cfg.Fence.Network
	plan.NoPrograms = true
	plan.Judged = g.Program == filepath.Join(p.binDir, "paddock-files") || g.Program == filepath.Join(p.binDir, "paddock-office")
	env := p.server.filter(func(name string) bool {
		return name == "HOME" || name == "LANG" || name == "TZ" || strings.HasPrefix(name, "LC_")
	}).with("PADDOCK=1")
	if g.SocketDir != "" {
		plan.SocketDir = realPath(g.SocketDir)
	}
	if g.CacheDir != "" {
		env = env.with("TMPDIR=" + realPath(g.CacheDir))
	}
	plan.Env = env
	return plan
}

// plan holds what all fences share.
func (p *Plans) plan(spec policy.Spec) fence.Plan {
	return fence.Plan{
		Version:     fence.Version,
		Paths:       spec,
		AllowHosts:  p.cfg.Fence.AllowHosts,
		DenySockets: slices.Concat(socketRoots(p.cfg), tmuxFolders(p.server, p.env)),
		Home:        realPath(p.cfg.Home),
		Guards:      p.guards,
	}
}

// Fingerprint stands for the [fence] settings. Two servers with the same one
// confine their commands alike.
func (p *Plans) Fingerprint() string {
	// The names and order of these fields are part of every stored fingerprint.
	f := p.cfg.Fence
	data, _ := json.Marshal(struct {
		Writable, Hosts, Denied, Protected, Patterns, Except, Sockets, Hide, Show []string `json:",omitempty"`

		Network bool   `json:",omitempty"`
		Jail    string `json:",omitempty"`
	}{
		f.Writable, f.AllowHosts, f.DenyPaths, f.ProtectedPaths, f.ProtectedWrites, f.ExceptPaths,
		f.AllowSockets, f.HideEnv, f.ExceptEnv, f.Network, p.cfg.Jail,
	})
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// CheckHost refuses a host that a fenced command could not reach.
func (p *Plans) CheckHost(host string) error {
	var rule policy.Rule
	switch f := p.cfg.Fence; {
	case !f.Network:
		rule = policy.Rule{Key: fence.RuleNetwork, Entry: "false"}
	case len(f.AllowHosts) > 0 && !proxy.Hosts(f.AllowHosts).Allows(host):
		rule = policy.Rule{Key: fence.RuleAllowHosts, Entry: "not listed"}
	default:
		return nil
	}
	return &sdk.Error{
		Code: sdk.Refused, Rule: rule.String(),
		Message: fence.Denial{Op: "connect", Target: host, Rule: rule}.String(),
		Hint:    "only the user can change " + rule.Key + ", under [fence] in " + p.cfg.Path,
	}
}
