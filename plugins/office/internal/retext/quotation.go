package retext

import (
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/sdk"
)

// A quotation is lines of a transcript that are to be replaced by other Markdown.
type quotation struct {
	text   []byte
	places []place // one for each byte

	// What the old lines teach about the new: the marks for raised and lowered text
	// that are in use, the markers, and the tokens of each line.
	signs   string
	markers []token
	known   map[string][]token
	// unmarked holds the first word of each old line without a marker, by its count.
	unmarked map[int]string
	count    int
}

func (q *quotation) add(text string, places []place) {
	q.text, q.places = append(q.text, text...), append(q.places, places...)
}

// replace notes the splices. What reading adds and an edit cannot change, such as
// the borders of cells, must be in the new text too. An object that is not is removed.
func (q *quotation) replace(replacement, quoted string) error {
	q.known, q.unmarked, q.signs = map[string][]token{}, map[int]string{}, q.signsIn(quoted)
	old := q.tokenize(string(q.text), q.places)
	fresh := q.tokenize(replacement, nil)
	placeGaps(old)
	var before *Piece
	for {
		start := slices.IndexFunc(old, token.fixed)
		if start < 0 {
			return applyChecked(passage{old, before, nil}, fresh)
		}
		fixed := fixedStretch(old[start:])
		object := fixed[0].object
		if object != nil && object.Node == nil {
			object = nil
		}
		// The text before it can look the same.
		found := occurrences(fresh, fixed, len(occurrences(old[:start], fixed, start))+1)
		if object != nil && len(occurrences(fresh, fixed, len(fresh))) < len(occurrences(old, fixed, len(old))) {
			// One of several that look alike is removed. It is this one if it is in the stretch that changes.
			if ends := sameEnds(old, fresh); start+len(fixed) > ends[0].length {
				if found = occurrences(fresh[ends[0].length:ends[1].after], fixed, 1); found != nil {
					return sdk.Errorf(sdk.InvalidArgument, "it is not clear which %s is to be removed", join(fixed)).WithHint("remove it in an edit of its own")
				}
			}
		}
		switch {
		case found != nil:
			at := found[len(found)-1]
			if err := applyChecked(passage{old[:start], before, object}, fresh[:at]); err != nil {
				return err
			}
			before, old, fresh = object, old[start+len(fixed):], fresh[at+len(fixed):]
		case object == nil || strings.Count(join(fresh), fixed[0].text) >= strings.Count(join(old), fixed[0].text):
			return cannotChange(fixed) // It is altered rather than removed.
		default:
			object.splice(nil, false)
			old = slices.Concat(old[:start], old[start+len(fixed):])
		}
	}
}

// occurrences finds up to so many.
func occurrences(tokens, wanted []token, most int) []int {
	var found []int
	for at := 0; at+len(wanted) <= len(tokens) && len(found) < most; at++ {
		if slices.EqualFunc(wanted, tokens[at:at+len(wanted)], sameText) {
			found = append(found, at)
		}
	}
	return found
}

// fixedStretch is the border, the object or the other words that the tokens start with.
func fixedStretch(tokens []token) []token {
	end := 1
	for i, t := range tokens {
		if t.flow != nil || t.kind > space || t.object != tokens[0].object {
			break
		}
		if t.kind == word {
			end = i + 1
		}
	}
	return tokens[:end]
}

func (t token) fixed() bool { return t.flow == nil && (t.kind == word || t.kind == border) }

func sameText(a, b token) bool { return a.kind == b.kind && a.text == b.text }

func cannotChange(tokens []token) error {
	if tokens[0].kind == border {
		return sdk.Errorf(sdk.InvalidArgument, "edit_file cannot add or remove a table's rows or cells").
			WithHint(`edit_document adds and deletes rows; here keep each |, and write \| for one in a cell's text`)
	}
	return sdk.Errorf(sdk.InvalidArgument, "%q is not text that can be edited", join(tokens)).WithHint("keep it in new_string, or leave it out of old_string")
}

func applyChecked(p passage, fresh []token) error {
	hunks := diff(p.old, fresh)
	for _, h := range hunks {
		for _, t := range h.tokens {
			switch {
			case t.kind == border:
				return cannotChange([]token{t})
			case t.style.Link != "" && !slices.ContainsFunc(p.old[max(h.start-1, 0):min(h.end+1, len(p.old))], func(old token) bool { return old.style.Link == t.style.Link }):
				return sdk.Errorf(sdk.InvalidArgument, "edit_file cannot add a link, move one or change its address").WithHint("write the address as text")
			case t.kind == marker && t.paragraph == nil:
				return sdk.Errorf(sdk.InvalidArgument, "a line of new_string starts with a heading mark or list marker that no line of old_string has").
					WithHint(`use edit_document, quote a line of that kind too, or put \ before the sign to write it as text`)
			}
		}
	}
	return p.apply(hunks)
}

