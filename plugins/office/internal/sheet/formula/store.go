package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
)

const maxLength = 8192

// newer lists the functions that a file must mark with _xlfn., or else Excel
// shows #NAME? for them.
const newer = ` ACOT ACOTH ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST BINOM.DIST.RANGE BINOM.INV BITAND
 BITLSHIFT BITOR BITRSHIFT BITXOR BYCOL BYROW CEILING.MATH CEILING.PRECISE CHISQ.DIST CHISQ.DIST.RT CHISQ.INV
 CHISQ.INV.RT CHISQ.TEST CHOOSECOLS CHOOSEROWS COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T COT COTH COVARIANCE.P
 COVARIANCE.S CSC CSCH DAYS DECIMAL DROP ERF.PRECISE ERFC.PRECISE EXPAND EXPON.DIST F.DIST F.DIST.RT F.INV F.INV.RT
 F.TEST FILTERXML FLOOR.MATH FLOOR.PRECISE FORECAST.ETS FORECAST.LINEAR FORMULATEXT GAMMA GAMMA.DIST GAMMA.INV
 GAMMALN.PRECISE GAUSS GROUPBY HSTACK HYPGEOM.DIST IFNA IFS IMAGE ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA LET
 LOGNORM.DIST LOGNORM.INV MAKEARRAY MAP MAXIFS MINIFS MODE.MULT MODE.SNGL MUNIT NEGBINOM.DIST NORM.DIST NORM.INV
 NORM.S.DIST NORM.S.INV NUMBERVALUE PDURATION PERCENTILE.EXC PERCENTILE.INC PERCENTRANK.EXC PERCENTRANK.INC
 PERMUTATIONA PHI PIVOTBY POISSON.DIST QUARTILE.EXC QUARTILE.INC RANDARRAY RANK.AVG RANK.EQ REDUCE REGEXEXTRACT
 REGEXREPLACE REGEXTEST RRI SCAN SEC SECH SEQUENCE SHEET SHEETS SKEW.P SORTBY STDEV.P STDEV.S SWITCH T.DIST T.DIST.2T
 T.DIST.RT T.INV T.INV.2T T.TEST TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL TOROW UNICHAR UNICODE UNIQUE
 VALUETOTEXT VAR.P VAR.S VSTACK WEIBULL.DIST WRAPCOLS WRAPROWS XLOOKUP XMATCH XOR Z.TEST `

// Display gives a stored formula as a person sees it, without the marks on newer
// functions and their parameters.
func Display(formula string) string {
	if !strings.Contains(formula, "_xl") {
		return formula
	}
	return rewrite(formula, func(t token) string {
		for _, mark := range []string{"_xlfn.", "_xlws.", "_xlpm."} {
			t.text = strings.TrimPrefix(t.text, mark)
		}
		return t.text
	})
}

// Store gives a formula that a person typed as a file must hold it. It refuses
// the mistakes that would make Excel call the whole workbook damaged.
func (s *Scope) Store(typed string, at Place) (string, error) {
	typed = Display(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(typed), "=")))
	if utf8.RuneCountInString(typed) > maxLength {
		return "", fmt.Errorf("it is longer than %d characters", maxLength)
	}
	if err := s.check(typed); err != nil {
		return "", err
	}
	binds := false // whether LET or LAMBDA has come, whose parameters are marked too
	return rewrite(typed, func(t token) string {
		upper := strings.ToUpper(t.text)
		_, defined := s.definition(t.text, at.Sheet)
		switch {
		case t.kind == reference:
			return upper
		case t.kind == function && (upper == "FILTER" || upper == "SORT"):
			return "_xlfn._xlws." + upper
		case t.kind == function && strings.Contains(strings.ReplaceAll(newer, "\n", ""), " "+upper+" "):
			binds = binds || upper == "LET" || upper == "LAMBDA"
			return "_xlfn." + upper
		case t.kind == function && !defined:
			return upper
		case t.kind == name && binds && !defined && s.table(t.text, at) == nil:
			return "_xlpm." + t.text
		case t.kind == structured:
			return s.storeSelector(t.text, at)
		}
		return t.text
	}), nil
}

