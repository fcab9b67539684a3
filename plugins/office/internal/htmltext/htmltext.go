// Package htmltext reads what a page of HTML shows, such as the body of a message.
package htmltext

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/sdk"
)

// Read gives a page's headings, paragraphs, lists and tables.
func Read(page string) (*markdown.Draft, error) {
	root, err := parse(page)
	if err != nil {
		return nil, err
	}
	return blocks(root, flow{}), nil
}

func parse(page string) (*html.Node, error) {
	root, err := html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, sdk.Errorf(sdk.Unsupported, "its HTML cannot be read: %v", err)
	}
	return root, nil
}

// A flow is what the elements around some text make of it.
type flow struct {
	markdown.Style
	preformatted bool
	depth        int // of lists
}

// A writer collects paragraphs.
type writer struct {
	out  markdown.Draft
	line markdown.Line
	// spaced is set where another space would not show.
	spaced bool
	// item is the list item whose first paragraph is due, if any.
	item *item
}

type item struct {
	depth int
	label string
}

func blocks(parent *html.Node, f flow) *markdown.Draft {
	w := writer{spaced: true}
	w.children(parent, f)
	w.finish()
	return &w.out
}

// finish ends the paragraph.
func (w *writer) finish() {
	text := w.line.Take()
	if w.spaced = true; w.item != nil && strings.TrimSpace(text) != "" {
		w.out.Item(w.item.depth, w.item.label, text)
		w.item = nil
	} else {
		w.out.Paragraph(text)
	}
}

func (w *writer) children(parent *html.Node, f flow) {
	for n := range parent.ChildNodes() {
		if n.Type == html.TextNode {
			w.text(n.Data, f)
		} else if isShown(n) {
			w.element(n, f)
		}
	}
}

var (
	spaces = regexp.MustCompile(`[ \t\r\n\f]+`)
	hiding = regexp.MustCompile(`(?i)(^|[;\s])(display\s*:\s*none|visibility\s*:\s*hidden)`)
	struck = regexp.MustCompile(`(?i)text-decoration[^;]*line-through`)
)

func (w *writer) text(text string, f flow) {
	if !f.preformatted {
		if text = spaces.ReplaceAllString(text, " "); w.spaced {
			text = strings.TrimPrefix(text, " ")
		}
	}
	if text != "" {
		w.spaced = strings.HasSuffix(text, " ")
		w.line.Add(strings.ReplaceAll(text, "\u00a0", " "), f.Style)
	}
}

func attribute(n *html.Node, name string) string {
	if at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); at >= 0 {
		return n.Attr[at].Val
	}
	return ""
}

func number(n *html.Node, name string, otherwise int) int {
	if value, err := strconv.Atoi(strings.TrimSpace(attribute(n, name))); err == nil {
		return value
	}
	return otherwise
}

func isShown(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Title, atom.Template:
		return false
	}
	return n.Type == html.ElementNode && !hiding.MatchString(attribute(n, "style")) &&
		!slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
}

func (w *writer) element(n *html.Node, f flow) {
	f.Strike = f.Strike || struck.MatchString(attribute(n, "style"))
	switch n.DataAtom {
	case atom.Br:
		w.line.Add("\n", markdown.Style{})
		w.spaced = true
	case atom.Img:
		if about := strings.TrimSpace(attribute(n, "alt")); about != "" { // The others are mostly spacers.
			w.text(drawing.Label("image", about), f)
		}
	case atom.A:
		if address := strings.TrimSpace(attribute(n, "href")); !strings.HasPrefix(address, "#") {
			f.Link = drawing.Clip(address, sdk.MaxLine/2)
		}
	case atom.Sup, atom.Sub:
		f.Superscript, f.Subscript = n.DataAtom == atom.Sup, n.DataAtom == atom.Sub
	case atom.S, atom.Strike, atom.Del:
		f.Strike = true
	default:
		if slices.Contains(blockElements, n.Data) {
			w.finish()
			w.block(n, f)
			w.finish()
			return
		}
	}
	w.children(n, f)
}

var blockElements = strings.Fields(`address article aside blockquote caption center dd details div dl dt fieldset figcaption
figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table td th tr ul`)

func (w *writer) block(n *html.Node, f flow) {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.out.Heading(int(n.Data[1]-'0'), blocks(n, f).Flat())
	case atom.Pre:
		f.preformatted = true
		w.children(n, f)
	case atom.Blockquote:
		w.out.Quotation(blocks(n, f))
	case atom.Ul, atom.Ol:
		w.list(n, f)
	case atom.Table:
		w.table(n, f)
	default:
		w.children(n, f)
	}
}

func (w *writer) list(list *html.Node, f flow) {
	count := number(list, "start", 1)
	f.depth++
	for n := range list.ChildNodes() {
		if n.Type == html.TextNode {
			w.text(n.Data, f)
		} else if isShown(n) {
			if n.DataAtom == atom.Li {
				w.finish()
				w.item = &item{depth: f.depth - 1}
				if count = number(n, "value", count); list.DataAtom == atom.Ol {
					w.item.label = strconv.Itoa(count) + "."
				}
				count++
			}
			w.element(n, f)
			w.item = nil
		}
	}
}
