package pluginkit

import (
	"regexp"
	"slices"
	"strings"
)

// The config is edited as text, so that the user's comments and layout stay.
// The result is loaded before it replaces the file.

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

// withTable replaces a plugin's table, or adds it at the end.
func withTable(text, plugin, table string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	table = strings.ReplaceAll(table, "\n", newline)
	sections := sectionsOf(text)
	if i := slices.IndexFunc(sections, func(s section) bool { return s.key == "plugins."+plugin }); i >= 0 {
		sections[i].text = table
		return join(sections)
	}
	return strings.TrimRight(text, "\r\n") + newline + newline + table
}

// withoutTables drops a plugin's table and those below it.
func withoutTables(text, plugin string) string {
	return join(slices.DeleteFunc(sectionsOf(text), func(s section) bool { return strings.HasPrefix(s.key+".", "plugins."+plugin+".") }))
}
