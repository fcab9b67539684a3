// Package record defines what the store keeps about one change, and its format.
package record

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/gitdir"
)

// MaxHashed is the size up to which files are compared by content. Larger ones
// are compared by size and time.
const MaxHashed = 16 << 20

// WorthSharing reports whether a copy of this size is stored once, under its
// hash. A small one is not worth a second name.
func WorthSharing(size int64) bool { return size >= 64<<10 && size <= Large }

// A Label says which call made a change.
type Label struct {
	Tool    string `json:"tool,omitempty"`
	Summary string `json:"summary,omitempty"`
	Why     string `json:"why,omitempty"`
	// Undid is set for an undo.
	Undid *Reversal `json:"undid,omitempty"`
}

// A Reversal holds the ids of the changes that an undo took back.
type Reversal struct {
	Whole  []string `json:"whole,omitempty"`
	InPart []string `json:"in_part,omitempty"`
}

// Head is the part of a change that a listing needs.
type Head struct {
	Version int       `json:"v"`
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Label
	// Files counts what changed, and Sample names the first few.
	Files  int      `json:"files"`
	Sample []string `json:"sample,omitempty"`
	// Root is the deepest path that holds all that changed.
	Root string `json:"root"`
	// Watched is what a checkpoint covered. It is empty for changes that were
	// seen being made.
	Watched []string `json:"watched,omitempty"`
}

// A Change is all that one call did to the user's files.
type Change struct {
	Head        `json:"-"`
	FileChanges []FileChange `json:"entries"`
	Gaps        []Gap        `json:"gaps,omitempty"`
}

// A FileChange is one file, link or folder that was made (no Before), removed (no
// After), moved or altered. What merely travelled inside a moved folder has none.
type FileChange struct {
	Before *State `json:"before,omitempty"`
	After  *State `json:"after,omitempty"`
	// Moved says that the name or the parent changed. The paths cannot tell,
	// since they also differ below a folder that moved.
	Moved bool `json:"moved,omitempty"`
	// OtherLink is another hard link that Before had, as a path from before the change.
	OtherLink string `json:"twin,omitempty"`
}

// A State is a file at one time. Its Path is the one it had then.
type State struct {
	Path string `json:"path"`
	disk.Info
	Hash string `json:"sha256,omitempty"`
	// Staged is set for git's index, and stands in for Hash when comparing.
	Staged string `json:"staged,omitempty"`
	// Blob names the saved content in the change's folder. A Before has none
	// if the content did not change. An After has one only to show a diff.
	Blob string `json:"blob,omitempty"`
	Form Form   `json:"form,omitempty"`
	// Linked says that the blob is the deleted file itself, not a copy.
	Linked bool `json:"linked,omitempty"`
}

// A Gap is something that changed and cannot be put back. Without a path, it
// says that an unknown part of the change is missing.
type Gap struct {
	Path   string `json:"path,omitempty"`
	Reason string `json:"reason"`
}

// PackagesLeftOut is the reason of a gap for a package folder that a change removed.
const PackagesLeftOut = "package folders do not come back: install the packages again"

// Is reports whether there is a state, and it is of the given kind.
func (s *State) Is(kind disk.Kind) bool { return s != nil && s.Kind == kind }

// Matches reports whether found, the file at path, has this state's kind and
// content. Identity plays no part, so a file that an undo put back matches.
func (s *State) Matches(path string, found *disk.Info) bool {
	switch {
	case s.Staged != "" && found.Is(disk.File):
		return gitdir.Staged(path) == s.Staged
	case !found.Is(s.Kind) || found.Size != s.Size || found.Target != s.Target:
		return false
	case s.Kind == disk.File && s.Hash != "":
		return disk.HashPath(path) == s.Hash
	default:
		return found.MTime == s.MTime
	}
}

// Survives reports whether After is still the thing that Before was, so that
// undoing it takes only a move or a change of mode.
func (fc *FileChange) Survives() bool {
	return fc.Before != nil && fc.After.Is(fc.Before.Kind) && fc.Before.Blob == "" && fc.Before.Target == fc.After.Target
}

// Path is where the file is after the change, or else where it was.
func (fc *FileChange) Path() string {
	if fc.After != nil {
		return fc.After.Path
	}
	return fc.Before.Path
}

// Sides returns the states that there are: Before, After or both.
func (fc *FileChange) Sides() []*State {
	return slices.DeleteFunc([]*State{fc.Before, fc.After}, func(s *State) bool { return s == nil })
}

// Notable returns the file changes worth naming to a person: all but the folders
// that came or went along with their contents.
func Notable(changes []FileChange) []FileChange {
	parents := map[string]bool{}
	for _, fc := range changes {
		parents[filepath.Dir(fc.Path())] = true
	}
	return slices.DeleteFunc(slices.Clone(changes), func(fc FileChange) bool {
		folder := fc.Before == nil && fc.After.Is(disk.Dir) || fc.After == nil && fc.Before.Is(disk.Dir)
		return folder && parents[fc.Path()]
	})
}

// Count returns how many paths the [Notable] file changes name.
func Count(changes []FileChange) int {
	paths := map[string]bool{}
	for _, fc := range Notable(changes) {
		paths[fc.Path()] = true
	}
	return len(paths)
}

// Summarize fills in the parts of the head that follow from the file changes.
func (c *Change) Summarize() {
	c.Files, c.Sample, c.Root = Count(c.FileChanges), nil, ""
	for _, fc := range Notable(c.FileChanges)[:min(c.Files, 3)] {
		c.Sample = append(c.Sample, fc.Path())
	}
	for _, fc := range c.FileChanges {
		for _, side := range fc.Sides() {
			if c.Root == "" {
				c.Root = side.Path
			}
			for !policy.Within(side.Path, c.Root) {
				c.Root = filepath.Dir(c.Root)
			}
		}
	}
}

// Cost is what a saved file of the given size counts against the store's limit.
func Cost(size int64) int64 { return (size + disk.Block - 1) / disk.Block * disk.Block }

// CostOf is [Cost] for the first size bytes of the file at path, less its holes.
func CostOf(path string, size int64) int64 {
	if size <= Large {
		return Cost(size)
	}
	return min(Cost(size), disk.Used(path))
}

// StateOf returns the state of the file at path, which info describes, or nil for none.
func StateOf(path string, info *disk.Info) *State {
	if info == nil {
		return nil
	}
	if info.Kind == disk.File && !info.Remote {
		if f, opened, err := disk.Open(path, os.O_RDONLY); err == nil {
			defer f.Close()
			return StateOfOpen(f, opened)
		}
	}
	return &State{Path: path, Info: *info}
}

// StateOfOpen is [StateOf] for a regular file that [disk.Open] has opened.
func StateOfOpen(f *os.File, info *disk.Info) *State {
	state := &State{Path: f.Name(), Info: *info}
	if info.Size <= MaxHashed {
		state.Hash, _ = disk.Hash(f) // without it, size and time are compared
		if gitdir.IsIndex(f.Name()) {
			state.Staged = gitdir.Staged(f.Name())
		}
	}
	return state
}

// Parents yields the folders above path, nearest first, without the root.
func Parents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			end := strings.LastIndexByte(path, '/')
			if end <= 0 {
				return
			}
			if path = path[:end]; !yield(path) {
				return
			}
		}
	}
}
