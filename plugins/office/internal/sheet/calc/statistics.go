package calc

import (
	"math"
	"slices"
	"sort"
)

var statistics = family{
	"MEDIAN":  aggregate(func(xs []float64) float64 { return inclusive(slices.Sorted(slices.Values(xs)), 0.5) }),
	"GEOMEAN": aggregate(func(xs []float64) float64 { return math.Exp(sumOf(positive(xs), math.Log) / float64(len(xs))) }),
	"HARMEAN": aggregate(func(xs []float64) float64 {
		vouch(len(xs) > 0)
		return float64(len(xs)) / sumOf(positive(xs), func(x float64) float64 { return 1 / x })
	}),
	"DEVSQ":     aggregate(func(xs []float64) float64 { return deviations(xs, square) }),
	"AVEDEV":    aggregate(func(xs []float64) float64 { return deviations(xs, math.Abs) / float64(len(xs)) }),
	"MODE.SNGL": def("(a)", commonest),
	"VAR.S":     aggregate(func(xs []float64) float64 { return variance(xs, 1) }),
	"VAR.P":     aggregate(func(xs []float64) float64 { return variance(xs, 0) }),
	"STDEV.S":   aggregate(func(xs []float64) float64 { return math.Sqrt(variance(xs, 1)) }),
	"STDEV.P":   aggregate(func(xs []float64) float64 { return math.Sqrt(variance(xs, 0)) }),

	"SMALL":          ordered(func(xs []float64, k float64) float64 { return xs[nth(xs, k)] }),
	"LARGE":          ordered(func(xs []float64, k float64) float64 { return xs[len(xs)-1-nth(xs, k)] }),
	"PERCENTILE.INC": ordered(inclusive),
	"PERCENTILE.EXC": ordered(exclusive),
	"QUARTILE.INC":   ordered(func(xs []float64, k float64) float64 { return inclusive(xs, math.Floor(k)/4) }),
	"QUARTILE.EXC":   ordered(func(xs []float64, k float64) float64 { return exclusive(xs, math.Floor(k)/4) }),
	"TRIMMEAN": ordered(func(xs []float64, share float64) float64 {
		require(len(xs) > 0 && share >= 0 && share < 1, errNum)
		cut := int(significant(share*float64(len(xs)))) / 2
		return mean(xs[cut : len(xs)-cut])
	}),
	"PERCENTRANK.INC": def("gn|n", percentRank),
	"RANK.EQ":         rank(0),
	"RANK.AVG":        rank(0.5),
	"FREQUENCY":       def("aa", frequency).with(spills),

	"CORREL":       paired(func(m moments) float64 { return m.correlation() }),
	"RSQ":          paired(func(m moments) float64 { return square(m.correlation()) }),
	"SLOPE":        paired(func(m moments) float64 { return divide(m.xy, m.xx) }),
	"INTERCEPT":    paired(func(m moments) float64 { return m.predict(0) }),
	"COVARIANCE.P": paired(func(m moments) float64 { return m.xy / m.n }),
	"COVARIANCE.S": paired(func(m moments) float64 { return divide(m.xy, m.n-1) }),
	"FORECAST":     def("naa", func(c *call) Value { return number(momentsOf(c.args[1], c.args[2]).predict(c.num(0))) }),
	"TREND":        def("aaa", trend).with(spills),

	"STANDARDIZE": def("nnn", func(c *call) Value {
		require(c.num(2) > 0, errNum)
		return number((c.num(0) - c.num(1)) / c.num(2))
	}),
	"NORM.DIST":   def("nnnb", func(c *call) Value { return normal(c.num(0), c.num(1), c.num(2), c.flag(3)) }),
	"NORM.S.DIST": def("nb", func(c *call) Value { return normal(c.num(0), 0, 1, c.flag(1)) }),
	"NORMSDIST":   def("n", func(c *call) Value { return normal(c.num(0), 0, 1, true) }),
	"NORM.INV":    def("nnn", func(c *call) Value { return normalInverse(c.num(0), c.num(1), c.num(2)) }),
	"NORM.S.INV":  def("n", func(c *call) Value { return normalInverse(c.num(0), 0, 1) }),
}

// synonyms gives the other names under which Excel has the same functions.
var synonyms = map[string]string{
	"MODE": "MODE.SNGL", "VAR": "VAR.S", "VARP": "VAR.P", "STDEV": "STDEV.S", "STDEVP": "STDEV.P",
	"PERCENTILE": "PERCENTILE.INC", "QUARTILE": "QUARTILE.INC", "RANK": "RANK.EQ", "PERCENTRANK": "PERCENTRANK.INC",
	"PEARSON": "CORREL", "COVAR": "COVARIANCE.P",
	"FORECAST.LINEAR": "FORECAST", "NORMDIST": "NORM.DIST", "NORMINV": "NORM.INV", "NORMSINV": "NORM.S.INV",
}

func positive(xs []float64) []float64 {
	require(least(xs) > 0, errNum)
	return xs
}

func deviations(xs []float64, measure func(float64) float64) float64 {
	require(len(xs) > 0, errNum)
	middle := mean(xs)
	return sumOf(xs, func(x float64) float64 { return measure(settled(x, -middle)) })
}

func variance(xs []float64, lost int) float64 {
	require(len(xs) > lost, errDiv)
	return deviations(xs, square) / float64(len(xs)-lost)
}

// commonest gives the first of the numbers that occur most often.
func commonest(c *call) Value {
	vouch(!slices.ContainsFunc(c.args, func(v Value) bool { return !v.isMany() && v.At(0, 0).kind != numeric }))
	xs, counts, most := slices.Collect(c.numbers(c.args)), map[float64]int{}, 0
	for _, x := range xs {
		counts[x]++
		most = max(most, counts[x])
	}
	require(most > 1, errNA)
	return number(xs[slices.IndexFunc(xs, func(x float64) bool { return counts[x] == most })])
}

