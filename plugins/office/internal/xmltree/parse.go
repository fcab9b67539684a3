package xmltree

import (
	"errors"
	"fmt"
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

var (
	// ErrDTD refuses a document type declaration, which Office never writes and
	// which could define entities that expand without bound.
	ErrDTD = errors.New("it has a DTD, which Office documents may not contain")
	// ErrTooLarge refuses a document whose tree would take too much memory.
	ErrTooLarge = fmt.Errorf("it has more than %d XML elements", maxElements)
)

// Parse returns the root element of a document in UTF-8.
func Parse(source string) (*Node, error) {
	elements := strings.Count(source, "<") - strings.Count(source, "</")
	if elements > maxElements || len(source) > math.MaxInt32 {
		return nil, ErrTooLarge
	}
	p := parser{
		doc:   &document{source: source, prefixes: map[string]string{}},
		names: map[string]string{},
		batch: min(elements, 1024) + 1,
	}
	for {
		skip := strings.IndexByte(source[p.at:], '<')
		if skip < 0 {
			break
		}
		p.at += skip
		if err := p.markup(); err != nil {
			return nil, err
		}
	}
	if p.root == nil || len(p.open) > 0 {
		return nil, errors.New("its XML ends early")
	}
	return p.root, nil
}

type parser struct {
	doc  *document
	at   int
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
	return fmt.Errorf("its XML is malformed at byte %d", p.at)
}

// markup consumes whatever starts at the '<' under p.at.
func (p *parser) markup() error {
	rest := p.doc.source[p.at:]
	switch {
	case len(rest) < 2:
		return p.malformed()
	case rest[1] == '/':
		return p.endTag(rest)
	case rest[1] != '!' && rest[1] != '?':
		return p.startTag(rest)
	case strings.HasPrefix(rest, "<!DOCTYPE"):
		return ErrDTD
	}
	_, after, ok := cutSpecial(rest)
	if !ok {
		return p.malformed()
	}
	p.at += len(rest) - len(after)
	return nil
}

func (p *parser) startTag(tag string) error {
	name := tag[1 : 1+nameLength(tag[1:])]
	if name == "" || p.root != nil && len(p.open) == 0 {
		return p.malformed()
	}
	outerScope := len(p.scope)
	rest := p.declarations(tag[1+len(name):])
	rest = rest[spaceLength(rest):]
	empty := strings.HasPrefix(rest, "/>")
	if empty {
		rest = rest[1:]
	}
	if !strings.HasPrefix(rest, ">") {
		return p.malformed()
	}
	if len(p.open) == maxDepth || len(p.scope) > maxBindings {
		return errors.New("its XML is nested too deeply")
	}
	n := p.add(p.conventional(name))
	n.start = int32(p.at)
	p.at += len(tag) - len(rest) + 1
	n.inner, n.innerEnd, n.end = int32(p.at), int32(p.at), int32(p.at)
	if empty {
		p.leave(outerScope)
	} else {
		p.open = append(p.open, openElement{node: n, sourceName: name, outerScope: outerScope})
	}
	return nil
}

// declarations passes over a tag's attributes, bringing its namespaces into
// scope, and returns what follows them.
func (p *parser) declarations(rest string) string {
	for {
		name, value, after, ok := cutAttribute(rest)
		if !ok {
			return rest
		}
		if isDeclaration(name) {
			b := binding{strings.TrimPrefix(name[len("xmlns"):], ":"), conventionalPrefix(value)}
			p.scope = append(p.scope, b)
			p.doc.prefixes[b.prefix] = b.conventional
			clear(p.names)
		}
		rest = after
	}
}

func isDeclaration(name string) bool { return name == "xmlns" || strings.HasPrefix(name, "xmlns:") }

func (p *parser) endTag(tag string) error {
	if len(p.open) == 0 {
		return p.malformed()
	}
	top := p.open[len(p.open)-1]
	rest, matches := strings.CutPrefix(tag[2:], top.sourceName)
	if rest = rest[spaceLength(rest):]; !matches || !strings.HasPrefix(rest, ">") {
		return p.malformed()
	}
	top.node.innerEnd = int32(p.at)
	p.at += len(tag) - len(rest) + 1
	top.node.end = int32(p.at)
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

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func spaceLength(s string) int {
	n := 0
	for n < len(s) && isSpace(s[n]) {
		n++
	}
	return n
}

func nameLength(s string) int {
	for n := range len(s) {
		if c := s[n]; c <= '>' && (c <= ' ' || c >= '<' || c == '/' || c == '"' || c == '\'') {
			return n
		}
	}
	return len(s)
}

// cutAttribute takes one name="value" from the front of s, if there is one.
func cutAttribute(s string) (name, value, rest string, ok bool) {
	s = s[spaceLength(s):]
	name = s[:nameLength(s)]
	s = s[len(name):]
	if s = s[spaceLength(s):]; name == "" || s == "" || s[0] != '=' {
		return "", "", "", false
	}
	if s = s[1+spaceLength(s[1:]):]; s == "" || s[0] != '"' && s[0] != '\'' {
		return "", "", "", false
	}
	length := strings.IndexByte(s[1:], s[0])
	if length < 0 {
		return "", "", "", false
	}
	return name, s[1 : 1+length], s[2+length:], true
}

// cutSpecial takes a comment, a processing instruction or a CDATA section from
// the front of s. Only the last has text.
func cutSpecial(s string) (text, rest string, ok bool) {
	if body, found := strings.CutPrefix(s, "<![CDATA["); found {
		return strings.Cut(body, "]]>")
	}
	if body, found := strings.CutPrefix(s, "<!--"); found {
		_, rest, ok = strings.Cut(body, "-->")
	} else if body, found := strings.CutPrefix(s, "<?"); found {
		_, rest, ok = strings.Cut(body, "?>")
	}
	return "", rest, ok
}
