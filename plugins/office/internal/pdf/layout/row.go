package layout

import (
	"cmp"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A row is the phrases on one baseline, from the left. It is never empty.
type row []*phrase

func (r row) box() Box {
	box := r[0].Box
	for _, p := range r {
		box = box.Union(p.Box)
	}
	return box
}

func (r row) em() float64       { return r[0].height() }
func (r row) baseline() float64 { return r[0].baseline() }

// rowsOf sorts phrases into rows, from the top.
func rowsOf(phrases []*phrase) []row {
	phrases = slices.Clone(phrases)
	slices.SortStableFunc(phrases, func(a, b *phrase) int { return cmp.Compare(b.baseline(), a.baseline()) })
	var rows []row
	for len(phrases) > 0 {
		n, first := 1, phrases[0]
		for n < len(phrases) && first.baseline()-phrases[n].baseline() < 0.35*min(first.height(), phrases[n].height()) {
			n++
		}
		r := row(phrases[:n:n])
		slices.SortStableFunc(r, func(a, b *phrase) int { return cmp.Compare(a.Left, b.Left) })
		rows, phrases = append(rows, r), phrases[n:]
	}
	return rows
}

// mendedPhrases joins the parts of a phrase that are not drawn one after the
// other, an item to its bullet, and an amount to the currency sign at the far side of its cell.
func mendedPhrases(phrases []*phrase, rules Rules) []*phrase {
	if len(phrases) > maxPhrases {
		return phrases
	}
	slices.SortStableFunc(phrases, func(a, b *phrase) int { return cmp.Compare(a.Left, b.Left) })
	var mended []*phrase
	ends := map[int][]int{} // which of mended are at each height
	for _, p := range phrases {
		const step = 8
		height, nearest := int(p.baseline()/step), -1
		for h := height - 1; h <= height+1; h++ {
			for _, i := range ends[h] {
				if level(mended[i].Box, p.Box) && (nearest < 0 || mended[i].Right > mended[nearest].Right) {
					nearest = i
				}
			}
		}
		if nearest >= 0 && belongTogether(mended[nearest], p, rules) {
			mended[nearest] = newPhrase(inPlace(slices.Concat(mended[nearest].words, p.words)))
		} else {
			ends[height], mended = append(ends[height], len(mended)), append(mended, p)
		}
	}
	return mended
}

func belongTogether(left, right *phrase, rules Rules) bool {
	em := max(left.height(), right.height())
	gap, aligned := (right.Left-left.Right)/em, math.Abs(left.baseline()-right.baseline()) < em/6
	switch {
	case left.words[0].Askew || right.words[0].Askew:
		return false
	case gap < -0.2: // It may fill a space.
		return !slices.ContainsFunc(left.words, func(a Word) bool {
			return slices.ContainsFunc(right.words, func(b Word) bool { return a.gap(b.Box) < -0.2*em })
		})
	case crossed(rules.down, left.Right-1, right.Left+1, right.midY()):
		return false
	case utf8.RuneCountInString(left.text) == 1 && unicode.Is(unicode.Sc, firstRune(left.text)):
		return aligned && gap < 8 && (isNumber(right.text) || unicode.Is(unicode.Pd, firstRune(right.text)))
	case isMarker(left.text) && !isNumber(right.text) && right.length() > 2:
		return gap < 2.5
	case gap < 0.15 && min(left.length(), right.length()) > 3: // These are two texts that touch.
		return false
	}
	return gap < 0.2 && min(left.height(), right.height()) < 0.92*em || aligned && gap < 0.35
}

// linesOf gives the lines of a row that is in no table. Phrases that are far
// apart stay together if they are drawn together, or are a label and its value.
func linesOf(r row) []line {
	var lines []line
	for _, part := range split(r, func(a, b *phrase) bool {
		drawnTogether := b.words[0].index == a.words[len(a.words)-1].index+1 || a.words[0].index == b.words[len(b.words)-1].index+1
		near := math.Abs(a.gap(b.Box)) < 1.5*min(a.height(), b.height()) && min(a.length(), b.length()) <= 3
		return !drawnTogether && !near && (len(r) > 2 || !isNumber(b.text) && lastRune(a.text) != ':')
	}) {
		lines = append(lines, lineOf(part))
	}
	return lines
}

func lineOf(r row) line {
	first := slices.MinFunc(r, func(a, b *phrase) int { return cmp.Compare(a.index, b.index) })
	return line{Box: r.box(), text: r.text(), index: first.index}
}

func (r row) text() string {
	if len(r) > 1 && slices.ContainsFunc(r, func(p *phrase) bool { return IsRightToLeft(p.text) }) {
		r = slices.SortedFunc(slices.Values(r), func(a, b *phrase) int { return cmp.Compare(a.words[0].index, b.words[0].index) })
	}
	text := r[0].text
	for _, p := range r[1:] {
		text += " " + p.text
	}
	return text
}
