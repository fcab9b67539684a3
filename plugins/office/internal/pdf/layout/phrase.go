package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/fonts"
)

// A phrase is words with no more than spaces between them: a line of a column or of a cell.
type phrase struct {
	Box          // As high as its largest word.
	words []Word // in reading order
	text  string // as Markdown
	index int    // in the order of drawing, until a column moves it
}

// A gap wider than cellGap may divide two cells, and one wider than phraseGap is seldom a space.
const (
	phraseGap = 0.8
	cellGap   = 0.4
)

func (p *phrase) baseline() float64 { return Word{Box: p.Box}.baseline() }

// withoutOverprint drops the copies of words that are drawn again to look bold or to cast a shadow.
func withoutOverprint(words []Word) []Word {
	const neighbours = 8 // bounds the search on a page that repeats one word
	last, before := make(map[string]int, len(words)), make([]int, 1, len(words)+1)
	kept := words[:0]
next:
	for _, w := range words {
		slack := min(w.width(), w.height()) / 3
		for i, n := last[w.Text], 0; i > 0 && n < neighbours; i, n = before[i], n+1 {
			if o := kept[i-1]; math.Abs(o.Left-w.Left) < slack && math.Abs(o.Top-w.Top) < slack {
				continue next
			}
		}
		kept, before = append(kept, w), append(before, last[w.Text])
		last[w.Text] = len(kept)
	}
	return kept
}

// phrasesOf joins words that are drawn one after the other, so that text which
// overlaps other text stays apart from it.
func phrasesOf(words []Word, rules Rules) []*phrase {
	var phrases []*phrase
	for len(words) > 0 {
		if len(words) > 1 && isDropCap(words[0], words[1]) {
			words[0].Bottom, words[0].Top, words[0].Right = words[1].Bottom, words[1].Top, words[1].Left
		}
		n, box := 1, words[0].Box
		for ; n < len(words) && goesOn(box, words, n, rules); n++ {
			box = box.with(words[n].Box)
		}
		phrases, words = append(phrases, newPhrase(inPlace(words[:n:n]))), words[n:]
	}
	return phrases
}

// isDropCap reports whether a word is a large first letter that hangs down beside the lines after its own.
func isDropCap(w, next Word) bool {
	em := next.height()
	return w.height() > 2*em && utf8.RuneCountInString(w.Text) == 1 && unicode.IsUpper(firstRune(w.Text)) &&
		math.Abs(next.Left-w.Right) < em && next.Bottom > w.baseline() && next.Bottom < w.Top
}

// inPlace moves back the words that are drawn into a space left for them, as a decimal point may be.
func inPlace(words []Word) []Word {
	if slices.ContainsFunc(words, func(w Word) bool { return IsRightToLeft(w.Text) }) {
		return inOrderOfReading(words)
	}
	for i := range words {
		for j := i; j > 0 && words[j].width() > 0 && words[j].midX() < words[j-1].Left; j-- {
			words[j-1], words[j] = words[j], words[j-1]
		}
	}
	return words
}

// inOrderOfReading sorts the words of a line that has some from right to left. It goes by
// where they stand, since PDFium turns round the words that run against a line's direction.
func inOrderOfReading(words []Word) []Word {
	slices.SortStableFunc(words, func(a, b Word) int { return cmp.Compare(a.midX(), b.midX()) })
	var line []rune // One character stands for each word.
	at := map[int]Word{}
	for i, w := range words {
		if i > 0 && words[i-1].gap(w.Box) > 0.12*w.height() {
			line = append(line, ' ')
		}
		at[len(line)] = w
		line = append(line, firstRune(w.Text[max(strings.IndexFunc(w.Text, unicode.IsLetter), 0):]))
	}
	words = words[:0]
	link := Joined
	for _, i := range fonts.ReadingOrder(line) {
		w, ok := at[i]
		if !ok {
			link = Spaced
			continue
		}
		w.Link, w.relinked, link = link, true, Joined
		words = append(words, w)
	}
	return words
}

// with widens a box of text for more text, and keeps the height of the larger.
func (b Box) with(o Box) Box {
	both := b.Union(o)
	if o.height() > 1.05*b.height() {
		b = o
	}
	return Box{both.Left, both.Right, b.Bottom, b.Top}
}

// level reports whether two boxes of text stand on one line. Text that is raised
// or lowered is close to its neighbour, unlike that of a cell which is set higher.
func level(a, b Box) bool {
	small, large := min(a.height(), b.height()), max(a.height(), b.height())
	shift := math.Abs(Word{Box: a}.baseline() - Word{Box: b}.baseline())
	near := a.gap(b) < large/5 || small < 0.92*large && a.gap(b) < cellGap*large
	return shift < small/4 || near && shift < 0.62*large && small > 0.42*large
}

