package retext

import (
	"slices"
	"sort"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// A transcript is a document's Markdown, with the way back to where its text is stored.
type transcript struct {
	text    string
	origins []markdown.Origin
	sources []*Piece
}

func (d *Document) transcript(tagged string) *transcript {
	texts := make([]string, 1, len(d.sources)+1)
	for _, piece := range d.sources {
		texts = append(texts, piece.Text)
	}
	t := &transcript{sources: d.sources}
	t.text, t.origins = markdown.Trace(tagged, texts)
	// Text outside any paragraph is read, but not stored as a flow.
	t.origins = slices.DeleteFunc(t.origins, func(o markdown.Origin) bool { return d.sources[o.Source-1].paragraph == nil })
	return t
}

// A place is a byte of a piece. The piece is nil for a byte that only reading
// adds, unless that byte stands right before an empty paragraph: then it is the mark.
type place struct {
	piece *Piece
	at    int // in the flow's text
}

func (p place) isText() bool { return p.piece != nil && !p.piece.isMark() && !p.piece.Object }

// places has one for each byte from start up to end.
func (t *transcript) places(start, end int) []place {
	places := make([]place, end-start)
	first := sort.Search(len(t.origins), func(i int) bool { return t.origins[i].At+t.origins[i].Length > start })
	for _, o := range t.origins[first:] {
		piece := t.sources[o.Source-1]
		if o.At > end {
			break
		}
		if piece.isMark() {
			places[o.At-1-start] = place{piece, piece.start}
		}
		for at := max(o.At, start); at < min(o.At+o.Length, end); at++ {
			if places[at-start] = (place{piece, piece.start}); !piece.Object {
				places[at-start].at += o.Start + at - o.At
			}
		}
	}
	return places
}

// find gives the matches of old text that quotes Markdown. It gives none if the
// matches in the plain text, of which there are so many, will do as well.
func (t *transcript) find(old pattern, plain int, all bool) [][]int {
	var marked, editable, objects, others [][]int
	for _, bounds := range old.find(t.text) {
		start, end := bounds[0], bounds[len(bounds)-1]
		if start > 0 && t.text[start-1] == '\\' && !t.places(start-1, start)[0].isText() {
			others = append(others, bounds) // It starts inside an escape.
			continue
		}
		var text, notation bool
		for i, p := range t.places(start, end) {
			visible := !strings.ContainsRune(blank, rune(t.text[start+i]))
			text, notation = text || p.piece != nil && !p.piece.Object && (visible || p.piece.isMark()), notation || !p.isText() && visible
		}
		if !text {
			if t.places(start, start+1)[0].piece != nil {
				objects = append(objects, bounds)
			}
			others = append(others, bounds)
			continue
		}
		if editable = append(editable, bounds); notation {
			marked = append(marked, bounds)
		}
	}
	switch {
	case marked != nil || plain == 0 && editable != nil || plain > 1 && len(editable) == 1 && !all:
		return editable
	case plain > 0:
		return nil
	case objects != nil:
		return objects
	}
	return others
}

// replace widens the matches to whole lines, since only there can Markdown be told from text.
func (t *transcript) replace(old pattern, matches [][]int, replacement string) error {
	for len(matches) > 0 {
		var q quotation
		var changed strings.Builder
		at := t.lineStart(matches[0][0])
		for end := at; len(matches) > 0 && (q.text == nil || matches[0][0] <= end); matches = matches[1:] {
			bounds := matches[0]
			q.add(t.text[at:bounds[0]], t.places(at, bounds[0]))
			changed.WriteString(t.text[at:bounds[0]] + replacement)
			for i, token := range old.tokens {
				if token.isBreak() { // as it was quoted, to compare with the new text
					q.add(token.text, make([]place, len(token.text)))
				} else {
					q.add(token.text, t.places(bounds[i], bounds[i+1]))
				}
			}
			at = bounds[len(bounds)-1]
			end = t.lineEnd(at)
		}
		end := t.lineEnd(at)
		q.add(t.text[at:end], t.places(at, end))
		if err := q.replace(changed.String()+t.text[at:end], join(old.tokens)); err != nil {
			return err
		}
	}
	return nil
}

// lineStart leaves out a marker, or the part of one, that is not quoted.
func (t *transcript) lineStart(at int) int {
	start := strings.LastIndexByte(t.text[:at], '\n') + 1
	if t.text[at] == '\n' {
		return at
	}
	line := t.text[start:t.lineEnd(at+1)]
	if strings.HasPrefix(line, "| ") {
		return start
	}
	return min(start+markerLength(line, t.places(start, start+len(line))), at)
}

func (t *transcript) lineEnd(at int) int {
	if t.text[at-1] == '\n' {
		return at
	}
	line, _, _ := strings.Cut(t.text[at:], "\n")
	return at + len(line)
}
