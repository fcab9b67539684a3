package word

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

func (e *editor) insert(op paged.Operation) error {
	after := op.Op == "insert_after"
	if op.At == "" {
		return e.fillGap(e.endOfBody(after), *op.Text)
	}
	m, err := e.findParagraph("at", op.At)
	if err != nil {
		return err
	}
	for _, n := range e.withTwins(m.Holder) {
		if err := e.fillGap(e.gapBeside(n, after), *op.Text); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) fillGap(g gap, text string) error {
	previous, next := g.previous(), g.next()
	if g.beside.Name() == "w:body" {
		previous, next = nil, nil
	}
	if before := e.entryOf(previous); before != nil && before.generated && next != nil {
		return sdk.Errorf(sdk.InvalidArgument, "at is in a table of contents or its like, which Word writes anew when it is updated").
			WithHint("name a paragraph outside it; a heading is told from its line there by its mark, as in \"# Scope\"")
	}
	e.writeAt(g.anchor)
	if g.named && (e.isProse(g.anchor) || frameOf(g.beside) != nil && !g.anchor.format.special()) {
		e.body = new(g.anchor.look())
	}
	beforeList, afterList := e.itemBeside(previous, previousBlock), e.itemBeside(next, nextBlock)
	text, depth := asItems(text, cmp.Or(beforeList, afterList))
	parsed := e.prepare(markdown.Parse(text))
	if len(parsed) == 0 {
		return cmp.Or[error](e.err, sdk.Errorf(sdk.InvalidArgument, "text has nothing to insert"))
	}
	e.joinLists(parsed, g, beforeList, afterList, depth)
	e.listHeadingsAround(g)
	blocks := e.separated(parsed, g)
	if blocks[0].table != "" && previous.Name() == "w:tbl" {
		blocks = slices.Insert(blocks, 0, block{})
	}
	ending := previous.Child("w:pPr", "w:sectPr")
	if next.Name() != "w:p" || ending != nil && g.after {
		blocks = endedByParagraph(blocks)
	}
	switch {
	case g.beside.Name() == "w:body":
		e.edit(g.beside, inOrder(g.beside, e.render(blocks), "w:sectPr"))
	case !g.after:
		e.edit(g.beside, g.beside.Before(e.render(blocks)))
	case ending != nil:
		e.extendSection(previous, blocks)
	default:
		e.edit(g.beside, g.beside.After(e.render(blocks)))
	}
	return nil
}

// extendSection puts blocks after a paragraph that ends a section, and into that section.
// As in Word, the last of them takes the paragraph's mark, and the paragraph gets a new one.
func (e *editor) extendSection(p *xmltree.Node, blocks []block) {
	old, last := p.Child("w:pPr"), blocks[len(blocks)-1]
	e.edit(p,
		old.Replace(e.ended(p, paragraphSettings(old), old.Child("w:rPr"), paragraphMark{inserted: e.tracked})),
		p.After(e.render(blocks[:len(blocks)-1])+
			tag(p, "p", e.ended(p, last.settingsXML(), nil, paragraphMark{owner: p, section: old.Child("w:sectPr")})+last.content)))
}

// itemBeside is the list item that a block is, passing over those that are deleted, or nil.
func (e *editor) itemBeside(n *xmltree.Node, further func(*xmltree.Node) *xmltree.Node) *entry {
	for ; e.entryOf(n) != nil; n = further(n) {
		if other := e.entryOf(n); other.isItem() {
			return other
		} else if !other.RunsOn || !other.blank() {
			break
		}
	}
	return nil
}

var indentedItem = regexp.MustCompile(`^((?: {4})+)(?:[-+*]|\d+[.)]) `)

// asItems lets text quote a list as read_file shows it. It gives the lines with a label such
// as (b) or 2.1 a Markdown one, and the depth of the first item if that is indented, or else -1.
func asItems(text string, beside *entry) (string, int) {
	if beside == nil {
		return text, -1
	}
	// Beside 4.1, a line that starts with 2.5 is no item.
	label := beside.marker.label
	chapter := label[:strings.LastIndexByte(strings.TrimRight(label, "."), '.')+1]
	lines := strings.Split(strings.TrimLeft(text, "\r\n"), "\n")
	for i, line := range lines {
		trimmed := strings.TrimLeft(line, " ")
		if rest := withoutLabel([]markdown.Span{{Text: trimmed}}, label)[0].Text; rest != trimmed && strings.HasPrefix(trimmed, chapter) {
			lines[i] = line[:len(line)-len(trimmed)] + "1. " + rest
		}
	}
	m := indentedItem.FindStringSubmatch(lines[0])
	if m == nil {
		return strings.Join(lines, "\n"), -1
	}
	for i := range lines {
		lines[i] = strings.TrimPrefix(lines[i], m[1])
	}
	return strings.Join(lines, "\n"), len(m[1]) / len("    ")
}

// joinLists lets the items at the start of some blocks join the list before them, and those
// at the end the list after them. Items that are beside both take after the one that was named.
func (e *editor) joinLists(blocks []markdown.Block, g gap, before, after *entry, depth int) {
	e.lists.joins = map[*markdown.Block]junction{}
	join := func(item *entry, from, step int) {
		for i := from; item != nil && i >= 0 && i < len(blocks) && blocks[i].Indent > 0; i += step {
			if _, joined := e.lists.joins[&blocks[i]]; !joined {
				e.lists.joins[&blocks[i]] = junction{item, item.marker.depth}
				if depth >= 0 {
					e.lists.joins[&blocks[i]] = junction{item, depth}
				}
			}
		}
	}
	if !g.after {
		join(after, len(blocks)-1, -1)
	}
	join(before, 0, 1)
	join(after, len(blocks)-1, -1)
}

// listHeadingsAround adds the document's headings to the new ones, for a table of contents.
func (e *editor) listHeadingsAround(g gap) {
	var before, after []topic
	for _, other := range e.outline {
		if other.format.heading == 0 || !e.main.Root.Holds(other.Node) || !e.isHeading(other) || other.blank() {
			continue
		}
		h := topic{level: other.format.heading, text: markdown.OneLine(other.Text()), format: other.format}
		if g.follows(other.Node) {
			before = append(before, h)
		} else {
			after = append(after, h)
		}
	}
	e.topics = slices.Concat(before, e.topics, after)
}

// separated is the new blocks. If the author parts paragraphs with empty ones, so are they.
func (e *editor) separated(parsed []markdown.Block, g gap) []block {
	spacer := e.spacer()
	if spacer == nil {
		return e.blocks(parsed)
	}
	var blocks []block
	empty := block{look: spacer.look()}
	for start, end := 0, 1; start < len(parsed); start, end = end, end+1 {
		for end < len(parsed) && (parsed[end].Indent > 0 && parsed[end-1].Indent > 0 || parsed[end-1].Kind == markdown.Heading || parsed[end-1].Kind == markdown.PageBreak) {
			end++
		}
		if parsed[start].Kind == markdown.Heading {
			e.body = nil
		}
		blocks = append(append(blocks, e.blocks(parsed[start:end])...), empty)
	}
	blocks = blocks[:len(blocks)-1]
	touches := func(n *xmltree.Node, b *markdown.Block) bool {
		_, joins := e.lists.joins[b]
		return n != nil && n.Name() != "w:body" && !joins && (e.entryOf(n) == nil || !e.entryOf(n).blank())
	}
	if previous := e.entryOf(g.previous()); touches(g.previous(), &parsed[0]) && (previous == nil || previous.format.heading == 0) {
		blocks = slices.Insert(blocks, 0, empty)
	}
	if touches(g.next(), &parsed[len(parsed)-1]) {
		blocks = append(blocks, empty)
	}
	return blocks
}

// spacer is an empty paragraph, if one follows nearly all the body text around a place.
func (e *editor) spacer() *entry {
	const few, around = 3, 10
	var spacer *entry
	spaced, prose := 0, e.suitable(around, e.isProse)
	for _, p := range prose {
		if next := e.entryOf(nextBlock(p.Node)); next.isSpacer() {
			spacer, spaced = cmp.Or(spacer, next), spaced+1
		}
	}
	if spaced < few || spaced*5 < len(prose)*4 {
		return nil
	}
	return spacer
}
