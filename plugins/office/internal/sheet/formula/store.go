package formula

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxLength = 8192

// newer lists the functions that a file must mark with _xlfn., or else Excel
// shows #NAME? for them.
var newer = strings.Fields(`
ACOT ACOTH AGGREGATE ANCHORARRAY ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST BINOM.DIST.RANGE BINOM.INV BITAND
BITLSHIFT BITOR BITRSHIFT BITXOR BYCOL BYROW CEILING.MATH CEILING.PRECISE CHISQ.DIST CHISQ.DIST.RT CHISQ.INV
CHISQ.INV.RT CHISQ.TEST CHOOSECOLS CHOOSEROWS COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T COT COTH COVARIANCE.P
COVARIANCE.S CSC CSCH DAYS DECIMAL DROP ENCODEURL ERF.PRECISE ERFC.PRECISE EXPAND EXPON.DIST F.DIST F.DIST.RT F.INV
F.INV.RT F.TEST FILTERXML FLOOR.MATH FLOOR.PRECISE FORECAST.ETS FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY
FORECAST.ETS.STAT FORECAST.LINEAR FORMULATEXT GAMMA GAMMA.DIST GAMMA.INV GAMMALN.PRECISE GAUSS GROUPBY HSTACK
HYPGEOM.DIST IFNA IFS IMAGE IMCOSH IMCOT IMCSC IMCSCH IMSEC IMSECH IMSINH IMTAN ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA
LET LOGNORM.DIST LOGNORM.INV MAKEARRAY MAP MAXIFS MINIFS MODE.MULT MODE.SNGL MUNIT NEGBINOM.DIST NORM.DIST NORM.INV
NORM.S.DIST NORM.S.INV NUMBERVALUE PDURATION PERCENTILE.EXC PERCENTILE.INC PERCENTOF PERCENTRANK.EXC PERCENTRANK.INC
PERMUTATIONA PHI PIVOTBY POISSON.DIST QUARTILE.EXC QUARTILE.INC RANDARRAY RANK.AVG RANK.EQ REDUCE REGEXEXTRACT
REGEXREPLACE REGEXTEST RRI SCAN SEC SECH SEQUENCE SHEET SHEETS SINGLE SKEW.P SORTBY STDEV.P STDEV.S STOCKHISTORY
SWITCH T.DIST T.DIST.2T T.DIST.RT T.INV T.INV.2T T.TEST TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL TOROW
TRIMRANGE UNICHAR UNICODE UNIQUE VALUETOTEXT VAR.P VAR.S VSTACK WEBSERVICE WEIBULL.DIST WRAPCOLS WRAPROWS XLOOKUP
XMATCH XOR Z.TEST`)

func unmarked(name string) string {
	for _, mark := range [...]string{"_xlfn.", "_xlws.", "_xlpm.", "_xleta."} {
		name = strings.ReplaceAll(name, mark, "")
	}
	return name
}

// Display gives a stored formula as a person sees it: without the marks on newer
// functions and their parameters, and with the operators of A1# and @A1:A9.
func Display(formula string) string {
	if !strings.Contains(formula, "_xl") {
		return formula
	}
	var out strings.Builder
	for list := slices.Collect(tokens(formula)); len(list) > 0; list = list[1:] {
		t, after := list[0], ""
		if t.kind == function && len(list) > 3 && list[2].kind != symbol && list[2].kind != constant && list[3].is(")") {
			switch t.bare() {
			case "ANCHORARRAY":
				t, after, list = list[2], "#", list[3:]
			case "SINGLE":
				out.WriteByte('@')
				t, list = list[2], list[3:]
			}
		}
		if t.kind == function || t.kind == name {
			t.text = unmarked(t.text)
		}
		out.WriteString(t.sheet + t.text + after)
	}
	return out.String()
}