// goesOn reports whether word i belongs to the phrase before it.
func goesOn(sofar Box, words []Word, i int, rules Rules) bool {
	last, w := words[i-1], words[i]
	if last.Askew || w.Askew || !level(sofar, w.Box) && math.Abs(last.baseline()-w.baseline()) > w.height()/20 {
		return false
	}
	em := max(sofar.height(), w.height())
	gap := sofar.gap(w.Box) / em
	around := words[max(i-2, 0):min(i+2, len(words))]
	switch {
	case gap > 0.08 && crossed(rules.down, min(sofar.Right, w.Right)-0.5, max(sofar.Left, w.Left)+0.5, w.midY()):
		return false
	case gap > phraseGap:
		return gap < 2 && isJustified(around, last.gap(w.Box)) && count(around, func(w Word) bool { return unicode.IsLower(firstRune(w.Text)) }) > 1
	case IsRightToLeft(last.Text) || IsRightToLeft(w.Text):
		return true
	case w.Left < last.Left-em/10 && w.Link != Joined, w.Left < last.Right-em/2 && w.Link == Spaced:
		return false
	case gap < cellGap || isTyped(last, w):
		return true
	case unicode.IsDigit(lastRune(last.Text)) && isNumber(w.Text):
		return false
	}
	return strings.ContainsRune(".,:;?!", lastRune(last.Text)) || isWide(lastRune(last.Text)) || isJustified(around, last.gap(w.Box))
}

// isJustified reports whether a wide gap among some words is a space that is stretched like the one next to it.
func isJustified(words []Word, gap float64) bool {
	same := 0
	for i := 1; i < len(words); i++ {
		if math.Abs(words[i-1].gap(words[i].Box)-gap) < gap/20 {
			same++
		}
	}
	return same > 1
}

// isTyped reports whether the gap between two words is one space of a font whose characters are all as wide.
func isTyped(a, b Word) bool {
	return math.Abs(a.gap(b.Box)-a.width()/float64(utf8.RuneCountInString(a.Text))) < a.height()/200
}

func newPhrase(words []Word) *phrase {
	p := &phrase{Box: words[0].Box, words: words, index: words[0].index}
	for _, w := range words {
		p.Box, p.index = p.with(w.Box), min(p.index, w.index)
	}
	var text markdown.Line
	var before markdown.Style
	run := make([]byte, 0, 128) // in that style
	base := p.Box
	for i, w := range words {
		style := markdown.Style{Strike: w.struck}
		shift := (w.baseline() - Word{Box: base}.baseline()) / base.height()
		smaller := w.height() < 0.92*base.height()
		style.Superscript = shift > 0.25 || smaller && shift > 0.15
		style.Subscript = shift < -0.18 || smaller && shift < -0.06
		moved := style.Superscript || style.Subscript
		if !moved && !smaller {
			base = w.Box
		}
		if i > 0 && spaceBefore(words, i, moved || before.Superscript || before.Subscript) {
			run = append(run, ' ')
		}
		if style != before {
			text.Add(string(run), before)
			run = run[:0]
		}
		run, before = append(run, w.Text...), style
	}
	text.Add(string(run), before)
	p.text = text.Take()
	return p
}

// spaceBefore believes the file, except beside raised or lowered text and where characters stand far apart.
func spaceBefore(words []Word, i int, moved bool) bool {
	last, w := words[i-1], words[i]
	em := max(last.height(), w.height())
	gap := last.gap(w.Box) / em
	switch {
	case w.relinked:
		return w.Link == Spaced
	case w.index != last.index+1 || w.Link == Unknown || moved:
		return gap > 0.15
	case w.Link == Spaced:
		return true
	case i > 1 && last.Link == Joined && unicode.IsDigit(lastRune(last.Text)) && unicode.IsDigit(firstRune(w.Text)):
		return gap > 0.15+max(words[i-2].gap(last.Box)/em, 0) // Spaced-out figures are still one number.
	}
	return gap > cellGap
}

// length counts words, of which scripts without spaces have one in two characters.
func (p *phrase) length() int {
	wide := 0
	for _, r := range p.text {
		if isWide(r) {
			wide++
		}
	}
	return 1 + strings.Count(p.text, " ") + wide/2
}

func isWide(r rune) bool { return r >= 0x2E80 && r < 0xA000 || r >= 0xFF00 && r < 0xFFA0 }

// IsRightToLeft reports whether a text has a letter of Hebrew, Arabic or their like.
func IsRightToLeft(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r >= 0x590 && r <= 0x8FF })
}

// isNumber also holds for dates, amounts and their like.
func isNumber(text string) bool {
	return !strings.ContainsFunc(text, unicode.IsLetter) && strings.ContainsFunc(text, unicode.IsDigit)
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
