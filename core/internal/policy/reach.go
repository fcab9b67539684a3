package policy

import "slices"

// Reach is the part of the writable roots that one command may change, where the
// fence cannot see changes and undo has only a checkpoint. Of the paths that hold
// a file, the nearest decides, and an open one wins a tie. The zero value closes
// nothing.
type Reach struct {
	Open   []string `json:"open,omitempty"`
	Closed []string `json:"closed,omitempty"`
}

// Closes reports whether the real path is out of reach.
func (r Reach) Closes(name string) bool {
	return len(nearest(name, r.Closed)) > len(nearest(name, r.Open))
}

// Limit returns the reach that closes the roots and the grants, but for what saved
// opens and temp. If saved opens anything, tool state is open too.
func (s Spec) Limit(saved Reach) Reach {
	if len(saved.Open) > 0 {
		saved.Open = union(saved.Open, s.Caches, s.ToolState)
	}
	beyond := slices.DeleteFunc(slices.Clone(s.Granted.Write), func(name string) bool { return withinAny(name, s.Roots()) })
	return Reach{Open: union(saved.Open, s.Temp), Closed: union(saved.Closed, s.Writable, beyond)}.shortest()
}

// shortest leaves out each open path that would be open anyway. Commands that name
// different files of one project then have equal reaches, and so the same fence.
func (r Reach) shortest() Reach {
	for _, path := range r.Open {
		without := Reach{Open: slices.DeleteFunc(slices.Clone(r.Open), func(p string) bool { return p == path }), Closed: r.Closed}
		if !without.Closes(path) {
			r = without
		}
	}
	return r
}
