package jobs

import (
	_ "embed"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
)

//go:embed session.zsh
var zshenv string

// withZshenv runs its other arguments with the first as their .zshenv. That file
// must lie where a fenced process can read it, and so where others can write: it
// is not for a shell outside the fence.
const withZshenv = `if paddock_dir=$(command -p mktemp -d "${TMPDIR:-/tmp}/paddock-zsh.XXXXXX" 2>/dev/null) &&
	printf %s "$1" >"$paddock_dir/.zshenv"; then
	export PADDOCK_ZDOTDIR="${ZDOTDIR-}" ZDOTDIR="$paddock_dir"
fi
shift
exec "$@"`

// dialect starts a shell so that it reads words as bash does: under zsh, a glob
// that matches nothing and a leading "=" would be errors.
func dialect(shell string) []string {
	if filepath.Base(shell) == "zsh" {
		return []string{shell, "+o", "nomatch", "+o", "badpattern", "+o", "equals"}
	}
	return []string{shell}
}

// evaluateEach evaluates its arguments one by one, because an alias works only in
// what is parsed after it was defined. bash prints functions with extended globs.
const evaluateEach = `[ -z "$BASH_VERSION" ] || shopt -s expand_aliases extglob
for paddock_code in "$@"; do set --; eval "$paddock_code"; done`

// forLine is the program that runs a line, after the definitions that it needs.
func forLine(shell, line string, definitions []string) []string {
	if line[0] == '-' || line[0] == '+' {
		line = " " + line // no flag, and not every shell accepts "--" after -c
	}
	if name := filepath.Base(shell); len(definitions) == 0 || name != "bash" && name != "zsh" {
		return append(dialect(shell), "-c", line)
	}
	return slices.Concat(dialect(shell), []string{"-c", evaluateEach, shell}, definitions, []string{line})
}

// interactive is the program that gives a session its shell. That is no login
// shell, as the login files' work is in its environment already. It reads a line
// as run's does: "!" recalls no history, and "#" starts a comment.
func interactive(shell string, plan *fence.Plan) []string {
	fenced := plan != nil
	switch filepath.Base(shell) {
	case "bash":
		if fenced && login.Env(plan.Env).Get(scope.BashrcVariable) != "" {
			return []string{shell, "--rcfile", login.Env(plan.Env).Get(scope.BashrcVariable), "-i", "+H"}
		}
		return []string{shell, "-i", "+H"}
	case "zsh":
		argv := append(dialect(shell), "-i", "+o", "banghist", "-o", "interactivecomments")
		if fenced {
			return append([]string{"/bin/sh", "-c", withZshenv, "sh", zshenv}, argv...)
		}
		return argv
	}
	return []string{shell, "-i"}
}
