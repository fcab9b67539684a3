package scan

import (
	"errors"
	"path"
	"regexp"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// carriageReturn stands in for \r while parsing. The parser takes \r for a space and shells do
// not, so `echo \r# ; rm x` would hide a command in what only looks like a comment.
const carriageReturn = "\ue00d"

var errTooDeep = errors.New("nested too deeply")

// shallowReader stops the parser, which recurses without limit, before it overflows the stack.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 5000
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.text.Read(p)
}

func dialect(shell string) syntax.LangVariant {
	if path.Base(shell) == "zsh" {
		return syntax.LangZsh
	}
	return syntax.LangBash
}

// parse returns the statements before the first error, and that error.
func (s *scanner) parse(text string, options ...syntax.ParserOption) ([]*syntax.Stmt, error) {
	// The parser lets a backslash at the end of a comment join the next line to the command before
	// it, and shells do not. Blanking that backslash keeps all offsets.
	for continuedComment.MatchString(text) && s.spend(len(text)) {
		parser := syntax.NewParser(append(options, syntax.KeepComments(true))...)
		file, err := parser.Parse(shallowReader{strings.NewReader(text)}, "")
		if err != nil {
			break
		}
		blanked := blankCommentEnds(text, file)
		if blanked == text {
			break
		}
		text = blanked
	}
	return s.parseOnce(text, options...)
}

var continuedComment = regexp.MustCompile(`#.*\\\n`)

func blankCommentEnds(text string, file *syntax.File) string {
	blanked := []byte(text)
	for node := range syntax.Preorder(file) {
		if comment, ok := node.(*syntax.Comment); ok {
			start := min(int(comment.Hash.Offset()), len(text))
			if end := start + strings.IndexByte(text[start:], '\n'); end > start && text[end-1] == '\\' {
				blanked[end-1] = ' '
			}
		}
	}
	return string(blanked)
}

func (s *scanner) parseOnce(text string, options ...syntax.ParserOption) (stmts []*syntax.Stmt, err error) {
	if !s.spend(len(text)) {
		return nil, errTooDeep
	}
	// The loop runs to its end, since the parser reads a statement's here-documents after yielding it.
	for stmt, failure := range syntax.NewParser(options...).StmtsSeq(shallowReader{strings.NewReader(text)}) {
		if err == nil && failure == nil {
			stmts = append(stmts, stmt)
		} else if err == nil {
			err = failure
		}
	}
	if errors.Is(err, errTooDeep) {
		s.TooComplex = true
	}
	return stmts, err
}

// script scans text as the named shell would read it.
func (s *scanner) script(text, shell string, in stream) {
	outer := s.shell
	s.shell = shell
	defer func() { s.shell = outer }()

	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\r", carriageReturn), "\ufffd")
	stmts, err := s.parse(text, syntax.Variant(dialect(shell)))
	if err == nil {
		s.checkDialect(text)
		s.statements(text, stmts, in)
		return
	}
	s.opaque("it cannot be parsed: " + Brief(err.Error()))
	for _, lang := range []syntax.LangVariant{syntax.LangBash, syntax.LangZsh} {
		if whole, err := s.parse(text, syntax.Variant(lang)); err == nil {
			s.statements(text, whole, in)
			return
		}
	}
	// A shell runs what precedes an error, and may know syntax that the parser does not.
	s.statements(text, stmts, in)
	for _, piece := range pieces(rest(text, stmts)) {
		s.fragment(piece)
	}
}

// checkDialect raises a doubt where the shell may not read text as the parser did.
func (s *scanner) checkDialect(text string) {
	switch name := path.Base(s.shell); {
	case strings.ContainsRune(text, 0):
		s.doubt("it holds a NUL byte")
	case continuedComment.MatchString(text):
		s.doubt("a line with # in it ends in a backslash")
	case name == "bash" || name == "zsh":
	case name == "sh" || name == "dash" || name == "ash":
		// Each of these means one thing to bash and another to dash, and sh may be either.
		if _, err := s.parse(text, syntax.Variant(syntax.LangPOSIX)); err != nil || strings.Contains(text, "$'") ||
			strings.Contains(text, "&>") || strings.Contains(text, "$[") {
			s.doubt("it gives bash's syntax to " + name)
		}
	default:
		s.doubt("the syntax of " + name + " is not known")
	}
}

func (s *scanner) statements(source string, stmts []*syntax.Stmt, in stream) {
	outer := s.source
	s.source = source
	s.nested(func() {
		for _, stmt := range stmts {
			s.statement(stmt, in)
		}
	})
	s.source = outer
}

// rest is the text after the statements.
func rest(text string, stmts []*syntax.Stmt) string {
	if len(stmts) == 0 {
		return text
	}
	return text[min(int(stmts[len(stmts)-1].End().Offset()), len(text)):]
}

var (
	piecePattern   = regexp.MustCompile(`(?s)(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\{[^}]*\}|[^;&|(){}\n'"` + "`" + `])+`)
	leadingKeyword = regexp.MustCompile(`^(?:\s*(?:(?:do|then|else|elif|if|while|until)\s|[|&;)}]|\{\s))*`)
)

// pieces cuts text that does not parse at each unquoted place where a command could begin.
func pieces(text string) []string { return piecePattern.FindAllString(text, -1) }

// fragment scans what it can of a part of a larger construct, such as `then make &&`.
func (s *scanner) fragment(text string) {
	text = text[len(leadingKeyword.FindString(text)):]
	stmts, err := s.parse(text, syntax.Variant(dialect(s.shell)))
	if syntax.IsIncomplete(err) {
		if closed, err := s.parse(text, syntax.Variant(dialect(s.shell)), syntax.RecoverErrors(8)); err == nil {
			stmts = closed
		}
	}
	s.statements(text, stmts, stream{})
}

func (s *scanner) typed(keys string) {
	text := strings.ToValidUTF8(edit(keys), "\ufffd")
	stmts, err := s.parse(text, syntax.Variant(dialect(s.shell)))
	s.statements(text, stmts, stream{})
	if err != nil {
		s.doubt("it cannot be parsed: " + Brief(err.Error()))
		for line := range strings.Lines(rest(text, stmts)) {
			s.fragment(line)
		}
	}
}

// edit applies the keys that end a line or erase from it.
func edit(keys string) string {
	var done strings.Builder
	var line []rune
	for _, key := range keys {
		switch key {
		case '\r', '\n':
			done.WriteString(string(line) + "\n")
			line = line[:0]
		case '\b', '\x7f':
			line = line[:max(0, len(line)-1)]
		case '\x03', '\x15': // C-c, C-u
			line = line[:0]
		default:
			line = append(line, key)
		}
	}
	return done.String() + string(line)
}
