package setup

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence/capture"
)

const loginTimeout = 5 * time.Second

// HiddenEnv lists the built-in globs of hide_env.
func HiddenEnv() []string {
	return []string{"*_TOKEN", "*_SECRET", "*_SECRET_*", "*_PASSWORD", "*_API_KEY", "AWS_ACCESS_KEY_ID"}
}

// An environ is a list of NAME=value. Its methods return changed copies.
type environ []string

func (e environ) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// absolute gives a variable's value if that is an absolute path.
func (e environ) absolute(name string) string {
	if value := e.get(name); filepath.IsAbs(value) {
		return value
	}
	return ""
}

func (e environ) filter(keep func(name string) bool) environ {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, ok := strings.Cut(entry, "=")
		return !ok || name == "" || !keep(name)
	})
}

func (e environ) without(names ...string) environ {
	return e.filter(func(name string) bool { return !slices.Contains(names, name) })
}

func (e environ) with(entries ...string) environ {
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry, "=")
		e = append(e.without(name), entry)
	}
	return e
}

// hide removes credentials, and the addresses of tmux and ssh-agent.
func (e environ) hide(settings config.Fence) environ {
	hidden := slices.Concat(HiddenEnv(), settings.HideEnv, []string{"SSH_AUTH_SOCK"})
	return e.without("TMUX", "TMUX_PANE").filter(func(name string) bool {
		return !matchesAny(hidden, name) || matchesAny(settings.ExceptEnv, name)
	})
}

// matchesAny ignores case: npm_token is as secret as NPM_TOKEN.
func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(strings.ToUpper(glob), strings.ToUpper(name))
		return ok
	})
}

// forCommands marks the environment as Paddock's, turns pagers off, and drops
// what described only the shell that it came from.
func (e environ) forCommands() environ {
	return e.without("_", "PWD", "OLDPWD", "SHLVL").with(
		"PADDOCK=1", "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat", "SYSTEMD_PAGER=cat", "AWS_PAGER=",
	)
}

// serverEnv is the server's own environment, with what a desktop app leaves out.
func serverEnv(home string) environ {
	env := environ(os.Environ()).with("HOME=" + home)
	if env.get("PATH") == "" {
		env = env.with("PATH=" + strings.Join(systemFolders(), ":"))
	}
	if runtime.GOOS == "darwin" && env.get("LANG")+env.get("LC_ALL")+env.get("LC_CTYPE") == "" {
		env = env.with("LANG=en_US.UTF-8")
	}
	return env
}

// withSystemPath adds the system's folders to the end of PATH.
func (e environ) withSystemPath() environ {
	folders := filepath.SplitList(e.get("PATH"))
	for _, folder := range systemFolders() {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return e.with("PATH=" + strings.Join(folders, ":"))
}

// LoginEnv gives the environment for a command outside the fence: that of the
// user's login shell, started unfenced, or else the server's own.
func LoginEnv(ctx context.Context, shell, home string) []string {
	env, _ := login(ctx, shell, serverEnv(home), func(argv []string, env environ) (*exec.Cmd, error) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = env
		return cmd, nil
	})
	return env
}

// login captures the environment of an interactive login shell that starts
// with env. When it fails, it returns a usable fallback with the error.
func login(ctx context.Context, shell string, env environ, command func([]string, environ) (*exec.Cmd, error)) (environ, error) {
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	// env has no -0 on older macOS, nor always elsewhere. Unsetting HISTFILE
	// keeps the shell from rewriting the user's history as it ends.
	const script = "/usr/bin/env -0 2>/dev/null || /usr/bin/env; unset HISTFILE"
	output, err := capture.Output(ctx, func(line string) (*exec.Cmd, error) {
		cmd, err := command([]string{shell, "-i", "-l", "-c", line}, env.with("PADDOCK=1"))
		if err == nil {
			cmd.Dir = existingOr(env.get("HOME"), "/")
		}
		return cmd, err
	}, script)
	if err != nil {
		return env.withSystemPath().forCommands(), err
	}
	separator := "\x00"
	if !strings.Contains(string(output), separator) {
		separator = "\n"
	}
	return environ(strings.Split(string(output), separator)).forCommands(), nil
}

func existingOr(folder, fallback string) string {
	if _, err := os.Stat(folder); err != nil {
		return fallback
	}
	return folder
}
