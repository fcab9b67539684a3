package seatbelt

import (
	"path"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// grantedWrites matches what a person has let be changed.
func (g *generator) grantedWrites() []filter {
	return append(each(subpath, g.plan.Paths.Granted.Write...), g.staging()...)
}

// grantedPatterns matches the part of that in which patterns are lifted.
func (g *generator) grantedPatterns() []filter {
	return append(each(subpath, g.plan.Paths.GrantedPatterns()...), g.staging()...)
}

// staging matches the file tools' temporary names beside the granted paths.
func (g *generator) staging() []filter {
	var names []term
	if granted := g.plan.Paths.Granted; granted.Staging {
		for _, name := range granted.Write {
			t := term{base: path.Dir(name), name: "/" + escape(policy.StagingPrefix), covers: "temporary files"}
			if !slices.Contains(names, t) {
				names = append(names, t)
			}
		}
	}
	return union(names, "")
}

// grantedDenied matches what a person has let be read and changed, although it
// may be denied.
func (g *generator) grantedDenied() []filter {
	granted := g.plan.Paths.Granted
	filters := append(where(each(literal, granted.Write...), form("vnode-type REGULAR-FILE")), g.staging()...)
	for _, readable := range granted.Read {
		for _, writable := range granted.Write {
			if policy.Within(readable, writable) {
				filters = append(filters, subpath(readable))
			} else if policy.Within(writable, readable) {
				filters = append(filters, subpath(writable))
			}
		}
	}
	return filters
}

// liftDenials takes the grants out of every denial of reading that comes before it.
func (g *generator) liftDenials() {
	g.allow(read, each(subpath, g.plan.Paths.Granted.Read...)...)
	g.allow(read+" "+write, g.grantedDenied()...)
}

// reserved repeats the rules that no grant lifts.
func (g *generator) reserved() {
	spec := g.plan.Paths
	if len(spec.Granted.Read)+len(spec.Granted.Write) == 0 {
		return
	}
	g.section("Rules that hold in granted paths")
	reserved := spec.Granted.Reserved
	g.deny(read+" "+write, where(g.coverAll(reserved.Denied), append(g.notPrivate(), exceptIn(append(each(literal, spec.Programs...), g.copies()...))...)...)...)
	g.deny(write, where(g.coverAll(reservedWrites(reserved)), g.notPrivate()...)...)
	var globs prefixes
	for _, e := range slices.Concat(spec.Denied, reservedWrites(reserved)) {
		globs.add(e)
	}
	g.keepPrefixes(globs, nil)
}

func reservedWrites(reserved policy.Reserved) []policy.Entry {
	entries := slices.Clone(reserved.Protected)
	for _, p := range reserved.Patterns {
		entries = append(entries, p.Entry)
	}
	return entries
}
