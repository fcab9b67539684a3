package policy

import (
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy/made"
)

// Settings describes the settings places: where programs keep their logins, and
// what they run at their start. What exists there is read-only, but for tool
// state and the folders that were made inside the fence, and each file is judged
// for whether it is a credential. The zero value has no places.
type Settings struct {
	// Home is the folder whose hidden entries are settings places.
	Home string `json:"home,omitempty"`
	// Places are the others, and Documents the user's own files within them.
	Places    []Place  `json:"places,omitempty"`
	Documents []string `json:"documents,omitempty"`
	// Shared are the folders, Home among them, in which each tool has one of its own.
	Shared []string `json:"shared,omitempty"`
	// Toolchains hold installed software, and so no credential.
	Toolchains []string `json:"toolchains,omitempty"`
	// Startup is read-only even where it does not exist, or lies in a tool's own folder.
	Startup []string `json:"startup,omitempty"`
	// Private are the places that no search enters unasked. See [Places.Private].
	Private []string `json:"private,omitempty"`

	// Open are the writable roots that the user has put in a settings place.
	Open []string `json:"open,omitempty"`
	// Lifted are the paths in except_paths. None of these rules holds there.
	Lifted []Entry `json:"lifted,omitempty"`
	// Whole lets credentials be read, unless they are in [Spec].Denied.
	Whole bool `json:"whole,omitempty"`

	// Made lists the folders that were made inside the fence.
	Made made.Record `json:"made,omitempty"`
	// Copies holds redacted copies of files, and is readable although it is denied.
	Copies string `json:"copies,omitempty"`

	// Found stands in for the disk, in a fence that cannot look at it.
	Found Found `json:"found,omitzero"`
}

// A Place is a settings place that a variable, a link or a start-up file leads to.
type Place struct {
	Path string `json:"p"`
	// As is the path that leads to it.
	As string `json:"as,omitempty"`
	// Loaded marks a file that the login shell or git reads at its start.
	Loaded bool `json:"loaded,omitempty"`
}

// A spot is a path's position in the settings places.
type spot struct {
	// folder is the one of the tool that the path belongs to, and below the rest of the path.
	folder string
	below  []string
	// shared says that folder lies directly in a shared one, where a tool may make it.
	shared bool
	place  Place // the nearest, unless that is a hidden entry of home
}

// as gives the name under which the tool knows the path.
func (s spot) as(name string) string {
	if s.place.As == "" {
		return name
	}
	return s.place.As + name[len(leading(name, depth(s.place.Path))):]
}

// settings is a compiled [Settings]. Its paths are folded.
type settings struct {
	Settings
	home    string
	places  map[string]Place
	shared  []string
	above   map[string]bool // the parents of places and lifted paths
	startup []string
	lifted  []matcher
	state   []string
	texts   *texts

	// What is made in a folder that is granted, while these rules are in use, counts as made inside the fence.
	granted  []string
	compiled time.Time
}

func compileSettings(spec Spec) *settings {
	s := &settings{Settings: spec.Settings, home: Fold(spec.Settings.Home), texts: new(texts), granted: spec.Granted.Write, compiled: time.Now()}
	if s.Home == "" {
		return s
	}
	s.places, s.above = map[string]Place{}, map[string]bool{}
	for _, place := range s.Places {
		s.places[Fold(place.Path)] = place
	}
	for _, dir := range s.Shared {
		s.shared = append(s.shared, Fold(dir))
	}
	for _, name := range s.Startup {
		s.startup = append(s.startup, Fold(name))
	}
	for _, e := range s.Lifted {
		s.lifted = append(s.lifted, newMatcher("", e))
	}
	for _, dir := range s.anchors() {
		for dir = Fold(dir); dir != "/" && !s.above[dir]; dir = path.Dir(dir) {
			s.above[dir] = true
		}
	}
	s.state = spec.State()
	return s
}

// anchors lists the folders that must stay where they are, for the places to.
func (s Settings) anchors() (dirs []string) {
	for _, place := range s.Places {
		dirs = append(dirs, path.Dir(place.Path))
	}
	for _, name := range s.Startup {
		dirs = append(dirs, path.Dir(name))
	}
	for _, e := range s.Lifted {
		if e.Glob == "" {
			dirs = append(dirs, path.Dir(e.Path))
		}
	}
	return dirs
}

// State lists the tool state that is known by its place: caches, temp and the rest.
func (s Spec) State() []string {
	temp := slices.DeleteFunc(slices.Clone(s.Temp), func(dir string) bool { return Within(s.Settings.Home, dir) })
	return union(s.Caches, s.ToolState, temp, s.Private)
}

func depth(name string) int { return strings.Count(strings.TrimSuffix(name, "/"), "/") }

// leading gives the first n components of a path.
func leading(name string, n int) string {
	end := 0
	for range n {
		next := strings.IndexByte(name[end+1:], '/')
		if next < 0 {
			return name
		}
		end += 1 + next
	}
	return name[:end]
}

