package room

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

const (
	// ClonesMark is an empty file that says of a folder in [CheckpointCopies] that its copies take no room.
	ClonesMark = "clones"
	// droppedName is the file of the changes that made way, which no reply has told of.
	droppedName = "dropped.jsonl"
	// seenFor is how long the copy of a large file waits for its next use.
	seenFor = 24 * time.Hour
)

// An item is a folder that can be dropped as a whole: a change, or copies that
// are kept only to save time.
type item struct {
	dir string
	id  string // of a change
	at  time.Time
	// cost leaves out the objects that it links to.
	cost int64
}

func (it item) isCache() bool { return it.id == "" }

// An inventory is what the store holds, while it is locked.
type inventory struct {
	*Room
	items   []item // the caches, then the changes, oldest first
	total   int64  // without the copies that running jobs need
	swept   time.Time
	release []func()
}

func (r *Room) lockInventory() (*inventory, error) {
	release, err := disk.LockPath(r.Store)
	if err != nil {
		return nil, err
	}
	s := &inventory{Room: r, swept: r.Usage().Swept, release: []func(){release}}
	s.addCaches(LargeFileCache, nil)
	if r.LockTrees != nil {
		if needed, release := r.LockTrees(); release != nil {
			s.release = append(s.release, release)
			s.addCaches(CheckpointCopies, needed)
		}
	}
	slices.SortFunc(s.items, func(a, b item) int { return a.at.Compare(b.at) })
	changes, _ := os.ReadDir(filepath.Join(r.Store, Changes))
	for _, entry := range changes {
		if at, id, cost, ok := record.ParseFolderName(entry.Name()); ok {
			s.add(item{filepath.Join(r.Store, Changes, entry.Name()), id, at, cost})
		}
	}
	objects, _ := disk.List(filepath.Join(r.Store, Objects))
	for _, object := range objects {
		if object.HasOtherLinks() || os.Remove(object.Path) != nil {
			s.total += disk.Used(object.Path)
		}
	}
	return s, nil
}

func (s *inventory) add(it item) { s.items, s.total = append(s.items, it), s.total+it.cost }

func (s *inventory) addCaches(folder string, needed map[string]bool) {
	entries, _ := os.ReadDir(filepath.Join(s.Store, folder))
	for _, entry := range entries {
		dir := filepath.Join(s.Store, folder, entry.Name())
		if info, err := entry.Info(); err == nil && !needed[dir] {
			s.add(item{dir: dir, at: info.ModTime(), cost: costOfCopies(dir)})
		}
	}
}

// costOfCopies needs only a listing, as each whole copy is named by [disk.Info.Version].
func costOfCopies(dir string) (total int64) {
	if disk.Exists(filepath.Join(dir, ClonesMark)) {
		return 0
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if dash := strings.LastIndexByte(entry.Name(), '-'); dash >= 0 && !entry.IsDir() {
			size, _ := strconv.ParseInt(entry.Name()[dash+1:], 10, 64)
			total += record.CostOf(filepath.Join(dir, entry.Name()), size)
		}
	}
	return total
}

func (s *inventory) close() {
	s.setUsage(Usage{Bytes: s.total, Swept: s.swept})
	for _, release := range s.release {
		release()
	}
}

func (s *inventory) expire(maxAge time.Duration) {
	s.items = slices.DeleteFunc(s.items, func(it item) bool {
		age := time.Since(it.at)
		return (age > maxAge || age > seenFor && filepath.Base(filepath.Dir(it.dir)) == LargeFileCache) && s.drop(it)
	})
}

// newestSize is what the latest change takes up.
func (s *inventory) newestSize() int64 {
	if n := len(s.items); n > 0 && !s.items[n-1].isCache() {
		return s.items[n-1].size()
	}
	return 0
}

func (it item) size() int64 {
	size := it.cost
	eachObject(it.dir, func(path string, _ *disk.Info) { size += disk.Used(path) })
	return size
}

// free drops items until it has freed short bytes, and returns how many it has.
// Caches go first, then large changes before small, and of like ones the oldest.
func (s *inventory) free(short int64, spareNewest bool) (freed int64) {
	if short <= 0 {
		return 0
	}
	items, before := slices.Clone(s.items), s.total
	if n := len(items); spareNewest && n > 0 && !items[n-1].isCache() {
		items = items[:n-1]
	}
	rank := map[string]int{}
	for _, it := range items {
		if rank[it.dir] = 64; !it.isCache() {
			rank[it.dir] = bits.Len64(uint64(it.size() / record.Large))
		}
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(rank[b.dir], rank[a.dir]) })
	var dropped []string
	for _, it := range items {
		if before-s.total < short && s.drop(it) && !it.isCache() {
			dropped = append(dropped, it.id)
		}
	}
	s.noteDropped(dropped)
	return before - s.total
}

// drop removes an item, unless it is being undone. It renames the folder away
// first, so that nobody meets half of it.
func (s *inventory) drop(it item) bool {
	release, err := disk.TryLockPath(it.dir)
	if err != nil {
		return false
	}
	defer release()
	// Making a folder could fail on a full disk, where dropping matters most.
	trash := filepath.Join(s.Store, Scratch, rand.Text())
	if os.MkdirAll(filepath.Dir(trash), 0o700) != nil || os.Rename(it.dir, trash) != nil {
		trash = it.dir
		os.Remove(filepath.Join(trash, record.FileName))
	}
	s.total -= it.cost + s.remove(trash)
	return true
}

// remove removes a folder and the objects that only it links to, whose size it returns.
func (r *Room) remove(dir string) (freed int64) {
	eachObject(dir, func(path string, _ *disk.Info) {
		os.Remove(path)
		object := filepath.Join(r.Store, Objects, filepath.Base(path))
		if used := disk.Used(object); !disk.Peek(object).HasOtherLinks() && os.Remove(object) == nil {
			freed += used
		}
	})
	os.RemoveAll(dir)
	return freed
}

// IsObjectName reports whether a file in the store is a hard link of the object with its name.
func IsObjectName(name string) bool { return len(name) == 2*sha256.Size }

func eachObject(dir string, visit func(path string, info *disk.Info)) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // what is missed is only not counted
		if err == nil && IsObjectName(entry.Name()) {
			if info := disk.Peek(path); info != nil {
				visit(path, info)
			}
		}
		return nil
	})
}

// Held returns about what forgetting the change in dir would free, besides its cost.
func Held(dir string) (held int64) {
	const own = 3 // links: the object's, this change's and a cache's
	eachObject(dir, func(path string, info *disk.Info) {
		if info.Links <= own {
			held += disk.Used(path)
		}
	})
	return held
}

func (s *inventory) noteDropped(ids []string) {
	if len(ids) == 0 {
		return
	}
	if f, err := os.OpenFile(filepath.Join(s.Store, droppedName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = json.NewEncoder(f).Encode(ids) // history still shows what is left
		f.Close()
	}
}

// TakeDropped returns the ids of the changes that have made way since it was last called.
func (r *Room) TakeDropped() (all []string) {
	path := filepath.Join(r.Store, droppedName)
	if _, err := os.Lstat(path); err != nil {
		return nil
	}
	release, err := disk.LockPath(r.Store)
	if err != nil {
		return nil
	}
	defer release()
	data, _ := os.ReadFile(path)
	os.Remove(path)
	for line := range bytes.Lines(data) {
		var ids []string
		if json.Unmarshal(line, &ids) == nil {
			all = append(all, ids...)
		}
	}
	return all
}
