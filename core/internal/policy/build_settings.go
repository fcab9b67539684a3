package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy/made"
)

func (b *builder) addSettings() {
	if !filepath.IsAbs(b.Home) {
		return
	}
	s := &b.spec.Settings
	*s = Settings{
		Home: b.real(b.Home), Made: made.Record(b.Made), Copies: b.Copies, Lifted: b.liftedPaths(),
		Shared:     b.inHome(builtinShared(b.Places)),
		Toolchains: b.inHome(builtinToolchains(b.Places)),
		Documents:  b.inHome(list(b.Places.documents)),
		Private:    b.inHome(list(b.Places.settings)),
		Startup:    b.inHome(builtinStartup(b.Places)),
	}
	for _, dir := range s.Private {
		s.Places = append(s.Places, Place{Path: dir})
	}
	for _, item := range list("~/.config/ | ~/.local/share/ | ~/.local/state/ | ~/.cache | ~/.local/bin") {
		dirs := b.locations(item)
		if item != "~/.cache" { // a survey follows the links to the others
			dirs = dirs[1:]
		}
		for _, dir := range dirs {
			if place := (Place{Path: b.real(dir), As: b.underHome(b.expand(item))}); !b.holdsHome(dir) && place.Path != place.As {
				s.Places = appendNew(s.Places, place)
			}
		}
	}
	paths := Compile(b.spec)
	for _, root := range b.spec.Writable {
		if paths.InSettings(root) {
			s.Open = append(s.Open, root)
		}
	}
	b.addLoaded(paths)
}

// addLoaded guards what the login shell and git read at their start.
func (b *builder) addLoaded(before *Paths) {
	s := &b.spec.Settings
	for _, item := range b.Loaded {
		base, glob := splitGlob(item, "*?")
		if glob == "" && b.holdsHome(base) {
			continue
		}
		all := b.entries(b.abbreviate(item), filepath.Clean(base), glob)
		for _, e := range all {
			if before.settings.lifts(Fold(e.Path)) || b.lifted(item) || withinAny(e.Path, systemRoots(b.Places)) {
				continue
			}
			if class, _ := before.Classify(filepath.Join(e.Path, e.Glob)); class < ReadOnly {
				b.spec.Protected = appendNew(b.spec.Protected, e)
			}
			if at, _ := before.settings.locate(e.Path, Fold(e.Path)); e.Glob == "" && !before.settings.inToolchain(e.Path, at) {
				s.Places = appendNew(s.Places, Place{Path: e.Path, As: all[0].Path, Loaded: true})
			}
		}
	}
}

// liftedPaths gives the entries for those items of except_paths that are paths.
func (b *builder) liftedPaths() (all []Entry) {
	for _, item := range b.ExceptPaths {
		name := b.abbreviate(strings.TrimSuffix(item, "/**"))
		base, glob := splitGlob(name, "*")
		for _, location := range b.locations(base) {
			all = appendNew(all, b.entries(item, location, glob)...)
		}
	}
	return all
}

// inHome gives where the items may be, with wildcards expanded. It follows no link
// within home: nothing pins these, so one may be a command's and lead to the user's
// work. A [Surveyor] follows those that are the user's.
func (b *builder) inHome(items []string) (all []string) {
	for _, item := range items {
		base, glob := splitGlob(item, "*")
		for _, dir := range b.locations(base) {
			if dir = b.underHome(dir); glob == "" {
				if item == "~" || !b.holdsHome(dir) {
					all = appendNew(all, dir)
				}
				continue
			}
			matches, _ := fs.Glob(os.DirFS(dir), glob) // the built-in globs are valid
			for _, match := range matches {
				all = appendNew(all, filepath.Join(dir, match))
			}
		}
	}
	return all
}

// underHome resolves the links that lead to home, or all of them in a path elsewhere.
func (b *builder) underHome(name string) string {
	if home := filepath.Clean(b.Home); Within(name, home) {
		return filepath.Join(b.real(home), name[len(home):])
	}
	return b.real(name)
}

// liftsSettings reports whether an item of except_paths is a path where the
// rules for settings would hold.
func liftsSettings(in Inputs, except string) bool {
	in.ExceptPaths = []string{except}
	b := builder{Inputs: in}
	lifted := b.liftedPaths()
	in.ExceptPaths = nil
	paths := Compile(Build(in))
	return slices.ContainsFunc(lifted, func(e Entry) bool {
		class, rule := paths.Classify(e.Path)
		return paths.holdsSettings(e.Path) && (class < ReadOnly || rule.Key == KeySettings || rule.Key == KeyCredential) ||
			slices.ContainsFunc(in.Loaded, func(file string) bool { return b.names(except, file) })
	})
}
