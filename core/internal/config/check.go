package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/netip"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
)

const (
	maxSeconds = 30 * 24 * 60 * 60
	maxChars   = 1 << 30
	maxMB      = 1 << 24
)

var (
	hostName   = regexp.MustCompile(`^(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	pluginName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)
	socketName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)
)

// A rule checks one string and may put it in its normal form.
type rule func(value *string) *Error

// check validates the decoded values and makes their paths absolute.
func (c *Config) check() *Error {
	f, cmd := &c.Fence, &c.Commands
	return cmp.Or(
		between(c.Version, 1, Version).at("version"),
		checkProfile(c.Profile).at("profile"),
		c.absolute(&c.DefaultCwd).at("default_cwd"),
		c.stateFolder(&c.StateDir).at("state_dir"),
		between(c.WaitMaxS, 1, maxSeconds).at("wait_max_s"),
		between(c.MaxOutputChars, 1, maxChars).at("max_output_chars"),

		each(f.Writable, c.absolute).at("fence.writable"),
		each(f.AllowHosts, host).at("fence.allow_hosts"),
		oneOf(f.OutsideSandbox, OutsideAllow, OutsideAsk, OutsideDeny).at("fence.outside_sandbox"),
		oneOf(f.OnFail, OnFailRefuse, OnFailUnsandboxed).at("fence.on_fail"),
		each(f.DenyPaths, c.absolute).at("fence.deny_paths"),
		each(f.ProtectedPaths, c.absolute).at("fence.protected_paths"),
		each(f.ProtectedWrites, c.pathGlob).at("fence.protected_writes"),
		each(f.ExceptPaths, func(*string) *Error { return nil }).at("fence.except_paths"),
		each(f.ExceptGuards, guard).at("fence.except_guards"),
		each(f.AllowSockets, c.absolute).at("fence.allow_sockets"),
		each(f.HideEnv, nameGlob).at("fence.hide_env"),
		each(f.ExceptEnv, nameGlob).at("fence.except_env"),

		c.shell(&cmd.Shell).at("commands.shell"),
		between(cmd.TimeoutDefaultSec, 1, maxSeconds).at("commands.timeout_default_sec"),
		between(cmd.TimeoutMaxSec, 1, maxSeconds).at("commands.timeout_max_sec"),
		each(cmd.Allow, regex).at("commands.allow"),
		each(cmd.Deny, regex).at("commands.deny"),
		each(cmd.Ask, regex).at("commands.ask"),
		each(cmd.DenyPrograms, program).at("commands.deny_programs"),
		each(cmd.ExceptPrograms, liftable).at("commands.except_programs"),

		oneOf(c.Audit.Arguments, ArgumentsMasked, ArgumentsDigest).at("audit.arguments"),
		between(c.Audit.MaxMB, 1, maxMB).at("audit.max_mb"),
		between(c.Audit.Keep, 1, 1000).at("audit.keep"),
		between(c.Undo.MaxMB, 0, maxMB).at("undo.max_mb"),
		between(c.Undo.KeepDays, 1, 36500).at("undo.keep_days"),
		c.checkPlugins(),
	)
}

func (c *Config) checkPlugins() *Error {
	for _, name := range c.PluginNames() {
		var err *Error
		plugin := c.Plugins[name]
		builtin := FindBuiltin(name)
		if builtin.Name != "" {
			plugin.Access = builtin.Access
		} else {
			err = c.checkThirdParty(name, &plugin)
		}
		if builtin.Terminal {
			err = c.checkTmux(name, &plugin)
		}
		if err != nil {
			return err
		}
		c.Plugins[name] = plugin
	}
	return nil
}

func (c *Config) checkTmux(name string, p *Plugin) *Error {
	if !socketName.MatchString(p.TmuxSocket) {
		return problem("%q is not a socket name", p.TmuxSocket).
			fix("use letters, digits, _, . and -").at("plugins." + name + ".tmux_socket")
	}
	if !isBareName(p.Tmux) {
		if err := c.absolute(&p.Tmux); err != nil {
			return err.at("plugins." + name + ".tmux")
		}
	}
	p.Settings, _ = json.Marshal(map[string]string{"tmux": p.Tmux, "tmux_socket": p.TmuxSocket}) // strings always encode
	return nil
}

func (c *Config) checkThirdParty(name string, p *Plugin) *Error {
	key := "plugins." + name
	if p.Path == "" {
		best, _ := nearest(name, builtinNames())
		return problem("no such built-in plugin, and no path").
			fix("did you mean plugins.%s? Add a third party's with `paddock plugin add`", best).at(key)
	}
	if !pluginName.MatchString(name) {
		return problem("not a plugin name").fix("use lower-case letters, digits, _ and -").at(key)
	}
	p.SHA256 = strings.ToLower(p.SHA256)
	if sum, err := hex.DecodeString(p.SHA256); err != nil || len(sum) != sha256.Size {
		return problem("the program's SHA-256 is required, as 64 hex digits").
			fix("`paddock plugin add` writes it").at(key + ".sha256")
	}
	return cmp.Or(
		c.absolute(&p.Path).at(key+".path"),
		oneOf(p.Access, AccessNone, AccessRead, AccessWrite, AccessUnsandboxed).at(key+".access"),
	)
}

func checkProfile(p Profile) *Error {
	return oneOf(p, ProfileFull, ProfileStandard, ProfileReadonly)
}

func each(list []string, check rule) *Error {
	for i := range list {
		if strings.TrimSpace(list[i]) == "" {
			return problem("an entry is empty").fix("remove it")
		}
		if err := check(&list[i]); err != nil {
			return err
		}
	}
	return nil
}

func between(n, low, high int) *Error {
	if n < low || n > high {
		return problem("%d is out of range", n).fix("use %d to %d", low, high)
	}
	return nil
}

func oneOf[T ~string](value T, valid ...T) *Error {
	if slices.Contains(valid, value) {
		return nil
	}
	return problem("%q is not a valid value", value).fix("use one of %q", valid)
}

func (c *Config) absolute(p *string) *Error {
	expanded := expandHome(*p, c.Home)
	if !filepath.IsAbs(expanded) || strings.ContainsRune(expanded, 0) {
		return problem("%q is not an absolute path", *p).fix("start it with / or ~/ (variables are not expanded)")
	}
	*p = filepath.Clean(expanded)
	return nil
}

func (c *Config) stateFolder(p *string) *Error {
	if err := c.absolute(p); err != nil {
		return err
	}
	if *p == c.Home || *p == "/" {
		return problem("no tool may touch the state folder, so it cannot be %s", *p).fix("give it a folder of its own")
	}
	return nil
}

func (c *Config) pathGlob(glob *string) *Error {
	if !doublestar.ValidatePattern(*glob) {
		return problem("%q is not a valid glob", *glob).fix(`close each [ and {, or escape it with \`)
	}
	*glob = expandHome(*glob, c.Home)
	return nil
}

func nameGlob(glob *string) *Error {
	if _, err := path.Match(*glob, ""); err != nil {
		return problem("%q is not a valid glob", *glob).fix(`close each [, or escape it with \`)
	}
	return nil
}

func regex(pattern *string) *Error {
	if strings.ContainsRune(*pattern, '\b') {
		return problem(`%q holds a backspace, which is what \b means in "double quotes"`, *pattern).
			fix("put the regex in 'single quotes'")
	}
	if _, err := regexp.Compile(*pattern); err != nil {
		return problem("%q is not a valid regex (%s)", *pattern, strings.TrimPrefix(err.Error(), "error parsing regexp: ")).
			fix(`use RE2 syntax, which has no look-around, and put \ before a literal ( [ * + or ?`)
	}
	return nil
}

func program(name *string) *Error {
	if strings.ContainsAny(*name, " \t") {
		return problem("%q is more than a program's name", *name).fix("to match arguments, use a regex in commands.deny")
	}
	*name = path.Base(*name)
	return nameGlob(name)
}

func liftable(name *string) *Error {
	if err := program(name); err != nil {
		return err
	}
	if slices.Contains(cmdrules.NeverLifted(), strings.ToLower(*name)) {
		return problem("%s can never be lifted", *name).fix("remove it, and run such commands yourself")
	}
	return nil
}

// guard takes the same names on every system, so that one file can serve them all.
func guard(name *string) *Error {
	var names []string
	for _, g := range fence.AllGuards() {
		names = append(names, string(g))
	}
	if slices.Contains(names, *name) {
		return nil
	}
	best, _ := nearest(*name, names)
	return problem("%q is not an optional guard", *name).fix("did you mean %q? The guards are %s", best, strings.Join(names, ", "))
}

// Host gives the one spelling of an item of allow_hosts, and whether it is one.
func Host(name string) (string, bool) {
	normal := strings.TrimSuffix(strings.ToLower(name), ".")
	_, err := netip.ParseAddr(normal)
	return normal, err == nil || hostName.MatchString(normal)
}

func host(name *string) *Error {
	normal, ok := Host(*name)
	if !ok {
		return problem("%q is not a host", *name).
			fix(`write "example.com" or "*.example.com", in ASCII and with no scheme, port or path`)
	}
	*name = normal
	return nil
}

func expandHome(p, home string) string {
	if p == "~" || strings.HasPrefix(p, "~/") {
		return home + p[1:]
	}
	return p
}

func isBareName(p string) bool { return p != "" && !strings.ContainsAny(p, "/~") }
