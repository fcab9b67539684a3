package policy

import (
	"path"
	"slices"
)

// Reach is the part of the writable roots that one command may change, where the
// fence cannot see changes and undo has only a checkpoint. Of the paths that hold
// a file, the nearest decides, and an open one wins a tie. The zero value closes
// nothing.
type Reach struct {
	Open   []string `json:"open,omitempty"`
	Closed []string `json:"closed,omitempty"`
	// Unsaved are those of Closed that the checkpoint tried to save. The folders above
	// them stay in place, or a move would take them to where they are open.
	Unsaved []string `json:"unsaved,omitempty"`

	// New are the missing folders that the command names, and Deleted those that it
	// names for deletion. Such a fence has no other way to know a whole project.
	New     []string `json:"new,omitempty"`
	Deleted []string `json:"deleted,omitempty"`
}

// KeyUndo is the [Rule] key for a change that undo could not take back, and
// UnsavedWay says what to do about one.
const (
	KeyUndo    = "undo"
	UnsavedWay = "what undo cannot save is not changed; if the user wants it changed for good, call request_access with the path in write"
)

// IsUnsaved reports whether the real path is in one that could not be saved.
func (r Reach) IsUnsaved(name string) bool { return withinAny(name, r.Unsaved) }

// Parents returns the open folders above what could not be saved.
func (r Reach) Parents() (parents []string) {
	for _, name := range r.Unsaved {
		for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
			if !r.Closes(dir) && withinAny(dir, r.Open) && !slices.Contains(parents, dir) {
				parents = append(parents, dir)
			}
		}
	}
	return parents
}

// rule explains why name is closed.
func (r Reach) rule(name string) Rule {
	if r.IsUnsaved(name) {
		return Rule{KeyUndo, "it could not be saved"}
	}
	return Rule{KeyWillChange, "not saved for undo"}
}

// Closes reports whether the real path is out of reach.
func (r Reach) Closes(name string) bool {
	return len(nearest(name, r.Closed)) > len(nearest(name, r.Open))
}

// Limit returns the reach that closes the roots and the grants, but for what saved
// opens and temp. If saved opens anything, tool state is open too.
func (s Spec) Limit(saved Reach) Reach {
	if len(saved.Open) > 0 {
		saved = s.withToolState(saved)
	}
	beyond := slices.DeleteFunc(slices.Clone(s.Granted.Write), func(name string) bool { return withinAny(name, s.Roots()) })
	return Reach{Open: union(saved.Open, s.Temp), Closed: union(saved.Closed, s.Writable, beyond), Unsaved: saved.Unsaved}.shortest()
}

// withToolState opens the settings places, where the rules leave only tool state
// to be changed, but for what is the user's work there.
func (s Spec) withToolState(saved Reach) Reach {
	settings := s.Settings
	paths := Compile(Spec{Settings: settings})
	theirs := slices.Concat(settings.Documents, settings.Open, s.Granted.Write)
	for _, e := range settings.Lifted {
		theirs = append(theirs, e.Path)
	}
	// What the checkpoint has saved of those stays open.
	theirs = slices.DeleteFunc(theirs, func(name string) bool {
		return !paths.holdsSettings(name) && !paths.InSettings(path.Dir(name)) || withinAny(name, saved.Open) && !saved.Closes(name)
	})
	wide := Reach{Open: union(saved.Open, s.Caches, s.ToolState), Unsaved: saved.Unsaved}
	for _, dir := range saved.Closed {
		if !paths.InSettings(dir) || saved.IsUnsaved(dir) {
			wide.Closed = append(wide.Closed, dir)
		}
	}
	for _, dir := range settings.Shared {
		if paths.InSettings(dir) && !Within(dir, settings.Home) {
			wide.Open = append(wide.Open, dir)
		}
	}
	wide.Closed = union(wide.Closed, theirs)
	return wide
}

// shortest leaves out each open path that would be open anyway. Commands that name
// different files of one project then have equal reaches, and so the same fence.
func (r Reach) shortest() Reach {
	for _, path := range r.Open {
		without := Reach{Open: slices.DeleteFunc(slices.Clone(r.Open), func(p string) bool { return p == path }), Closed: r.Closed, Unsaved: r.Unsaved}
		if !without.Closes(path) {
			r = without
		}
	}
	return r
}
