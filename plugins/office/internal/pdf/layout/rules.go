package layout

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// A rule is a straight line that runs from one coordinate to another, at a third.
type rule struct{ at, from, to float64 }

func byPlace(a, b rule) int { return cmp.Compare(a.at, b.at) }

// Rules are the lines that a page draws across and down, each sorted by where they are.
type Rules struct {
	across, down []rule
	strikes      []Box
}

// MaxRuleWidth is the thickness beyond which a shape is no line.
const MaxRuleWidth = 3.5

// reach is how near two lines must come to count as meeting.
const reach = 2.5

// NewRules takes the boxes around a page's lines, and those around text that is marked as struck out.
func NewRules(lines, strikes []Box) Rules {
	var across, down []rule
	for _, b := range lines {
		if b.width() > b.height() {
			across = append(across, rule{b.midY(), b.Left, b.Right})
		} else {
			down = append(down, rule{b.midX(), b.Bottom, b.Top})
		}
	}
	return Rules{mended(across), mended(down), strikes}
}

// mended joins the dashes and the cells' sides that make up one line.
func mended(parts []rule) []rule {
	slices.SortFunc(parts, byPlace)
	var rules []rule
	for len(parts) > 0 {
		at := parts[0].at
		level := parts[:max(len(within(parts, at, at+0.75)), 1)]
		parts = parts[len(level):]
		slices.SortFunc(level, func(a, b rule) int { return cmp.Compare(a.from, b.from) })
		for i, r := range level {
			if last := len(rules) - 1; i > 0 && r.from <= rules[last].to+reach {
				rules[last].to = max(rules[last].to, r.to)
			} else {
				rules = append(rules, rule{at, r.from, r.to})
			}
		}
	}
	return slices.DeleteFunc(rules, func(r rule) bool { return r.to-r.from < MaxRuleWidth })
}

// within is the rules that are at low, at high or in between.
func within(rules []rule, low, high float64) []rule {
	rules = rules[sort.Search(len(rules), func(i int) bool { return rules[i].at >= low }):]
	return rules[:sort.Search(len(rules), func(i int) bool { return rules[i].at > high })]
}

func (r rule) passes(point float64) bool { return r.from <= point && point <= r.to }

// crossed reports whether a rule that is between low and high passes a point.
func crossed(rules []rule, low, high, point float64) bool {
	return slices.ContainsFunc(within(rules, low, high), func(r rule) bool { return r.passes(point) })
}

// through is the rules at the height at which one strikes out a word.
func (r Rules) through(word Box) []rule {
	return within(r.across, word.Bottom+0.33*word.height(), word.Bottom+0.7*word.height())
}

// Touch reports whether some of a word may be struck out. [Text] strikes out only
// whole words, so such a word is best given to it character by character.
func (r Rules) Touch(word Box) bool {
	return slices.ContainsFunc(r.through(word), func(l rule) bool { return l.from < word.Right && l.to > word.Left }) ||
		slices.ContainsFunc(r.strikes, func(b Box) bool { return b.sharesColumn(word) && b.holds(b.Left, word.midY()) })
}

// strike marks the words that are struck out, and gives the rules that do something else.
// A line that goes on far beyond the words on it is a grid that lies behind them.
func (r Rules) strike(words []Word) Rules {
	crossing := map[rule][]*Word{}
	for i := range words {
		w := &words[i]
		w.struck = slices.ContainsFunc(r.strikes, func(b Box) bool { return b.holds(w.midX(), w.midY()) })
		for _, l := range r.through(w.Box) {
			if !w.Askew && l.passes(w.midX()) {
				crossing[l] = append(crossing[l], w)
			}
		}
	}
	r.across = slices.DeleteFunc(slices.Clone(r.across), func(l rule) bool {
		on := crossing[l]
		if len(on) == 0 {
			return false
		}
		text := on[0].Box
		for _, w := range on {
			text = text.Union(w.Box)
		}
		beyond := math.Abs(l.to - l.from - text.width())
		joins := func(end float64) bool { return crossed(r.down, end-0.5, end+0.5, l.at) }
		if beyond > max(1.5*text.height(), text.width()/3) || joins(l.from) && joins(l.to) && beyond > text.height() && len(on) < 8 {
			return false
		}
		for _, w := range on {
			w.struck = true
		}
		return true
	})
	return r
}
