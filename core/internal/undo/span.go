package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/undo/compose"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/sdk"
)

// A Span is what is shown or undone as one: a change, and so many after it.
type Span struct {
	ID    string `json:"id"`
	Later int    `json:"later,omitempty"`
}

// String names the span for a message.
func (sp Span) String() string {
	if sp.Later > 0 {
		return fmt.Sprintf("change %s and the %d after it", sp.ID, sp.Later)
	}
	return "change " + sp.ID
}

// A span is a [Span] that has been read.
type span struct {
	Span
	// Change is the net change. It names its blobs from dir.
	*record.Change
	dir   string
	parts []compose.Part
	// trails is nil for a single change.
	trails []compose.Trail
}

// open loads a change, with those that history lists after it if andLater is set. It keeps
// the first from being dropped until release is called; if a later one is
// dropped meanwhile, an undo fails before it changes a file.
func (s *Store) open(id string, andLater bool) (_ *span, release func(), err error) {
	missing := sdk.Errorf(sdk.NotFound, "no change has the id %q", id).
		WithHint("history lists the changes that can be undone; a change goes after undo.keep_days, or when room runs out")
	var stored []storedChange // newest first
	found := false
	for c, err := range s.newestFirst() {
		if err != nil {
			return nil, nil, err
		}
		if found = strings.EqualFold(c.id, id); found || andLater {
			stored = append(stored, c)
		}
		if found {
			break
		}
	}
	if !found {
		return nil, nil, missing
	}
	slices.Reverse(stored)
	if release, err = disk.LockPath(s.folder(stored[0])); err != nil {
		return nil, nil, missing
	}
	parts, err := s.read(stored)
	if err == nil && (len(parts) == 0 || parts[0].ID != stored[0].id) {
		err = missing
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return s.spanOf(parts), release, nil
}

// read loads those of the changes that are visible and still there.
func (s *Store) read(stored []storedChange) (parts []compose.Part, err error) {
	for _, at := range stored {
		switch c, err := record.Read(s.folder(at)); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, sdk.Errorf(sdk.Unsupported, "the record of change %s cannot be read: %v", at.id, err)
		case s.visible(c.Head):
			parts = append(parts, compose.Part{Change: c, Folder: at.name()})
		}
	}
	return parts, nil
}

func (s *Store) spanOf(parts []compose.Part) *span {
	dir := filepath.Join(s.dir, changesFolder)
	if len(parts) == 1 {
		return &span{Span: Span{ID: parts[0].ID}, Change: parts[0].Change, dir: filepath.Join(dir, parts[0].Folder), parts: parts}
	}
	// A session's change may be stored after others that came later.
	made := slices.SortedStableFunc(slices.Values(parts), func(a, b compose.Part) int { return endOf(a.Change).Compare(endOf(b.Change)) })
	net, trails := compose.Changes(dir, made, func(path string) bool { return s.coverage.Covers(path) && s.coverage.Restorable(path) })
	return &span{Span: Span{parts[0].ID, len(parts) - 1}, Change: net, dir: dir, parts: parts, trails: trails}
}

// interrupted returns the trails of the chosen files that someone else changed between two of the changes.
func (sp *span) interrupted(chosen func(path string) bool) []compose.Trail {
	return slices.DeleteFunc(slices.Clone(sp.trails), func(t compose.Trail) bool {
		return t.Interrupted == "" || !slices.ContainsFunc(t.Paths, chosen)
	})
}

// reversal says which of the changes an undo of the chosen files takes back.
func (sp *span) reversal(chosen func(path string) bool) (r record.Reversal) {
	taken, left := map[string]bool{}, map[string]bool{}
	note := func(id string, isChosen bool) { taken[id], left[id] = taken[id] || isChosen, left[id] || !isChosen }
	for _, trail := range sp.trails {
		isChosen := slices.ContainsFunc(trail.Paths, chosen)
		for _, id := range trail.Changes {
			note(id, isChosen)
		}
	}
	if len(sp.parts) == 1 {
		for _, fc := range record.Notable(sp.FileChanges) {
			note(sp.ID, slices.ContainsFunc(fc.Sides(), func(side *record.State) bool { return chosen(side.Path) }))
		}
	}
	for _, part := range sp.parts {
		if taken[part.ID] && left[part.ID] {
			r.InPart = append(r.InPart, part.ID)
		} else if taken[part.ID] {
			r.Whole = append(r.Whole, part.ID)
		}
	}
	return r
}
