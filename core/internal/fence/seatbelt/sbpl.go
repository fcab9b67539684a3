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
	// covers names what a regex stands for, for a person to read.
	covers []string
}

func form(head string, strings ...string) filter { return filter{head: head, strings: strings} }

func subpath(path string) filter { return form("subpath", path) }
func literal(path string) filter { return form("literal", path) }
func service(name string) filter { return form("global-name", name) }

func regex(text string, covers ...string) filter {
	return filter{head: "regex", strings: []string{text}, covers: covers}
}

func not(f filter) filter { return filter{head: "require-not", filters: []filter{f}} }

// exceptIn gives the conditions that hold where none of the alternatives does.
func exceptIn(alternatives []filter) []filter {
	conditions := make([]filter, len(alternatives))
	for i, f := range alternatives {
		conditions[i] = not(f)
	}
	return conditions
}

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

// A writer builds a profile's text, and the parameters that go with it.
type writer struct {
	text   strings.Builder
	params []string
	// regexes holds each regex filter that has been written.
	regexes []filter
}

func (w *writer) begin() { w.text.WriteString("(version 1)\n(allow default)\n") }

func (w *writer) profile() Profile { return Profile{Text: w.text.String(), Params: w.params} }

func (w *writer) section(title string) { fmt.Fprintf(&w.text, "\n; %s\n", title) }

// define names a list of alternatives that several rules use, so that it is
// written once. It becomes a procedure, as in Apple's own profiles. The result
// stands for the list.
func (w *writer) define(name string, alternatives []filter) []filter {
	if len(alternatives) < 2 {
		return alternatives
	}
	name = "paddock-" + name // clear of the language's own names
	w.rule("define", "("+name+")", []filter{{head: "require-any", filters: alternatives}})
	return []filter{form(name)}
}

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
	if f.head == "regex" {
		w.regexes = append(w.regexes, f)
	}
	w.text.WriteString("(" + f.head)
	for _, s := range f.strings {
		w.text.WriteString(" " + w.quote(s))
	}
	separator := " "
	if len(f.filters) > 1 {
		newline += " "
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
