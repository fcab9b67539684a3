package seatbelt

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxString is the longest string that a profile's text can hold.
const maxString = 1023

// A filter is one form of the profile language: a head, then strings or filters.
type filter struct {
	head    string
	strings []string
	filters []filter
}

func form(head string, strings ...string) filter { return filter{head: head, strings: strings} }

func subpath(path string) filter { return form("subpath", path) }
func literal(path string) filter { return form("literal", path) }
func regex(text string) filter   { return form("regex", text) }
func service(name string) filter { return form("global-name", name) }

func not(f filter) filter { return filter{head: "require-not", filters: []filter{f}} }

func allOf(filters ...filter) filter {
	if len(filters) == 1 {
		return filters[0]
	}
	return filter{head: "require-all", filters: filters}
}

func each(kind func(string) filter, values ...string) []filter {
	filters := make([]filter, len(values))
	for i, value := range values {
		filters[i] = kind(value)
	}
	return filters
}

// where narrows alternatives to the cases in which all conditions hold too.
func where(alternatives []filter, conditions ...filter) []filter {
	if len(alternatives) == 0 || len(conditions) == 0 {
		return alternatives
	}
	if len(alternatives) > 1 {
		alternatives = []filter{{head: "require-any", filters: alternatives}}
	}
	return []filter{allOf(slices.Concat(alternatives, conditions)...)}
}

// sockets turns filters over files into filters over the unix sockets at those
// paths. end is "local" or "remote".
func sockets(end string, filters ...filter) []filter {
	turned := make([]filter, len(filters))
	for i, f := range filters {
		switch f.head {
		case "literal", "regex":
			f.head = "path-" + f.head
			fallthrough
		case "subpath":
			turned[i] = filter{head: end + " unix-socket", filters: []filter{f}}
		default:
			turned[i] = filter{head: f.head, filters: sockets(end, f.filters...)}
		}
	}
	return turned
}

// A writer builds a profile's text, and the parameters that go with it.
type writer struct {
	text   strings.Builder
	params []string
}

func (w *writer) section(title string) { fmt.Fprintf(&w.text, "\n; %s\n", title) }

// always writes a rule that has no filter.
func (w *writer) always(action, operations string) {
	fmt.Fprintf(&w.text, "(%s %s)\n", action, operations)
}

func (w *writer) allow(operations string, alternatives ...filter) {
	w.rule("allow", operations, alternatives)
}

func (w *writer) deny(operations string, alternatives ...filter) {
	w.rule("deny", operations, alternatives)
}

// rule writes nothing for no alternatives: a rule without a filter would match
// everything.
func (w *writer) rule(action, operations string, alternatives []filter) {
	if len(alternatives) > 0 {
		w.write(filter{head: action + " " + operations, filters: alternatives}, "\n")
		w.text.WriteByte('\n')
	}
}

func (w *writer) write(f filter, newline string) {
	w.text.WriteString("(" + f.head)
	for _, s := range f.strings {
		w.text.WriteString(" " + w.quote(s))
	}
	separator := " "
	if len(f.filters) > 1 {
		newline += "  "
		separator = newline
	}
	for _, inner := range f.filters {
		w.text.WriteString(separator)
		w.write(inner, newline)
	}
	w.text.WriteByte(')')
}

// quote spells s as a string, where only two characters have an escape. What
// cannot be spelled travels as a parameter, which is never parsed.
func (w *writer) quote(s string) string {
	escaped := strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `"`, `\"`)
	if len(escaped) <= maxString && utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl) {
		return `"` + escaped + `"`
	}
	name := fmt.Sprintf("P%d", len(w.params))
	w.params = append(w.params, name+"="+s)
	return `(param "` + name + `")`
}
