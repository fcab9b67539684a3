package markdown

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// Parse reads GitHub's Markdown with footnotes. Of HTML it knows <br> and
// comments; any other tag is text.
func Parse(source string) []Block {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\uFEFF"))
	f := flattener{source: []byte(source)}
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Parser()
	f.children(parser.Parse(text.NewReader(f.source)), Block{})
	return f.blocks
}

type flattener struct {
	source []byte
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
	case *ast.Heading:
		b.Kind, b.Level, b.Spans = Heading, n.Level, f.spans(n)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		b.Kind, b.Text = Code, strings.TrimSuffix(string(n.Lines().Value(f.source)), "\n")
	case *ast.ThematicBreak:
		b.Kind = Rule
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
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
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
		b.Rows = append(b.Rows, cells)
	}
	return b
}

var (
	htmlComment = regexp.MustCompile(`(?s)<!--(.*?)-->`)
	htmlBreak   = regexp.MustCompile(`(?i)<br\s*/?>`)
	webAddress  = regexp.MustCompile(`(?i)^https?://`)
	escape      = regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`)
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

func (f *flattener) spans(n ast.Node) []Span {
	var pieces []Span
	f.inlines(&pieces, n, Span{})
	var spans []Span
	for len(pieces) > 0 {
		count := 1
		for count < len(pieces) && sameStyle(pieces[0], pieces[count]) {
			count++
		}
		span := pieces[0]
		if span.Text = Plain(pieces[:count]); span.Text != "" || span.Image != "" {
			spans = append(spans, span)
		}
		pieces = pieces[count:]
	}
	return spans
}

func sameStyle(a, b Span) bool {
	a.Text, b.Text = "", ""
	return a == b && a.Image == "" && a.Note == 0
}

func (f *flattener) inlines(out *[]Span, parent ast.Node, style Span) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		s := style
		switch n := n.(type) {
		case *ast.Text:
			s.Text = f.text(n, s.Code)
		case *ast.String:
			s.Text = string(n.Value)
		case *ast.RawHTML:
			s.Text = withoutMarkup(string(n.Segments.Value(f.source)))
		case *ast.AutoLink:
			s.Text, s.Link = string(n.Label(f.source)), string(n.URL(f.source))
			if n.AutoLinkType == ast.AutoLinkEmail && !strings.HasPrefix(s.Link, "mailto:") {
				s.Link = "mailto:" + s.Link
			}
		case *ast.Image:
			s.Text, s.Image = Plain(f.spans(n)), unescape(string(n.Destination))
			if webAddress.MatchString(s.Image) { // Nothing is ever downloaded, so it becomes a link.
				s.Text, s.Link, s.Image = cmp.Or(s.Text, s.Image), cmp.Or(s.Link, s.Image), ""
			}
			*out = append(*out, s)
			continue
		case *gfm.TaskCheckBox:
			s.Text = map[bool]string{false: "☐ ", true: "☒ "}[n.IsChecked]
		case *gfm.FootnoteLink:
			s = noteSpan(n.Index)
		case *ast.Emphasis:
			s.Bold, s.Italic = s.Bold || n.Level == 2, s.Italic || n.Level == 1
		case *gfm.Strikethrough:
			s.Strike = true
		case *ast.CodeSpan:
			s.Code = true
		case *ast.Link:
			s.Link = unescape(string(n.Destination))
		}
		if s.Text != "" {
			*out = append(*out, s)
		}
		f.inlines(out, n, s)
	}
}

func (f *flattener) text(n *ast.Text, code bool) string {
	value := string(n.Value(f.source))
	switch {
	case code:
		return strings.ReplaceAll(value, "\n", " ")
	case n.HardLineBreak():
		return unescape(value) + "\n"
	case n.SoftLineBreak():
		return unescape(value) + " "
	}
	return unescape(value)
}

// unescape resolves backslash escapes and character references in one pass, so
// that neither is applied to the other's result.
func unescape(s string) string {
	if !strings.ContainsAny(s, `\&`) {
		return s
	}
	return escape.ReplaceAllStringFunc(s, func(m string) string {
		if m[0] == '\\' {
			return m[1:]
		}
		// HTML would also take the start of "&copyright;" for a reference.
		if decoded := html.UnescapeString(m); decoded == ";" || !strings.HasSuffix(decoded, ";") {
			return decoded
		}
		return m
	})
}

func noteSpan(number int) Span { return Span{Text: fmt.Sprintf("[%d]", number), Note: number} }
