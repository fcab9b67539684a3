package retext

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// Match is where some text is stored: from Start in the first piece's text up to End in the last's.
type Match struct {
	First, Last *Piece
	Start, End  int
	// Holder is the element that a [Search] took it to name.
	Holder *xmltree.Node
}

// Search asks for the one element that holds some text.
type Search struct {
	// Argument and Unit are for messages: what the text is called, and what should hold it.
	Argument, Unit string
	// Text is as a person sees it, or as read_file shows it.
	Text string
	// Holder gives the element that a match names, or nil if it names none.
	Holder func(first, last *Piece) *xmltree.Node
}

// Locate finds the first match in the one element that has any. Tagged is the
// Markdown that reading gave. A copy of text does not count.
func (d *Document) Locate(s Search, tagged string) (Match, error) {
	if strings.Trim(s.Text, blank) == "" {
		return Match{}, sdk.Errorf(sdk.InvalidArgument, "%s must hold some of the document's text", s.Argument)
	}
	wanted, shown := newPattern(lineEndings.Replace(s.Text)), d.transcript(tagged)
	quoted, markers := shown.matches(wanted)
	all := append(d.matches(wanted), quoted...)
	found := s.distinct(all)
	if found == nil {
		found = s.distinct(markers)
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case found != nil:
		return Match{}, sdk.Errorf(sdk.Conflict, "%s is in %d %ss%s", s.Argument, len(found), s.Unit, where(s.Text, shown.text, 20)).
			WithHint("add some of the text around it, or its heading mark, number or | as read_file shows them; a newline after it ties it to the end of a paragraph")
	case all != nil:
		return Match{}, sdk.Errorf(sdk.NotFound, "%s is in the document%s, but not within one %s", s.Argument, where(s.Text, shown.text, 1), s.Unit)
	}
	return Match{}, notFound(s.Argument, wanted.tokens, shown.text)
}

// distinct has the first match in each holder.
func (s Search) distinct(matches []Match) []Match {
	var found []Match
	seen := map[*xmltree.Node]bool{nil: true}
	for _, m := range matches {
		if m.Holder = s.Holder(m.First, m.Last); !seen[m.Holder] {
			seen[m.Holder], found = true, append(found, m)
		}
	}
	return found
}

// inner is the stretch of a match that lies between its breaks, if it starts or ends with one.
func (p pattern) inner(bounds []int) (start, end int) {
	if p.opensWithBreak {
		bounds = bounds[1:]
	}
	if p.tokens[len(p.tokens)-1].isBreak() {
		bounds = bounds[:len(bounds)-1]
	}
	return bounds[0], bounds[len(bounds)-1]
}

func (d *Document) matches(wanted pattern) []Match {
	var found []Match
	for _, f := range d.flows {
		for _, bounds := range wanted.find(f.text.String()) {
			start, end := wanted.inner(bounds)
			if first, last := f.pieces[f.at(start)], f.pieces[f.at(end-1)]; d.mirrorOf(f) == nil {
				found = append(found, Match{First: first, Last: last, Start: start - first.start, End: end - last.start})
			}
		}
	}
	return found
}

// matches finds text that quotes Markdown and, apart from those, the paragraphs whose marker alone it is.
func (t *transcript) matches(wanted pattern) (quoted, markers []Match) {
	stored := func(start, end int) []place {
		return slices.DeleteFunc(t.places(start, end), func(p place) bool { return p.piece == nil })
	}
	for _, bounds := range wanted.find(t.text) {
		start, end := wanted.inner(bounds)
		list, places := &quoted, stored(start, end)
		if line := t.text[strings.LastIndexByte(t.text[:start], '\n')+1 : t.lineEnd(end)]; len(places) == 0 &&
			strings.HasPrefix(strings.TrimLeft(line, "# "), strings.TrimSpace(t.text[start:end])+" ") {
			list, places = &markers, stored(end, t.lineEnd(end))
		}
		if len(places) > 0 {
			first, last := places[0], places[len(places)-1]
			*list = append(*list, Match{First: first.piece, Last: last.piece, Start: first.at - first.piece.start, End: last.at + 1 - last.piece.start})
		}
	}
	return quoted, markers
}

// Retype gives paragraphs other text, and returns the new content of their parts. As in
// any edit, only the words that differ are rewritten.
func (d *Document) Retype(text string, paragraphs ...*Paragraph) (map[string][]byte, error) {
	for _, p := range paragraphs {
		old, at := tokenize(p.Text()), p.all()[0].start
		for i := range old {
			old[i].flow, old[i].start, old[i].end = p.flow, at, at+len(old[i].text)
			at = old[i].end
		}
		if err := (passage{old: old}).apply(diff(old, tokenize(text))); err != nil {
			return nil, err
		}
	}
	return d.changes()
}
