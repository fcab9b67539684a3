package scan

import (
	"path"
	"slices"
	"strings"
)

var (
	shells      = []string{"sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh"}
	downloaders = []string{"curl", "wget", "wget2", "fetch", "aria2c", "http", "https", "xh"}
	stdinNames  = []string{"-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"}
	// namers take the name of a variable, where a subscript as in a[$(date)] is run.
	namers = []string{
		"printf", "print", "read", "test", "[", "unset", "wait", "mapfile", "readarray", "getopts",
		"declare", "typeset", "local", "export", "readonly",
	}
)

func (s *scanner) record(c Command) {
	c.Dir = s.dir
	s.Commands = append(s.Commands, c)
}

// command records c and whatever it runs in turn, and returns what it writes.
func (s *scanner) command(c Command, in stream) stream {
	s.record(c)
	if len(c.Words) == 0 {
		return stream{}
	}
	if first := c.Words[0]; first.Certainty == Unknown || first.Glob {
		s.opaque("the program " + Brief(first.Written) + " is known only when it runs")
		s.RunsDownload = s.RunsDownload || first.downloaded
	} else if first.Certainty == Guessed {
		s.doubt("the program " + Brief(first.Written) + " is known only when it runs")
	}
	s.nested(func() { s.inside(c, in) })
	return output(c, in)
}

// inside scans what a program does with its arguments.
func (s *scanner) inside(c Command, in stream) {
	switch program, args := c.Program(), c.Args(); {
	case s.userAliases[c.Words[0].Text] != "":
		line := s.userAliases[c.Words[0].Text]
		for _, arg := range args {
			line += " '" + strings.ReplaceAll(arg.Text, "'", `'\''`) + "'"
		}
		s.script(line, s.shell, in)
	case slices.Contains(downloaders, program):
		s.downloads++
	case slices.Contains(shells, program):
		s.apart(func() { s.shellCommand(program, args, in) })
	case slices.Contains(namers, program):
		s.variableNames(program, args)
	case program == "cd" || program == "pushd" || program == "popd":
		s.changeDir(program, operands(args))
	case program == "eval":
		s.code(join(operands(args)), s.shell, in)
	case program == "source" || program == ".":
		s.scriptFile(operands(args), s.shell, in)
	case program == "trap" && len(operands(args)) > 1:
		s.apart(func() { s.code(operands(args)[0], s.shell, stream{}) })
	case program == "alias":
		s.aliases(args)
	case program == "find" || program == "gfind":
		s.actions(args, "-exec", "-execdir", "-ok", "-okdir")
	case program == "fd" || program == "fdfind":
		s.actions(args, "-x", "-X", "--exec", "--exec-batch")
	default:
		if w, ok := wrappers[program]; ok {
			s.wrapped(w, args, in)
		}
	}
}

// code scans a word that a shell runs as a script.
func (s *scanner) code(w Word, shell string, in stream) {
	s.RunsDownload = s.RunsDownload || w.downloaded
	if w.Certainty != Sure || w.Glob {
		s.doubt("the script " + Brief(w.Written) + " is known only when it runs")
	}
	s.script(w.Text, shell, in)
}

func (s *scanner) shellCommand(shell string, args []Word, in stream) {
	var inline, fromStdin bool
	for len(args) > 0 && args[0].Certainty != Unknown && strings.IndexAny(args[0].Text, "-+") == 0 {
		option := args[0].Text
		args = args[1:]
		switch {
		case option == "--version" || option == "--help":
			return
		case option == "-" || option == "--":
			s.shellOperands(shell, args, inline, fromStdin, in)
			return
		case option == "--rcfile" || option == "--init-file" || option == "--emulate":
			args = args[min(1, len(args)):]
		case strings.HasPrefix(option, "--"):
			inline = inline || option == "--command"
		default:
			inline = inline || strings.Contains(option, "c")
			fromStdin = fromStdin || strings.Contains(option, "s")
			args = args[min(strings.Count(strings.ToLower(option), "o"), len(args)):] // -o NAME
		}
	}
	s.shellOperands(shell, args, inline, fromStdin, in)
}

func (s *scanner) shellOperands(shell string, args []Word, inline, fromStdin bool, in stream) {
	switch {
	case inline && len(args) > 0:
		s.code(args[0], shell, in)
	case fromStdin || len(args) == 0:
		s.scriptFile([]Word{literal("-")}, shell, in)
	default:
		s.scriptFile(args, shell, in)
	}
}

