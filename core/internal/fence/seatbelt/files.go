package seatbelt

import (
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

const (
	read = "file-read*"
	// A hard link is a second name, under which a path's rules would not hold.
	write = "file-write* file-link"
	// Seatbelt sees a rename as the removal of one name and the creation of another.
	leave  = "file-write-unlink"
	arrive = "file-write-create"
)

func notRegular() filter { return not(form("vnode-type REGULAR-FILE")) }
func notFolder() filter  { return not(form("vnode-type DIRECTORY")) }

func (g *generator) coverAll(entries []policy.Entry) []filter {
	var filters []filter
	seen := map[policy.Entry]bool{}
	for _, e := range entries {
		if e.Name = ""; !seen[e] {
			seen[e] = true
			filters = append(filters, g.cover(e))
		}
	}
	return filters
}

func (g *generator) reads() {
	spec := g.plan.Paths
	g.section("Reads")
	if len(spec.Readable) > 0 {
		g.always("deny", read)
		g.allow(read, each(subpath, spec.Readable...)...)
		g.allow(read, literal("/")) // dyld opens it to find the shared cache
		if g.plan.Network {
			// To verify a certificate, the Security framework lists the program's folder.
			for _, program := range spec.Programs {
				g.allow(read, literal(path.Dir(program)))
			}
		}
	}
	g.deny(read, g.coverAll(spec.Denied)...)
	g.allow(read, slices.Concat(each(subpath, spec.Private...), each(literal, spec.Programs...))...)
	g.always("allow", "file-read-metadata") // as on Linux, so that ls -l and realpath work
}

func (g *generator) writes() {
	spec := g.plan.Paths
	g.section("Writes")
	g.always("deny", write)
	g.allow(write, each(subpath, slices.Concat(spec.Writable, spec.Temp)...)...)
	g.allow("file-write*", append(
		each(literal, "/dev/null", "/dev/zero", "/dev/stdout", "/dev/stderr", "/dev/dtracehelper"),
		subpath("/dev/fd"))...)
	g.deny(write, g.coverAll(spec.Denied)...)
	g.deny(write, append(g.coverAll(spec.Protected), each(literal, spec.Programs...)...)...)
	g.allow(write, each(subpath, spec.Private...)...)

	g.section("Patterns")
	var everywhere, outsidePackages, abovePackages []filter
	for _, p := range spec.Patterns {
		glob := strings.Split(p.Glob, "/")
		switch {
		case p.Glob == "":
			everywhere = append(everywhere, subpath(p.Path))
		case p.Itself:
			everywhere = append(everywhere, g.match(p.Path, glob, itself))
		case p.SkipPackages:
			outsidePackages = append(outsidePackages, g.match(p.Path, glob, andDown))
			abovePackages = append(abovePackages, g.match(p.Path, glob, anyFolders+inPackage()))
		default:
			everywhere = append(everywhere, g.match(p.Path, glob, andDown))
		}
	}
	g.deny(write, everywhere...)
	g.deny(write, where(outsidePackages, g.notInPackages()...)...)
	// A package folder inside a match, as in .claude/hooks/node_modules, lifts nothing.
	g.deny(write, where(abovePackages, g.notInCaches()...)...)
	g.allow("file-write*", where(g.uvMarkers(), form("vnode-type REGULAR-FILE"))...)
}

// uvMarkers are the empty .git files that uv opens for writing in its cache,
// every time it runs. Nothing but uv's own builds runs git there.
func (g *generator) uvMarkers() (filters []filter) {
	paths := policy.Compile(g.plan.Paths)
	for _, cache := range g.plan.Paths.Caches {
		if dir := cache + "/uv"; strings.HasSuffix(strings.ToLower(cache), "cache") && paths.Check(policy.Write, dir+"/sdists-v0/x") == nil {
			filters = append(filters, below(dir, skip(dir)+`/sdists-v[0-9]+/\.git$`))
		}
	}
	return filters
}

func inPackage() string { return "/" + oneOf(policy.PackageNames()...) + "/" }

func (g *generator) notInPackages() []filter {
	return append(g.notInCaches(), not(regex(inPackage())))
}

func (g *generator) notInCaches() []filter {
	patterns := policy.Compile(policy.Spec{Writable: []string{"/"}, Patterns: g.plan.Paths.Patterns})
	var filters []filter
	for _, cache := range g.plan.Paths.Caches {
		if class, _ := patterns.Classify(cache); class < policy.ReadOnly {
			filters = append(filters, not(subpath(cache)))
		}
	}
	return filters
}

// moves keeps in place the folders that path rules depend on. Seatbelt cannot
// tell mkdir from a folder that is moved in with its contents, nor rmdir from
// one that is moved away, so it refuses some of each that Linux allows.
func (g *generator) moves() {
	spec := g.plan.Paths
	g.section("Parents of guarded paths stay as they are")
	parents := each(literal, g.parents()...)
	g.deny(leave, parents...)
	g.deny("file-write-mode", parents...) // a closed folder would hide its links from the next start
	g.deny(arrive, g.unlessJudgedMkdir(parents)...)

	g.section("Roots and caches stay in place, and are never links")
	pinned := each(literal, g.pinned()...)
	g.deny(leave, pinned...)
	g.deny(arrive, where(pinned, notFolder())...)

	g.section("Folders that match the start of a glob")
	var always, outsidePackages starts
	for _, e := range slices.Concat(spec.Denied, spec.Protected) {
		always.add(e)
	}
	for _, p := range spec.Patterns {
		if p.SkipPackages {
			outsidePackages.add(p.Entry)
		} else {
			always.add(p.Entry)
		}
	}
	g.holdStarts(always)
	g.holdStarts(outsidePackages, g.notInPackages()...)
}

func (g *generator) unlessJudgedMkdir(filters []filter) []filter {
	if g.plan.Judged {
		return where(filters, notFolder())
	}
	return filters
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

// starts are the proper prefixes of globs. An open one has passed a "**", and
// so stands for a whole tree.
type starts struct{ closed, open []policy.Entry }

func (s *starts) add(e policy.Entry) {
	glob := strings.Split(e.Glob, "/")
	first := 0
	if e.Path == "/" && glob[0] == "**" {
		first = 1 // "anywhere" holds wherever a folder goes
	}
	for i := first; i < len(glob)-1; i++ {
		start := policy.Entry{Path: e.Path, Glob: strings.Join(glob[:i+1], "/")}
		list := &s.closed
		if slices.Contains(glob[first:i+1], "**") {
			list = &s.open
		}
		if !slices.Contains(*list, start) {
			*list = append(*list, start)
		}
	}
}

func (g *generator) holdStarts(s starts, conditions ...filter) {
	match := func(entries []policy.Entry, more ...filter) []filter {
		var filters []filter
		for _, e := range entries {
			filters = append(filters, g.match(e.Path, strings.Split(e.Glob, "/"), itself))
		}
		return where(filters, slices.Concat(more, conditions)...)
	}
	closed := match(s.closed, notRegular())
	g.deny(leave, closed...)
	g.deny(arrive, g.unlessJudgedMkdir(closed)...)
	// To refuse mkdir in a whole tree would stop git in every submodule.
	g.deny(leave, match(s.open, notRegular())...)
	g.deny(arrive, match(s.open, notRegular(), notFolder())...)
}

// otherCases repeats the literal restrictions as regexes over any letter case.
func (g *generator) otherCases() {
	spec := g.plan.Paths
	roots := spec.Roots()
	// Outside the roots no new spelling can be made, and the kernel reports the one on disk.
	literals := func(entries []policy.Entry) (paths []string) {
		for _, e := range entries {
			if e.Glob == "" && slices.ContainsFunc(roots, func(root string) bool { return policy.Within(e.Path, root) }) {
				paths = append(paths, e.Path)
			}
		}
		return paths
	}
	g.deny(write, where(twins(literals(spec.Denied), andDown), g.notPrivate()...)...)
	g.deny(write, where(twins(literals(spec.Protected), andDown), g.notPrivate()...)...)
	g.deny(arrive, g.unlessJudgedMkdir(twins(g.parents(), itself))...)
}

func (g *generator) notPrivate() (filters []filter) {
	for _, dir := range g.plan.Paths.Private {
		filters = append(filters, not(subpath(dir)))
	}
	return filters
}
