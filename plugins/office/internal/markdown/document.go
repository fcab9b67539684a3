package markdown

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is the whole content of a new file.
type Document struct {
	Properties
	Blocks []Block
}

// Properties are what a file says about itself, apart from its pages.
type Properties struct {
	Title, Author, Subject, Description, Keywords string
	Language                                      string // a tag such as de-CH
	// Custom holds the front matter's other entries, whose names differ.
	Custom []Property
}

// Property is one entry of front matter.
type Property struct{ Name, Value string }

// ParseDocument is like [Parse], and takes the properties from any front matter.
// The title defaults to the first heading.
func ParseDocument(source string) Document {
	properties, body := cutFrontMatter(normalized(source))
	d := Document{properties, Parse(body)}
	d.Title = cmp.Or(d.Title, firstHeading(d.Blocks))
	return d
}

var (
	frontMatter = regexp.MustCompile(`^\s*---[ \t]*\n((?s:.*?)\n)(?:---|\.\.\.)[ \t]*(?:\n|$)`)
	entryName   = regexp.MustCompile(`^(\pL[\pL\pN _-]*):(?:\s|$)`)
)

// cutFrontMatter takes lines between two rules for front matter only if they are
// all entries, and one has a name that it knows. Anything else may be prose.
func cutFrontMatter(source string) (p Properties, body string) {
	m := frontMatter.FindStringSubmatch(source)
	if m == nil {
		return Properties{}, source
	}
	known := map[string]*string{
		"title": &p.Title, "author": &p.Author, "authors": &p.Author, "subject": &p.Subject, "description": &p.Description,
		"keywords": &p.Keywords, "tags": &p.Keywords, "lang": &p.Language, "language": &p.Language,
	}
	found := false
	for _, e := range entries(m[1]) {
		if field := known[strings.ToLower(e.Name)]; field != nil {
			*field, found = e.Value, true
			continue
		}
		found = found || e.Name == "date"
		p.Custom = append(slices.DeleteFunc(p.Custom, func(c Property) bool { return strings.EqualFold(c.Name, e.Name) }), e)
	}
	if !found {
		return Properties{}, source
	}
	return p, source[len(m[0]):]
}

// entries is nil unless each line starts an entry, goes on with one or is a comment.
func entries(text string) []Property {
	var all []Property
	for line := range strings.Lines(text) {
		switch m := entryName.FindStringSubmatch(line); {
		case m != nil:
			all = append(all, Property{strings.TrimSpace(m[1]), line[len(m[1])+1:]})
		case len(all) > 0 && strings.Contains(" \t\n-", line[:1]):
			all[len(all)-1].Value += line
		case line != "\n" && (len(all) == 0 || line[0] != '#'):
			return nil
		}
	}
	for i := range all {
		all[i].Value = entryValue(all[i].Value)
	}
	return all
}

// entryValue reads YAML's quotes, lists and blocks. A plain value is as written,
// since YAML would refuse "Plan: 2027" and cut "Invoice #3" short.
func entryValue(written string) string {
	var node struct{ Value yaml.Node }
	if yaml.Unmarshal([]byte("value:"+written), &node) == nil {
		var list []string
		if node.Value.Kind == yaml.ScalarNode && node.Value.Style&^yaml.TaggedStyle != 0 {
			return strings.TrimSpace(node.Value.Value)
		} else if node.Value.Kind == yaml.SequenceNode && node.Value.Decode(&list) == nil {
			return strings.Join(list, ", ")
		}
	}
	return OneLine(strings.TrimSpace(written))
}