// scriptFile handles a shell that runs the file args[0]. A file on disk is not looked into.
func (s *scanner) scriptFile(args []Word, shell string, in stream) {
	switch {
	case len(args) == 0:
	case args[0].Certainty != Sure || args[0].Glob || strings.HasPrefix(args[0].Text, "/dev/fd/") && args[0].Text != "/dev/fd/0":
		s.doubt("the script " + Brief(args[0].Written) + " is known only when it runs")
		s.RunsDownload = s.RunsDownload || args[0].downloaded
	case slices.Contains(stdinNames, args[0].Text):
		if s.RunsDownload = s.RunsDownload || in.downloaded; !in.sure {
			s.doubt("the commands that " + path.Base(shell) + " reads from its input are known only when it runs")
		}
		s.script(in.text, shell, stream{})
	}
}

func (s *scanner) variableNames(program string, args []Word) {
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg.Text, "="); arg.Certainty == Sure && strings.Contains(name, "[") && strings.HasSuffix(name, "]") {
			s.doubt(program + " may run the subscript in " + Brief(name))
		}
		if strings.HasPrefix(arg.Text, "-v") && strings.HasPrefix(program, "print") {
			s.doubt(program + " -v sets a variable")
		}
		if program == "read" || program == "unset" {
			delete(s.vars, arg.Text)
		}
	}
}

func (s *scanner) changeDir(program string, args []Word) {
	switch {
	case len(args) == 0 && program == "cd":
		s.dir, _ = s.variable("HOME")
	case len(args) != 1 || args[0].Certainty == Unknown || args[0].Glob || args[0].Text == "-":
		s.dir = ""
	case path.IsAbs(args[0].Text):
		s.dir = path.Clean(args[0].Text)
	case s.dir != "":
		s.dir = path.Join(s.dir, args[0].Text)
	}
	s.spend(len(s.dir))
}

func (s *scanner) aliases(args []Word) {
	for _, arg := range args {
		if _, value, ok := strings.Cut(arg.Text, "="); ok {
			s.doubt("an alias changes what a name runs")
			s.apart(func() { s.script(value, s.shell, stream{}) })
		}
	}
}

// actions scans the commands that follow any of the flags, up to ";" or "{} +".
func (s *scanner) actions(args []Word, flags ...string) {
	for i := 0; i < len(args); i++ {
		if args[i].Certainty != Sure {
			s.doubt(Brief(args[i].Written) + " may hold " + flags[0])
		}
		if !slices.Contains(flags, args[i].Text) {
			continue
		}
		start := i + 1
		for i = start; i < len(args); i++ {
			if args[i].Certainty != Sure {
				s.doubt(Brief(args[i].Written) + " may end the command")
			}
			if args[i].Text == ";" || args[i].Text == "+" && args[i-1].Text == "{}" {
				break
			}
		}
		if i > start {
			s.apart(func() { s.command(Command{Words: withPlaceholder(args[start:i], "{}")}, stream{}) })
		}
	}
}

// withPlaceholder marks as unknown the words in which a program will replace the placeholder.
func withPlaceholder(words []Word, placeholder string) []Word {
	words = slices.Clone(words)
	for i, w := range words {
		if at := strings.Index(w.Text, placeholder); at >= 0 {
			words[i].Certainty, words[i].Prefix = Unknown, w.Prefix[:min(at, len(w.Prefix))]
		}
	}
	return words
}

// operands drops the options at the start of args.
func operands(args []Word) []Word {
	for len(args) > 0 && len(args[0].Text) > 1 && args[0].Text[0] == '-' {
		if args[0].Text == "--" {
			return args[1:]
		}
		args = args[1:]
	}
	return args
}

// output is what c writes, for the few programs where the line alone tells.
func output(c Command, in stream) stream {
	args := operands(c.Args())
	switch c.Program() {
	case "echo":
		all := join(args)
		sure := all.Certainty == Sure && !all.Glob && len(args) == len(c.Args()) && !strings.Contains(all.Text, `\`)
		return stream{text: decodeEscapes(all.Text) + "\n", sure: sure}
	case "printf":
		if len(args) == 0 {
			return stream{}
		}
		text := decodeEscapes(args[0].Text)
		before, after, found := strings.Cut(text, "%s")
		if found && len(args) > 1 && len(args)*len(text) < spareBytes {
			text = before + strings.Join(texts(args[1:]), after+before) + after
		}
		return stream{text: text}
	case "cat":
		if len(c.Args()) == 0 {
			return in
		}
	}
	return stream{}
}
