package scan

import (
	"cmp"
	"slices"
	"strings"
)

// A wrapper is a program whose arguments end in a command that it runs.
type wrapper struct {
	// valued lists the options that take a value: "-n --adjustment".
	valued string
	// operands come between the options and the command.
	operands int
	// script lists the options whose value is a shell command.
	script string
	// inert lists the options with which nothing is run.
	inert string
	// joins says that the command's words go to a shell as one string.
	joins bool
	// special marks the wrappers that have rules of their own.
	special kind
}

type kind int

const (
	isEnv kind = iota + 1
	isXargs
	isArch
	isParallel
)

var (
	envWrapper     = wrapper{special: isEnv, valued: "-u -C -P -S -a --unset --chdir --split-string --argv0"}
	timeoutWrapper = wrapper{valued: "-k -s --kill-after --signal", operands: 1}
	xargsWrapper   = wrapper{
		special: isXargs,
		valued:  "-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs --max-chars --process-slot-var",
	}
)

var wrappers = map[string]wrapper{
	"env": envWrapper, "genv": envWrapper,
	"timeout": timeoutWrapper, "gtimeout": timeoutWrapper,
	"xargs": xargsWrapper, "gxargs": xargsWrapper,

	"-": {}, "builtin": {}, "noglob": {}, "nocorrect": {}, "coproc": {},
	"nohup": {}, "setsid": {}, "busybox": {}, "chronic": {}, "unbuffer": {},

	"arch":         {special: isArch},
	"caffeinate":   {valued: "-t -w"},
	"chroot":       {valued: "--userspec --groups", operands: 1},
	"chrt":         {operands: 1, inert: "-p --pid -m --max"},
	"command":      {inert: "-v -V"},
	"exec":         {valued: "-a"},
	"flock":        {valued: "-w -E -c --timeout --wait --conflict-exit-code --command", script: "-c --command", operands: 1},
	"ionice":       {valued: "-c -n --class --classdata", inert: "-p -P -u"},
	"ltrace":       {valued: "-e -o -p -s -u"},
	"nice":         {valued: "-n --adjustment"},
	"parallel":     {special: isParallel, valued: "-j -n -N -a -I -S --jobs", joins: true},
	"repeat":       {operands: 1},
	"sandbox-exec": {valued: "-f -n -p -D"},
	"script":       {valued: "-c -t -T -I -O -B -E --command", script: "-c --command", operands: 1},
	"stdbuf":       {valued: "-i -o -e --input --output --error"},
	"strace":       {valued: "-e -o -p -s -u -E -P -a -b -I -O -S -X"},
	"taskset":      {operands: 1, inert: "-p --pid"},
	"time":         {valued: "-f -o --format --output"},
	"unshare":      {valued: "-R -w -S -G --root --wd --setuid --setgid --map-user --map-group --propagation"},
	"watch":        {valued: "-n -q --interval --equexit", joins: true},
	"xcrun":        {valued: "--sdk --toolchain", inert: "-f --find"},
}

// option is one that a wrapper was given, under its full name.
type option struct {
	name  string
	value Word
}

// wrapped scans the command that a wrapper runs.
func (s *scanner) wrapped(w wrapper, args []Word, in stream) {
	if w.special == isArch { // its options are long, with one dash
		s.run(Command{Words: operands(args)}, in)
		return
	}
	options, rest := w.options(args)
	rest = rest[min(w.operands, len(rest)):]
	if w.script != "" { // these take options after their operand too
		var more []option
		more, rest = w.options(rest)
		options = append(options, more...)
	}
	for _, word := range args[:len(args)-len(rest)] {
		if word.Certainty != Sure || word.Glob {
			s.doubt(Brief(word.Written) + " may hold a command")
		}
	}
	for _, o := range options {
		if listed(w.inert, o.name) {
			return
		}
		if listed(w.script, o.name) {
			s.apart(func() { s.code(o.value, "sh", in) })
		}
	}
	switch {
	case w.special == isEnv:
		s.apart(func() { s.env(options, rest, in) })
	case w.special == isXargs:
		s.xargs(options, rest)
	case w.joins:
		if w.special == isParallel {
			s.doubt("parallel builds its commands when it runs")
		}
		s.apart(func() { s.code(join(rest), "sh", in) })
	default:
		s.run(Command{Words: rest}, in)
	}
}

func (s *scanner) run(c Command, in stream) {
	if len(c.Words) > 0 {
		s.command(c, in)
	}
}

func (s *scanner) env(options []option, rest []Word, in stream) {
	for _, o := range options {
		switch o.name {
		case "-C", "--chdir":
			s.changeDir("cd", []Word{o.value})
		case "-S", "--split-string":
			s.doubt("env -S splits its text by rules of its own")
			s.script("env "+o.value.Text+" "+join(rest).Text, "sh", in)
			return
		}
	}
	if len(rest) > 0 && rest[0].Text == "-" {
		rest = rest[1:]
	}
	for i, word := range rest {
		if !strings.Contains(word.Prefix, "=") {
			s.command(Command{Assigns: rest[:i], Words: rest[i:]}, in)
			return
		}
		if word.Certainty != Sure {
			s.doubt(Brief(word.Written) + " may hold a command")
		}
	}
}

func (s *scanner) xargs(options []option, rest []Word) {
	if len(rest) == 0 {
		return
	}
	words := append(slices.Clone(rest), Word{Text: "…", Written: "…", Certainty: Unknown})
	for _, o := range options {
		if listed("-I -J -i --replace", o.name) {
			words = withPlaceholder(rest, cmp.Or(o.value.Text, "{}"))
		}
	}
	s.command(Command{Words: words}, stream{})
}

// options reads the options at the start of args as getopt_long does, and returns what follows.
func (w wrapper) options(args []Word) (options []option, rest []Word) {
	for len(args) > 0 && len(args[0].Text) > 1 && args[0].Text[0] == '-' {
		word := args[0]
		if args = args[1:]; word.Text == "--" {
			break
		}
		found, wantsValue := w.shortOptions(word)
		if strings.HasPrefix(word.Text, "--") {
			found, wantsValue = w.longOption(word)
		}
		if wantsValue && len(args) > 0 {
			found[len(found)-1].value, args = args[0], args[1:]
		}
		options = append(options, found...)
	}
	return options, args
}

func (w wrapper) shortOptions(word Word) (found []option, wantsValue bool) {
	for i := 1; i < len(word.Text); i++ {
		name := "-" + word.Text[i:i+1]
		optional := w.special == isXargs && listed("-i -e -l", name)
		if optional || listed(w.valued, name) {
			word.Text = word.Text[i+1:]
			return append(found, option{name, word}), word.Text == "" && !optional
		}
		found = append(found, option{name: name})
	}
	return found, false
}

func (w wrapper) longOption(word Word) (found []option, wantsValue bool) {
	name, value, attached := strings.Cut(word.Text, "=")
	word.Text = value
	for full := range strings.FieldsSeq(w.valued) {
		if strings.HasPrefix(full, name) { // long options may be abbreviated
			return []option{{full, word}}, !attached
		}
	}
	if strings.HasPrefix("--replace", name) {
		name = "--replace"
	}
	return []option{{name, word}}, false
}

func listed(names, name string) bool { return strings.Contains(" "+names+" ", " "+name+" ") }
