package seatbelt

import (
	"path"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

const (
	read = "file-read*"
	// A hard link is a second name, under which a path's rules would not hold.
	write = "file-write* file-link"
	// Seatbelt sees a rename as the removal of one name and the creation of another.
	unlink = "file-write-unlink"
	create = "file-write-create"

	allButUnlink = create + " file-write-data file-write-mode file-write-owner file-write-flags file-write-times file-write-xattr file-link"
)

func notRegular() filter { return not(form("vnode-type REGULAR-FILE")) }
func notFolder() filter  { return not(form("vnode-type DIRECTORY")) }

// grants closes every write, and every read where the plan lists what is
// readable, and then opens the roots.
func (g *generator) grants() {
	spec := g.plan.Paths
	if len(spec.Readable) > 0 {
		g.section("Reads")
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
	g.section("Writes")
	g.always("deny", write)
	g.roots = g.define("roots", each(subpath, slices.Concat(spec.Writable, spec.Temp)...))
	g.allow(write, slices.Concat(g.roots, g.grantedWrites())...)
	g.allow("file-write*", append(
		each(literal, "/dev/null", "/dev/zero", "/dev/stdout", "/dev/stderr", "/dev/dtracehelper"),
		subpath("/dev/fd"))...)
}

// restrictions takes the denied and protected paths out of the grants, those of
// sockets included.
func (g *generator) restrictions() {
	spec := g.plan.Paths
	g.section("Denied paths")
	g.deny(read+" "+write+" "+connect, g.coverAll(spec.Denied)...)
	g.credentials()
	g.liftDenials()
	g.allow(read, slices.Concat(each(subpath, spec.Private...), each(literal, spec.Programs...), g.copies())...)
	g.always("allow", "file-read-metadata") // as on Linux, so that ls -l and realpath work
	g.hideNpmrc()

	g.section("Protected paths")
	g.deny(write, append(where(g.coverAll(spec.Protected), exceptIn(g.grantedWrites())...), each(literal, spec.Programs...)...)...)
	g.allow(write, each(subpath, spec.Private...)...)
}

// coverAll matches the entries and all that is below them.
func (g *generator) coverAll(entries []policy.Entry) []filter {
	var paths []string
	var globs []policy.Entry
	for _, e := range entries {
		if e.Glob != "" {
			globs = append(globs, e)
		} else if !slices.Contains(paths, e.Path) {
			paths = append(paths, e.Path)
		}
	}
	return append(each(subpath, paths...), g.match(globs, andBelow)...)
}

// patterns writes the rules of protected_writes.
func (g *generator) patterns() {
	g.section("Patterns")
	var git, others []policy.Pattern
	var outsidePackages []policy.Entry
	for _, p := range g.plan.Paths.Patterns {
		switch {
		case p.Git:
			git = append(git, p)
		case p.Glob != "" && p.SkipPackages:
			outsidePackages = append(outsidePackages, p.Entry)
		default:
			others = append(others, p)
		}
	}
	g.notInCaches = exceptIn(g.define("caches", g.caches()))
	if checkouts := g.plan.Paths.Checkouts; len(checkouts) > 0 {
		g.notInCheckouts = slices.Concat(g.notInCaches, exceptIn(g.define("checkouts", g.coverAll(checkouts))))
	}
	notGranted := exceptIn(g.grantedPatterns())
	g.notNew = exceptIn(each(subpath, g.plan.Paths.Reach.New...))
	g.deny(write, where(g.coverPatterns(others), notGranted...)...)
	builtin := slices.Concat(
		where(g.coverPatterns(git), slices.Concat(g.notInCheckouts, notGranted)...),
		where(slices.Concat(
			where(g.match(outsidePackages, andBelow), notInPackage()),
			// A package folder inside a match, as in .claude/hooks/node_modules, lifts nothing.
			g.match(outsidePackages, anyFolders+inPackage()),
		), slices.Concat(g.notInCaches, g.notNew, notGranted)...),
	)
	if g.notDeleted = exceptIn(g.define("deletable", each(subpath, g.plan.Paths.Deletable()...))); len(g.notDeleted) > 0 {
		builtin = g.define("patterns", builtin)
		g.deny(allButUnlink, builtin...)
	}
	g.deny(write, where(builtin, g.notDeleted...)...)
}

func (g *generator) coverPatterns(patterns []policy.Pattern) []filter {
	var names, trees []policy.Entry
	for _, p := range patterns {
		if p.Glob != "" && p.Itself {
			names = append(names, p.Entry)
		} else {
			trees = append(trees, p.Entry)
		}
	}
	return append(g.match(names, itself), g.coverAll(trees)...)
}

// reach closes what the command's checkpoint does not cover. It only denies, so
// it lifts no other rule.
func (g *generator) reach() {
	reach := g.plan.Paths.Reach
	var closed []filter
	for _, dir := range reach.Closed {
		if reach.Closes(dir) {
			inside := slices.DeleteFunc(slices.Clone(reach.Open), func(open string) bool { return !policy.Within(open, dir) })
			closed = append(closed, where([]filter{subpath(dir)}, exceptIn(each(subpath, inside...))...)...)
		}
	}
	if len(closed) > 0 {
		g.section("What undo could not take back")
		g.deny(write, closed...)
		g.deny(unlink, each(literal, reach.Parents()...)...)
	}
}

func inPackage() string { return "/" + oneOf(policy.PackageNames()...) + "/" }

func notInPackage() filter { return not(regex(inPackage(), policy.PackageNames()...)) }

// caches are those that no pattern covers, and so those in which some are lifted.
func (g *generator) caches() (filters []filter) {
	patterns := policy.Compile(policy.Spec{Writable: []string{"/"}, Patterns: g.plan.Paths.Patterns})
	for _, cache := range g.plan.Paths.Caches {
		if class, _ := patterns.Classify(cache); class < policy.ReadOnly {
			filters = append(filters, subpath(cache))
		}
	}
	return filters
}
