package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// newParser departs from GitHub's Markdown where that takes data for markup. In
// doubt the characters stay: a stray asterisk is seen, and a lost one is not.
func newParser() parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i, p := range blocks {
		if p.Value == parser.NewBlockquoteParser() {
			blocks[i].Value = quoteParser{parser.NewBlockquoteParser()}
		}
	}
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewEmphasisParser() })
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(append(blocks, util.Prioritized(directiveParser{}, 950))...),
			parser.WithInlineParsers(append(inlines, util.Prioritized(emphasisParser{}, 500))...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
			parser.WithASTTransformers(util.Prioritized(strayNotes{}, 0)),
		)),
		goldmark.WithExtensions(extension.Linkify, extension.Table, extension.TaskList, extension.Footnote),
	).Parser()
}

// quoteParser takes ">50%" and ">= 3" for comparisons.
type quoteParser struct{ parser.BlockParser }

var comparison = regexp.MustCompile(`^\s*>[\d=\p{Sc}]`)

func (p quoteParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); comparison.Match(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// strayNotes keeps the footnotes that nothing refers to, as text at the end.
type strayNotes struct{}

func (strayNotes) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	var stray []*gfm.Footnote
	walk(document, func(note *gfm.Footnote) {
		if note.Index < 0 && note.HasChildren() {
			stray = append(stray, note)
		}
	})
	for _, note := range stray {
		if first := note.FirstChild(); ast.IsParagraph(first) {
			first.InsertBefore(first, first.FirstChild(), ast.NewString([]byte("[^"+string(note.Ref)+"]: ")))
		}
		for note.HasChildren() {
			document.AppendChild(document, note.FirstChild())
		}
	}
}

// walk visits the nodes of one type.
func walk[N ast.Node](root ast.Node, visit func(N)) {
	for child := root.FirstChild(); child != nil; child = child.NextSibling() {
		if n, ok := child.(N); ok {
			visit(n)
		}
		walk(child, visit)
	}
}

// emphasisParser reads *, _ and ~~ as markup only around whole words.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (emphasisParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	d := parser.ScanDelimiter(line, before, 1, pairing{block.Source(), line[0]})
	d.Segment = segment.WithStop(segment.Start + d.Length)
	block.Advance(d.Length)
	after, _ := utf8.DecodeRune(line[d.Length:])
	if double := d.Length > 1; d.Char == '~' {
		d.CanOpen, d.CanClose = d.CanOpen && d.Length == 2, d.CanClose && d.Length == 2
	} else {
		d.CanOpen = d.CanOpen && (borders(before, `"'/:-`, unicode.Ps) || double && unspaced(before))
		d.CanClose = d.CanClose && (after == utf8.RuneError || borders(after, `"'/:-.,;!?\[`, unicode.Pe) || double && (unicode.IsLetter(after) || after == '('))
	}
	pc.PushDelimiter(d)
	return d
}

// borders reports whether emphasis can start or end beside a character: white
// space, other markup, punctuation outside ASCII, or one of the signs or brackets.
func borders(r rune, signs string, brackets *unicode.RangeTable) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("*_~`|<>"+signs, r) || unicode.Is(brackets, r) || r > unicode.MaxASCII && (unicode.IsPunct(r) || unicode.Is(unicode.So, r))
}

// unspaced reports whether a letter's script joins one word to the next, as
// Arabic and Hebrew do with "and".
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Arabic, unicode.Hebrew)
}

// pairing decides which delimiters of one character belong together.
type pairing struct {
	source []byte
	char   byte
}

func (p pairing) IsDelimiter(b byte) bool { return b == p.char }

func (p pairing) OnMatch(consumes int) ast.Node {
	if p.char == '~' {
		return gfm.NewStrikethrough()
	}
	return ast.NewEmphasis(consumes)
}

var (
	// Between asterisks: *.*, ***-**, *.tar.*, a/*/b/*, /* note */, f(*) + g(*).
	pattern = regexp.MustCompile(`^(?:[./\\_:,;-]*|[.\\]\S*\.|[,;)\]].*|\S*[/\\]|.*[(\[])$`)
	// Between underscores: __init__, __FILE__, _not_public_, __a__ or __b__.
	specialName = regexp.MustCompile(`^(?:[a-z][a-z0-9]*|[A-Z][A-Z0-9]*)$`)
	snakeCase   = regexp.MustCompile(`^\w+_\w+$|__`)
	// After either: __main__.py, *report*.txt.
	fileExtension = regexp.MustCompile(`^\.[a-z0-9]`)
)

func (p pairing) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	const longest = 256 // Longer text is prose, and looking at all of it for each pair would be slow.
	if opener.Char != closer.Char {
		return false
	}
	inside := p.source[opener.Segment.Start+opener.OriginalLength : closer.Segment.Start]
	switch {
	case p.char == '~' || len(inside) > longest:
		return true
	case pattern.Match(inside) || fileExtension.Match(p.source[closer.Segment.Start+closer.OriginalLength:]):
		return false
	}
	return p.char == '*' || !snakeCase.Match(inside) && (opener.OriginalLength != 2 || !specialName.Match(inside))
}

// backslashes matches code, the end of a line or cell, a drive, or a backslash
// with what follows it.
var backslashes = regexp.MustCompile("`[^`\n]*`|[\n|]|\\b[A-Za-z]:\\\\+|\\\\.")

// dataBackslashes finds the backslashes that are part of a path or a formula, as
// in C:\dir\*.txt. One that escapes nothing shows that its writer does not
// escape, from that word to the end of the line or cell.
func dataBackslashes(source []byte) map[int]bool {
	data := map[int]bool{}
	if !bytes.Contains(source, []byte(`\`)) {
		return data
	}
	from, done := -1, 0
	for _, m := range append(backslashes.FindAllIndex(source, -1), []int{len(source), len(source)}) {
		switch found := source[m[0]:m[1]]; {
		case len(found) <= 1:
			for at := from; from >= 0 && at < m[0]; at++ {
				if source[at] == '\\' && !bytes.HasPrefix(source[at:], []byte(`\|`)) {
					data[at] = true
				}
			}
			from, done = -1, m[1]
		case from < 0 && escapesNothing(source[:m[0]], found):
			from = done + bytes.LastIndexAny(source[done:m[0]], " \t") + 1
		}
	}
	return data
}

func escapesNothing(before, found []byte) bool {
	switch {
	case found[0] == '`':
		return false
	case found[0] != '\\':
		return len(found) == len(`C:\`)
	case found[1] == '.': // It keeps "1." from starting a list.
		return len(before) == len(bytes.TrimRight(before, "0123456789"))
	}
	return !util.IsPunct(found[1])
}