// Store gives a formula that a person typed as a file must hold it. It refuses
// the mistakes that would make Excel call the whole workbook damaged.
func (s *Scope) Store(typed string, at Place) (string, error) {
	typed = strings.TrimSpace(typed)
	if inside, ok := strings.CutPrefix(typed, "{="); ok { // as Excel shows an array formula
		typed = strings.TrimSuffix(inside, "}")
	}
	typed = Display(strings.TrimSpace(strings.TrimPrefix(typed, "=")))
	if utf8.RuneCountInString(typed) > maxLength {
		return "", fmt.Errorf("it is longer than %d characters", maxLength)
	}
	if err := s.check(typed); err != nil {
		return "", err
	}
	return storer{s, at, nil}.expression(nest(typed)), nil
}

type storer struct {
	*Scope
	at         Place
	parameters []string // that LET and LAMBDA have bound here, in capitals
}

func (s storer) expression(e expression) string {
	var out strings.Builder
	for single := false; len(e) > 0; e = e[1:] {
		if e[0].is("@") {
			single = true
			continue
		}
		text := s.term(e[0])
		if len(e) > 1 && e[1].is("#") {
			text, e = "_xlfn.ANCHORARRAY("+text+")", e[1:]
		}
		if single {
			text, single = "_xlfn.SINGLE("+text+")", false
		}
		out.WriteString(text)
	}
	return out.String()
}

func (s storer) term(t term) string {
	switch {
	case t.kind == reference:
		return t.sheet + strings.ToUpper(t.text)
	case t.kind == structured:
		return t.sheet + s.storeSelector(t.text, s.at)
	case t.kind == name && t.sheet == "" && slices.Contains(s.parameters, t.bare()):
		return "_xlpm." + t.text
	case t.kind == function:
		start := strings.LastIndexByte(t.text, ':') + 1 // A1:INDEX( is one token.
		return t.sheet + t.text[:start] + s.function(t.text[start:]) + "(" + s.arguments(t) + ")"
	case t.is("("):
		return "(" + s.arguments(t) + ")"
	case t.is("{"):
		return "{" + s.arguments(t) + "}"
	}
	return t.sheet + t.text
}

func (s storer) function(name string) string {
	upper := strings.ToUpper(name)
	_, defined := s.definition(name, s.at.Sheet)
	switch {
	case slices.Contains(s.parameters, upper):
		return "_xlpm." + name
	case upper == "FILTER" || upper == "SORT":
		return "_xlfn._xlws." + upper
	case slices.Contains(newer, upper):
		return "_xlfn." + upper
	case defined:
		return name
	}
	return upper
}

func (s storer) arguments(call term) string {
	texts, called := make([]string, len(call.args)), call.bare()
	s.parameters = slices.Clip(s.parameters)
	for i, arg := range call.args {
		last, named := i == len(call.args)-1, arg.only()
		switch {
		case named.kind != name:
		case !last && called == "LAMBDA":
			s.parameters = append(s.parameters, named.bare())
		case !last && called == "LET" && i%2 == 0: // It is not yet bound in its own value.
			texts[i] = storer{s.Scope, s.at, []string{named.bare()}}.expression(arg)
			continue
		case i > 0 && s.passesFunction(called, named):
			texts[i] = "_xleta." + named.bare()
			continue
		}
		texts[i] = s.expression(arg)
		if called == "LET" && i%2 == 1 {
			s.parameters = append(s.parameters, call.args[i-1].only().bare())
		}
	}
	return strings.Join(texts, ",")
}

// passesFunction is true of SUM in BYROW(A1:C9,SUM).
func (s storer) passesFunction(called string, arg term) bool {
	_, defined := s.definition(arg.text, s.at.Sheet)
	return slices.Contains([]string{"BYCOL", "BYROW", "GROUPBY", "MAP", "PIVOTBY", "REDUCE", "SCAN"}, called) &&
		!defined && !slices.Contains(s.parameters, arg.bare()) && s.table(arg.text, s.at) == nil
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
