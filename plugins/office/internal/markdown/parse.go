package markdown

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Parse reads GitHub's Markdown with footnotes. Of HTML it knows <br> and
// comments; any other tag is text. Characters that are more likely data than
// markup, as in 10*20*30 and __init__.py, are text too.
func Parse(source string) []Block {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\uFEFF"))
	f := flattener{source: []byte(source), linked: map[string]bool{}}
	f.data = dataBackslashes(f.source)
	document := newParser().Parse(text.NewReader(f.source))
	walk(document, func(n *ast.Link) { f.linked[string(n.Destination)] = true })
	walk(document, func(n *ast.Image) { f.linked[string(n.Destination)] = true })
	f.children(document, Block{})
	return f.blocks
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
	htmlComment      = regexp.MustCompile(`(?s)<!--(.*?)-->`)
	htmlBreak        = regexp.MustCompile(`(?i)<br\s*/?>`)
	webAddress       = regexp.MustCompile(`(?i)^https?://`)
	itemNumber       = regexp.MustCompile(`^\d+`)
	bracketedAddress = regexp.MustCompile(`(?i)^(\w+://|mailto:|tel:)`)
	escape           = regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`)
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
			// The brackets of Ann <ann@example.com> and <xs:element> are text.
			if bytes.HasPrefix(f.source[max(n.Pos(), 0):], []byte("<"+s.Text+">")) && !bracketedAddress.MatchString(s.Text) {
				if n.AutoLinkType != ast.AutoLinkEmail {
					s.Link = style.Link
				}
				*out = append(*out, style.with("<"), s, style.with(">"))
				continue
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
			if f.isCall(n) {
				*out = append(*out, style.with("["))
				f.inlines(out, n, style)
				*out = append(*out, style.with("]("+string(n.Destination)+")"))
				continue
			}
			s.Link = unescape(string(n.Destination))
		}
		if s.Text != "" {
			*out = append(*out, s)
		}
		f.inlines(out, n, s)
	}
}

func (s Span) with(text string) Span {
	s.Text = text
	return s
}

// isCall reports whether a link is rather code, such as handlers[i](event).
func (f *flattener) isCall(n *ast.Link) bool {
	return n.Pos() > 0 && util.IsAlphaNumeric(f.source[n.Pos()-1]) && n.Reference == nil && n.Title == nil && !bytes.ContainsAny(n.Destination, ":/#")
}

func (f *flattener) text(n *ast.Text, code bool) string {
	if code {
		return strings.ReplaceAll(string(n.Value(f.source)), "\n", " ")
	}
	var value strings.Builder
	from := n.Segment.Start
	for at := from; at < n.Segment.Stop; at++ {
		if f.data[at] {
			value.WriteString(unescape(string(f.source[from:at])) + `\`)
			from = at + 1
		}
	}
	value.WriteString(unescape(string(f.source[from:n.Segment.Stop])))
	switch {
	case n.HardLineBreak() && f.data[n.Segment.Stop]:
		return value.String() + "\\\n"
	case n.HardLineBreak():
		return value.String() + "\n"
	case n.SoftLineBreak():
		return value.String() + " "
	}
	return value.String()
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
