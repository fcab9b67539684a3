package odf

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// numberCode spells a data style as one of Excel's number formats.
func (s *styles) numberCode(name string) string {
	style := s.byName[styleName{"data", name}]
	var conditions, sections []string
	for m := range style.All("style:map") {
		if len(sections) < 3 {
			conditions = append(conditions, strings.NewReplacer("value()", "", " ", "", "!=", "<>").Replace(m.Attr("condition")))
			sections = append(sections, section(s.byName[styleName{"data", m.Attr("apply-style-name")}]))
		}
	}
	// Sections for positive numbers, negative ones and zero need no conditions.
	if all := strings.Join(conditions, " "); all != ">=0" && all != ">0 <0" && all != ">0 <0 =0" && style.Local() != "text-style" {
		for i, condition := range conditions {
			sections[i] = "[" + condition + "]" + sections[i]
		}
	}
	if style.Local() != "text-style" || sections == nil {
		sections = append(sections, section(style))
	}
	return cmp.Or(strings.Join(sections, ";"), numfmt.General)
}

// numericDay matches a day, a month and a year in figures, in any order.
var numericDay = regexp.MustCompile(`^(?:(?:dd?|mm?|yy|yyyy)"[^"]*"){2}(?:yyyy|yy|dd?|mm?)($|")`)

func section(style *xmltree.Node) string {
	var code strings.Builder
	elapsed := style.Attr("truncate-on-overflow") == "false"
	for n := range style.Children() {
		long := n.Attr("style") == "long"
		spell := func(short, full string) string {
			if long {
				return full
			}
			return short
		}
		unit := func(letter string) {
			if letter = spell(letter, letter+letter); elapsed {
				letter, elapsed = "["+letter+"]", false
			}
			code.WriteString(letter)
		}
		switch n.Local() {
		case "text", "currency-symbol":
			code.WriteString(literal(n.Text(), style.Local() == "percentage-style"))
		case "text-content":
			code.WriteString("@")
		case "number":
			code.WriteString(digits(n))
		case "scientific-number":
			code.WriteString(cmp.Or(strings.TrimPrefix(digits(n), numfmt.General), "0") + "E+" + times("0", n, "min-exponent-digits", 2))
		case "fraction":
			if n.Attr("min-integer-digits") != "" {
				code.WriteString("# ")
			}
			code.WriteString("?/" + cmp.Or(n.Attr("denominator-value"), times("?", n, "min-denominator-digits", 1), "?"))
		case "year":
			code.WriteString(spell("yy", "yyyy"))
		case "month":
			if n.Bool("textual") {
				code.WriteString("mm")
			}
			code.WriteString(spell("m", "mm"))
		case "day":
			code.WriteString(spell("d", "dd"))
		case "day-of-week":
			code.WriteString(spell("ddd", "dddd"))
		case "hours":
			unit("h")
		case "minutes":
			unit("m")
		case "seconds":
			unit("s")
			code.WriteString(strings.TrimSuffix("."+times("0", n, "decimal-places", 0), "."))
		case "am-pm":
			code.WriteString("AM/PM")
		}
	}
	// A date that follows the reader's locale comes as an ISO date, which nobody can take for another day.
	if style.Bool("automatic-order") || style.Attr("format-source") == "language" {
		return numericDay.ReplaceAllString(code.String(), numfmt.Date+"$1")
	}
	return code.String()
}

func literal(text string, percent bool) string {
	quoted := `"` + strings.ReplaceAll(text, `"`, `"\""`) + `"`
	switch {
	case percent:
		quoted = strings.Replace(quoted, "%", `"%"`, 1)
	case text == ":":
		return text
	}
	return strings.TrimSuffix(strings.TrimPrefix(quoted, `""`), `""`)
}

// times repeats a symbol as often as an attribute says.
func times(symbol string, n *xmltree.Node, attribute string, otherwise int) string {
	const most = 30
	return strings.Repeat(symbol, min(max(n.Int(attribute, otherwise), 0), most))
}

// digits spells the number itself.
func digits(n *xmltree.Node) string {
	if n.Attr("decimal-places") == "" && !n.Bool("grouping") && n.Int("min-integer-digits", 1) <= 1 {
		return numfmt.General
	}
	whole := times("0", n, "min-integer-digits", 1)
	if n.Bool("grouping") {
		whole = strings.Repeat("#", max(4-len(whole), 0)) + whole
		whole = whole[:len(whole)-3] + "," + whole[len(whole)-3:]
	}
	whole = withEmbeddedText(cmp.Or(whole, "#"), n)
	places := times("#", n, "decimal-places", 0)
	least := len(places)
	if strings.Contains(n.StartTag(), `:decimal-replacement=""`) {
		least = 0
	}
	least = min(len(times("0", n, "min-decimal-places", least)), len(places))
	scale := strings.Repeat(",", strings.Count(n.Attr("display-factor"), "000"))
	return strings.TrimSuffix(whole+"."+strings.Repeat("0", least)+places[least:], ".") + scale
}

// withEmbeddedText puts text between digits, as in a telephone number.
func withEmbeddedText(whole string, n *xmltree.Node) string {
	const most = 30
	before := map[int]string{} // by the count of digits after it
	for text := range n.All("datastyle:embedded-text") {
		position := min(text.Int("position", 0), most)
		before[position] = literal(text.Text(), false)
		whole = strings.Repeat("#", max(position+1-len(whole), 0)) + whole
	}
	var code strings.Builder
	for i := range whole {
		code.WriteString(before[len(whole)-i] + whole[i:i+1])
	}
	return code.String() + before[0]
}
