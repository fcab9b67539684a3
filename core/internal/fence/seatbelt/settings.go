package seatbelt

import (
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// A profile cannot look at the disk, so the rules for the settings places go by what
// the last survey found there: see [policy.Found].

// settingsFilters are the parts of those rules, each a list of alternatives.
type settingsFilters struct {
	// existing matches the user's folders, and loose what lies directly in a shared one.
	existing, loose []filter
	state, lifted   []filter
	toolchains      []filter
}

func (g *generator) defineSettings() {
	spec, s := g.plan.Paths, g.plan.Paths.Settings
	if s.Home == "" {
		return
	}
	g.section("Settings places")
	var taken, namedState, scratch, loose []term
	var closed []string
	for _, dir := range s.Found.Taken {
		if name := path.Base(dir); !slices.Contains(policy.StateNames(), strings.TrimPrefix(name, ".")) {
			taken, closed = append(taken, g.termIn(path.Dir(dir), escape(name), "the tools' folders")), append(closed, dir)
		}
	}
	for _, dir := range s.Shared {
		if dir == s.Home {
			loose = append(loose, g.termIn(dir, `\.[^/]*`, "hidden files"))
			scratch = append(scratch, g.termIn(dir, oneOf(escapeAll(policy.ScratchPrefixes())...)+"[^/]*", "scratch files"))
		} else {
			loose = append(loose, g.termIn(dir, anyName, "loose settings"))
		}
		namedState = append(namedState, g.termIn(dir, anyName+"/"+oneOf(append(policy.StateNames(), oneOf(escapeAll(policy.StatePrefixes())...)+"[^/]*")...), "tool state"))
		scratch = append(scratch, g.termIn(dir, "("+anyName+`/)?[^/]*\.`+oneOf(policy.ScratchExtensions()...), "scratch files"))
	}
	existing := union(taken, andBelow)
	for _, place := range s.Places {
		inside := slices.DeleteFunc(slices.Concat(s.Shared, s.Documents), func(dir string) bool { return !policy.Within(dir, place.Path) })
		existing, closed = append(existing, where([]filter{subpath(place.Path)}, exceptIn(each(subpath, inside...))...)...), append(closed, place.Path)
	}
	// An exception that lies in none of those would only make the profile longer.
	inClosed := func(dirs []string) []filter {
		return each(subpath, slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
			return !slices.ContainsFunc(closed, func(outer string) bool { return policy.Within(dir, outer) })
		})...)
	}
	toolchains := g.define("toolchains", inClosed(s.Toolchains))
	g.settings = settingsFilters{
		existing: g.define("settings", existing),
		loose:    g.define("loose", where(union(loose, itself), notFolder())),
		state: g.define("state", slices.Concat(
			inClosed(spec.State()),
			where(union(namedState, andBelow), exceptIn(toolchains)...),
			where(union(scratch, itself), form("vnode-type REGULAR-FILE")),
		)),
		lifted: g.coverAll(s.Lifted), toolchains: toolchains,
	}
}

func escapeAll(texts []string) []string {
	escaped := make([]string, len(texts))
	for i, text := range texts {
		escaped[i] = escape(text)
	}
	return escaped
}

