package calc

import (
	"math"
	"slices"
)

var finance = family{
	"PMT": def("nnn|nn", func(c *call) Value { return number(c.annuity(1).payment(c.num(2), c.num(3))) }),
	"FV":  def("nnn|nn", func(c *call) Value { return number(c.annuity(1).future(c.num(3), c.num(2))) }),
	"PV": def("nnn|nn", func(c *call) Value {
		a := c.annuity(1)
		return number(divide(a.future(0, c.num(2))-c.num(3), a.growth()))
	}),
	"NPER": def("nnn|nn", periods),
	"RATE": def("nnn|nnn", func(c *call) Value {
		require(c.num(0) > 0, errNum)
		v := solve(c.num(5), func(rate float64) float64 {
			return annuity{rate, c.num(0), c.flag(4)}.future(c.num(2), c.num(1)) - c.num(3)
		})
		vouch(v.num < 0.5 && c.num(0) <= 1200) // Further out, Excel's search may fail.
		return v
	}),
	"IPMT":     instalment(func(interest, _ float64) float64 { return interest }),
	"PPMT":     instalment(func(interest, payment float64) float64 { return payment - interest }),
	"CUMIPMT":  cumulative(func(interest, _ float64) float64 { return interest }),
	"CUMPRINC": cumulative(func(interest, payment float64) float64 { return payment - interest }),

	"NPV": def("n(g)", func(c *call) Value {
		return number(divide(presentValue(c.num(0), slices.Collect(c.numbers(c.args[1:])), nil), 1+c.num(0)))
	}),
	"IRR": def("a|n", func(c *call) Value { return c.internalRate(slices.Collect(c.numbers(c.args[:1])), nil, c.num(1)) }),
	"XNPV": def("daa", func(c *call) Value {
		vouch(c.num(0) > 0)
		flows, years := c.schedule(1)
		return number(presentValue(c.num(0), flows, years))
	}),
	"XIRR": def("aa|d", func(c *call) Value {
		flows, years := c.schedule(0)
		vouch(flows[0] != 0)
		return c.internalRate(flows, years, c.num(2))
	}),
	"MIRR": def("ann", modifiedRate),

	"EFFECT":  compounding(func(rate, n float64) float64 { return math.Pow(1+rate/n, n) - 1 }),
	"NOMINAL": compounding(func(rate, n float64) float64 { return n * (math.Pow(1+rate, 1/n) - 1) }),
	"RRI": def("nnn", func(c *call) Value {
		require(c.num(0) > 0, errNum)
		vouch(c.num(1)*c.num(2) > 0)
		return number(math.Pow(c.num(2)/c.num(1), 1/c.num(0)) - 1)
	}),

	"SLN": def("nnn", func(c *call) Value { return number(divide(c.num(0)-c.num(1), c.num(2))) }),
	"SYD": def("nnnn", func(c *call) Value {
		life, period := c.num(2), c.num(3)
		require(c.num(1) >= 0 && period > 0 && period <= life, errNum)
		return number((c.num(0) - c.num(1)) * (life - period + 1) * 2 / (life * (life + 1)))
	}),
	"DB":  def("nnnn|n", fixedDecliningBalance),
	"DDB": def("nnnn|n", decliningBalance),
}

// An annuity is a run of equal payments, at the end of each period or early.
type annuity struct {
	rate, periods float64
	early         bool
}

// annuity reads the rate, the periods from the given argument, and the timing from the third after it.
func (c *call) annuity(periods int) annuity {
	vouch(c.num(0) > -1)
	return annuity{c.num(0), c.num(periods), c.flag(periods + 3)}
}

func (a annuity) growth() float64 { return math.Exp(a.periods * math.Log1p(a.rate)) }

// future is what settles a present value and the payments, after the last period.
func (a annuity) future(present, payment float64) float64 {
	accrued := a.periods
	if a.rate != 0 {
		accrued = math.Expm1(a.periods*math.Log1p(a.rate)) / a.rate * (1 + a.rate*boolean(a.early).num)
	}
	return -present*a.growth() - payment*accrued
}

func (a annuity) payment(present, future float64) float64 {
	require(a.periods != 0, errNum)
	return (future - a.future(present, 0)) / a.future(0, 1)
}

// interest is the part of one period's payment that is interest.
func (a annuity) interest(period, present, payment float64) float64 {
	if a.early && period == 1 {
		return 0
	}
	a.periods = period - 1
	vouch(a.growth() < 1e5) // or the balance is lost in rounding
	return a.future(present, payment) * a.rate / (1 + a.rate*boolean(a.early).num)
}

func periods(c *call) Value {
	rate, payment, present, future := c.num(0), c.num(1), c.num(2), c.num(3)
	if rate == 0 {
		vouch(payment != 0)
		return number(-(present + future) / payment)
	}
	perpetual := payment * (1 + rate*boolean(c.flag(4)).num) / rate
	return number(math.Log((perpetual-future)/(perpetual+present)) / math.Log1p(rate))
}

func instalment(part func(interest, payment float64) float64) *function {
	return def("nnnn|nn", func(c *call) Value {
		a, period := c.annuity(2), c.num(1)
		require(period >= 1 && period < a.periods+1, errNum)
		payment := a.payment(c.num(3), c.num(4))
		return number(part(a.interest(period, c.num(3), payment), payment))
	})
}

