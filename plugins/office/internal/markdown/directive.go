package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// directives are the lines that lay a document out, in lower case.
var directives = map[string]Kind{"[toc]": Contents, `\newpage`: PageBreak, `\pagebreak`: PageBreak}

// A directive is such a line, outside any list, quotation or footnote.
type directive struct {
	ast.BaseBlock
	kind Kind
}

var directiveKind = ast.NewNodeKind("Directive")

func (*directive) Kind() ast.NodeKind { return directiveKind }

func (d *directive) Dump(source []byte, level int) { ast.DumpHelper(d, source, level, nil, nil) }

// directiveParser needs no blank line around a directive.
type directiveParser struct{}

func (directiveParser) Trigger() []byte { return []byte(`[\`) }

func (directiveParser) Open(parent ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	kind, ok := directives[strings.ToLower(strings.TrimSpace(string(line)))]
	if !ok || parent.Kind() != ast.KindDocument {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return &directive{kind: kind}, parser.NoChildren
}

func (directiveParser) Continue(ast.Node, text.Reader, parser.Context) parser.State {
	return parser.Close
}

func (directiveParser) Close(ast.Node, text.Reader, parser.Context) {}

func (directiveParser) CanInterruptParagraph() bool { return true }

func (directiveParser) CanAcceptIndentedLine() bool { return false }
