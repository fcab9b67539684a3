package scan

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// statement scans stmt, which reads in, and returns what it writes.
func (s *scanner) statement(stmt *syntax.Stmt, in stream) (out stream) {
	if stmt == nil || s.TooComplex {
		return stream{}
	}
	downloads := s.downloads
	redirects, in := s.redirects(stmt.Redirs, in)
	command := Command{Redirects: redirects}
	switch cmd := stmt.Cmd.(type) {
	case nil:
		s.command(command, in)
	case *syntax.CallExpr:
		command.Assigns, command.Words = s.assignments(cmd.Assigns), s.words(cmd.Args)
		out = s.command(command, in)
	case *syntax.DeclClause:
		command.Words = append([]Word{literal(cmd.Variant.Value)}, s.assignments(cmd.Args)...)
		s.command(command, in)
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		s.expansions(cmd)
		for field := range strings.FieldsSeq(s.text(cmd)) {
			command.Words = append(command.Words, literal(field))
		}
		s.record(command)
	default:
		if len(redirects) > 0 {
			s.Redirects = append(s.Redirects, Command{Redirects: redirects, Dir: s.dir})
		}
		out = s.compound(cmd, in)
	}
	out.downloaded = in.downloaded || s.downloads > downloads
	return out
}

func (s *scanner) compound(cmd syntax.Command, in stream) (out stream) {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		if !isPipe(cmd) {
			s.statement(cmd.X, in)
			s.statement(cmd.Y, in)
			break
		}
		s.apart(func() { in = s.statement(cmd.X, in) })
		s.apart(func() { out = s.statement(cmd.Y, in) })
	case *syntax.FuncDecl:
		if isForkBomb(cmd) {
			s.ForkBomb = cmd.Name.Value
		}
		s.apart(func() { s.statement(cmd.Body, stream{}) })
	case *syntax.Subshell:
		s.apart(func() { s.children(cmd, in) })
	case *syntax.CoprocClause:
		s.doubt("it starts a coprocess")
		s.children(cmd, stream{})
	default:
		s.children(cmd, in)
	}
	return out
}

// children scans the statements and words of a compound command.
func (s *scanner) children(cmd syntax.Command, in stream) {
	syntax.Walk(cmd, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.statement(node, in)
		case *syntax.Word, *syntax.CStyleLoop:
			s.expansions(node)
		case *syntax.WordIter:
			s.loopVariable(node)
		default:
			return true
		}
		return false
	})
}

func (s *scanner) loopVariable(loop *syntax.WordIter) {
	name := loop.Name.Value
	if name != strings.ToLower(name) || strings.HasSuffix(name, "path") || strings.HasSuffix(name, "proxy") {
		s.doubt("the loop sets " + name + ", which may steer other programs")
	}
	delete(s.vars, name)
	if items := s.words(loop.Items); len(items) == 1 && items[0].Certainty != Unknown {
		s.vars[name] = items[0].Text
	}
}

// redirects returns the files that a statement opens, and its input after them.
func (s *scanner) redirects(list []*syntax.Redirect, in stream) ([]Redirect, stream) {
	var files []Redirect
	for _, r := range list {
		if r.N != nil && strings.HasPrefix(r.N.Value, "{") {
			s.doubt("a redirection sets the variable " + r.N.Value)
		}
		var fed Word
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			fed = s.hereDocument(r)
		case syntax.WordHdoc:
			fed = s.word(r.Word)
		default:
			target := s.word(r.Word)
			files = append(files, Redirect{r.Op.String(), target})
			if !strings.HasPrefix(r.Op.String(), "<") {
				continue
			}
			fed = Word{Certainty: Unknown, downloaded: target.downloaded}
		}
		if r.N == nil || r.N.Value == "0" {
			in = stream{fed.Text, fed.Certainty == Sure, fed.downloaded}
		}
	}
	return files, in
}

// assignments turns each into a NAME=value word, and remembers the value.
func (s *scanner) assignments(list []*syntax.Assign) []Word {
	var words []Word
	for _, a := range list {
		switch {
		case a.Name == nil:
			words = append(words, s.word(a.Value))
		case a.Naked && a.Index == nil:
			words = append(words, literal(a.Name.Value))
		case a.Array != nil || a.Index != nil || a.Append:
			s.expansions(a)
			delete(s.vars, a.Name.Value)
			words = append(words, Word{Text: s.text(a), Written: s.text(a), Prefix: a.Name.Value, Certainty: Unknown})
		default:
			word, name := s.word(a.Value), a.Name.Value
			if delete(s.vars, name); word.Certainty != Unknown {
				s.vars[name] = word.Text
			} else if name == "HOME" {
				s.home = ""
			}
			word.Text, word.Written, word.Prefix = name+"="+word.Text, name+"="+word.Written, name+"="+word.Prefix
			words = append(words, word)
		}
	}
	return words
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// isForkBomb reports whether a function always calls itself twice, in new processes.
func isForkBomb(f *syntax.FuncDecl) bool {
	if f.Name == nil || f.Body == nil {
		return false
	}
	calls, forks, stops := 0, false, false
	syntax.Walk(f.Body, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.IfClause, *syntax.CaseClause, *syntax.ForClause, *syntax.WhileClause:
			stops = true
		case *syntax.FuncDecl:
			return false
		case *syntax.BinaryCmd:
			forks, stops = forks || isPipe(node), stops || !isPipe(node)
		case *syntax.Stmt:
			forks = forks || node.Background || node.Disown
		case *syntax.CallExpr:
			if slices.IndexFunc(node.Args, func(w *syntax.Word) bool { return w.Lit() == f.Name.Value }) == 0 {
				calls++
			}
		}
		return true
	})
	return calls >= 2 && forks && !stops
}
