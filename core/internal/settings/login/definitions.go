package login

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/shell"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/secret"
)

// Definitions are what a shell's start-up files define and do not export. The
// zero value has none.
type Definitions struct {
	// Aliases gives the text of each one that shadows no program, builtin or function.
	Aliases map[string]string

	functions, variables map[string]string // the shell code that defines each
	redact               bool              // the code is to be given without its secrets
}

// listDefinitions is the script with which a shell prints its definitions: the
// code of each, a NUL, its kind and name, and a NUL.
func listDefinitions(shell string) string {
	const aliases = `for paddock_name in "$@"; do
	alias -- "$paddock_name"; unalias -- "$paddock_name"
	! command -v -- "$paddock_name" >/dev/null || paddock_name=
	printf '\0alias %s\0' "$paddock_name"
done`
	switch filepath.Base(shell) {
	case "bash":
		return `set -f +eu; IFS=$'\n'
for paddock_name in $(compgen -A function); do declare -f -- "$paddock_name"; printf '\0function %s\0' "$paddock_name"; done
for paddock_name in $(compgen -v); do declare -p -- "$paddock_name"; printf '\0variable %s\0' "$paddock_name"; done
set -- $(compgen -a); ` + aliases
	case "zsh": // thousands of completions wait to be loaded, under names that start with _
		return `emulate -R zsh
for paddock_name in ${(k)functions}; do
	case $paddock_name:$functions[$paddock_name] in
	_*:'builtin autoload'*) continue ;;
	*:'builtin autoload'*) print -r -- "fpath=(${(@q)fpath}); autoload -Uz -- ${(q)paddock_name}" ;;
	*) functions -- $paddock_name ;;
	esac
	printf '\0function %s\0' $paddock_name
done
for paddock_name in ${(k)parameters[(R)(scalar|array|association|integer)]}; do
	typeset -p -- $paddock_name; printf '\0variable %s\0' $paddock_name
done
set -- ${(k)aliases}; ` + aliases
	}
	return ":"
}

// parseDefinitions reads what that script printed, less the variables that are in env.
func parseDefinitions(output string, env Env) Definitions {
	d := Definitions{Aliases: map[string]string{}, functions: map[string]string{}, variables: map[string]string{}}
	for fields := strings.Split(output, "\x00"); len(fields) >= 2; fields = fields[2:] {
		code := fields[0]
		switch kind, name, _ := strings.Cut(fields[1], " "); {
		case name == "":
		case kind == "function":
			d.functions[name] = code
		case kind == "variable" && env.Get(name) == "":
			d.variables[name] = code
		case kind == "alias":
			if words, err := shell.Fields(code, func(string) string { return "" }); err == nil && len(words) > 0 {
				_, d.Aliases[name], _ = strings.Cut(words[len(words)-1], "=")
			}
		}
	}
	return d
}

// Hide returns the definitions without their secrets.
func (d Definitions) Hide(settings config.Fence) Definitions {
	d.variables, d.redact = maps.Clone(d.variables), true
	maps.DeleteFunc(d.variables, func(name, code string) bool {
		_, value, _ := strings.Cut(code, "=")
		return isSecret(name, strings.Trim(value, "\"'\n"), settings)
	})
	return d
}

// Code gives the pieces of shell, to be evaluated in order, that define those of
// the names that are functions or aliases, and all that they in turn mention.
func (d Definitions) Code(names []string) []string {
	queue := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return d.functions[name] == "" && d.Aliases[name] == "" })
	var variables, functions, aliases []string
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		if code := d.variables[name]; code != "" { // unless it is the shell's own
			variables = append(variables, `[ -n "${`+name+`+set}" ] || `+code)
		}
		if code := d.functions[name]; code != "" {
			functions, queue = append(functions, code), append(queue, d.mentions(code)...)
		}
		if text := d.Aliases[name]; text != "" {
			definition := "alias -- '" + strings.ReplaceAll(name+"="+text, "'", `'\''`) + "'"
			aliases, queue = append(aliases, definition), append(queue, d.mentions(text)...)
		}
	}
	pieces := slices.Concat(variables, functions, aliases)
	if !d.redact {
		return pieces
	}
	for i, piece := range pieces {
		if clean, had := secret.Redact("profile", []byte(piece)); had {
			pieces[i] = string(clean)
		}
	}
	return pieces
}

var (
	variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })
	commandName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w:.+-]+)("?\$)?`) })
)

// mentions lists the names in shell code. One that is completed as it runs, as in
// __sdk_$command, stands for every function that starts that way.
func (d Definitions) mentions(code string) []string {
	names := variableName().FindAllString(code, -1)
	for _, match := range commandName().FindAllStringSubmatch(code, -1) {
		word := match[1]
		if names = append(names, word); match[2] != "" && len(word) > 2 {
			for name := range d.functions {
				if strings.HasPrefix(name, word) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
