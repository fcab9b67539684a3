package undo

import (
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/checkpoint"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/journal"
	"github.com/paddock-mcp/paddock/core/internal/undo/room"
)

// sweepEvery is how often a store within its limits is swept all the same.
const sweepEvery = time.Minute

func (s *Store) room() *room.Room {
	return &room.Room{Store: s.dir, LockTrees: s.checkpoints().LockTrees}
}

func (s *Store) sweepIfDue() {
	if r := s.room(); r.Tight(s.maxBytes) || time.Since(r.Usage().Swept).Abs() > sweepEvery {
		s.Sweep()
	}
}

// catchUp brings the list of changes up to date, at a cost that does not grow with it.
func (s *Store) catchUp() {
	s.sweepJournals()
	s.sweepIfDue()
}

func (s *Store) sweepJournals() {
	for _, info := range s.list(journal.Folder) {
		if info.IsDir() {
			s.collectAbandoned(info.Name())
		} else {
			s.expire(journal.Folder, info)
		}
	}
}

// Sweep stores the journals that nobody collected, clears up after dead
// processes, and drops what is past the limits of age and size. What it cannot
// do now is left for the next time.
func (s *Store) Sweep() {
	s.sweepJournals()
	for _, folder := range []string{checkpoint.Manifests, intentsFolder} {
		for _, info := range s.list(folder) {
			s.expire(folder, info)
		}
	}
	for _, info := range s.list(scratchFolder) {
		// A folder is locked only a moment after it is made.
		if dir := filepath.Join(s.dir, scratchFolder, info.Name()); time.Since(info.ModTime()) > sweepEvery && !disk.IsLocked(dir) {
			os.RemoveAll(dir)
		}
	}
	s.room().Prune(s.maxBytes, s.maxAge)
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

// Size is the bytes that the store takes up.
func (s *Store) Size() int64 { return s.room().Usage().Bytes }

// Forget drops a change for good, and returns the bytes that this frees.
func (s *Store) Forget(id string) (freed int64, err error) {
	s.Sweep()
	c, release, err := s.open(id, false)
	if err != nil {
		return 0, err
	}
	release()
	return s.room().Forget(c.dir)
}
