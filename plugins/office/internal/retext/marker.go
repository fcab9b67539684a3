package retext

import (
	"regexp"
	"slices"
	"strings"
)

// markerLength is how much of a line reading put in front of a paragraph: heading
// marks, a list's number, or a label such as "Notes:".
func markerLength(line string, places []place) int {
	first := slices.IndexFunc(places, func(p place) bool { return p.piece != nil })
	switch {
	case first < 0:
		return 0
	case places[first].piece.isMark():
		return first + 1
	}
	return strings.LastIndexAny(line[:first], blank) + 1
}

var counter = regexp.MustCompile(`\pN+|\b(?:[a-zA-Z]|[ivxlc]+|[IVXLC]+)\b|[一二三四五六七八九十百]+`)

// Shape is the same for the markers of one list, whatever their numbers.
func Shape(marker string) string {
	return counter.ReplaceAllStringFunc(strings.Join(strings.Fields(marker), " "), func(number string) string {
		if class(rune(number[0])) == '0' {
			return "1"
		}
		if number != strings.ToLower(number) {
			return "A"
		}
		return "a"
	})
}

// oldMarker gives the token for a quoted line's marker, if it has one, and its
// length. An empty cell gets one too, as a place for new text.
func (q *quotation) oldMarker(indent, line string, places []place, inCell bool) ([]token, int) {
	length := markerLength(line, places)
	if length == 0 {
		return nil, 0
	}
	first := places[slices.IndexFunc(places, func(p place) bool { return p.piece != nil })]
	p := first.piece.paragraph
	t := token{key: key{kind: marker, text: indentOf(indent, line, inCell) + Shape(line[:length])}, flow: p.flow, start: first.at, end: first.at}
	if first.piece.Object && first.piece.Node != nil {
		t.object = first.piece
	}
	switch {
	case strings.TrimSpace(t.text) == "" && !first.piece.isMark():
		return nil, length
	case strings.TrimSpace(t.text) == "":
		t.key = key{kind: space}
	case strings.TrimSpace(p.flow.text.String()[p.all()[0].start:first.at]) == "":
		t.paragraph, p.marked = p, true
		q.markers = append(q.markers, t)
	}
	return []token{t}, length
}

func indentOf(indent, line string, inCell bool) string {
	if inCell {
		line = strings.TrimPrefix(line, " ")
	}
	return indent + line[:len(line)-len(strings.TrimLeft(line, blank))]
}

var (
	markdownMarker = regexp.MustCompile(`^\s*(#{1,6}|[-+*>]|\d{1,9}[.)])\s`)
	field          = regexp.MustCompile(`\S+`)
)

// newMarker is like oldMarker for a new line. Its marker asks for a paragraph like
// the quoted one whose marker suits best.
func (q *quotation) newMarker(indent, line string, inCell bool) ([]token, int) {
	indent = indentOf(indent, line, inCell)
	var best token
	length := 0
	for _, m := range q.markers {
		wanted := strings.TrimLeft(m.text, blank)
		fields := field.FindAllStringIndex(line, strings.Count(wanted, " ")+1)
		if fields == nil {
			continue
		}
		end := fields[len(fields)-1][1]
		if Shape(line[:end]) == wanted && (end > length || end == length && best.text != indent+wanted && m.text == indent+wanted) {
			best, length = m, end
		}
	}
	if length > 0 {
		return []token{{key: best.key, paragraph: best.paragraph}}, length
	}
	if m := markdownMarker.FindString(line); m != "" && !inCell {
		return []token{{key: key{kind: marker, text: indent + Shape(m)}}}, len(m)
	}
	return nil, 0
}
