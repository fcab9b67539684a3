package web

import (
	"regexp"
	"strings"
)

// Card returns the card as one HTML file, as a client needs it: the styles are inlined, and
// the modules joined into one.
func Card() string {
	imports := regexp.MustCompile(`(?m)^import .*\n`)
	join := func(names ...string) string {
		var b strings.Builder
		for _, name := range names {
			data, _ := embedded.ReadFile("page/" + name) // it is embedded
			b.Write(imports.ReplaceAll(data, nil))
		}
		return b.String()
	}
	return strings.NewReplacer(
		"<style></style>", "<style>\n"+join("base.css", "change.css", "card.css")+"</style>",
		`<script type="module"></script>`, `<script type="module">`+"\n"+join("dom.js", "diff.js", "change.js", "host.js", "card.js")+"</script>",
	).Replace(join("card.html"))
}
