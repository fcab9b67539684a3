package login

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// editForGit is the script that git starts as its editor, with the setting that
// it stands in for and a file. It keeps a message that git has prepared, unless
// the command itself has chosen an editor.
const editForGit = `case $GIT_CONFIG_PARAMETERS in *"'$0'="*) eval "$(git config "$0")" '"$1"'; exit; esac; ` +
	`case $0:$EDITOR:$1 in sequence.editor:*) eval "$GIT_EDITOR" '"$1"'; exit;; ` +
	`*:` + jobctl.NoEditor + `:*MSG) grep -q '^[^#]' "$1" && exit; esac; ` +
	`eval "$EDITOR" '"$1"'`

// WithoutEditor returns an environment in which nothing waits for a person to edit a file.
func (e Env) WithoutEditor() Env {
	return e.Filter(func(name string) bool { return !strings.HasSuffix(name, "EDITOR") }).With(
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
			code = append(code, editor+`() { case " $*" in *" "[-+]*) ;; *) [ ! -c /dev/stdin ] || { `+
				jobctl.NoEditor+`; return; };; esac; command `+editor+` "$@"; }`)
		}
	}
	return code
}
