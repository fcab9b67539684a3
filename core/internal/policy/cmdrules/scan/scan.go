// Package scan finds the commands that a line of shell would run, without running anything.
//
// It looks into lists, pipelines, substitutions and function bodies, and through programs that run
// another (env, xargs, bash -c…). Where the text alone cannot settle what runs, it says so.
package scan

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxDepth bounds how deeply commands may hold other commands.
	maxDepth = 32
	// spareBytes is how much more text than its input a scan may parse or expand.
	spareBytes = 4 << 20
)

// Env is where a line runs.
type Env struct {
	// Shell is the path or name of the shell, which decides the dialect.
	Shell string
	Home  string
	Dir   string
	// Stdin is what the line is given to read. It counts only if a shell reads it as a script.
	Stdin string
	// Aliases gives the text of each alias that the shell starts with.
	Aliases map[string]string
}

// Script is what a line would do.
type Script struct {
	// Commands holds wrappers and what they run, as separate entries.
	Commands []Command
	// Redirects holds those of loops, groups and the like, as commands with no words.
	Redirects []Command
	// Opaque is the first reason why some command is missing from Commands, if one surely is.
	Opaque string
	// Doubt is the first reason why one might be. It is set whenever Opaque is.
	Doubt string
	// TooComplex says that the scan gave up.
	TooComplex bool
	// ForkBomb names a function that starts copies of itself without end.
	ForkBomb string
	// RunsDownload says that a shell runs what was fetched from the network.
	RunsDownload bool
}

// Command is a simple command. It may be only assignments, or only redirections.
type Command struct {
	// Assigns are the NAME=value words before the program.
	Assigns   []Word
	Words     []Word
	Redirects []Redirect
	// Dir is the working folder after any cd, or empty if that is unknown.
	Dir string
}

// Redirect is a redirection other than a here-document.
type Redirect struct {
	Op     string
	Target Word
}

// Program is the base name of the first word, in lower case because macOS ignores case.
func (c Command) Program() string {
	if len(c.Words) == 0 || c.Words[0].Text == "" {
		return ""
	}
	return strings.ToLower(path.Base(c.Words[0].Text))
}

// Args are the words after the first.
func (c Command) Args() []Word { return c.Words[min(1, len(c.Words)):] }

// Line scans text that is given to the shell as a whole.
func Line(text string, env Env) Script {
	return run(env, len(text), func(s *scanner, in stream) { s.script(text, env.Shell, in) })
}

// Argv scans a program that is started with no shell.
func Argv(argv []string, env Env) Script {
	words := make([]Word, len(argv))
	for i, arg := range argv {
		words[i] = literal(arg)
	}
	return run(env, 0, func(s *scanner, in stream) { s.command(Command{Words: words}, in) })
}

// Typed scans keystrokes for a terminal, where a shell or any other program may be listening.
// Lines that are not shell give no commands.
func Typed(text string, env Env) Script {
	return run(env, len(text), func(s *scanner, _ stream) { s.typed(text) })
}

type scanner struct {
	Script
	home   string
	dir    string
	shell  string
	source string // the text that the nodes in hand point into
	// vars holds the last known value of each variable that the line sets.
	vars map[string]string
	// userAliases are those of [Env].
	userAliases map[string]string

	depth     int
	budget    int // bytes
	downloads int // commands seen that fetch from the network
}

// stream is what is known of the bytes that flow into or out of a command.
type stream struct {
	text       string
	sure       bool // text is all of it
	downloaded bool
}

func run(env Env, size int, scan func(*scanner, stream)) Script {
	s := &scanner{
		home: env.Home, dir: env.Dir, shell: env.Shell, userAliases: env.Aliases,
		vars: map[string]string{}, budget: 4*size + spareBytes,
	}
	scan(s, stream{text: env.Stdin, sure: env.Stdin != ""})
	return s.Script
}

func (s *scanner) doubt(reason string) {
	if s.Doubt == "" {
		s.Doubt = reason
	}
}

func (s *scanner) opaque(reason string) {
	s.doubt(reason)
	if s.Opaque == "" {
		s.Opaque = reason
	}
}

// spend reports whether the scan may go on after that many more bytes of work.
func (s *scanner) spend(bytes int) bool {
	if s.budget -= bytes; s.budget < 0 {
		s.TooComplex = true
	}
	return !s.TooComplex
}

// nested runs scan one level deeper.
func (s *scanner) nested(scan func()) {
	if s.depth++; s.depth > maxDepth {
		s.TooComplex = true
	}
	if !s.TooComplex {
		scan()
	}
	s.depth--
}

// apart runs scan for another process, whose cd does not last.
func (s *scanner) apart(scan func()) {
	dir := s.dir
	scan()
	s.dir = dir
}

// text is a node as it was written.
func (s *scanner) text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.source))
	return s.source[min(int(node.Pos().Offset()), end):end]
}

// Brief shortens text for a message.
func Brief(text string) string {
	const limit = 80
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