func ordered(f func(ascending []float64, k float64) float64) *function {
	return def("gn", func(c *call) Value { return number(f(c.ascending(0), c.num(1))) })
}

func nth(xs []float64, k float64) int {
	vouch(k == math.Trunc(k))
	require(k >= 1 && k <= float64(len(xs)), errNum)
	return int(k) - 1
}

func inclusive(xs []float64, p float64) float64 {
	require(p >= 0 && p <= 1, errNum)
	return between(xs, p*float64(len(xs)-1))
}

func exclusive(xs []float64, p float64) float64 {
	return between(xs, significant(p*float64(len(xs)+1))-1)
}

// between interpolates at a position that counts from 0.
func between(xs []float64, position float64) float64 {
	require(position >= 0 && position <= float64(len(xs)-1), errNum)
	whole, fraction := math.Modf(position)
	low, high := xs[int(whole)], xs[min(int(whole)+1, len(xs)-1)]
	return low + fraction*(high-low)
}

// rank gives each tie this share of a place.
func rank(share float64) *function {
	return def("nr|n", func(c *call) Value {
		xs := c.ascending(1)
		ahead, upTo := sort.SearchFloat64s(xs, c.num(0)), countUpTo(xs, c.num(0))
		ties := upTo - ahead
		require(ties > 0, errNA)
		if !c.flag(2) {
			ahead = len(xs) - upTo
		}
		return number(float64(ahead+1) + share*float64(ties-1))
	})
}

func countUpTo(ascending []float64, x float64) int {
	return sort.Search(len(ascending), func(i int) bool { return ascending[i] > x })
}

func percentRank(c *call) Value {
	xs, x := c.ascending(0), c.num(1)
	vouch(len(xs) > 1)
	require(c.wholeOr(2, 3) >= 1, errNum)
	require(x >= xs[0] && x <= xs[len(xs)-1], errNA)
	i := sort.SearchFloat64s(xs, x)
	position := float64(i)
	if xs[i] != x {
		position -= (xs[i] - x) / (xs[i] - xs[i-1])
	}
	return number(round(position/float64(len(xs)-1), c.wholeOr(2, 3), math.Trunc))
}

func frequency(c *call) Value {
	xs, bins := c.ascending(0), slices.Collect(c.numbers(c.args[1:]))
	vouch(len(bins) > 0)
	counts, below := map[float64]int{}, 0
	for _, bin := range slices.Compact(slices.Sorted(slices.Values(bins))) {
		upTo := countUpTo(xs, bin)
		counts[bin], below = upTo-below, upTo
	}
	return array(shape{len(bins) + 1, 1}, func(row, _ int) Value {
		if row == len(bins) {
			return integer(len(xs) - below)
		}
		n := counts[bins[row]]
		delete(counts, bins[row]) // A bin that comes again is empty.
		return integer(n)
	})
}

// moments sums up pairs of numbers: their means, and the products of their deviations.
type moments struct{ n, x, y, xx, yy, xy float64 }

// momentsOf leaves out the pairs in which either is no number.
func momentsOf(dependent, independent Value) moments {
	a, b := dependent.asGrid(), independent.asGrid()
	vouch(a.size() > 1 && b.size() > 1)
	require(a.size() == b.size(), errNA)
	var xs, ys []float64
	for i := range max(a.filled().rows*a.cols, b.filled().rows*b.cols) {
		if y, x := a.item(i).sound(), b.item(i).sound(); x.counts() && y.counts() {
			xs, ys = append(xs, x.num), append(ys, y.num)
		}
	}
	m := moments{n: float64(len(xs)), x: mean(xs), y: mean(ys)}
	for i := range xs {
		dx, dy := settled(xs[i], -m.x), settled(ys[i], -m.y)
		m.xx, m.yy, m.xy = m.xx+dx*dx, m.yy+dy*dy, m.xy+dx*dy
	}
	return m
}

func (m moments) correlation() float64 { return divide(m.xy, math.Sqrt(m.xx*m.yy)) }

func (m moments) predict(x float64) float64 { return m.y + divide(m.xy, m.xx)*(x-m.x) }

// trend fits a line. With several variables it is unknown.
func trend(c *call) Value {
	vouch(c.grid(0).shape == c.grid(1).shape)
	m, xs := momentsOf(c.args[0], c.args[1]), c.grid(2)
	vouch(int(m.n) == c.grid(0).size() && m.xx > 0)
	return array(xs.shape, func(row, col int) Value {
		vouch(xs.at(row, col).kind == numeric)
		return number(m.predict(xs.at(row, col).num))
	})
}

func paired(f func(moments) float64) *function {
	return def("aa", func(c *call) Value { return number(f(momentsOf(c.args[0], c.args[1]))) })
}

func normal(x, mean, deviation float64, cumulative bool) Value {
	require(deviation > 0, errNum)
	z := (x - mean) / deviation
	if cumulative {
		return number(math.Erfc(-z/math.Sqrt2) / 2)
	}
	return number(math.Exp(-z*z/2) / (deviation * math.Sqrt(2*math.Pi)))
}

func normalInverse(p, mean, deviation float64) Value {
	require(p > 0 && p < 1 && deviation > 0, errNum)
	vouch(min(p, 1-p) > 1e-6) // Further out, Erfinv loses digits.
	return number(mean + deviation*math.Sqrt2*math.Erfinv(2*p-1))
}
