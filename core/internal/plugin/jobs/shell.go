package jobs

import (
	_ "embed"
	"path/filepath"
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

// interactive is the program that gives a session its shell. That is no login
// shell, as the login files' work is in its environment already. It reads a line
// as run's does: "!" recalls no history, and "#" starts a comment.
func interactive(shell string, fenced bool) []string {
	switch filepath.Base(shell) {
	case "bash":
		return []string{shell, "-i", "+H"}
	case "zsh":
		argv := []string{shell, "-i", "+o", "banghist", "-o", "interactivecomments"}
		if fenced {
			return append([]string{"/bin/sh", "-c", withZshenv, "sh", zshenv}, argv...)
		}
		return argv
	}
	return []string{shell, "-i"}
}
