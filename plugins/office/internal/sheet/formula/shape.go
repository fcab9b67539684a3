package formula

import "strings"

// IsElementwise reports whether a formula applies an operator to many cells at once.
func IsElementwise(formula string) bool {
	var afterArea, afterOperator bool
	for t := range tokens(formula) {
		area := t.kind == reference && strings.Contains(t.text, ":")
		operator := t.kind == symbol && strings.Contains("+-*/^&<>=%", t.text)
		if area && afterOperator || operator && afterArea {
			return true
		}
		if t.text != " " {
			afterArea, afterOperator = area, operator
		}
	}
	return false
}

// ComparesWithEmptyText reports whether a formula may test a cell against "".
func ComparesWithEmptyText(formula string) bool {
	formula = strings.ReplaceAll(formula, " ", "")
	for _, test := range []string{`=""`, `>""`, `""=`, `""<`, `"<>"`, `"="`} {
		if strings.Contains(formula, test) {
			return true
		}
	}
	return strings.Contains(formula, `""`) && (strings.Contains(formula, "IFS(") || strings.Contains(formula, "COUNTIF") || strings.Contains(formula, "SUMIF"))
}

// WithBooleanConditions compares the condition of each IF with 0, for an engine that
// does not take every number but 0 for true.
func WithBooleanConditions(formula string) string {
	var inCondition []bool // for each open bracket
	var last token
	return rewrite(formula, func(t token) string {
		text, depth := t.text, len(inCondition)
		switch {
		case t.kind != symbol:
		case text == "(" || text == "{":
			isIf := last.kind == function && last.text == "IF"
			if inCondition = append(inCondition, isIf); isIf {
				text = "(("
			}
		case depth == 0:
		case text == "," && inCondition[depth-1]:
			text, inCondition[depth-1] = ")*1<>0,", false
		case text == ")" || text == "}":
			inCondition = inCondition[:depth-1]
		}
		last = t
		return text
	})
}
