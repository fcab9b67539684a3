// Package tables edits the tables of a TOML file as text, so that the user's
// comments and layout stay. A table is known by its heading's dotted key. The
// caller must load the result before it replaces the file.
package tables

import (
	"regexp"
	"slices"
	"strings"
)

var heading = regexp.MustCompile(`^\x{FEFF}?\s*\[\[?([\w\s."'-]+)\]\]?\s*(#.*)?\s*$`)

// section is a table's heading and lines. The comments after its last key are
// not part of it, since they are about what follows.
type section struct{ key, text string }

func sectionsOf(text string) []section {
	sections := []section{{}}
	var comments string
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			comments += line
		} else if match := heading.FindStringSubmatch(line); match != nil {
			key := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "").Replace(match[1])
			sections, comments = append(sections, section{text: comments}, section{key, line}), ""
		} else {
			sections[len(sections)-1].text += comments + line
			comments = ""
		}
	}
	return append(sections, section{text: comments})
}

func join(sections []section) string {
	var b strings.Builder
	for _, s := range sections {
		b.WriteString(s.text)
	}
	return b.String()
}

// Get returns a table with its heading, or "".
func Get(text, key string) string {
	return join(slices.DeleteFunc(sectionsOf(text), func(s section) bool { return s.key != key }))
}

// With replaces a table, or adds it at the end.
func With(text, key, table string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	table = strings.NewReplacer("\r\n", newline, "\n", newline).Replace(table)
	sections := sectionsOf(text)
	if i := slices.IndexFunc(sections, func(s section) bool { return s.key == key }); i >= 0 {
		sections[i].text = table
		return join(sections)
	}
	if text = strings.TrimRight(text, "\r\n"); text == "" {
		return table
	}
	return text + newline + newline + table
}

// Without drops a table and those below it.
func Without(text, key string) string {
	rest := join(slices.DeleteFunc(sectionsOf(text), func(s section) bool { return strings.HasPrefix(s.key+".", key+".") }))
	if rest == text || !strings.HasPrefix(text, rest) {
		return rest
	}
	for _, newline := range []string{"\n", "\r\n"} { // the blank line that stood before a last table
		if strings.HasSuffix(rest, newline+newline) {
			return strings.TrimSuffix(rest, newline)
		}
	}
	return rest
}
