package undo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/room"
)

const (
	// The new text of a change's first maxTexts files is kept too, up to
	// maxTextSize each and maxTextBytes in all, so that its diff outlives later edits.
	maxTextSize  = 256 << 10
	maxTexts     = 50
	maxTextBytes = 1 << 20
)

// A storedChange is a change, as the name of its folder describes it.
type storedChange struct {
	at   time.Time
	id   string
	cost int64
}

func (c storedChange) name() string { return record.FolderName(c.at, c.id, c.cost) }

func parseStoredName(name string) (c storedChange, ok bool) {
	c.at, c.id, c.cost, ok = record.ParseFolderName(name)
	return c, ok
}

func (s *Store) folder(c storedChange) string { return filepath.Join(s.dir, changesFolder, c.name()) }

// changes lists the stored changes, oldest first.
func (s *Store) changes() (list []storedChange, err error) {
	entries, err := os.ReadDir(filepath.Join(s.dir, changesFolder))
	for _, entry := range entries {
		if c, ok := parseStoredName(entry.Name()); ok {
			list = append(list, c)
		}
	}
	return list, disk.IgnoreMissing(err)
}

// commit makes dir, which holds a change's blobs, part of the store with one
// rename. If it is interrupted, it can be run again on the same folder.
func (s *Store) commit(dir string, c *record.Change, summary *Summary) error {
	if len(c.FileChanges) == 0 {
		summary.add(receiptOf(c))
		return os.RemoveAll(dir)
	}
	var shared int64
	if c.ID == "" {
		c.ID = newID()
		c.Summarize()
		shared = s.ownBlobs(dir, c)
		s.keepTexts(dir, c)
		if err := c.Write(dir); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(c.FileChanges, func(fc record.FileChange) bool { return fc.Before != nil && fc.Before.Blob != "" }) {
		disk.Sync(filepath.Join(dir, record.FileName)) // it is about to be all that names the blobs
	}
	cost, err := removeUnnamed(dir, c)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(s.dir, changesFolder), 0o700); err != nil {
		return err
	}
	r := receiptOf(c)
	r.Held = cost + room.Held(dir)
	stored := storedChange{c.At, c.ID, cost}
	s.noteLatest(stored)
	if err := os.Rename(dir, s.folder(stored)); err != nil {
		return err
	}
	s.room().Add(cost + shared)
	summary.add(r)
	return nil
}

// ownBlobs makes each blob the store's own, and shares the larger copies.
// It returns the cost of the objects that are new to the store.
func (s *Store) ownBlobs(dir string, c *record.Change) (added int64) {
	for _, fc := range c.FileChanges {
		was := fc.Before
		if was == nil || was.Blob == "" {
			continue
		}
		if was.Linked {
			detach(dir, was)
		}
		if !was.Linked && was.Form == record.Whole && record.WorthSharing(was.Size) { // deleted files are not read at all
			added += s.share(dir, was)
		}
	}
	return added
}

// detach replaces a linked blob by a copy if its file turns out to live on.
func detach(dir string, was *record.State) {
	blob := filepath.Join(dir, was.Blob)
	if info := disk.Peek(blob); !info.HasOtherLinks() || was.Form == record.Whole && info.MTime != was.MTime {
		return
	}
	os.Remove(blob + "c")
	if was.WriteOut(context.Background(), dir, "", blob+"c") == nil {
		was.Blob, was.Form, was.Linked = was.Blob+"c", record.Whole, false
	}
}

// share makes a blob a hard link of the object with its hash. The object's link
// count then tells whether any change still needs it.
func (s *Store) share(dir string, was *record.State) (added int64) {
	blob := filepath.Join(dir, was.Blob)
	if was.Hash == "" {
		was.Hash = disk.HashPath(blob)
	}
	objects := filepath.Join(s.dir, objectsFolder)
	if was.Hash == "" || os.MkdirAll(objects, 0o700) != nil {
		return 0
	}
	object := filepath.Join(objects, was.Hash)
	if os.Link(blob, object) == nil {
		added = record.Cost(was.Size)
	}
	if err := os.Link(object, filepath.Join(dir, was.Hash)); err == nil || os.IsExist(err) {
		was.Blob = was.Hash
	}
	return added
}

func isObjectName(blob string) bool { return room.IsObjectName(blob) }

func (s *Store) keepTexts(dir string, c *record.Change) {
	tried, left := 0, min(maxTextBytes, s.maxBytes/16)
	for i, fc := range c.FileChanges {
		if !fc.After.Is(disk.File) || fc.Survives() || fc.After.Size == 0 || fc.After.Size > min(left, maxTextSize) || inGit(fc.After.Path) {
			continue
		}
		if tried++; tried > maxTexts {
			return
		}
		data, ok := s.readPresent(fc.After)
		if _, _, isText := decode(data); !ok || !isText && !mayBeDocument(data) {
			continue
		}
		if name := "after-" + strconv.Itoa(i); os.WriteFile(filepath.Join(dir, name), data, 0o600) == nil {
			fc.After.Blob, left = name, left-record.Cost(fc.After.Size)
		}
	}
}

// mayBeDocument knows PDF, and the ZIP that holds an office document.
func mayBeDocument(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("%PDF-"))
}

// readPresent returns the content that a state describes, if its file still has it.
func (s *Store) readPresent(state *record.State) ([]byte, bool) {
	if !s.coverage.Readable(state.Path) {
		return nil, false
	}
	data, ok := readSized(state.Path, state.Size)
	sum := sha256.Sum256(data)
	return data, ok && hex.EncodeToString(sum[:]) == state.Hash
}

func readSized(path string, size int64) ([]byte, bool) {
	f, info, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	if info.Size != size {
		return nil, false
	}
	data := make([]byte, size)
	_, err = io.ReadFull(f, data)
	return data, err == nil
}

// removeUnnamed removes what the record does not name, and returns the cost of the rest.
// Shared blobs and pieces are counted as objects instead.
func removeUnnamed(dir string, c *record.Change) (cost int64, err error) {
	sizes := map[string]int64{}
	for _, fc := range c.FileChanges {
		for _, side := range fc.Sides() {
			sizes[side.Blob] = side.Size
		}
	}
	info, err := os.Stat(filepath.Join(dir, record.FileName))
	if err != nil {
		return 0, err
	}
	sizes[record.FileName] = info.Size() + record.Cost(1) // the folder takes a block too
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if size, named := sizes[entry.Name()]; !named {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		} else if !isObjectName(entry.Name()) {
			cost += record.CostOf(filepath.Join(dir, entry.Name()), size)
		}
	}
	return cost, err
}