// storeSelector spells out the short forms [Price] and [@Price].
func (s *Scope) storeSelector(text string, at Place) string {
	tableName, selector, _ := strings.Cut(text, "[")
	if table := s.table(tableName, at); table != nil {
		tableName = table.Name
	}
	columns, thisRow := strings.CutPrefix(strings.TrimSuffix(selector, "]"), "@")
	switch {
	case !thisRow:
		return tableName + "[" + selector
	case columns == "":
		return tableName + "[#This Row]"
	case columns[0] != '[':
		columns = "[" + columns + "]"
	}
	return tableName + "[[#This Row]," + columns + "]"
}

// check holds a formula to the order of values, operators and brackets.
func (s *Scope) check(formula string) error {
	var c checker
	for t := range tokens(formula) {
		if _, _, ok := s.sheets(t.sheet, 0); !ok && !strings.Contains(t.sheet, "[") {
			return fmt.Errorf("there is no sheet %q", sheetName(t.sheet))
		}
		if err := c.step(t); err != nil {
			return err
		}
	}
	switch {
	case len(c.open) > 0:
		return fmt.Errorf("a %c is not closed", c.open[len(c.open)-1])
	case !c.afterValue:
		return errors.New("a value is missing at its end")
	}
	return nil
}

type checker struct {
	open       []byte
	afterValue bool
	last       token // the last one that is no space
}

func (c *checker) step(t token) error {
	ok := !c.afterValue
	switch {
	case t.kind == unclosed:
		return errors.New("a quote or bracket is not closed")
	case strings.TrimSpace(t.text) == "" && t.kind == symbol:
		return nil
	case t.kind == symbol:
		if ok = c.symbol(t.text[0]); !ok && t.text == ";" {
			return errors.New("arguments are separated by commas, not semicolons")
		}
	case t.kind == reference:
		ok = (ok || c.last.kind == reference) && sameShape(t.text) // A space between references intersects them.
		c.afterValue = true
	default:
		ok = ok && (t.kind != name && t.kind != function || !strings.ContainsFunc(t.text, notInName))
		c.afterValue = t.kind != function
	}
	if c.last = t; !ok {
		return fmt.Errorf("%q is not expected where it stands", t.text)
	}
	return nil
}

func (c *checker) symbol(s byte) (ok bool) {
	inside := func(b byte) bool { return len(c.open) > 0 && c.open[len(c.open)-1] == b }
	after := func(texts ...string) bool { return c.last.kind == symbol && slices.Contains(texts, c.last.text) }
	value := c.afterValue
	c.afterValue = s == ')' || s == '}' || s == '%'
	switch s {
	case '(', '{':
		c.open = append(c.open, s)
		return !value || s == '(' && after(")") // LAMBDA(…)(…)
	case ')', '}':
		if ok = s == ')' && inside('(') && (value || after("(", ",")) || s == '}' && inside('{') && value; ok {
			c.open = c.open[:len(c.open)-1]
		}
		return ok
	case ',':
		return len(c.open) > 0 && (value || after("(", ","))
	case ';':
		return inside('{') && value
	case '+', '-':
		return true
	case '=':
		return value || after("<", ">")
	case '>':
		return value || after("<")
	}
	return value && strings.IndexByte("*/^&<%:", s) >= 0
}

func notInName(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(`_.\?:$`, r)
}

// sameShape is false for A1:C, which other spreadsheets take and Excel does not.
func sameShape(reference string) bool {
	first, second, two := strings.Cut(reference, ":")
	from, _ := a1.ParseCorner(first)
	to, _ := a1.ParseCorner(second)
	return !two || (from.Row > 0) == (to.Row > 0) && (from.Col > 0) == (to.Col > 0)
}
