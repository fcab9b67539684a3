// Package cmdrules decides whether a command line may run. It judges the commands that the line
// would start and not its text, so `grep ssh notes.txt` runs and `bash -c 'sudo x'` does not.
//
// The rules stop honest mistakes: a script on disk or an interpreter can still do what they refuse.
// The fence is the boundary.
package cmdrules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules/scan"
)

// maxLine bounds a line that is not typed. The tools accept less.
const maxLine = 1 << 20

// Decision is what to do with a line.
type Decision int

// The decisions. The zero value refuses.
const (
	Refuse Decision = iota
	Ask
	Allow
)

// Verdict is a decision and, unless it is Allow, its grounds.
type Verdict struct {
	Decision Decision
	// Rule is the setting behind it: "commands.deny: ^mkdir".
	Rule string
	// Reason is a clause that says what in the line met the rule.
	Reason string
	// Hint is the way forward, if there is one.
	Hint string
	// Denied, if a path rule is behind it, is what the fence would refuse. The way
	// forward then depends on what can be granted.
	Denied *policy.Refusal
}

// String gives the reason and the rule.
func (v Verdict) String() string {
	if v.Decision == Allow {
		return "allowed"
	}
	return v.Reason + " (" + v.Rule + ")"
}

// Rules are the built-in rules and the user's. They are safe for concurrent use.
type Rules struct {
	allow, deny, ask []*regexp.Regexp
	denyPrograms     []string
	exceptPrograms   []string
	paths            *policy.Paths
	env              scan.Env
}

// Settings are the keys of the table [commands] that the rules depend on.
type Settings struct {
	Shell          string   `toml:"shell" json:"shell"`
	Allow          []string `toml:"allow" json:"allow"`
	Deny           []string `toml:"deny" json:"deny"`
	Ask            []string `toml:"ask" json:"ask"`
	DenyPrograms   []string `toml:"deny_programs" json:"deny_programs"`
	ExceptPrograms []string `toml:"except_programs" json:"except_programs"`
}

// NeverLifted lists the programs that except_programs cannot name.
func NeverLifted() []string { return []string{"sudo", "su", "doas"} }

// New compiles settings whose regexes are known to be valid. With nil paths, no argument counts as denied.
func New(settings Settings, home string, paths *policy.Paths) *Rules {
	return &Rules{
		allow: compile(settings.Allow), deny: compile(settings.Deny), ask: compile(settings.Ask),
		denyPrograms: settings.DenyPrograms, exceptPrograms: settings.ExceptPrograms,
		paths: paths, env: scan.Env{Shell: cmp.Or(settings.Shell, "bash"), Home: home},
	}
}

func compile(patterns []string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = regexp.MustCompile(pattern)
	}
	return compiled
}

// WithStdin returns the rules for a command that is given this input, which `bash` would run.
func (r *Rules) WithStdin(text string) *Rules {
	fed := *r
	fed.env.Stdin = text
	return &fed
}

// WithAliases returns the rules for a shell that has these aliases, given by name.
func (r *Rules) WithAliases(aliases map[string]string) *Rules {
	with := *r
	with.env.Aliases = aliases
	return &with
}

// Calls lists the first word of each command in a line.
func (r *Rules) Calls(line string) (names []string) {
	for _, c := range scan.Line(line, r.env).Commands {
		if len(c.Words) > 0 {
			names = append(names, c.Words[0].Text)
		}
	}
	return names
}

// Judge decides on a line for the shell, started in the folder dir.
func (r *Rules) Judge(line, dir string) Verdict {
	if len(line) > maxLine {
		return Verdict{Rule: "built-in: size", Reason: "the command is longer than 1 MB", Hint: "write it to a file and run that"}
	}
	script := scan.Line(line, r.in(dir))
	return decide(r.refusal(script, line), r.question(script))
}

// JudgeArgv decides on a program that is started with no shell.
func (r *Rules) JudgeArgv(argv []string, dir string) Verdict {
	script := scan.Argv(argv, r.in(dir))
	return decide(r.refusal(script, strings.Join(argv, " ")), r.question(script))
}

// JudgeTyped decides on text typed into a terminal. Give it the whole of a line that was sent in
// pieces. A line that is not shell, such as a REPL's, passes unless a regex matches it.
func (r *Rules) JudgeTyped(text, dir string) Verdict {
	script := scan.Typed(text, r.in(dir))
	script.Opaque = ""
	// `halt = true` is an assignment in most languages.
	script.Commands = slices.DeleteFunc(script.Commands, func(c scan.Command) bool {
		return len(r.allow) == 0 && len(c.Words) > 2 && slices.Contains([]string{"=", ":=", "+=", "=="}, c.Words[1].Text)
	})
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	return decide(r.refusal(script, append(lines, text)...), r.question(script, lines...))
}

func (r *Rules) in(dir string) scan.Env {
	env := r.env
	env.Dir = dir
	return env
}

func decide(refusal, question *Verdict) Verdict {
	return *cmp.Or(refusal, question, &Verdict{Decision: Allow})
}

// refusal returns the first rule that refuses the script. The deny list is also tried on texts.
func (r *Rules) refusal(script scan.Script, texts ...string) *Verdict {
	if v := builtinHazard(script); v != nil {
		return v
	}
	for _, c := range slices.Concat(script.Commands, script.Redirects) {
		if v := cmp.Or(r.deniedProgram(c), r.dangerousUse(c), r.deniedPath(c)); v != nil {
			return v
		}
	}
	if pattern, text := firstMatch(r.deny, script, texts); pattern != nil {
		return &Verdict{Rule: "commands.deny: " + pattern.String(), Reason: quote(text) + " matches a deny rule", Hint: userRuleHint}
	}
	return r.notAllowed(script)
}

const userRuleHint = "this is the user's own rule: tell them, and do not work around it"

func (r *Rules) notAllowed(script scan.Script) *Verdict {
	if len(r.allow) == 0 {
		return nil
	}
	const rule = "commands.allow"
	for _, c := range script.Commands {
		if !allowed(r.allow, c) {
			return &Verdict{
				Rule: rule, Reason: quote(spell(c, written)) + " is not on the allow list",
				Hint: "each command in the line must match a pattern under allow, which list_rules shows",
			}
		}
	}
	if script.Doubt != "" {
		return &Verdict{
			Rule: rule, Reason: "the line cannot be checked against the allow list: " + script.Doubt,
			Hint: "spell out each command in plain words",
		}
	}
	return nil
}

func (r *Rules) question(script scan.Script, texts ...string) *Verdict {
	if pattern, text := firstMatch(r.ask, script, texts); pattern != nil {
		return &Verdict{Decision: Ask, Rule: "commands.ask: " + pattern.String(), Reason: quote(text) + " needs a person's approval"}
	}
	if len(r.ask) > 0 && script.Opaque != "" {
		return &Verdict{Decision: Ask, Rule: "commands.ask", Reason: "the line cannot be checked against the ask list: " + script.Opaque}
	}
	return nil
}

func quote(text string) string { return fmt.Sprintf("%#q", scan.Brief(text)) }
