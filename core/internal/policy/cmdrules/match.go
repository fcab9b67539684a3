package cmdrules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules/scan"
)

// anything stands for a value that is not known. A pattern that limits an argument at all will
// not accept it, while one that ends in .* or has no $ will.
const anything = "\x00 --/../=;'\"*é Z9"

func written(w scan.Word) string  { return w.Written }
func expanded(w scan.Word) string { return w.Text }

func worstCase(w scan.Word) string {
	if w.Certainty == scan.Sure {
		return w.Text
	}
	return w.Prefix + anything
}

func worstCaseWritten(w scan.Word) string {
	if w.Certainty == scan.Sure {
		return w.Written
	}
	return worstCase(w)
}

// spell joins a command's words with spaces. One that has none is spelled by its redirections.
func spell(c scan.Command, form func(scan.Word) string) string {
	if len(c.Assigns)+len(c.Words) == 0 {
		return spellRedirects(c, form)
	}
	var words []string
	for _, w := range slices.Concat(c.Assigns, c.Words) {
		words = append(words, form(w))
	}
	return strings.Join(words, " ")
}

func spellRedirects(c scan.Command, form func(scan.Word) string) string {
	var words []string
	for _, r := range c.Redirects {
		words = append(words, r.Op, form(r.Target))
	}
	return strings.Join(words, " ")
}

// allowed is strict: assignments and the program's folder are part of the command, since
// `PATH=. git` and `./git` are not git, and a pattern must accept any value of an unknown word.
func allowed(patterns []*regexp.Regexp, c scan.Command) bool {
	asWritten, asExpanded := spell(c, worstCaseWritten), spell(c, worstCase)
	return slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool {
		return p.MatchString(asWritten) || p.MatchString(asExpanded)
	})
}

// firstMatch is generous: it tries each way in which a rule's author may have spelled a command.
func firstMatch(patterns []*regexp.Regexp, script scan.Script, texts []string) (*regexp.Regexp, string) {
	if len(patterns) == 0 {
		return nil, ""
	}
	var all []string
	for _, c := range slices.Concat(script.Commands, script.Redirects) {
		all = append(all, spellings(c)...)
	}
	for _, text := range append(all, texts...) {
		if i := slices.IndexFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(text) }); i >= 0 {
			return patterns[i], text
		}
	}
	return nil, ""
}

func spellings(c scan.Command) []string {
	variants := []scan.Command{c}
	if len(c.Words) > 0 {
		variants = append(variants, scan.Command{Words: c.Words})
		for _, name := range []string{path.Base(c.Words[0].Text), c.Program()} {
			variants = append(variants, scan.Command{Words: append([]scan.Word{{Text: name, Written: name}}, c.Args()...)})
		}
	}
	var all []string
	for _, form := range []func(scan.Word) string{written, expanded} {
		for _, variant := range variants {
			all = append(all, spell(variant, form))
		}
		if len(c.Words) > 0 && len(c.Redirects) > 0 {
			all = append(all, spell(c, form)+" "+spellRedirects(c, form))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
