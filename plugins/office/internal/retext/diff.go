package retext

import (
	"slices"
	"strings"
)

// A hunk puts new tokens in the place of the old ones from start up to end.
type hunk struct {
	start, end int
	tokens     []token
}

// An anchor pairs up so many tokens of the old text and of the new.
type anchor struct{ before, after, length int }

// diff finds the hunks that turn one list of tokens into another. It pairs up the
// lines that stay, so that each keeps its paragraph, then the check boxes and
// the links, and then the words.
func diff(before, after []token) []hunk {
	return refine(before, hunk{0, len(before), after}, sameLines, checkBoxes, sameLinks, sameEnds, sameWords, sameEnds, counterparts)
}

// refine cuts a hunk at the anchors that each pairing finds, one after the other.
func refine(before []token, h hunk, pairings ...func(before, after []token) []anchor) []hunk {
	old := before[h.start:h.end]
	switch {
	case slices.EqualFunc(old, h.tokens, same):
		return nil
	case len(pairings) == 0 || len(old) == 0 || len(h.tokens) == 0:
		return []hunk{h}
	}
	var hunks []hunk
	from, to := h.start, 0
	for _, a := range pairings[0](old, h.tokens) {
		hunks = append(hunks, refine(before, hunk{from, h.start + a.before, h.tokens[to:a.after]}, pairings[1:]...)...)
		from, to = h.start+a.before+a.length, a.after+a.length
		hunks = append(hunks, refine(before, hunk{h.start + a.before, from, h.tokens[a.after:to]})...)
	}
	return append(hunks, refine(before, hunk{from, h.end, h.tokens[to:]}, pairings[1:]...)...)
}

func same(a, b token) bool { return a.key == b.key }

// A span is the tokens from start up to end.
type span struct{ start, end int }

func sameLines(before, after []token) []anchor {
	lines := func(tokens []token) []span {
		var found []span
		for start, i := 0, 0; i <= len(tokens); i++ {
			if i == len(tokens) || tokens[i].isBreak() {
				if start < i {
					found = append(found, span{start, i})
				}
				start = i + 1
			}
		}
		return found
	}
	return common(before, after, lines(before), lines(after))
}

// checkBoxes pairs each box with its like, ticked or not.
func checkBoxes(before, after []token) []anchor {
	isBox := func(t token) bool { return t.kind == word && strings.ContainsAny(t.text, "☐☑☒") }
	a, b := spans(before, isBox), spans(after, isBox)
	var found []anchor
	for i := 0; len(a) == len(b) && i < len(a); i++ {
		found = append(found, anchor{a[i].start, b[i].start, 1})
	}
	return found
}

// sameLinks pairs up the starts and the ends of links, so that text stays on its side of them.
func sameLinks(before, after []token) []anchor {
	links := func(tokens []token) []span {
		var found []span
		for i, t := range tokens {
			switch {
			case t.style.Link == "":
			case i > 0 && tokens[i-1].style.Link == t.style.Link:
				found[len(found)-1].end++
			default:
				found = append(found, span{i, i + 1})
			}
		}
		return found
	}
	var found []anchor
	rest := links(before)
	for _, b := range links(after) {
		if at := slices.IndexFunc(rest, func(a span) bool { return before[a.start].style.Link == after[b.start].style.Link }); at >= 0 {
			found, rest = append(found, anchor{rest[at].start, b.start, 0}, anchor{rest[at].end, b.end, 0}), rest[at+1:]
		}
	}
	return found
}

func sameEnds(before, after []token) []anchor {
	start, end, most := 0, 0, min(len(before), len(after))
	for start < most && same(before[start], after[start]) {
		start++
	}
	for start+end < most && same(before[len(before)-1-end], after[len(after)-1-end]) {
		end++
	}
	return []anchor{{0, 0, start}, {len(before) - end, len(after) - end, end}}
}

// sameWords pairs up the tokens that stay. When a long text is mostly rewritten,
// the words that recur do so by chance, and only its breaks and markers are kept.
func sameWords(before, after []token) []anchor {
	counts := func(t token) bool { return t.kind != space }
	found := common(before, after, spans(before, counts), spans(after, counts))
	if len(before) > 16 && len(found)*6 < len(before) {
		counts = func(t token) bool { return t.kind > space }
		return common(before, after, spans(before, counts), spans(after, counts))
	}
	return found
}

// counterparts lets each token of a short change take the formatting of the one
// that it replaces, as from "1st" to "2nd".
func counterparts(before, after []token) []anchor {
	var found []anchor
	for i := 0; len(before) == len(after) && len(before) <= 3 && i < len(before); i++ {
		found = append(found, anchor{i, i, 1})
	}
	return found
}

// common is the longest common subsequence of two lists of spans, or nothing if
// finding it would take long.
func common(before, after []token, a, b []span) []anchor {
	if len(a)*len(b) > 4<<20 {
		return nil
	}
	equal := func(i, j int) bool {
		return slices.EqualFunc(before[a[i].start:a[i].end], after[b[j].start:b[j].end], same)
	}
	width := len(b) + 1
	lengths := make([]uint16, (len(a)+1)*width)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if equal(i, j) {
				lengths[i*width+j] = lengths[(i+1)*width+j+1] + 1
			} else {
				lengths[i*width+j] = max(lengths[(i+1)*width+j], lengths[i*width+j+1])
			}
		}
	}
	var found []anchor
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case equal(i, j):
			found = append(found, anchor{a[i].start, b[j].start, a[i].end - a[i].start})
			i, j = i+1, j+1
		case lengths[(i+1)*width+j] >= lengths[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return found
}

// spans has one for each token that counts.
func spans(tokens []token, counts func(token) bool) []span {
	var found []span
	for i, t := range tokens {
		if counts(t) {
			found = append(found, span{i, i + 1})
		}
	}
	return found
}
