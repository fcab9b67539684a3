package seatbelt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// What can follow a match.
const (
	itself   = "$"
	andBelow = "(/|$)"
)

// A term is one path or glob as a regex, in the two parts that terms can share.
type term struct {
	// base is a literal folder. It stays out of the regex, which only counts its
	// components: subpath already ignores case and Unicode form.
	base string
	// anywhere lifts even that count, for a glob that starts with "**" at the root.
	anywhere bool
	// folder matches the way from base to the last component, which name matches.
	// Both have a slash before each component, and either may be empty.
	folder, name string
	covers       string
}

// match matches the paths that fit one of the entries' globs, followed by the
// regex end.
func (s speller) match(globs []policy.Entry, end string) []filter {
	terms := make([]term, len(globs))
	for i, e := range globs {
		parts := strings.Split(e.Glob, "/")
		t := term{base: e.Path, anywhere: e.Path == "/" && parts[0] == "**", covers: e.Glob}
		if t.anywhere {
			parts = parts[1:]
		}
		if last := len(parts) - 1; last >= 0 && parts[last] != "**" {
			t.name, parts = s.components(parts[last:]), parts[:last]
		}
		t.folder = s.components(parts)
		terms[i] = t
	}
	return union(terms, end)
}

// anyCase repeats the literal restrictions as regexes, with the last component
// in any letter case. Current releases fold case themselves; this covers those,
// and the volumes, that may not.
func (g *generator) anyCase() {
	spec := g.plan.Paths
	roots := append(spec.Roots(), spec.Granted.Write...)
	deny := func(entries []policy.Entry, conditions ...filter) {
		var paths []string
		for _, e := range entries {
			// Outside the roots no new spelling can be made, and the kernel reports the one on disk.
			if e.Glob == "" && slices.ContainsFunc(roots, func(root string) bool { return policy.Within(e.Path, root) }) {
				paths = append(paths, e.Path)
			}
		}
		g.deny(write, where(g.respell(paths, andBelow), append(conditions, g.notPrivate()...)...)...)
	}
	deny(slices.Concat(spec.Denied, spec.Protected), exceptIn(g.grantedWrites())...)
	if reserved := spec.Granted.Reserved; len(spec.Granted.Write) > 0 {
		deny(spec.Denied, exceptIn(g.grantedDenied())...)
		deny(slices.Concat(reserved.Denied, reserved.Protected))
	}
	g.denyCreation(g.respell(g.parents(), itself))
}

func (g *generator) respell(paths []string, end string) []filter {
	var terms []term
	for _, p := range paths {
		if p != "/" {
			terms = append(terms, g.termIn(path.Dir(p), speller{}.word(path.Base(p)), path.Base(p)))
		}
	}
	return union(terms, end)
}

// termIn matches the regex name in a literal folder. Folders in home all have it
// as their base, so that they share regexes.
func (g *generator) termIn(dir, name, covers string) term {
	t := term{base: dir, name: "/" + name, covers: covers}
	if home := g.plan.Home; home != "" && home != "/" && policy.Within(dir, home) {
		t.base, t.folder = home, escape(dir[len(home):])
	}
	return t
}

func (g *generator) notPrivate() []filter { return exceptIn(each(subpath, g.plan.Paths.Private...)) }

// union matches any of the terms, followed by the regex end, with as few regexes
// as fit in strings.
func union(terms []term, end string) (filters []filter) {
	type place struct {
		base     string
		anywhere bool
	}
	for _, terms := range groupBy(terms, func(t term) place { return place{t.base, t.anywhere} }) {
		base, start := terms[0].base, skip(terms[0].base)
		if terms[0].anywhere {
			start = ""
		}
		// Neighbours in this order have the most to share.
		slices.SortStableFunc(terms, func(a, b term) int { return cmp.Or(cmp.Compare(a.folder, b.folder), cmp.Compare(a.name, b.name)) })
		var regexes []filter
		for len(terms) > 0 {
			text, n := factorSome(terms)
			var covers []string
			for _, t := range terms[:n] {
				if !slices.Contains(covers, t.covers) {
					covers = append(covers, t.covers)
				}
			}
			regexes, terms = append(regexes, regex(start+text+end, covers...)), terms[n:]
		}
		if base != "/" {
			regexes = where(regexes, subpath(base))
		}
		filters = append(filters, regexes...)
	}
	return filters
}

// skip passes over as many components as dir has.
func skip(dir string) string {
	return "^" + strings.Repeat("/"+anyName, strings.Count(strings.TrimSuffix(dir, "/"), "/"))
}
