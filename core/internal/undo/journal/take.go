package journal

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/scope"
)

// A Reader is a server's hold on a journal. The writer waits while it lasts.
type Reader struct {
	j *Journal
	// Alive says that the writer has neither closed the journal nor died.
	Alive bool
}

// Read locks the journal with the given name. The error is [os.ErrNotExist] if
// there is none, as for a job that has changed nothing.
func Read(name string, settings Settings, within *scope.Scope) (*Reader, error) {
	j := Brief(name, settings, within)
	var err error
	if j.folder, err = os.Open(j.dir); err != nil {
		return nil, err
	}
	if err := j.lock(); err != nil {
		j.release()
		return nil, err
	}
	return &Reader{j: j, Alive: disk.Held(filepath.Join(j.dir, aliveName))}, nil
}

// Dir is the journal's folder, where the reader may keep files of its own.
func (r *Reader) Dir() string { return r.j.dir }

// Quiet reports whether nothing has been entered for the given time.
func (r *Reader) Quiet(d time.Duration) bool {
	info, err := os.Stat(filepath.Join(r.j.dir, activeName, logName))
	return err != nil || time.Since(info.ModTime()) >= d
}

// Cut closes the active segment, so that Take includes it. Running says that
// the job may be making changes at this moment.
func (r *Reader) Cut(running bool) error {
	if !running {
		// Take stamps what is left, and there is nothing to carry over.
		return ignoreMissing(r.j.shelve())
	}
	if err := r.j.attach(0); err != nil {
		return ignoreMissing(err)
	}
	return r.j.rotate(true)
}

// Take hands each closed segment to commit, oldest first, as a change and the
// folder of its blobs. Commit must move or remove that folder if it succeeds.
func (r *Reader) Take(commit func(dir string, c *record.Change) error) error {
	entries, err := os.ReadDir(r.j.dir)
	if err != nil {
		return ignoreMissing(err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), closedPrefix) {
			continue
		}
		dir := filepath.Join(r.j.dir, entry.Name())
		c, err := r.load(dir)
		if err == nil {
			err = commit(dir, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) load(dir string) (*record.Change, error) {
	if c, err := record.Read(dir); !errors.Is(err, os.ErrNotExist) {
		return c, err // an earlier commit got this far
	}
	s, err := openSegment(dir, 0)
	if errors.Is(err, os.ErrNotExist) {
		return &record.Change{}, nil
	} else if err != nil {
		return nil, err
	}
	defer s.log.Close()
	s.stampAll()
	return s.fold(r.j.scope), nil
}

// Close lets the journal go, and removes it if it is finished and holds nothing.
func (r *Reader) Close() {
	if !r.Alive {
		os.Remove(filepath.Join(r.j.dir, aliveName))
		os.Remove(r.j.dir)
	}
	disk.Unlock(r.j.folder)
	r.j.release()
}

func ignoreMissing(err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}

// fold turns a stamped segment into its net change.
func (s *segment) fold(within *scope.Scope) *record.Change {
	draft := record.Draft{Dir: s.dir}
	draft.Label, draft.At, draft.Gaps = s.label, s.id.ModTime(), slices.DeleteFunc(s.gaps, func(g record.Gap) bool {
		return g.Reason == record.PackagesLeftOut && look(g.Path) != nil // it stayed, or was filled anew
	})
	heirs, inherited := s.heirs()
	for _, at := range s.touched {
		if inherited[at] {
			continue
		}
		holder := cmp.Or(heirs[at], at)
		path := s.path(holder)
		if path != "" && !holder.stamped {
			draft.Gaps = append(draft.Gaps, record.Gap{Path: path, Reason: "it cannot be looked at any more"})
			continue
		}
		e := record.Entry{Moved: holder.at != at.home}
		if path != "" && holder.now != nil {
			after := *holder.now
			after.Path, e.After = path, &after
		}
		var unsaved string
		if o := at.was; o != nil {
			e.Before = &record.State{Path: at.origin, Info: o.Info, Blob: o.blob, Linked: o.linked, Hash: s.digests[o.blob]}
			unsaved = cmp.Or(o.unsaved, "its change was not announced")
			if !o.needed && o.Kind == disk.File && e.After.Is(disk.File) && e.After.ID == o.ID {
				e.Before.Size, e.Before.MTime = e.After.Size, e.After.MTime // only its name or attributes changed
			}
		}
		draft.Add(e, unsaved)
	}
	draft.JoinTwins(
		func(path string) bool { return within.Covers(path) && within.Editable(path) },
		func(id disk.ID) bool { return s.originals[id] != nil && s.originals[id].altered },
	)
	return draft.Finish()
}

// heirs pairs each slot whose file is gone with the slot of a new file that has
// its old name, as when an editor moves a file aside, writes anew and deletes
// the old. The two are one entry.
func (s *segment) heirs() (heirs map[*slot]*slot, inherited map[*slot]bool) {
	heirs, inherited = map[*slot]*slot{}, map[*slot]bool{}
	for _, at := range s.touched {
		if at.was == nil || at.was.Kind == disk.Dir || at.at == at.home || s.path(at) != "" && (at.now != nil || !at.stamped) {
			continue
		}
		heir := at.home.parent.children[at.home.name]
		if heir != nil && heir.was == nil && heir.now != nil && !heir.now.Is(disk.Dir) && s.path(heir) != "" {
			heirs[at], inherited[heir] = heir, true
		}
	}
	return heirs, inherited
}
