package calc

import (
	"cmp"
	"math"
	"math/rand/v2"
)

var mathematics = family{
	"ABS":  unaryOf(math.Abs),
	"SIGN": unaryOf(func(x float64) float64 { return float64(cmp.Compare(x, 0)) }),

	"INT":       unaryOf(func(x float64) float64 { return round(x, 0, math.Floor) }),
	"ROUND":     rounding("nn", math.Round),
	"ROUNDUP":   rounding("nn", outwards),
	"ROUNDDOWN": rounding("nn", math.Trunc),
	"TRUNC":     rounding("n|n", math.Trunc),
	"EVEN":      unaryOf(func(x float64) float64 { return multiple(x, 2, outwards) }),
	"ODD":       unaryOf(func(x float64) float64 { return math.Copysign(multiple(math.Abs(x)+1, 2, math.Ceil)-1, x) }),
	"MROUND":    def("dd", nearestMultiple),
	"CEILING": binaryOf(func(x, step float64) float64 {
		require(x <= 0 || step >= 0, errNum)
		return multiple(x, step, math.Ceil)
	}),
	"FLOOR": binaryOf(func(x, step float64) float64 {
		require(x <= 0 || step >= 0, errNum)
		require(x == 0 || step != 0, errDiv)
		return multiple(x, step, math.Floor)
	}),
	"CEILING.MATH": directedMultiple(math.Ceil, outwards),
	"FLOOR.MATH":   directedMultiple(math.Floor, math.Trunc),

	"MOD":      binaryOf(modulo),
	"QUOTIENT": def("dd", func(c *call) Value { return number(math.Trunc(quotient(c.num(0), c.num(1)))) }),
	"POWER":    binaryOf(power),
	"SQRT":     unaryOf(math.Sqrt),
	"EXP": unaryOf(func(x float64) float64 {
		vouch(x < 709 || x > 710) // Go overflows a little early.
		return math.Exp(x)
	}),
	"LN":    unaryOf(math.Log),
	"LOG10": unaryOf(func(x float64) float64 { return logarithm(x, 10) }),
	"LOG": def("n|n", func(c *call) Value {
		if len(c.args) == 1 {
			return number(logarithm(c.num(0), 10))
		}
		return number(logarithm(c.num(0), c.num(1)))
	}),

	"PI":      def("", func(*call) Value { return number(math.Pi) }),
	"DEGREES": unaryOf(func(x float64) float64 { return x * 180 / math.Pi }),
	"RADIANS": unaryOf(func(x float64) float64 { return x * math.Pi / 180 }),
	"SIN":     circular(math.Sin),
	"COS":     circular(math.Cos),
	"TAN":     circular(math.Tan),
	"ASIN":    unaryOf(math.Asin),
	"ACOS":    unaryOf(math.Acos),
	"ATAN":    unaryOf(math.Atan),
	"ATAN2": binaryOf(func(x, y float64) float64 {
		require(x != 0 || y != 0, errDiv)
		return math.Atan2(y, x)
	}),
	"SINH": unaryOf(math.Sinh),
	"COSH": unaryOf(math.Cosh),
	"TANH": unaryOf(math.Tanh),

	"FACT":   unaryOf(func(n float64) float64 { return arrangements(n, n, true) }),
	"PERMUT": binaryOf(func(n, k float64) float64 { return arrangements(n, k, true) }),
	"COMBIN": binaryOf(func(n, k float64) float64 { return arrangements(n, k, false) }),
	"GCD":    divisors(0, gcd),
	"LCM":    divisors(1, func(a, b float64) float64 { return a / max(gcd(a, b), 1) * b }),

	"RAND": def("", func(*call) Value { return number(rand.Float64()) }).with(volatile),
	"RANDBETWEEN": def("dd", func(c *call) Value {
		low, high := math.Ceil(c.num(0)), math.Floor(c.num(1))
		require(c.num(0) <= c.num(1), errNum)
		return number(low + math.Floor(rand.Float64()*(high-low+1)))
	}).with(volatile),
}

