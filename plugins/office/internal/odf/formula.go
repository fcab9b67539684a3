package odf

import (
	"regexp"
	"slices"
	"strings"
)

var (
	formulaPrefix = regexp.MustCompile(`^(\w+:)?=?`)
	formulaToken  = regexp.MustCompile(`"[^"]*"|!?\[(?:'[^']*'|[^\]'])*\]|[;|~]|\$\$|[A-Z][A-Z.]*\(`)
	// referenceEnd matches a sheet, which may be left out, and a cell.
	referenceEnd = regexp.MustCompile(`\$?((?:'[^']*'|[^.':])*)\.([^:]+)`)
)

// respellings has the operators that differ, and the functions whose namesakes in
// Excel round negative numbers the other way.
var respellings = map[string]string{";": ",", "~": ",", "|": ";", "$$": "", "CEILING(": "CEILING.MATH(", "FLOOR(": "FLOOR.MATH("}

// excelFormula respells a formula, such as of:=SUM([.A1:.A9];[$Costs.B2]), as Excel does.
func excelFormula(stored string) string {
	prefix := formulaPrefix.FindString(stored)
	if stored = stored[len(prefix):]; strings.HasPrefix(prefix, "msoxl:") {
		return stored
	}
	return formulaToken.ReplaceAllStringFunc(stored, func(token string) string {
		if before, reference, ok := strings.Cut(token, "["); ok && token[0] != '"' {
			return strings.Replace(before, "!", " ", 1) + excelReference(strings.TrimSuffix(reference, "]")) // ! intersects
		}
		if respelled, ok := respellings[token]; ok {
			return respelled
		}
		return strings.TrimPrefix(strings.TrimPrefix(token, "COM.MICROSOFT."), "LEGACY.")
	})
}

func excelReference(reference string) string {
	var sheets, cells []string
	for _, end := range referenceEnd.FindAllStringSubmatch(reference, 2) {
		sheet := end[1]
		if sheet != "" && sheet[0] >= '0' && sheet[0] <= '9' {
			sheet = "'" + sheet + "'"
		}
		if cells = append(cells, end[2]); sheet != "" && (sheets == nil || sheets[0] != sheet) {
			sheets = append(sheets, sheet)
		}
	}
	switch {
	case cells == nil || strings.Contains(reference, "#REF!"):
		return "#REF!"
	case sheets == nil:
		return strings.Join(cells, ":")
	}
	return strings.Join(sheets, ":") + "!" + strings.Join(slices.Compact(cells), ":")
}
