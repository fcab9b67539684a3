package cmdrules

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules/scan"
)

var (
	neverLifted   = NeverLifted()
	powerPrograms = []string{"reboot", "halt", "shutdown", "poweroff"}
	builtin       = slices.Concat(neverLifted, []string{"pkexec", "ssh", "scp", "sftp", "ansible*", "mkfs*"}, powerPrograms)

	// secretReaders maps a program to the subcommands with which it prints stored secrets.
	secretReaders = map[string][]string{
		"security":                   {"find-generic-password", "find-internet-password", "dump-keychain", "export"},
		"secret-tool":                {"lookup", "search"},
		"keyring":                    {"get"},
		"kwallet-query":              {"-r", "--read-password"},
		"git-credential-osxkeychain": {"get"},
		"git-credential-libsecret":   {"get"},
	}

	harmlessDevices = []string{"null", "zero", "full", "random", "urandom", "stdout", "stderr", "tty", "fd", "shm"}
)

const byHandHint = "if it is needed, ask the user to run it in their own terminal"

// BuiltinPrograms lists the programs that are refused unless except_programs lifts them.
func BuiltinPrograms() []string { return slices.Clone(builtin) }

// BuiltinRules describes the other built-in rules.
func BuiltinRules() []string {
	return []string{
		"Keychain and keyring reads", "dd to a device", "rm -r of / or home", "fork bombs",
		"a download piped to a shell", "an argument that is a denied path",
	}
}

// Programs lists the programs that are refused: the built-in ones not lifted, then the user's.
func (r *Rules) Programs() []string {
	return append(slices.DeleteFunc(BuiltinPrograms(), r.lifted), r.denyPrograms...)
}

// IdleExceptions lists the items of except_programs that lift nothing.
func IdleExceptions(settings Settings) []string {
	liftable := slices.AppendSeq(BuiltinPrograms(), maps.Keys(secretReaders))
	return slices.DeleteFunc(slices.Clone(settings.ExceptPrograms), func(except string) bool {
		return slices.ContainsFunc(liftable, func(item string) bool {
			// Either may be a glob: "s*" lifts ssh, and "ansible-lint" a part of ansible*.
			return !slices.Contains(neverLifted, item) && (matches(except, item) || matches(item, except))
		})
	})
}

func builtinHazard(script scan.Script) *Verdict {
	switch {
	case script.TooComplex:
		return &Verdict{
			Rule: "built-in: size", Reason: "the line nests or expands too much to be checked",
			Hint: "split it into simpler commands",
		}
	case script.ForkBomb != "":
		return &Verdict{Rule: "built-in: fork bomb", Reason: "the function " + quote(script.ForkBomb) + " starts copies of itself without end"}
	case script.RunsDownload:
		return &Verdict{
			Rule: "built-in: download piped to a shell", Reason: "a shell would run a download unseen",
			Hint: "save it to a file and read it first",
		}
	}
	return nil
}

func (r *Rules) deniedProgram(c scan.Command) *Verdict {
	name := c.Program()
	if name == "" {
		return nil
	}
	if name == "systemctl" || name == "loginctl" {
		if verb := subcommand(c); slices.Contains(powerPrograms, verb) {
			name = verb
		}
	}
	names := func(entry string) bool {
		// The program may itself be a pattern, as in /usr/bin/sud?.
		return matches(entry, name) || c.Words[0].Glob && strings.Trim(name, "*?") != "" && matches(name, entry)
	}
	reason := "the program " + quote(name) + " may not run"
	if i := slices.IndexFunc(r.denyPrograms, names); i >= 0 {
		return &Verdict{Rule: "commands.deny_programs: " + r.denyPrograms[i], Reason: reason, Hint: userRuleHint}
	}
	i := slices.IndexFunc(builtin, names)
	switch {
	case i < 0:
		return nil
	case slices.Contains(neverLifted, builtin[i]):
		return &Verdict{Rule: "built-in deny_programs: " + builtin[i], Reason: reason, Hint: byHandHint}
	case r.lifted(name):
		return nil
	}
	return &Verdict{
		Rule: "built-in deny_programs: " + builtin[i], Reason: reason,
		Hint: byHandHint + ", or to list it in commands.except_programs",
	}
}

func (r *Rules) lifted(name string) bool {
	return !slices.Contains(neverLifted, name) &&
		slices.ContainsFunc(r.exceptPrograms, func(entry string) bool { return matches(entry, name) })
}

