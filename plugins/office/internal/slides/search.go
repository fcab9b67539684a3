package slides

import (
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A search finds paragraphs and rows by their text, on slides and notes pages.
type search struct {
	*presentation
	editable *retext.Document
	markdown string
	// numbers holds that of the slide to which each searched part belongs, by its root.
	numbers map[*xmltree.Node]int
	only    int // the one slide that was read, or 0
}

// search reads one slide, or all if the number is nil or 0.
func (p *presentation) search(only *int) (*search, error) {
	s := &search{presentation: p, editable: new(retext.Document), numbers: map[*xmltree.Node]int{}}
	if only != nil && *only != 0 {
		if _, err := p.index("slide", *only); err != nil {
			return nil, err
		}
		s.only = *only
	}
	p.main.Editable = s.editable
	var pages []string
	numbers := map[string]int{}
	for i, entry := range p.slides {
		if s.only != 0 && s.only != i+1 {
			continue
		}
		part := p.main.OpenOnce(entry.part)
		pages = append(pages, strings.Join(p.slide(i+1, part).Lines(), "\n"))
		numbers[part.Name], numbers[part.Rels.First("notesSlide").Target] = i+1, i+1
	}
	for root, source := range p.sources {
		if number := numbers[source.Name]; number > 0 {
			s.numbers[root] = number
		}
	}
	s.markdown = strings.Join(pages, "\n\n") + "\n"
	return s, p.main.Err
}

// find gives the one element of a name, a:p or a:tr, that holds an argument's text.
func (s *search) find(argument, text, name string) (*xmltree.Node, error) {
	holder := func(piece *retext.Piece) *xmltree.Node {
		if n := piece.Paragraph().Node; name != "a:p" {
			return n.Ancestor(name)
		}
		return piece.Paragraph().Node
	}
	m, err := s.editable.Locate(retext.Search{
		Argument: argument, Unit: map[string]string{"a:p": "paragraph", "a:tr": "row"}[name], Text: text,
		Holder: func(first, last *retext.Piece) *xmltree.Node {
			if n := holder(first); n == holder(last) && s.numbers[n.Root()] > 0 {
				return n
			}
			return nil
		},
	}, s.markdown)
	if failure := sdk.AsError(err); err != nil && failure.Code == sdk.Conflict {
		return nil, failure.WithHint("add some of the text around it, or send slide to look only there")
	} else if err != nil && failure.Code == sdk.NotFound && s.only != 0 {
		return nil, failure.WithHint("only slide %d was searched; leave slide out to search them all", s.only)
	}
	return m.Holder, err
}
