package undo

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/checkpoint"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/journal"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

const (
	usageName = "usage.json"
	// sweepEvery is how often a store within its size is swept all the same.
	sweepEvery = time.Minute
)

// usage is a running total, which saves each call from measuring the store.
// Every sweep sets it right, so a crash can only delay pruning.
type usage struct {
	Version int       `json:"v"`
	Bytes   int64     `json:"bytes"`
	Swept   time.Time `json:"swept"`
}

func (s *Store) usage() (u usage) {
	if data, err := os.ReadFile(filepath.Join(s.dir, usageName)); err != nil || json.Unmarshal(data, &u) != nil {
		return usage{}
	}
	return u
}

// setUsage writes in place: a file system may sync a file that is replaced or truncated.
func (s *Store) setUsage(u usage) {
	u.Version = record.Version
	data, _ := json.Marshal(u) // cannot fail for this type
	if f, err := os.OpenFile(filepath.Join(s.dir, usageName), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		fmt.Fprintf(f, "%-127s\n", data)
		f.Close()
	}
}

func (s *Store) addUsage(bytes int64) {
	if bytes == 0 {
		return
	}
	if release, err := disk.LockPath(s.dir); err == nil {
		defer release()
		u := s.usage()
		u.Bytes += bytes
		s.setUsage(u)
	}
}

func (s *Store) sweepIfDue() {
	if u := s.usage(); u.Bytes > s.maxBytes || time.Since(u.Swept).Abs() > sweepEvery {
		s.Sweep()
	}
}

// Sweep stores the journals that nobody collected, clears up after dead
// processes, and drops what is past the limits of age and size. What it cannot
// do now is left for the next time.
func (s *Store) Sweep() {
	for _, info := range s.list(journal.Folder) {
		if info.IsDir() {
			s.collectAbandoned(info.Name())
		} else {
			s.expire(journal.Folder, info)
		}
	}
	for _, info := range s.list(checkpoint.Manifests) {
		s.expire(checkpoint.Manifests, info)
	}
	for _, info := range s.list(scratchFolder) {
		// A folder is locked only a moment after it is made.
		if dir := filepath.Join(s.dir, scratchFolder, info.Name()); time.Since(info.ModTime()) > sweepEvery && !disk.IsLocked(dir) {
			os.RemoveAll(dir)
		}
	}
	s.prune()
}

func (s *Store) list(folder string) (infos []os.FileInfo) {
	entries, _ := os.ReadDir(filepath.Join(s.dir, folder))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

func (s *Store) expire(folder string, info os.FileInfo) {
	if time.Since(info.ModTime()) > s.maxAge {
		os.Remove(filepath.Join(s.dir, folder, info.Name()))
	}
}

// An evictable is a folder that can be dropped as a whole: a change, or a tree's copies.
type evictable struct {
	dir  string
	at   time.Time
	cost int64
	// spared says that it is dropped only by age.
	spared bool
}

func (s *Store) prune() {
	release, err := disk.LockPath(s.dir)
	if err != nil {
		return
	}
	defer release()
	var inUse map[string]bool
	unlock, err := s.checkpoints().Lock()
	if err == nil {
		defer unlock()
		inUse = s.checkpoints().InUse()
	}
	evictables, total := s.evictables(inUse), s.pruneObjects()
	for _, h := range evictables {
		total += h.cost
	}
	limit := s.maxBytes
	if total > limit {
		limit -= limit / 10 // so that a full store is not swept by every call
	}
	for _, h := range evictables {
		if time.Since(h.at) > s.maxAge || total > limit && !h.spared {
			total -= s.drop(h)
		}
	}
	s.pruneObjects()
	s.setUsage(usage{Bytes: total, Swept: time.Now()})
}

// evictables lists what can be dropped, oldest first. The newest change is spared, and so are
// the copies in use, which are all of them when inUse is nil.
func (s *Store) evictables(inUse map[string]bool) (evictables []evictable) {
	changes, _ := s.changes()
	for i, c := range changes {
		evictables = append(evictables, evictable{s.folder(c), c.at, c.cost, i == len(changes)-1})
	}
	for _, info := range s.list(checkpoint.Trees) {
		h := evictable{dir: filepath.Join(s.dir, checkpoint.Trees, info.Name()), at: info.ModTime()}
		if h.cost = checkpoint.Size(h.dir); inUse == nil || inUse[h.dir] {
			h.at, h.spared = time.Now(), true
		}
		evictables = append(evictables, h)
	}
	slices.SortStableFunc(evictables, func(a, b evictable) int { return a.at.Compare(b.at) })
	return evictables
}

// drop removes a folder, unless it is being undone, and returns what that
// frees. It renames the folder away first, so that nobody meets half of it.
func (s *Store) drop(h evictable) (freed int64) {
	release, err := disk.TryLockPath(h.dir)
	if err != nil {
		return 0
	}
	defer release()
	// Making a folder could fail on a full disk, where dropping matters most.
	trash := filepath.Join(s.dir, scratchFolder, newID())
	if os.MkdirAll(filepath.Dir(trash), 0o700) != nil || os.Rename(h.dir, trash) != nil {
		trash = h.dir
		os.Remove(filepath.Join(trash, record.FileName))
	}
	freed = h.cost
	entries, _ := os.ReadDir(trash)
	for _, entry := range entries {
		if !isObjectName(entry.Name()) {
			continue
		}
		if info := disk.Peek(filepath.Join(trash, entry.Name())); info != nil && info.Links == 2 {
			freed += record.Cost(info.Size)
		}
	}
	os.RemoveAll(trash)
	return freed
}

// pruneObjects removes the objects that no change links to, and returns the cost of the rest.
func (s *Store) pruneObjects() (cost int64) {
	objects, _ := disk.List(filepath.Join(s.dir, objectsFolder))
	for _, object := range objects {
		if object.HasOtherLinks() || os.Remove(object.Path) != nil {
			cost += record.Cost(object.Size)
		}
	}
	return cost
}
