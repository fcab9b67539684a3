package markdown

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

var (
	webAddress       = regexp.MustCompile(`(?i)^https?://`)
	bracketedAddress = regexp.MustCompile(`(?i)^(\w+://|mailto:|tel:)`)
	escape           = regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`)
)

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
