package seatbelt

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// moves keeps in place the folders that path rules depend on. Seatbelt cannot
// tell mkdir from a folder that is moved in with its contents, nor rmdir from
// one that is moved away, so it refuses some of each that Linux allows.
func (g *generator) moves() {
	spec := g.plan.Paths
	g.section("Parents of guarded paths")
	// A folder closed by its mode would hide its links from the next start.
	g.keepInPlace(unlink+" file-write-mode", each(literal, g.parents()...))

	g.section("Roots and caches") // they are never links, either
	pinned := g.define("pinned", each(literal, g.pinned()...))
	g.deny(unlink, pinned...)
	g.deny(create, where(pinned, notFolder())...)

	g.section("Starts of globs")
	var always, git, outsidePackages prefixes
	for _, e := range slices.Concat(spec.Denied, spec.Protected) {
		always.add(e)
	}
	for _, p := range spec.Patterns {
		switch {
		case p.Git:
			git.add(p.Entry)
		case p.SkipPackages:
			outsidePackages.add(p.Entry)
		default:
			always.add(p.Entry)
		}
	}
	notGranted := exceptIn(g.grantedPatterns())
	g.keepPrefixes(always, nil, notGranted...)
	g.keepPrefixes(git, g.notDeleted, slices.Concat(g.notInCheckouts, notGranted)...)
	g.keepPrefixes(outsidePackages, g.notDeleted, slices.Concat(g.notInCaches, []filter{notInPackage()}, g.notNew, notGranted)...)
}

// keepInPlace denies some operations, and the making of anything under the same
// names. Only a plan with MayMakeGuardedParents may make a folder there.
func (g *generator) keepInPlace(operations string, names []filter) {
	if g.plan.MayMakeGuardedParents {
		g.deny(operations, names...)
		g.denyCreation(names)
	} else {
		g.deny(operations+" "+create, names...)
	}
}

func (g *generator) denyCreation(names []filter) {
	if g.plan.MayMakeGuardedParents {
		names = where(names, notFolder())
	}
	g.deny(create, names...)
}

// parents are the folders above the restrictions.
func (g *generator) parents() []string {
	spec := g.plan.Paths
	spec.Pinned = nil
	return spec.Parents()
}

// pinned are the other folders that must stay, whose contents are free.
func (g *generator) pinned() []string {
	spec := g.plan.Paths
	spec.Pinned = slices.Concat(spec.Pinned, spec.Private)
	parents := g.parents()
	return slices.DeleteFunc(spec.Parents(), func(dir string) bool { return slices.Contains(parents, dir) })
}

// prefixes are the proper prefixes of globs. An open one has passed a "**", and
// so stands for a whole tree.
type prefixes struct{ closed, open []policy.Entry }

func (s *prefixes) add(e policy.Entry) {
	glob := strings.Split(e.Glob, "/")
	first := 0
	if e.Path == "/" && glob[0] == "**" {
		first = 1 // "anywhere" holds wherever a folder goes
	}
	for i := first; i < len(glob)-1; i++ {
		prefix := policy.Entry{Path: e.Path, Glob: strings.Join(glob[:i+1], "/")}
		list := &s.closed
		if slices.Contains(glob[first:i+1], "**") {
			list = &s.open
		}
		if !slices.Contains(*list, prefix) {
			*list = append(*list, prefix)
		}
	}
}

// keepPrefixes holds under some conditions. Against removal it holds only under those of staying too.
func (g *generator) keepPrefixes(s prefixes, staying []filter, conditions ...filter) {
	conditions = append([]filter{notRegular()}, conditions...)
	if names := where(g.match(s.closed, itself), conditions...); len(staying) == 0 {
		g.keepInPlace(unlink, names)
	} else {
		g.deny(unlink, where(names, staying...)...)
		g.denyCreation(names)
	}
	// To refuse mkdir in a whole tree would stop git in every submodule.
	trees := where(g.match(s.open, itself), conditions...)
	g.deny(unlink, where(trees, staying...)...)
	g.deny(create, where(trees, notFolder())...)
}