func outwards(x float64) float64 { return math.Copysign(math.Ceil(math.Abs(x)), x) }

// round works on the 15 digits that Excel shows, so that 4.35*100 counts as 435.
func round(x float64, decimals int, toWhole func(float64) float64) float64 {
	decimals = max(-308, min(decimals, 308))
	scaled := shifted(x, decimals)
	if math.Abs(scaled) >= 1e15 {
		return x
	}
	return shifted(toWhole(scaled), -decimals)
}

func rounding(signature string, toWhole func(float64) float64) *function {
	return def(signature, func(c *call) Value { return number(round(c.num(0), c.whole(1), toWhole)) })
}

func multiple(x, step float64, toWhole func(float64) float64) float64 {
	if step == 0 {
		return 0
	}
	return significant(toWhole(significant(x/step)) * step)
}

func directedMultiple(usual, ifNegativeAndAsked func(float64) float64) *function {
	return def("n|nn", func(c *call) Value {
		step, toWhole := 1.0, usual
		if c.given(1) {
			step = math.Abs(c.num(1))
		}
		if c.num(0) < 0 && c.flag(2) {
			toWhole = ifNegativeAndAsked
		}
		return number(multiple(c.num(0), step, toWhole))
	})
}

func nearestMultiple(c *call) Value {
	x, step := c.num(0), c.num(1)
	require(c.given(0) && c.given(1), errNA)
	require(x*step >= 0, errNum)
	// Excel documents that a decimal midpoint may go either way.
	vouch(step == 0 || math.Round(x/step) == math.Round(significant(x/step)))
	return number(multiple(x, step, math.Round))
}

// quotient gives up if a/b is whole to 15 digits but not in binary, like 0.3/0.1.
func quotient(a, b float64) float64 {
	q := divide(a, b)
	vouch(math.Trunc(q) == math.Trunc(significant(q)))
	return q
}

func modulo(a, b float64) float64 {
	q, rest := quotient(a, b), math.Mod(a, b)
	vouch(math.Abs(q) < 1e12 && (rest == 0 || q != math.Trunc(q)))
	if rest != 0 && (rest < 0) != (b < 0) {
		rest += b
	}
	return rest
}

func logarithm(x, base float64) float64 {
	require(x > 0 && base > 0, errNum)
	y := divide(math.Log(x), math.Log(base))
	if math.Pow(base, math.Round(y)) == x {
		return math.Round(y)
	}
	return y
}

func circular(f func(float64) float64) *function {
	return unaryOf(func(x float64) float64 {
		require(math.Abs(x) < 1<<27, errNum)
		vouch(math.Abs(f(x)) < 1e6) // Near a pole, the last bits of pi decide.
		return f(x)
	})
}

// arrangements counts the ways to take k of n things.
func arrangements(n, k float64, ordered bool) float64 {
	require(n >= 0 && k >= 0 && math.Trunc(k) <= n, errNum)
	n, k = math.Trunc(n), math.Trunc(k)
	if !ordered {
		k = min(k, n-k)
	}
	ways := 1.0
	for i := 1.0; i <= k && !math.IsInf(ways, 0); i++ {
		if ways *= n - k + i; !ordered {
			ways /= i
		}
	}
	return ways
}

func gcd(a, b float64) float64 {
	for b != 0 {
		a, b = b, math.Mod(a, b)
	}
	return a
}

func divisors(start float64, combine func(a, b float64) float64) *function {
	return def("(g)", func(c *call) Value {
		result := start
		for i := range c.args {
			vouch(c.grid(i).held == c.grid(i).shape)
			for v := range c.grid(i).all() {
				vouch(v.sound().kind == numeric)
				require(v.num >= 0 && v.num < 1<<53, errNum)
				result = combine(result, math.Trunc(v.num))
				require(result < 1<<53, errNum)
			}
		}
		return number(result)
	})
}
