package policy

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

// Limit returns the reach that closes the writable roots, but for what saved
// opens and temp. If saved opens anything, tool state is open too.
func (s Spec) Limit(saved Reach) Reach {
	if len(saved.Open) > 0 {
		saved.Open = union(saved.Open, s.Caches, s.ToolState)
	}
	return Reach{Open: union(saved.Open, s.Temp), Closed: union(saved.Closed, s.Writable)}
}