func cumulative(part func(interest, payment float64) float64) *function {
	return def("dddddd", func(c *call) Value {
		a, present, from, to := annuity{c.num(0), c.num(1), c.flag(5)}, c.num(2), c.num(3), c.num(4)
		require(a.rate > 0 && present > 0 && from >= 1 && from <= to && to <= a.periods && (c.num(5) == 0 || c.num(5) == 1), errNum)
		vouch(from == math.Trunc(from) && to == math.Trunc(to))
		total, payment := 0.0, a.payment(present, 0)
		for period := from; period <= to; period++ {
			c.step()
			total += part(a.interest(period, present, payment), payment)
		}
		return number(total)
	})
}

// presentValue discounts each flow by its time in years, or with none by its position.
func presentValue(rate float64, flows, years []float64) (total float64) {
	for i, flow := range flows {
		t := float64(i)
		if years != nil {
			t = years[i]
		}
		total += flow / math.Pow(1+rate, t)
	}
	return total
}

// schedule reads flows and their dates from two arguments.
func (c *call) schedule(i int) (flows, years []float64) {
	flows, days := slices.Collect(c.numbers(c.args[i:i+1])), slices.Collect(c.numbers(c.args[i+1:i+2]))
	require(c.grid(i).size() == c.grid(i+1).size(), errNum)
	vouch(len(flows) == c.grid(i).size() && len(days) == len(flows) && len(flows) > 1 && c.grid(i).isVector())
	for _, day := range days {
		require(math.Trunc(day) >= math.Trunc(days[0]) && day >= 0 && day <= float64(c.calendar.lastDay()), errNum)
		years = append(years, (math.Trunc(day)-math.Trunc(days[0]))/365)
	}
	return flows, years
}

func (c *call) internalRate(flows, years []float64, guess float64) Value {
	require(least(flows) < 0 && greatest(flows) > 0, errNum)
	return solve(guess, func(rate float64) float64 {
		vouch(c.stopped() == nil)
		return presentValue(rate, flows, years)
	})
}

// solve finds the rate from -90% to 10,000% at which f is 0. It gives up unless
// there is exactly one, since which of several Excel finds depends on its method.
func solve(guess float64, f func(rate float64) float64) Value {
	vouch(guess > -1 && guess <= 1)
	var low, high float64
	roots, last, before := 0, math.NaN(), 0.0
	for rate := -0.9; rate < 100; before, rate = rate, (1+rate)*1.02-1 {
		y := f(rate)
		if last < 0 && y >= 0 || last > 0 && y <= 0 {
			roots, low, high = roots+1, before, rate
		}
		last = y
	}
	vouch(roots == 1)
	rising := f(low) < 0
	for range 64 {
		if middle := (low + high) / 2; (f(middle) < 0) == rising {
			low = middle
		} else {
			high = middle
		}
	}
	if math.Abs(low) < 1e-14 {
		low = 0
	}
	return number(low)
}

func modifiedRate(c *call) Value {
	var gains, costs []float64
	for flow := range c.numbers(c.args[:1]) {
		gains, costs = append(gains, max(flow, 0)), append(costs, min(flow, 0))
	}
	require(least(costs) < 0, errDiv)
	vouch(greatest(gains) > 0 && c.num(1) > -1 && c.num(2) > -1)
	ratio := -presentValue(c.num(2), gains, nil) / presentValue(c.num(1), costs, nil)
	return number(math.Pow(ratio, 1/float64(len(gains)-1))*(1+c.num(2)) - 1)
}

func compounding(f func(rate, periods float64) float64) *function {
	return def("dd", func(c *call) Value {
		require(c.num(0) > 0 && c.num(1) >= 1, errNum)
		return number(f(c.num(0), math.Trunc(c.num(1))))
	})
}

func decliningBalance(c *call) Value {
	cost, salvage, life, period, factor := c.num(0), c.num(1), c.num(2), c.num(3), 2.0
	if len(c.args) == 5 {
		factor = c.num(4)
	}
	require(cost >= 0 && salvage >= 0 && period > 0 && period <= life && factor > 0, errNum)
	vouch(period == math.Trunc(period))
	rate := min(factor/life, 1)
	left := cost * math.Pow(1-rate, period-1)
	return number(max(0, min(left*rate, left-salvage)))
}

func fixedDecliningBalance(c *call) Value {
	cost, life, period, months := c.num(0), c.whole(2), c.whole(3), float64(c.wholeOr(4, 12))
	vouch(cost > 0 && c.num(1) >= 0 && c.num(1) <= cost && c.num(2) == float64(life) && c.num(3) == float64(period))
	require(life >= 1 && period >= 1 && months >= 1 && months <= 12 && period <= life+1, errNum)
	vouch(period <= life || months < 12)
	rate := round(1-math.Pow(c.num(1)/cost, 1/c.num(2)), 3, math.Round)
	first := cost * rate * months / 12
	if period == 1 {
		return number(first)
	}
	amount := (cost - first) * math.Pow(1-rate, c.num(3)-2) * rate
	if period > life {
		amount *= (12 - months) / 12
	}
	return number(amount)
}
