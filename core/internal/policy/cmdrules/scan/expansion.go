package scan

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// expansions scans the commands that expanding node would run. It also raises a doubt at each
// expansion that can run a variable's value as code, or set a variable unseen.
func (s *scanner) expansions(node syntax.Node) { s.expansionsIn(node, false) }

// expansionsIn is expansions. With reread, quotes do not protect their text: so it is in
// arithmetic, and in "${x:-'$(date)'}".
func (s *scanner) expansionsIn(root syntax.Node, reread bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			s.substitution(node.Stmts, node.Backquotes && strings.Contains(s.text(node), `\`))
			return false
		case *syntax.ProcSubst:
			s.substitution(node.Stmts, false)
			return false
		case *syntax.ParamExp, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			if !reread {
				s.expansionsIn(node, true)
				return false
			}
			s.evaluation(node)
		case *syntax.Assign:
			s.arithmetic(node.Index)
		case *syntax.ArrayElem:
			s.arithmetic(node.Index)
		case *syntax.BinaryTest, *syntax.UnaryTest:
			s.test(node)
		case *syntax.SglQuoted:
			if reread {
				s.unparsed(singleQuoted(node))
			}
		case *syntax.ExtGlob:
			s.group(node.Pattern.Value)
		case *syntax.Word:
			s.unquotedParts(node)
		}
		return !s.TooComplex
	})
}

func (s *scanner) substitution(stmts []*syntax.Stmt, escapes bool) {
	if escapes {
		s.doubt("shells differ on backslashes in `…`; write $(…)")
	}
	s.apart(func() { s.statements(s.source, stmts, stream{}) })
}

func (s *scanner) evaluation(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.ArithmExp:
		s.arithmetic(node.X)
	case *syntax.ArithmCmd:
		s.arithmetic(node.X)
	case *syntax.ParamExp:
		s.parameterOperators(node)
	default:
		s.doubt(arithmeticDoubt)
	}
}

const arithmeticDoubt = "arithmetic on a variable can run its value as code"

var plainArithmetic = regexp.MustCompile(`^[-+*/%<>=!&|^~?:(),\s\d@]*$`)

func (s *scanner) arithmetic(expr syntax.ArithmExpr) {
	if expr != nil && s.Doubt == "" && !plainArithmetic.MatchString(s.text(expr)) {
		s.doubt(arithmeticDoubt)
	}
}

func (s *scanner) parameterOperators(p *syntax.ParamExp) {
	s.arithmetic(p.Index)
	if p.Slice != nil {
		s.arithmetic(p.Slice.Offset)
		s.arithmetic(p.Slice.Length)
	}
	for _, modifier := range p.Modifiers {
		s.unparsed(modifier.Value)
	}
	if s.Doubt == "" && !isPlain(p, s.text(p)) {
		s.doubt(Brief(s.text(p)) + " can run code or set a variable")
	}
}

// isPlain reports whether an expansion, written as text, only reads its parameter.
func isPlain(p *syntax.ParamExp, text string) bool {
	switch {
	case p.Excl || p.Flags != nil || p.GlobSubst != syntax.OptUnset || p.NestedParam != nil || len(p.Modifiers) > 0:
		return false
	case p.Short: // zsh reads $+$(date) and its like as a substitution, where the parser sees the parameter $
		return !p.IsSet && !p.Length && p.Split == syntax.OptUnset && p.RcExpand == syntax.OptUnset
	case p.Exp != nil && (p.Exp.Op == syntax.OtherParamOps || p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull):
		return false
	}
	// Shells disagree on where an expansion with quotes or brackets in it ends.
	return !strings.ContainsAny(strings.TrimPrefix(text, "${"), "'\"\\{(`")
}

func (s *scanner) test(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.UnaryTest:
		if node.Op == syntax.TsVarSet || node.Op == syntax.TsRefVar {
			s.doubt(arithmeticDoubt)
		}
	case *syntax.BinaryTest:
		switch node.Op {
		case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
			if !plainArithmetic.MatchString(s.text(node.X) + s.text(node.Y)) {
				s.doubt(arithmeticDoubt)
			}
		}
	}
}

// unquotedParts finds the (…) groups of zsh, which the parser leaves as plain text.
func (s *scanner) unquotedParts(w *syntax.Word) {
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok && strings.HasPrefix(lit.Value, "(") && dialect(s.shell) == syntax.LangZsh {
			s.group(lit.Value[1:])
		}
	}
}

var (
	plainGroup = regexp.MustCompile(`^[^e+$'"\\;&<>(\s` + "`" + `]*$|^[\w.*?-]+(\|[\w.*?-]+)+\)?$`)
	qualifier  = regexp.MustCompile(`e[^\w\s|](?:'([^']*)'|"([^"]*)"|([\w /.-]+))|\+([\w-]+)`)
)

// group scans the inside of a pattern's parentheses. In zsh, *(e:'code':) and *(+name) run code.
func (s *scanner) group(text string) {
	if plainGroup.MatchString(text) {
		return
	}
	s.doubt("the pattern (" + Brief(strings.TrimSuffix(text, ")")) + ") can run code")
	s.unparsed(text)
	if dialect(s.shell) == syntax.LangZsh {
		for _, match := range qualifier.FindAllStringSubmatch(text, -1) {
			s.script(strings.Join(match[1:], ""), s.shell, stream{})
		}
	}
}

// unparsed scans the substitutions in text that the parser took literally and a shell may not.
func (s *scanner) unparsed(text string) {
	if !strings.Contains(text, "$(") && !strings.Contains(text, "`") {
		return
	}
	s.doubt(Brief(text) + " may be run")
	word, err := syntax.NewParser().Document(shallowReader{strings.NewReader(text)})
	if err != nil || word == nil || !s.spend(len(text)) {
		return
	}
	outer := s.source
	s.source = text
	s.nested(func() { s.expansions(word) })
	s.source = outer
}