// signsIn is those of ^ and _ that are quoted, and are nowhere part of the text.
func (q *quotation) signsIn(quoted string) string {
	signs := ""
	for _, sign := range []string{"^", "_"} {
		marked, literal := false, false
		for i, p := range q.places {
			if p.isText() {
				literal = literal || q.text[i] == sign[0] && len(markdown.Scan(string(q.text[i:min(i+8, len(q.text))]), sign)[0].Text) < min(8, len(q.text)-i)
				marked = marked || sign == "^" && p.piece.Style.Superscript || sign == "_" && p.piece.Style.Subscript
			}
		}
		if marked && !literal && strings.Contains(quoted, sign) {
			signs += sign
		}
	}
	return signs
}

// placeGaps finds the white space that is not shown as it is stored: it is what
// lies between its neighbours.
func placeGaps(tokens []token) {
	for i := 1; i+1 < len(tokens); i++ {
		before, t, after := tokens[i-1], &tokens[i], tokens[i+1]
		if after.kind == marker && after.flow == nil && i+2 < len(tokens) {
			after = tokens[i+2]
		}
		for _, n := range []*token{&before, &after} {
			if n.object != nil {
				n.flow, n.start, n.end = n.object.paragraph.flow, n.object.start, n.object.start
			}
		}
		if t.flow == nil && t.object == nil && (t.isBreak() || t.kind == space) && before.flow != nil && before.flow == after.flow && before.end <= after.start {
			t.flow, t.start, t.end = before.flow, before.end, after.start
		}
	}
}

var (
	lineBreak = regexp.MustCompile(`[ \t]*\n[ \t\n]*`)
	// cellBreak also matches escapes, to pass over them.
	cellBreak = regexp.MustCompile(`\\[|<]|\||<br>`)
)

// tokenize cuts Markdown at its lines and cells. Places is nil for new text.
func (q *quotation) tokenize(text string, places []place) []token {
	var tokens []token
	start, indent, inRow := 0, "", false
	q.count = 0
	for _, m := range append(lineBreak.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		part := func(from, to int, inCell bool) {
			var own []place
			if places != nil {
				own = places[from:to]
			}
			found := q.line(indent, text[from:to], own, inCell)
			if last := len(tokens) - 1; last >= 0 && tokens[last].text == "\n" && indent != "" && len(found) > 0 && found[0].kind != marker {
				tokens[last].kind = wrap
			}
			tokens, indent = append(tokens, found...), ""
		}
		line := text[start:m[0]]
		if inRow = inRow || strings.HasPrefix(line, "|"); inRow {
			from := start
			for _, c := range cellBreak.FindAllStringIndex(line, -1) {
				if sign := line[c[0]:c[1]]; sign[0] != '\\' {
					part(from, start+c[0], true)
					t := token{key: key{kind: border, text: "|"}}
					if sign != "|" {
						t.key = key{kind: newline, text: "\n"}
					}
					tokens, from = append(tokens, t), start+c[1]
				}
			}
			start = from
		}
		part(start, m[0], inRow)
		inRow = inRow && !strings.HasSuffix(line, "|") // A long row is wrapped.
		if gap := text[m[0]:m[1]]; gap != "" {
			tokens = append(tokens, token{key: key{kind: newline, text: strings.Repeat("\n", min(strings.Count(gap, "\n"), 2))}})
			start, indent = m[1], gap[strings.LastIndexByte(gap, '\n')+1:]
		}
	}
	return tokens
}

// line gives the tokens of a line, or of one in a cell.
func (q *quotation) line(indent, text string, places []place, inCell bool) []token {
	// In a cell, text that looks like a marker is not escaped. It is still text if it was in this place before.
	first, _, _ := strings.Cut(strings.TrimLeft(text, blank), " ")
	q.count++
	literal := places == nil && inCell && q.unmarked[q.count] == first
	if known, ok := q.known[indent+text]; ok && places == nil && strings.Trim(text, blank) != "" {
		return known
	}
	var tokens []token
	var length int
	if places != nil {
		if tokens, length = q.oldMarker(indent, text, places, inCell); tokens == nil {
			q.unmarked[q.count] = first
		}
	} else if !literal {
		tokens, length = q.newMarker(indent, text, inCell)
	}
	length = len(text) - len(strings.TrimLeft(text[length:], blank))
	for _, s := range markdown.Scan(strings.TrimRight(text[length:], blank), q.signs) {
		at := length + s.End - len(s.Text)
		for _, t := range tokenize(s.Text) {
			if t.style = s.Style; places != nil {
				t.locate(places[at : at+len(t.text)])
			}
			tokens, at = append(tokens, t), at+len(t.text)
		}
	}
	if places != nil {
		q.known[indent+text] = tokens
	}
	return tokens
}

func (t *token) locate(places []place) {
	first, last := places[0], places[len(places)-1]
	if first.piece != nil && first.piece.Object {
		t.object = first.piece
	}
	if first.isText() && last.isText() && first.piece.paragraph.flow == last.piece.paragraph.flow {
		t.flow, t.start, t.end = first.piece.paragraph.flow, first.at, last.at+1
	}
}
