// Package login finds what commands get from the user's login shell: its
// environment and its definitions, less what the fence hides.
package login

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/secret"
	"github.com/paddock-mcp/paddock/core/internal/settings/capture"
)

const timeout = 5 * time.Second

// Hidden lists the built-in globs of hide_env. Package secret knows more names, and values.
func Hidden() []string {
	return []string{"*_TOKEN", "*_SECRET", "*_SECRET_*", "*_PASSWORD", "*_KEY", "AWS_ACCESS_KEY_ID"}
}

// An Env is a list of NAME=value. Its methods return changed copies.
type Env []string

// Get gives a variable's value, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Absolute gives a variable's value if that is an absolute path.
func (e Env) Absolute(name string) string {
	if value := e.Get(name); filepath.IsAbs(value) {
		return value
	}
	return ""
}

// Filter keeps the variables whose names pass.
func (e Env) Filter(keep func(name string) bool) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, ok := strings.Cut(entry, "=")
		return !ok || name == "" || !keep(name)
	})
}

// Without drops variables by name.
func (e Env) Without(names ...string) Env {
	return e.Filter(func(name string) bool { return !slices.Contains(names, name) })
}

// With sets variables, given as NAME=value.
func (e Env) With(entries ...string) Env {
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry, "=")
		e = append(e.Without(name), entry)
	}
	return e
}

// Hide removes secrets, and the addresses of tmux and ssh-agent.
func (e Env) Hide(settings config.Fence) Env {
	return e.Without("TMUX", "TMUX_PANE").Filter(func(name string) bool {
		if name == "SSH_AUTH_SOCK" {
			return matchesAny(settings.ExceptEnv, name)
		}
		return !isSecret(name, e.Get(name), settings)
	})
}

// Secrets gives the variables that are hidden for what they hold.
func (e Env) Secrets(settings config.Fence) Env {
	return e.Filter(func(name string) bool { return isSecret(name, e.Get(name), settings) })
}

func isSecret(name, value string, settings config.Fence) bool {
	// Without these no command works, whatever a folder is called.
	needed := name == "PATH" || name == "HOME"
	hidden := matchesAny(Hidden(), name) || matchesAny(settings.HideEnv, name) || !needed && secret.Variable(name, value)
	return hidden && !matchesAny(settings.ExceptEnv, name)
}

// matchesAny ignores case: npm_token is as secret as NPM_TOKEN.
func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(strings.ToUpper(glob), strings.ToUpper(name))
		return ok
	})
}

// ForCommands marks the environment as Paddock's, turns pagers off, and drops
// what described only the shell that it came from.
func (e Env) ForCommands() Env {
	return e.Without("_", "PWD", "OLDPWD", "SHLVL").With(
		"PADDOCK=1", "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat", "SYSTEMD_PAGER=cat", "AWS_PAGER=",
	)
}

// Server is the server's own environment, with what a desktop app leaves out.
func Server(home string) Env {
	env := Env(os.Environ()).With("HOME=" + home)
	if env.Get("PATH") == "" {
		env = env.With("PATH=" + strings.Join(platform.Current().SystemPath, ":"))
	}
	if locale := platform.Current().Locale; locale != "" && env.Get("LANG")+env.Get("LC_ALL")+env.Get("LC_CTYPE") == "" {
		env = env.With("LANG=" + locale)
	}
	return env
}

// withSystemPath adds the system's folders to the end of PATH.
func (e Env) withSystemPath() Env {
	folders := filepath.SplitList(e.Get("PATH"))
	for _, folder := range platform.Current().SystemPath {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return e.With("PATH=" + strings.Join(folders, ":"))
}

// A State is what a login shell has once its start-up files have run.
type State struct {
	Env         Env
	Definitions Definitions
	// Loaded are the files that those have read in turn.
	Loaded []string
	// GitExecPath is the folder of git's own programs, if there is a git.
	GitExecPath string
}

// Unfenced gives the state for a command outside the fence: that of the user's
// login shell, started unfenced, or else the server's own environment.
func Unfenced(ctx context.Context, shell, home string) State {
	state, _ := Capture(ctx, shell, Server(home), func(argv []string, env Env) (*exec.Cmd, error) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = env
		return cmd, nil
	})
	return state
}

// findGit sets gitVariable. On a Mac with no developer tools, /usr/bin/git would raise a dialog.
const (
	gitVariable = "PADDOCK_GIT_EXEC_PATH"
	findGit     = `export ` + gitVariable + `="$(exec 2>/dev/null; [ "$(command -v git)" = /usr/bin/git ] && [ -x /usr/bin/xcode-select ] && ` +
		`! /usr/bin/xcode-select -p >/dev/null || command git --exec-path)"; `
)

// Capture gets the state of an interactive login shell that starts
// with env. When it fails, it returns a usable fallback with the error.
func Capture(ctx context.Context, shell string, env Env, command func([]string, Env) (*exec.Cmd, error)) (State, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// env has no -0 on older macOS, nor always elsewhere. Unsetting HISTFILE
	// keeps the shell from rewriting the user's history as it ends.
	const divider = "paddock: definitions follow"
	script := findGit + "/usr/bin/env -0 2>/dev/null || /usr/bin/env; unset HISTFILE; printf %s '" + divider + "'; " + listDefinitions(shell)
	trace, output, err := capture.Traced(ctx, func(line string) (*exec.Cmd, error) {
		cmd, err := command(traced(shell, line), env.With("PADDOCK=1"))
		if err == nil {
			cmd.Dir = existingOr(env.Get("HOME"), "/")
		}
		return cmd, err
	}, script)
	loaded := loadedIn(trace, env.Get("HOME"))
	if err != nil {
		return State{Env: env.withSystemPath().ForCommands(), Loaded: loaded}, err
	}
	variables, definitions, _ := strings.Cut(string(output), divider)
	separator := "\x00"
	if !strings.Contains(variables, separator) {
		separator = "\n"
	}
	env = strings.Split(variables, separator)
	return State{env.Without("BASH_XTRACEFD", gitVariable).ForCommands(), parseDefinitions(definitions, env), loaded, env.Absolute(gitVariable)}, nil
}

func existingOr(folder, fallback string) string {
	if _, err := os.Stat(folder); err != nil {
		return fallback
	}
	return folder
}
