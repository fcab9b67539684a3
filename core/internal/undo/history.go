package undo

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/sdk"
)

// A Query selects changes from the history.
type Query struct {
	Limit int
	// Path, unless empty, keeps the changes to that file or folder. It is absolute.
	Path string
	// Since, unless zero, keeps the changes from then on.
	Since time.Time
}

// visible reports whether a change lies wholly in the folder given to --dir, if there is one.
func (s *Store) visible(head record.Head) bool {
	return s.jail == "" || policy.Within(head.Root, s.jail)
}

// An Entry is a change as the history lists it.
type Entry struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Tool    string    `json:"tool"`
	Summary string    `json:"summary,omitempty"`
	Why     string    `json:"why,omitempty"`
	// Files counts what changed, and Sample names the first few.
	Files  int      `json:"files"`
	Sample []string `json:"sample,omitempty"`
	// Undone is nil while the whole change stands.
	Undone *Undone `json:"undone,omitempty"`
	// Root is the deepest path that holds all that changed.
	Root string `json:"root"`
	// Bytes is about what forgetting it would free. Only [Store.Cached] measures that.
	Bytes int64 `json:"bytes,omitempty"`

	dir string
}

// Undone names the undo that took a change back.
type Undone struct {
	By     string `json:"by"`
	InPart bool   `json:"in_part,omitempty"`
}

func entryOf(head record.Head) Entry {
	return Entry{ID: head.ID, At: head.At, Tool: head.Tool, Summary: head.Summary, Why: head.Why, Files: head.Files, Sample: head.Sample, Root: head.Root}
}

// A Listing is the answer to a [Query].
type Listing struct {
	// Entries come newest first. More says that the limit has left older ones out.
	Entries []Entry `json:"entries"`
	More    bool    `json:"more,omitempty"`
	// Disabled says that new changes are not recorded.
	Disabled bool `json:"disabled,omitempty"`
}

// recent yields the visible changes, newest first.
func (s *Store) recent() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		undoneByID := undoneByID{}
		for c, err := range s.newestFirst() {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			dir := s.folder(c)
			head, bytes, err := s.cache.head(dir, c.cost)
			if err != nil {
				continue
			}
			entry := entryOf(head)
			entry.dir, entry.Bytes, entry.Undone = dir, bytes, undoneByID.visit(head)
			if s.visible(head) && !yield(entry, nil) {
				return
			}
		}
	}
}

// undoneByID holds, by id, what the undos passed so far have taken back.
type undoneByID map[string]*Undone

// visit takes the changes newest first, and says what has been undone of each.
// An undo that has itself been undone counts for nothing.
func (m undoneByID) visit(head record.Head) *Undone {
	own := m[head.ID]
	if own != nil && !own.InPart {
		return own
	}
	reversal := reversalOf(head.Label)
	for _, id := range reversal.InPart {
		m[id] = cmp.Or(m[id], &Undone{By: head.ID, InPart: true})
	}
	for _, id := range reversal.Whole {
		if m[id] == nil || m[id].InPart {
			m[id] = &Undone{By: head.ID, InPart: own != nil}
		}
	}
	return own
}

// Latest returns the id of the latest change.
func (s *Store) Latest() (string, error) {
	s.catchUp()
	for entry, err := range s.recent() {
		return entry.ID, err
	}
	return "", sdk.Errorf(sdk.NotFound, "there is no change to undo")
}

// History lists the latest changes that a query selects.
func (s *Store) History(q Query) (Listing, error) {
	s.catchUp()
	list, paths := Listing{Disabled: !s.enabled}, spellings(q.Path)
	for entry, err := range s.recent() {
		if err != nil || entry.At.Before(q.Since) {
			return list, err
		}
		if paths != nil && !s.cache.touches(entry, paths) {
			continue
		}
		if list.More = len(list.Entries) == q.Limit; list.More {
			break
		}
		list.Entries = append(list.Entries, entry)
	}
	return list, nil
}

// spellings returns what a record may call path, which may be a link or lead through one. It is nil for "".
func spellings(path string) []string {
	if path == "" {
		return nil
	}
	return []string{filepath.Clean(path), filepath.Join(policy.Real(filepath.Dir(path)), filepath.Base(path)), policy.Real(path)}
}

// touches reads the whole record only if the head cannot tell.
func (e Entry) touches(paths []string) bool {
	if slices.ContainsFunc(paths, func(path string) bool { return policy.Within(e.Root, path) }) {
		return true
	}
	if !slices.ContainsFunc(paths, func(path string) bool { return policy.Within(path, e.Root) }) {
		return false
	}
	change, err := record.Read(e.dir)
	return err == nil && slices.ContainsFunc(change.FileChanges, func(fc record.FileChange) bool { return concerns(fc, paths) })
}

// concerns reports whether fc is at or below one of the paths, or moves a folder above one.
func concerns(fc record.FileChange, paths []string) bool {
	for _, side := range fc.Sides() {
		for _, path := range paths {
			if policy.Within(side.Path, path) || fc.Moved && policy.Within(path, side.Path) {
				return true
			}
		}
	}
	return false
}
