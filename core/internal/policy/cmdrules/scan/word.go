package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Limits on brace expansion, past which the rest of a word counts as unknown.
const (
	maxBraceWords = 256
	maxBraceBytes = 2048
)

// Certainty says how well a word's value is known.
type Certainty int

// The levels, from best to worst.
const (
	// Sure words follow from the text alone.
	Sure Certainty = iota
	// Guessed words rest on something earlier in the line, such as an assignment that may not run.
	Guessed
	// Unknown words have parts that only running the line would settle.
	Unknown
)

// Word is one word of a command, with its quotes removed.
type Word struct {
	// Text is its value. Parts that are unknown stay as they were written.
	Text string
	// Written is the same with nothing expanded, not even ~.
	Written string
	// Prefix is the start of Text that is sure.
	Prefix    string
	Certainty Certainty
	// Glob says that the shell will match it against file names.
	Glob bool

	// downloaded marks a word that is the output of a download, or a file that holds it.
	downloaded bool
}

func literal(text string) Word { return Word{Text: text, Written: text, Prefix: text} }

// wordBuilder puts a Word together from its parts.
type wordBuilder struct {
	text, written strings.Builder
	sureBytes     int
	certainty     Certainty
	glob          bool
	splits        bool // it has an unquoted expansion
}

func (b *wordBuilder) add(text, written string, certainty Certainty) {
	b.text.WriteString(strings.ReplaceAll(text, carriageReturn, "\r"))
	b.written.WriteString(strings.ReplaceAll(written, carriageReturn, "\r"))
	if b.certainty = max(b.certainty, certainty); b.certainty == Sure {
		b.sureBytes = b.text.Len()
	}
}

func (b *wordBuilder) addLiteral(text string) { b.add(text, text, Sure) }

func (b *wordBuilder) word() Word {
	text := b.text.String()
	return Word{Text: text, Written: b.written.String(), Prefix: text[:b.sureBytes], Certainty: b.certainty, Glob: b.glob}
}

// words expands a command's words, one of which may become several or none.
func (s *scanner) words(list []*syntax.Word) []Word {
	var words []Word
	for _, w := range list {
		downloaded := s.fetches(w)
		variants, complete := braces(w)
		for _, variant := range variants {
			b := s.evaluate(variant)
			word := b.word()
			word.downloaded = downloaded
			switch {
			case b.splits && word.Certainty == Guessed:
				for field := range strings.FieldsSeq(word.Text) {
					words = append(words, Word{Text: field, Written: field, Certainty: Guessed, Glob: word.Glob})
				}
				if strings.TrimSpace(word.Text) == "" {
					s.doubt(Brief(word.Written) + " is known only when it runs")
				}
			case len(variant.Parts) > 0 && (word.Text != "" || len(variants) == 1):
				words = append(words, word)
			}
		}
		if !complete {
			words = append(words, Word{Text: s.text(w), Written: s.text(w), Certainty: Unknown})
		}
	}
	return words
}

// word expands a word that stays one word, and may be nil.
func (s *scanner) word(w *syntax.Word) Word {
	if w == nil {
		return Word{}
	}
	downloaded := s.fetches(w)
	word := s.evaluate(w).word()
	word.downloaded = downloaded
	return word
}

// fetches scans the commands inside w, and reports whether it is nothing but what they download.
func (s *scanner) fetches(w *syntax.Word) bool {
	downloads := s.downloads
	s.expansions(w)
	parts := w.Parts
	if len(parts) == 1 {
		if quoted, ok := parts[0].(*syntax.DblQuoted); ok {
			parts = quoted.Parts
		}
	}
	return s.downloads > downloads && len(parts) == 1
}

func braces(w *syntax.Word) (variants []*syntax.Word, complete bool) {
	size, found := 0, false
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			size, found = size+len(lit.Value), found || strings.Contains(lit.Value, "{")
		}
	}
	if size+len(w.Parts) > maxBraceBytes && found {
		return nil, false
	}
	split := &syntax.Word{Parts: slices.Clone(w.Parts)}
	if !found || !syntax.SplitBraces(split) {
		return []*syntax.Word{w}, true
	}
	for variant, err := range expand.BracesSeq(&expand.Config{}, split) {
		if err != nil || len(variants) == maxBraceWords {
			return variants, false
		}
		variants = append(variants, variant)
	}
	return variants, true
}

func (s *scanner) evaluate(w *syntax.Word) *wordBuilder {
	b := &wordBuilder{}
	for i, part := range w.Parts {
		if s.TooComplex {
			break
		}
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if i == 0 {
				text = s.expandStart(b, text)
			}
			b.glob = b.glob || isGlob(text)
			b.addLiteral(unescape(text, ""))
		case *syntax.SglQuoted:
			b.addLiteral(singleQuoted(part))
		case *syntax.DblQuoted:
			s.evaluateQuoted(b, part.Parts, "$`\\\"")
		default:
			b.splits = true
			s.substitute(b, part)
		}
	}
	s.spend(b.text.Len())
	return b
}