// locate reports whether the path is in a settings place, and where.
func (s *settings) locate(name, folded string) (at spot, ok bool) {
	if s.Home == "" {
		return at, false
	}
	root := ""
	for dir := folded; dir != "" && len(s.places) > 0 && root == ""; dir = dir[:max(0, strings.LastIndexByte(dir, '/'))] {
		if place, ok := s.places[dir]; ok {
			root, at.place = dir, place
		}
	}
	if rest, inHome := strings.CutPrefix(folded, strings.TrimSuffix(s.home, "/")); root == "" && (!inHome || !strings.HasPrefix(rest, "/.")) {
		return at, false
	}
	if len(nearest(name, s.Documents)) > len(root) {
		return at, false
	}
	n := depth(root)
	if shared := nearest(folded, s.shared); len(shared) >= len(root) {
		n, at.shared = depth(shared)+1, shared != folded
	}
	if at.folder = leading(name, n); len(name) > len(at.folder) {
		at.below = strings.Split(name[len(at.folder)+1:], "/")
	}
	return at, true
}

func (s *settings) lifts(folded string) bool {
	return slices.ContainsFunc(s.lifted, func(m matcher) bool { return m.relate(folded) >= exact })
}

// inState reports whether the path is in listed tool state. What a setting leads
// to is a setting, even in a cache.
func (s *settings) inState(name string, at spot) bool {
	state := nearest(name, s.state)
	return state != "" && len(state) >= len(at.place.Path)
}

// inNamedState reports whether the tool's folder, or a folder directly in it that
// holds the path, has one of the [StateNames].
func (s *settings) inNamedState(name string, at spot) bool {
	if withinAny(name, s.Toolchains) || at.place.Loaded {
		return false
	}
	return at.shared && slices.Contains(StateNames(), strings.TrimPrefix(path.Base(at.folder), ".")) ||
		len(at.below) > 0 && (slices.Contains(StateNames(), at.below[0]) || startsWithAny(at.below[0], StatePrefixes()))
}

// isScratch reports whether the path is a lock or a log, or a temporary file of
// a program that is writing in home.
func (s *settings) isScratch(name string, at spot) bool {
	base := path.Base(name)
	if len(at.below) > 1 || at.place.Loaded {
		return false
	}
	return slices.Contains(ScratchExtensions(), strings.TrimPrefix(path.Ext(base), ".")) ||
		path.Dir(name) == s.Home && startsWithAny(base, ScratchPrefixes())
}

func startsWithAny(name string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

// stages reports whether the path is a file tool's temporary name beside a lifted one.
func (s *settings) stages(name string) bool {
	return strings.HasPrefix(path.Base(name), StagingPrefix) &&
		slices.ContainsFunc(s.Lifted, func(e Entry) bool { return e.Glob == "" && path.Dir(e.Path) == path.Dir(name) })
}

// owns reports whether the tool's folder was made inside the fence, or has yet to be made.
func (s *settings) owns(at spot) bool {
	if !at.shared {
		return false
	}
	_, err := os.Lstat(at.folder)
	return os.IsNotExist(err) || s.Made.Has(at.folder)
}

// weighSettings counts the rule that what runs later is read-only.
func (p *Paths) weighSettings(v *verdict, name, folded string) {
	s := p.settings
	stay := Rule{KeySettings, "their folders stay in place"}
	if s.above[folded] && withinAny(name, p.roots) {
		v.raise(Pinned, stay)
	}
	if s.lifts(folded) {
		// A link in its place would have the next start lift something else.
		if slices.ContainsFunc(s.lifted, func(m matcher) bool { return m.glob == nil && m.base == folded }) {
			v.raise(Leading, stay)
		}
		return
	}
	at, ok := s.locate(name, folded)
	if !ok || v.class >= ReadOnly || withinAny(name, s.Open) || s.stages(name) {
		return
	}
	rule := Rule{KeySettings, abbreviate(s.Home, at.folder)}
	switch {
	case len(nearest(folded, s.startup)) > len(nearest(name, s.state)):
		v.raise(ReadOnly, rule)
	case s.inState(name, at):
	case slices.Contains(s.shared, folded):
		v.raise(Pinned, rule)
	case len(at.below) == 0 && path.Dir(name) == s.Home && strings.HasPrefix(path.Base(name), StagingPrefix):
	case len(at.below) == 0 && at.shared && s.isScratch(name, at) && !isFolder(name):
		v.raise(Leading, rule)
	case len(at.below) == 0 && (s.owns(at) || s.inNamedState(name, at) && isFolder(name)):
		if v.class == Leading {
			v.class = Pinned
		}
		v.raise(ToolFolder, rule)
	case len(at.below) == 0:
		v.raise(ReadOnly, rule)
	case s.inNamedState(name, at), s.owns(at):
	case s.isScratch(name, at):
		v.raise(Leading, rule)
	case slices.ContainsFunc(s.state, func(dir string) bool { return Within(dir, name) }) && !isFolder(name):
		v.raise(Pinned, rule) // it can be made, on the way to tool state
	default:
		v.raise(ReadOnly, rule)
	}
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// IsToolFolder reports whether a folder at the path would be a tool's own. Whoever
// makes one there for a fenced process must enter it in [Settings].Made.
func (p *Paths) IsToolFolder(name string) bool {
	at, ok := p.settings.locate(name, Fold(name))
	return ok && at.shared && len(at.below) == 0
}

// InSettings reports whether the path is in a settings place.
func (p *Paths) InSettings(name string) bool {
	_, ok := p.settings.locate(name, Fold(name))
	return ok
}

// holdsSettings reports whether the path is in a settings place, or above one.
func (p *Paths) holdsSettings(name string) bool {
	s, folded := p.settings, Fold(name)
	return s.Home != "" && (s.above[folded] || Within(s.home, folded) || p.InSettings(name))
}
