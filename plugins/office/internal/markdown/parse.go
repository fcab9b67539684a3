package markdown

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// Parse reads GitHub's Markdown with footnotes. Of HTML it knows <br> and
// comments; any other tag is text. Characters that are more likely data than
// markup, as in 10*20*30 and __init__.py, are text too. A line [TOC] stands for
// a table of contents, and a line \newpage for a page break.
func Parse(source string) []Block {
	f := flattener{source: []byte(normalized(source)), linked: map[string]bool{}}
	f.data = dataBackslashes(f.source)
	document := newParser().Parse(text.NewReader(f.source))
	walk(document, func(n *ast.Link) { f.linked[string(n.Destination)] = true })
	walk(document, func(n *ast.Image) { f.linked[string(n.Destination)] = true })
	f.children(document, Block{})
	return f.blocks
}

func normalized(source string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\uFEFF"))
}

type flattener struct {
	source []byte
	data   map[int]bool    // the backslashes that are no escapes, by offset
	linked map[string]bool // the addresses that are used
	blocks []Block
	lists  int
}

// children adds the blocks inside n, which take their depths from within.
func (f *flattener) children(n ast.Node, within Block) {
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		f.block(c, within)
	}
}

func (f *flattener) block(n ast.Node, b Block) {
	switch n := n.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		if b.Spans = f.spans(n); len(b.Spans) == 0 {
			return
		}
	case *ast.LinkReferenceDefinition:
		if f.linked[string(n.Destination)] {
			return
		}
		b.Spans = []Span{{Text: OneLine(string(n.Lines().Value(f.source)))}}
	case *ast.Heading:
		b.Kind, b.Level, b.Spans = Heading, n.Level, f.spans(n)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		b.Kind, b.Text = Code, strings.TrimSuffix(string(n.Lines().Value(f.source)), "\n")
	case *ast.ThematicBreak:
		b.Kind = Rule
	case *directive:
		b = Block{Kind: n.kind}
	case *gfm.Table:
		b = f.table(n, b)
	case *ast.HTMLBlock:
		f.html(n, b)
		return
	case *ast.List:
		f.list(n, b)
		return
	case *gfm.Footnote:
		b.Note = n.Index
		first := f.container(n, b)
		first.Spans = append([]Span{noteSpan(n.Index), {Text: " "}}, first.Spans...)
		return
	case *ast.Blockquote:
		b.Quote++
		f.children(n, b)
		return
	default:
		f.children(n, b)
		return
	}
	f.blocks = append(f.blocks, b)
}

// container adds the blocks inside n and returns the first, having made sure
// that it is one that can carry a marker.
func (f *flattener) container(n ast.Node, within Block) *Block {
	at := len(f.blocks)
	f.blocks = append(f.blocks, within)
	f.children(n, within)
	if rest := f.blocks[at+1:]; len(rest) > 0 && rest[0].Kind <= Heading && rest[0].Item == nil {
		f.blocks = append(f.blocks[:at], rest...)
	}
	return &f.blocks[at]
}

func (f *flattener) list(n *ast.List, within Block) {
	f.lists++
	within.Indent++
	next := Item{List: f.lists, Ordered: n.IsOrdered(), Start: n.Start, Number: n.Start}
	previous := n.Start
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		// Numbers that skip, such as years, are meant. One that repeats is not.
		if written, err := strconv.Atoi(string(itemNumber.Find(f.source[max(c.Pos(), 0):]))); err == nil && next.Ordered {
			if written != next.Number && written != previous {
				f.lists++
				next.List, next.Start, next.Number = f.lists, written, written
			}
			previous = written
		}
		f.container(c, within).Item = new(next)
		next.Number++
	}
}

func (f *flattener) table(n *gfm.Table, b Block) Block {
	b.Kind = Table
	for _, align := range n.Alignments {
		b.Align = append(b.Align, map[gfm.Alignment]Align{gfm.AlignCenter: Center, gfm.AlignRight: Right}[align])
	}
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		cells := make([][]Span, len(b.Align))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			cells[i] = f.spans(cell)
		}
		if surplus := f.surplus(row.LastChild()); surplus != "" {
			cells[len(cells)-1] = append(cells[len(cells)-1], Span{Text: surplus})
		}
		b.Rows = append(b.Rows, cells)
	}
	return b
}

// surplus is what a row holds beyond the header's last column.
func (f *flattener) surplus(last ast.Node) string {
	if last == nil || last.Lines().Len() == 0 {
		return ""
	}
	rest, _, _ := bytes.Cut(f.source[last.Lines().At(0).Stop:], []byte("\n"))
	return string(bytes.TrimRight(rest, " \t|"))
}

var (
	htmlComment = regexp.MustCompile(`(?s)<!--(.*?)-->`)
	htmlBreak   = regexp.MustCompile(`(?i)<br\s*/?>`)
	itemNumber  = regexp.MustCompile(`^\d+`)
)

func (f *flattener) html(n *ast.HTMLBlock, b Block) {
	raw := string(n.Lines().Value(f.source))
	if n.HasClosure() {
		raw += string(n.ClosureLine.Value(f.source))
	}
	for _, m := range htmlComment.FindAllStringSubmatch(raw, -1) {
		f.blocks = append(f.blocks, Block{Kind: Comment, Text: strings.TrimSpace(m[1]), Note: b.Note})
	}
	if shown := strings.TrimSpace(withoutMarkup(raw)); shown != "" {
		b.Spans = []Span{{Text: shown}}
		f.blocks = append(f.blocks, b)
	}
}

func withoutMarkup(raw string) string {
	return htmlBreak.ReplaceAllString(htmlComment.ReplaceAllString(raw, ""), "\n")
}