func matches(glob, name string) bool {
	ok, _ := path.Match(strings.ToLower(glob), strings.ToLower(name)) // a bad glob matches nothing
	return ok
}

// subcommand is the first argument that is no option.
func subcommand(c scan.Command) string {
	for _, arg := range c.Args() {
		if !strings.HasPrefix(arg.Text, "-") {
			return arg.Text
		}
	}
	return ""
}

// dangerousUse refuses certain uses of programs that are otherwise fine.
func (r *Rules) dangerousUse(c scan.Command) *Verdict {
	switch program := c.Program(); {
	case program == "rm" || program == "grm":
		if target := r.wipes(c); target != "" {
			return &Verdict{
				Rule: "built-in: rm -r of / or home", Reason: "rm would sweep through all of " + target,
				Hint: "name the files or folders to delete",
			}
		}
	case program == "dd" || program == "gdd":
		if device := writtenDevice(c); device != "" {
			return &Verdict{Rule: "built-in: dd to a device", Reason: "dd would overwrite " + quote(device), Hint: byHandHint}
		}
	case r.readsSecrets(c):
		return &Verdict{
			Rule: "built-in: Keychain and keyring reads", Reason: quote(spell(c, written)) + " reads stored passwords",
			Hint: byHandHint,
		}
	}
	return nil
}

// readsSecrets reports whether c prints stored secrets, with a reader that is not lifted.
func (r *Rules) readsSecrets(c scan.Command) bool {
	reader, args := c.Program(), c.Args()
	switch {
	case reader == "git" && len(args) > 1:
		reader, args = "git-"+args[0].Text, args[1:]
	case strings.HasPrefix(reader, "python") && len(args) > 2 && args[0].Text == "-m":
		reader, args = args[1].Text, args[2:]
	}
	return slices.ContainsFunc(args, func(arg scan.Word) bool { return slices.Contains(secretReaders[reader], arg.Text) }) && !r.lifted(reader)
}

func writtenDevice(c scan.Command) string {
	for _, arg := range c.Args() {
		if value, ok := strings.CutPrefix(arg.Text, "of="); ok {
			target := absolute(value, c.Dir)
			device, isDevice := strings.CutPrefix(target, "/dev/")
			if name, _, _ := strings.Cut(device, "/"); isDevice && !slices.Contains(harmlessDevices, name) {
				return target
			}
		}
	}
	return ""
}

// wipes returns the folder that a recursive rm would empty, or strip of its hidden files, if that
// is home or above it.
func (r *Rules) wipes(c scan.Command) (folder string) {
	recursive, inOptions := false, true
	for _, arg := range c.Args() {
		switch {
		case inOptions && arg.Text == "--":
			inOptions = false
		case inOptions && strings.HasPrefix(arg.Text, "--"):
			recursive = recursive || strings.HasPrefix("--recursive", arg.Text)
		case inOptions && strings.HasPrefix(arg.Text, "-"):
			recursive = recursive || strings.ContainsAny(arg.Text, "rR")
		case arg.Certainty != scan.Unknown && arg.Text != "":
			target := absolute(arg.Text, c.Dir)
			for arg.Glob && sweeps(path.Base(target)) {
				target = path.Dir(target)
			}
			if r.holdsHome(target, arg.Glob) {
				folder = target
			}
		}
	}
	if !recursive {
		return ""
	}
	return folder
}

// sweeps reports whether a glob takes every name in a folder, or every hidden one. It is tried on
// two names with no letter in common, which one that picks some files out does not both match.
func sweeps(glob string) bool {
	if strings.HasPrefix(glob, ".") {
		return shellMatches(glob, ".config") && shellMatches(glob, ".ssh")
	}
	return shellMatches(glob, "library") && shellMatches(glob, "code")
}

func shellMatches(glob, name string) bool { return matches(strings.ReplaceAll(glob, "[!", "[^"), name) }

// holdsHome reports whether target, which may be a glob, names home or a folder above it.
func (r *Rules) holdsHome(target string, glob bool) bool {
	resolved, _ := policy.Resolve(r.env.Home) // if it fails, home has only its own name
	target = policy.Fold(target)
	for _, home := range []string{r.env.Home, resolved} {
		for dir := policy.Fold(home); path.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
			if dir == target || glob && shellMatches(target, dir) {
				return true
			}
		}
	}
	return target == "/"
}
