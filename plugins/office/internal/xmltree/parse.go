package xmltree

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// The limits bound a tree's memory, at 64 bytes an element, and the stack of
// whatever walks it.
const (
	maxElements = 4_000_000
	maxDepth    = 512
)

// ErrTooLarge refuses a document whose tree would take too much memory.
var ErrTooLarge = fmt.Errorf("it has more than %d XML elements", maxElements)

// Parse returns the root element of a document in UTF-8.
func Parse(source string) (*Node, error) {
	elements := strings.Count(source, "<") - strings.Count(source, "</")
	if elements > maxElements || len(source) > math.MaxInt32 {
		return nil, ErrTooLarge
	}
	p := parser{
		Scanner: Scanner{window: source, err: io.EOF},
		doc:     &document{source: source, prefixes: map[string]string{}},
		names:   map[string]string{},
		batch:   min(elements, 1024) + 1,
	}
	for p.Next() {
		step := p.startTag
		if p.closing {
			step = p.endTag
		}
		if err := step(); err != nil {
			return nil, err
		}
	}
	if p.root == nil || len(p.open) > 0 {
		return nil, p.Err()
	}
	return p.root, nil
}

type parser struct {
	Scanner
	doc  *document
	root *Node
	open []openElement
	// scope holds the namespace declarations in force, the innermost last.
	scope []binding
	// names caches conventional names by source name, for the present scope.
	names map[string]string
	// Nodes are allocated batch at a time; spare is what is left of the last.
	spare []Node
	batch int
}

type openElement struct {
	node, lastChild *Node
	sourceName      string
	outerScope      int
}

type binding struct{ prefix, conventional string }

// maxBindings keeps the search of the scope short.
const maxBindings = 1024

func (p *parser) malformed() error {
	return fmt.Errorf("its XML is malformed at byte %d", p.Start())
}

func (p *parser) startTag() error {
	outerScope := len(p.scope)
	for name, value := p.Attr(); name != ""; name, value = p.Attr() {
		if isDeclaration(name) {
			b := binding{strings.TrimPrefix(name[len("xmlns"):], ":"), conventionalPrefix(value)}
			p.scope = append(p.scope, b)
			p.doc.prefixes[b.prefix] = b.conventional
			clear(p.names)
		}
	}
	if p.name == "" || !p.spent() || p.root != nil && len(p.open) == 0 {
		return p.malformed()
	}
	if len(p.open) == maxDepth || len(p.scope) > maxBindings {
		return errors.New("its XML is nested too deeply")
	}
	n := p.add(p.conventional(p.name))
	end := int32(p.End())
	n.start, n.inner, n.innerEnd, n.end = int32(p.Start()), end, end, end
	if p.empty {
		p.leave(outerScope)
	} else {
		p.open = append(p.open, openElement{node: n, sourceName: p.name, outerScope: outerScope})
	}
	return nil
}

// spent reports whether only space is left of the current tag.
func (p *parser) spent() bool { return skipSpace(p.attrs, 0) == len(p.attrs) }

func isDeclaration(name string) bool { return name == "xmlns" || strings.HasPrefix(name, "xmlns:") }

func (p *parser) endTag() error {
	if len(p.open) == 0 || p.name != p.open[len(p.open)-1].sourceName || !p.spent() {
		return p.malformed()
	}
	top := p.open[len(p.open)-1]
	top.node.innerEnd, top.node.end = int32(p.Start()), int32(p.End())
	p.open = p.open[:len(p.open)-1]
	p.leave(top.outerScope)
	return nil
}

func (p *parser) leave(outerScope int) {
	if len(p.scope) > outerScope {
		p.scope = p.scope[:outerScope]
		clear(p.names)
	}
}

// add makes a node the last child of the open element.
func (p *parser) add(name string) *Node {
	if len(p.spare) == 0 {
		p.spare = make([]Node, p.batch)
	}
	n := &p.spare[0]
	p.spare = p.spare[1:]
	n.name, n.doc = name, p.doc
	if len(p.open) == 0 {
		p.root = n
		return n
	}
	top := &p.open[len(p.open)-1]
	n.parent = top.node
	if top.lastChild == nil {
		top.node.first = n
	} else {
		top.lastChild.next = n
	}
	top.lastChild = n
	return n
}

func (p *parser) conventional(sourceName string) string {
	name, cached := p.names[sourceName]
	if cached {
		return name
	}
	prefix, local := splitName(sourceName)
	name = unknownPrefix + ":" + local
	for _, b := range slices.Backward(p.scope) {
		if b.prefix == prefix {
			name = b.conventional + ":" + local
			break
		}
	}
	if len(p.names) < 512 { // Real vocabularies are smaller, and a small map is quick to clear.
		p.names[sourceName] = name
	}
	return name
}
