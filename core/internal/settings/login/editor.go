package login

import (
	"slices"

	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// editForGit is git's editor: $0 is core.editor or sequence.editor, and $1 the file.
// It runs an editor that was given with `git -c`, or in GIT_EDITOR or EDITOR. With
// none, it accepts a message that git has prepared, and otherwise fails.
const editForGit = `case $GIT_CONFIG_PARAMETERS in *"'$0'="*) eval "$(git config "$0")" '"$1"'; exit; esac; ` +
	`case $0:$EDITOR:$1 in sequence.editor:*) eval "$GIT_EDITOR" '"$1"'; exit;; ` +
	`*:` + jobctl.NoEditor + `:*MSG) grep -q '^[^#]' "$1" && exit; esac; ` +
	`eval "$EDITOR" '"$1"'`

// WithoutEditor returns an environment in which nothing waits for a person to edit a file.
func (e Env) WithoutEditor() Env {
	// These win over EDITOR in their programs.
	return e.Without("HGEDITOR", "JJ_EDITOR", "SVN_EDITOR", "CVSEDITOR", "GH_EDITOR", "KUBE_EDITOR", "SYSTEMD_EDITOR", "FCEDIT").With(
		"EDITOR="+jobctl.NoEditor, "VISUAL="+jobctl.NoEditor, "PADDOCK_EDIT="+editForGit,
		`GIT_EDITOR=sh -c "$PADDOCK_EDIT" core.editor`, `GIT_SEQUENCE_EDITOR=sh -c "$PADDOCK_EDIT" sequence.editor`,
	)
}

// EditorGuards gives shell code for those of the names that are editors which,
// unlike most, wait even with no terminal. Each then fails, unless it is given
// options or input, as a script would do.
func EditorGuards(names []string) (code []string) {
	for _, editor := range []string{"vi", "vim", "nvim", "view", "vimdiff"} {
		if slices.Contains(names, editor) {
			code = append(code, editor+`() { local arg; for arg in "$@"; do case $arg in [-+]*) command `+editor+` "$@"; return; esac; done; `+
				`if [ -c /dev/stdin ]; then `+jobctl.NoEditor+`; else command `+editor+` "$@"; fi; }`)
		}
	}
	return code
}