// credentials closes those that the survey found, and others by name and by mode.
// These also cover ~/Library, which no survey enters, and what has come since.
func (g *generator) credentials() {
	s := g.plan.Paths.Settings
	if s.Home == "" || s.Whole {
		return
	}
	g.deny(read+" "+write, each(subpath, widened(s.Found.Credentials, s.Shared)...)...)
	g.deny(unlink, each(literal, s.Found.Holders[:min(len(s.Found.Holders), maxListed)]...)...)

	var names []policy.Entry
	for _, name := range policy.CredentialNames() {
		names = append(names, policy.Entry{Path: "/", Glob: "**/" + name})
	}
	// A folder that is newer than the survey may be the command's own, whose modes say nothing.
	nearTop := g.termIn(s.Home, `\.`+anyName+strings.Repeat("(/"+anyName+")?", 3), "hidden entries")
	anywhere := append(union([]term{nearTop}, itself), g.settings.existing...)
	signs := where(anywhere, append(exceptIn(each(subpath, s.Found.Own...)), filter{head: "require-any", filters: speller{}.match(names, itself)})...)
	if slices.Contains(g.plan.Guards, fence.GuardOwnerOnly) {
		known := []filter{regex("/"+oneOf(escapeAll(policy.WellKnownNames())...)+itself, "well-known settings")}
		for _, place := range s.Places {
			if place.Loaded {
				known = append(known, subpath(place.Path))
			}
		}
		shared := append(known, form("file-mode #o0004"), form("file-mode #o0040"), form("file-mode #o0100"))
		signs = append(signs, where(slices.Concat(g.settings.existing, g.settings.loose), exceptIn(shared)...)...)
	}
	installed := regex("/"+oneOf(policy.ToolchainNames()...)+"/", policy.ToolchainNames()...)
	exempt := slices.Concat(g.settings.state, g.settings.lifted, g.settings.toolchains, []filter{installed})
	g.deny(read, where(signs, append(exceptIn(exempt), form("vnode-type REGULAR-FILE"))...)...)
}

// maxListed keeps a rule well within the size that Seatbelt compiles.
const maxListed = 150

// widened replaces the paths in the fullest folder by that folder, while they are too
// many. It closes none of the shared ones.
func widened(paths, shared []string) []string {
	for len(paths) > maxListed {
		counts, fullest := map[string]int{}, ""
		for _, name := range paths {
			for dir := path.Dir(name); dir != "/" && !slices.ContainsFunc(shared, func(s string) bool { return policy.Within(s, dir) }); dir = path.Dir(dir) {
				if counts[dir]++; counts[dir] > counts[fullest] {
					fullest = dir
				}
			}
		}
		if counts[fullest] < 2 {
			break
		}
		paths = append(slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return policy.Within(name, fullest) }), fullest)
	}
	return paths
}

// settingsWrites makes what runs later read-only.
func (g *generator) settingsWrites() {
	s := g.plan.Paths.Settings
	if s.Home == "" {
		return
	}
	g.section("What runs later")
	var beside []term
	var lifted []string
	for _, e := range s.Lifted {
		if e.Glob == "" {
			beside, lifted = append(beside, g.termIn(path.Dir(e.Path), escape(policy.StagingPrefix), "temporary files")), append(lifted, e.Path)
		}
	}
	open := slices.Concat(exceptIn(slices.Concat(g.settings.lifted, union(beside, ""), each(subpath, s.Open...), g.grantedWrites())), g.notPrivate())
	var startup []term
	for _, name := range s.Startup {
		startup = append(startup, g.termIn(path.Dir(name), escape(path.Base(name)), path.Base(name)))
	}
	g.deny(write, where(slices.Concat(
		where(slices.Concat(g.settings.existing, g.settings.loose), exceptIn(g.settings.state)...),
		union(startup, andBelow),
	), open...)...)
	// A link in the place of a lifted path would have the next start lift something else.
	g.deny(create, where(each(literal, lifted...), form("vnode-type SYMLINK"))...)
}

// copies matches the redacted copies, which lie in the state folder.
func (g *generator) copies() []filter {
	if dir := g.plan.Paths.Settings.Copies; dir != "" {
		return []filter{subpath(dir)}
	}
	return nil
}

// hideNpmrc makes an .npmrc that cannot be read look absent. Yarn 1 gives up on one
// that it finds and cannot open, even if it is told of another.
func (g *generator) hideNpmrc() {
	spec := g.plan.Paths
	name := path.Join(spec.Settings.Home, ".npmrc")
	if slices.Contains(spec.Settings.Found.Redactable, name) && !g.plan.NoPrograms {
		g.deny("file-read-metadata", where([]filter{literal(name)}, exceptIn(append(each(subpath, spec.Granted.Read...), g.grantedDenied()...))...)...)
	}
}
