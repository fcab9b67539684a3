package policy

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Found is what was in the settings places at one moment.
type Found struct {
	// Taken are the tools' folders that are the user's, and Own those that are not.
	Taken []string `json:"taken,omitempty"`
	Own   []string `json:"own,omitempty"`
	// Credentials are files, of which some are also Redactable.
	Credentials []string `json:"credentials,omitempty"`
	Redactable  []string `json:"redactable,omitempty"`
	// Holders are the folders above those that no other rule keeps in place.
	Holders []string `json:"holders,omitempty"`
}

// A survey is bounded. It goes by levels, because logins and links lie near the top.
const (
	maxSurveyed = 20_000
	maxLevels   = 8
	maxLinked   = 512
)

// A Surveyor looks through the settings places, and the next time only at what has
// changed. It is not safe for concurrent use.
type Surveyor struct {
	spec     Spec
	places   Places
	texts    *texts
	listings map[string]listing
	// visited are the folders that the last survey listed, and result its outcome.
	visited []string
	result  *Spec
}

type listing struct {
	stamp
	entries []fs.DirEntry
}

// NewSurveyor returns one for rules that came from [Build].
func NewSurveyor(spec Spec, places Places) *Surveyor {
	return &Surveyor{spec: spec, places: places, texts: new(texts), listings: map[string]listing{}}
}

// For returns a surveyor for other rules, which takes over what this one has read.
func (s *Surveyor) For(spec Spec) *Surveyor {
	return &Surveyor{spec: spec, places: s.places, texts: s.texts, listings: s.listings}
}

// Survey returns the rules with the places that links lead to. With files, it also
// fills in [Settings].Found.
func (s *Surveyor) Survey(files bool) Spec {
	if !files && s.result != nil && !slices.ContainsFunc(s.visited, s.changed) { // a link cannot change unless its folder does
		return *s.result
	}
	s.visited = nil
	spec := s.spec
	var found Found
	roots := []string{spec.Settings.Home}
	for _, place := range spec.Settings.Places {
		roots = append(roots, place.Path)
	}
	for len(roots) > 0 {
		paths := Compile(spec)
		paths.settings.texts = s.texts
		var links []Place
		paths.walkSettings(roots, s.list, func(name string, kind fs.FileMode) {
			if kind == fs.ModeSymlink {
				links = append(links, s.follow(paths, name)...)
			} else if files && kind.IsRegular() {
				found.addFile(paths, name)
			}
		})
		roots = nil
		for _, link := range links {
			known := slices.ContainsFunc(spec.Settings.Places, func(p Place) bool { return p.Path == link.Path })
			if !known && len(spec.Settings.Places) < maxLinked {
				spec, roots = spec.withPlace(link), append(roots, link.Path)
			}
		}
	}
	if files {
		slices.Sort(found.Credentials)
		slices.Sort(found.Redactable)
		found.Credentials, found.Redactable = slices.Compact(found.Credentials), slices.Compact(found.Redactable)
		spec.Settings.Found = found
		spec.Settings.listFolders()
	}
	s.result = &spec
	return spec
}

// unlistedCredential gives the refusal of a credential that no list names, and nil for any other file.
func (p *Paths) unlistedCredential(name string) *Refusal {
	// Most files are none, and need not be held against the lists.
	if p.settings.credential(name, Fold(name), "") == "" {
		return nil
	}
	if refusal := p.Check(Read, name); refusal != nil && refusal.Rule.Key == KeyCredential {
		return refusal
	}
	return nil
}

func (f *Found) addFile(paths *Paths, name string) {
	if refusal := paths.unlistedCredential(name); refusal != nil {
		if f.Credentials = append(f.Credentials, name); refusal.Redactable() {
			f.Redactable = append(f.Redactable, name)
		}
		for dir := path.Dir(name); paths.InSettings(dir); dir = path.Dir(dir) {
			if class, _ := paths.Classify(dir); class < Pinned {
				f.Holders = appendNew(f.Holders, dir)
			}
		}
	}
}

// listFolders fills in the tools' folders that there are now.
func (s *Settings) listFolders() {
	s.Found.Own, s.Found.Taken = s.Made.List(), nil
	slices.Sort(s.Found.Own)
	for _, name := range s.ToolFolders() {
		if !slices.Contains(s.Found.Own, name) {
			s.Found.Taken = append(s.Found.Taken, name)
		}
	}
}

