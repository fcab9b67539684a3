package journal

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/coverage"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// A Reader lets a server collect a journal. The writer waits until it is closed.
type Reader struct {
	j *Journal
	// Alive says that the writer has neither closed the journal nor died.
	Alive bool
}

// Read locks the journal with the given name. The error is [os.ErrNotExist] if
// there is none, as for a job that has changed nothing.
func Read(name string, settings Settings, within *coverage.Coverage) (*Reader, error) {
	j := NewForCall(name, settings, within)
	var err error
	if j.folder, err = os.Open(j.dir); err != nil {
		return nil, err
	}
	if err := j.lock(); err != nil {
		j.release()
		return nil, err
	}
	return &Reader{j: j, Alive: disk.IsLocked(filepath.Join(j.dir, aliveName))}, nil
}

// Busy reports whether the writer of the journal with the given name may be keeping
// it locked, perhaps for as long as a large copy takes. Another reader is worth waiting for.
func Busy(store, name string) bool {
	dir := filepath.Join(store, Folder, name)
	return disk.IsLocked(dir) && disk.IsLocked(filepath.Join(dir, aliveName))
}

// Dir is the journal's folder, where the reader may keep files of its own.
func (r *Reader) Dir() string { return r.j.dir }

// Quiet reports whether nothing has been logged for the given time.
func (r *Reader) Quiet(d time.Duration) bool {
	info, err := os.Stat(filepath.Join(r.j.dir, activeName, logName))
	return err != nil || time.Since(info.ModTime()) >= d
}

// CloseSegment closes the active segment, so that CommitClosed includes it. Running says that
// the job may be making changes at this moment.
func (r *Reader) CloseSegment(running bool) error {
	if !running {
		// CommitClosed logs the outcomes that are left, and there is nothing to carry over.
		return disk.IgnoreMissing(r.j.markClosed())
	}
	if err := r.j.attach(0); err != nil {
		return disk.IgnoreMissing(err)
	}
	return r.j.rotate(true)
}

// CommitClosed hands each closed segment to commit, oldest first, as a change and the
// folder of its blobs. Commit must move or remove that folder if it succeeds.
func (r *Reader) CommitClosed(commit func(dir string, c *record.Change) error) error {
	entries, err := os.ReadDir(r.j.dir)
	if err != nil {
		return disk.IgnoreMissing(err)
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
	s.logAllOutcomes()
	return s.toChange(r.j.coverage), nil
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

// toChange turns a segment whose outcomes are logged into its net change.
func (s *segment) toChange(within *coverage.Coverage) *record.Change {
	builder := record.Builder{Dir: s.dir}
	builder.Label, builder.At, builder.Gaps = s.label, s.written(), slices.DeleteFunc(s.gaps, func(g record.Gap) bool {
		return g.Reason == record.PackagesLeftOut && disk.Peek(g.Path) != nil // it stayed, or was filled anew
	})
	replacements, paired := s.replacements()
	for _, at := range s.touched {
		if paired[at] {
			continue
		}
		holder := cmp.Or(replacements[at], at)
		path := s.path(holder)
		if path != "" && !holder.finished {
			builder.Gaps = append(builder.Gaps, record.Gap{Path: path, Reason: "it cannot be looked at any more"})
			continue
		}
		fc := record.FileChange{Moved: holder.at != at.home}
		if path != "" && holder.now != nil {
			after := *holder.now
			after.Path, fc.After = path, &after
		}
		var unsaved string
		if o := at.was; o != nil {
			fc.Before = &record.State{Path: at.origin, Info: o.Info, Blob: o.blob, Form: o.form, Linked: o.linked, Hash: s.digests[o.blob]}
			unsaved = cmp.Or(o.unsaved, "its change was not announced")
			if !o.needed && o.Kind == disk.File && fc.After.Is(disk.File) && fc.After.ID == o.ID {
				fc.Before.Size, fc.Before.MTime = fc.After.Size, fc.After.MTime // only its name or attributes changed
			}
		}
		builder.Add(fc, unsaved)
	}
	builder.FindOtherLinks(
		func(path string) bool { return within.Covers(path) && within.Restorable(path) },
		func(id disk.ID) bool { return s.originals[id] != nil && s.originals[id].altered },
	)
	return builder.Finish()
}

// replacements pairs each node whose file is gone with the node of a new file that has
// its old name, as when an editor moves a file aside, writes anew and deletes
// the old. The two are one file change.
func (s *segment) replacements() (replacements map[*node]*node, paired map[*node]bool) {
	replacements, paired = map[*node]*node{}, map[*node]bool{}
	for _, at := range s.touched {
		if at.was == nil || at.was.Kind == disk.Dir || at.at == at.home || s.path(at) != "" && (at.now != nil || !at.finished) {
			continue
		}
		replacement := at.home.parent.children[at.home.name]
		if replacement != nil && replacement.was == nil && replacement.now != nil && !replacement.now.Is(disk.Dir) && s.path(replacement) != "" {
			replacements[at], paired[replacement] = replacement, true
		}
	}
	return replacements, paired
}
