// Package layout finds the lines, columns and tables of a page from where its
// words stand, and gives them as Markdown.
//
// Lengths are in points, with the origin at the bottom left. Thresholds are in
// ems: multiples of the size of the text that they apply to.
package layout

import (
	"cmp"
	"slices"
)

// Box is an upright rectangle.
type Box struct{ Left, Right, Bottom, Top float64 }

func (b Box) width() float64  { return b.Right - b.Left }
func (b Box) height() float64 { return b.Top - b.Bottom }
func (b Box) midX() float64   { return (b.Left + b.Right) / 2 }
func (b Box) midY() float64   { return (b.Bottom + b.Top) / 2 }

// Union is the smallest box around both.
func (b Box) Union(o Box) Box {
	return Box{min(b.Left, o.Left), max(b.Right, o.Right), min(b.Bottom, o.Bottom), max(b.Top, o.Top)}
}

func (b Box) sharesColumn(o Box) bool { return b.Left < o.Right && o.Left < b.Right }

// gap is the room between two boxes from side to side, and negative where they overlap.
func (b Box) gap(o Box) float64 { return max(o.Left-b.Right, b.Left-o.Right) }

func (b Box) holds(x, y float64) bool {
	return b.Left <= x && x <= b.Right && b.Bottom <= y && y <= b.Top
}

// Word is text on one baseline, in one size, with no space in it. It may be as little as one character.
type Word struct {
	Text string
	// Box reaches from [Descent] under the baseline to one em above that.
	Box
	// Link tells how it follows the word that was drawn before it.
	Link Link
	// Askew marks text that does not run across the page. It may hold spaces,
	// and its box is the room that it takes.
	Askew bool

	index  int // in the order of drawing
	struck bool
	// relinked is set if Link is about the word that is read before it.
	relinked bool
}

// Descent is how far, in ems, the box of a word reaches under its baseline.
const Descent = 0.2

func (w Word) baseline() float64 { return w.Bottom + Descent*w.height() }

// Link is what the file says of two words that it draws one after the other.
type Link int8

// The links.
const (
	Unknown Link = iota
	Spaced       // A space stands between them.
	Joined       // Nothing does.
)

// maxPhrases bounds the searches that compare every phrase with many others.
// A page with more is a map or one large table.
const maxPhrases = 3000

// Text gives the lines of a page in reading order, from its words in the order of drawing.
func Text(words []Word, rules Rules) []string {
	for i := range words {
		words[i].index = i
	}
	words = withoutOverprint(words)
	rules = rules.strike(words)
	lines, rest := ruledTables(mendedPhrases(phrasesOf(words, rules), rules), rules)
	var upright []*phrase
	for _, p := range rest {
		if p.words[0].Askew {
			lines = append(lines, lineOf([]*phrase{p}))
		} else {
			upright = append(upright, p)
		}
	}
	depth := maxDepth
	if len(upright) > maxPhrases {
		depth = 0
	}
	for _, region := range regions(rowsOf(upright), rules, depth) {
		lines = append(lines, linesAndTables(region, rules)...)
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.index, b.index) })
	return paragraphs(inReadingOrder(lines))
}

func count[T any](list []T, test func(T) bool) int {
	n := 0
	for _, item := range list {
		if test(item) {
			n++
		}
	}
	return n
}

// split cuts a list between each two neighbours that are apart.
func split[T any](list []T, apart func(a, b T) bool) [][]T {
	var parts [][]T
	start := 0
	for i := range list {
		if i+1 == len(list) || apart(list[i], list[i+1]) {
			parts, start = append(parts, list[start:i+1:i+1]), i+1
		}
	}
	return parts
}