// expandStart handles what is special at the start of a word, and returns the rest.
func (s *scanner) expandStart(b *wordBuilder, text string) string {
	switch name, _, _ := strings.Cut(text, "/"); {
	case name == "~":
		value, certainty := s.variable("HOME")
		b.add(cmp.Or(value, "~"), "~", certainty)
		return text[1:]
	case name == "~"+path.Base(s.home):
		b.add(s.home, name, Guessed)
		return text[len(name):]
	case len(text) > 1 && text[0] == '=' && text[1] != '=' && dialect(s.shell) == syntax.LangZsh: // =ls is ls's path
		b.add("", "=", Guessed)
		return text[1:]
	}
	return text
}

// evaluateQuoted adds parts in which a backslash escapes only the given characters.
func (s *scanner) evaluateQuoted(b *wordBuilder, parts []syntax.WordPart, escapable string) {
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			b.addLiteral(unescape(lit.Value, escapable))
		} else {
			s.substitute(b, part)
		}
	}
}

func (s *scanner) hereDocument(r *syntax.Redirect) Word {
	if r.Hdoc == nil {
		return Word{}
	}
	b := &wordBuilder{}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		b.addLiteral(r.Hdoc.Lit())
	} else {
		s.expansions(&syntax.DblQuoted{Parts: r.Hdoc.Parts})
		s.evaluateQuoted(b, r.Hdoc.Parts, "$`\\")
	}
	return b.word()
}

// substitute adds the value of an expansion, where there is a good guess at it.
func (s *scanner) substitute(b *wordBuilder, part syntax.WordPart) {
	written := s.text(part)
	value, certainty := "", Unknown
	switch part := part.(type) {
	case *syntax.ParamExp:
		value, certainty = s.parameter(part)
	case *syntax.CmdSubst:
		value, certainty = s.echoed(part)
	case *syntax.ExtGlob:
		b.glob = true
	}
	if certainty == Unknown {
		value = written
	}
	if s.spend(len(value)) {
		b.add(value, written, certainty)
	}
}

func (s *scanner) parameter(p *syntax.ParamExp) (string, Certainty) {
	if p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil || len(p.Modifiers) > 0 {
		return "", Unknown
	}
	value, certainty := s.variable(p.Param.Value)
	if p.Exp == nil {
		return value, certainty
	}
	switch p.Exp.Op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return value, certainty
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if value == "" && p.Exp.Word != nil {
			fallback := s.evaluate(p.Exp.Word)
			return fallback.text.String(), max(Guessed, fallback.certainty)
		}
		return value, certainty
	}
	return "", Unknown
}

func (s *scanner) variable(name string) (string, Certainty) {
	switch value, set := s.vars[name]; {
	case set:
		return value, Guessed
	case name == "HOME" && s.home != "":
		return s.home, Sure
	case name == "PWD" && s.dir != "":
		return s.dir, Guessed
	case name == "IFS":
		return " ", Guessed
	case name == "SHELL":
		return s.shell, Guessed
	}
	return "", Unknown
}

// echoed guesses the output of $(echo x), $(which x) and their like.
func (s *scanner) echoed(subst *syntax.CmdSubst) (string, Certainty) {
	if len(subst.Stmts) != 1 {
		return "", Unknown
	}
	call, ok := subst.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return "", Unknown
	}
	var command Command
	for _, arg := range call.Args {
		command.Words = append(command.Words, s.evaluate(arg).word())
	}
	args := command.Args()
	if slices.ContainsFunc(command.Words, func(w Word) bool { return w.Certainty == Unknown }) {
		return "", Unknown
	}
	switch program := command.Program(); {
	case program == "echo" || program == "printf":
		return strings.TrimRight(output(command, stream{}).text, "\n"), Guessed
	case program == "which" && len(args) == 1, program == "command" && len(args) == 2 && args[0].Text == "-v":
		return args[len(args)-1].Text, Guessed
	}
	return "", Unknown
}

func singleQuoted(q *syntax.SglQuoted) string {
	if !q.Dollar {
		return q.Value
	}
	text, _, _ := strings.Cut(decodeEscapes(q.Value), "\x00")
	return text
}

// decodeEscapes decodes \n, \x41 and the like.
func decodeEscapes(text string) string {
	decoded, _, err := expand.Format(&expand.Config{}, text, nil)
	if err != nil {
		return text
	}
	return decoded
}

// unescape drops each backslash before one of the escapable characters; before any, if that is empty.
func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func isGlob(unquoted string) bool {
	for i := 0; i < len(unquoted); i++ {
		switch unquoted[i] {
		case '\\':
			i++
		case '*', '?', '(':
			return true
		case '[':
			return unquoted != "["
		}
	}
	return false
}

func texts(words []Word) []string {
	list := make([]string, len(words))
	for i, w := range words {
		list[i] = w.Text
	}
	return list
}

// join makes one word of several, as eval does.
func join(words []Word) Word {
	joined := literal(strings.Join(texts(words), " "))
	for _, w := range words {
		joined.Certainty = max(joined.Certainty, w.Certainty)
		joined.Glob = joined.Glob || w.Glob
		joined.downloaded = joined.downloaded || w.downloaded
	}
	return joined
}