// ToolFolders lists the folders that tools have in the shared ones. It enters none of them.
func (s Settings) ToolFolders() (names []string) {
	for _, dir := range s.Shared {
		for _, e := range readDir(dir) {
			name := path.Join(dir, e.Name())
			if e.IsDir() && (dir != s.Home || strings.HasPrefix(e.Name(), ".")) && !slices.Contains(s.Shared, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s *Surveyor) changed(dir string) bool {
	var stat unix.Stat_t
	return unix.Lstat(dir, &stat) != nil || s.listings[dir].stamp != stampOf(&stat)
}

// list is [os.ReadDir], from memory if the folder has not changed.
func (s *Surveyor) list(dir string) []fs.DirEntry {
	s.visited = append(s.visited, dir)
	var stat unix.Stat_t
	if unix.Lstat(dir, &stat) != nil {
		return nil
	}
	now := listing{stamp: stampOf(&stat)}
	if known := s.listings[dir]; known.stamp == now.stamp {
		return known.entries
	}
	if now.entries = readDir(dir); now.settled() {
		s.listings[dir] = now
	}
	return now.entries
}

func readDir(dir string) []fs.DirEntry {
	entries, _ := os.ReadDir(dir) // what cannot be listed cannot be searched either
	return entries
}

// follow gives the places that a link of the user's leads to: its target, and the
// links on the way there.
func (s *Surveyor) follow(paths *Paths, link string) (places []Place) {
	settings := paths.settings
	at, _ := settings.locate(link, Fold(link))
	// What a command can change is not followed, or it could lock the user's work.
	if settings.owns(at) || settings.inNamedState(link, at) || settings.inState(link, at) || withinAny(link, settings.Open) {
		return nil
	}
	forms, err := links(nil).spellings(link)
	if err != nil {
		return nil
	}
	target := forms[len(forms)-1]
	if Within(settings.Home, target) || withinAny(target, systemRoots(s.places)) ||
		slices.ContainsFunc(paths.roots, func(root string) bool { return Within(root, target) }) {
		return nil
	}
	// Deeper down, a link to a folder is a bookmark, as Wine's to Documents is, or Yarn's to a project.
	if !s.places.Private(settings.Home, target) && isFolder(target) &&
		(len(at.below) > 2 || len(at.below) > 0 && (path.Dir(target) == settings.Home || isProject(target))) {
		return nil
	}
	for _, form := range forms[1:] {
		places = append(places, Place{Path: form, As: at.as(link), Loaded: at.place.Loaded})
	}
	return places
}

func isProject(dir string) bool {
	return slices.ContainsFunc(readDir(dir), func(e fs.DirEntry) bool {
		return slices.Contains([]string{".git", "package.json", "composer.json", "Gemfile", "pyproject.toml"}, e.Name())
	})
}

// withPlace adds a place, in which the lists say what they do under its other name.
func (s Spec) withPlace(place Place) Spec {
	moved := func(list []string) []string {
		list = slices.Clip(list)
		for _, dir := range list {
			if Within(dir, place.As) {
				list = appendNew(list, place.Path+dir[len(place.As):])
			}
		}
		return list
	}
	s.Settings.Places = append(slices.Clip(s.Settings.Places), place)
	s.Settings.Shared, s.Settings.Toolchains = moved(s.Settings.Shared), moved(s.Settings.Toolchains)
	s.ToolState, s.Settings.Startup = moved(s.ToolState), moved(s.Settings.Startup)
	return s
}

// walkSettings visits what is at or below the roots and could be a credential, or a link
// to one. It returns the folders that lay beyond its bounds.
func (p *Paths) walkSettings(roots []string, list func(string) []fs.DirEntry, visit func(string, fs.FileMode)) (level []string) {
	budget := maxSurveyed
	seen := map[string]bool{}
	meet := func(name string, kind fs.FileMode) {
		if !kind.IsDir() {
			budget--
			visit(name, kind)
		} else if !seen[name] && p.mayHoldCredentials(name) {
			level, seen[name] = append(level, name), true
		}
	}
	for _, root := range roots {
		if withinAny(root, p.settings.Private) && !withinAny(root, p.settings.Documents) {
			continue
		}
		if info, err := os.Lstat(root); err == nil {
			meet(root, info.Mode().Type())
		}
	}
	for range maxLevels {
		dirs := level
		level = nil
		for i, dir := range dirs {
			if budget--; budget < 0 {
				return append(level, dirs[i:]...)
			}
			inside := p.InSettings(dir)
			for _, e := range list(dir) {
				name := strings.TrimSuffix(dir, "/") + "/" + e.Name()
				if (inside || p.InSettings(name)) && !slices.Contains(p.settings.Private, name) {
					meet(name, e.Type())
				}
			}
		}
	}
	return level
}

func (p *Paths) mayHoldCredentials(dir string) bool {
	s, inside := p.settings, dir+"/file"
	at, ok := s.locate(inside, Fold(inside))
	switch {
	case !ok:
		return dir == s.Home
	case s.inState(inside, at), s.inNamedState(inside, at):
		return s.isCachedToken(dir+"/token", at)
	case s.inToolchain(inside, at), s.lifts(Fold(dir)), p.denies(dir) >= exact:
		return false
	}
	return len(at.below) <= maxLoginDepth || !s.owns(at)
}

// CredentialsUnder gives the refusal of each credential at or below root that no
// list names. It is bounded, as a survey is, and refuses the folders that it does not get to.
func (p *Paths) CredentialsUnder(root string) (refusals []*Refusal) {
	s := *p.settings
	if s.Home == "" {
		return nil
	}
	var roots []string
	for _, place := range append(slices.Clip(s.Places), Place{Path: s.Home}) {
		if Within(place.Path, root) {
			roots = append(roots, place.Path)
		}
	}
	if p.InSettings(root) {
		roots = append(roots, root)
		s.Private = slices.DeleteFunc(slices.Clone(s.Private), func(dir string) bool { return Within(root, dir) })
	}
	asked := *p
	asked.settings = &s
	unseen := asked.walkSettings(roots, readDir, func(name string, kind fs.FileMode) {
		if kind.IsRegular() {
			if refusal := p.unlistedCredential(name); refusal != nil {
				refusals = append(refusals, refusal)
			}
		}
	})
	for _, dir := range unseen {
		refusals = append(refusals, &Refusal{Read, dir, Rule{KeyCredential, "it lies too deep among the settings to be judged"}})
	}
	return refusals
}
