// Package room keeps the undo store within its limits, and copies files into it.
// Servers and launchers both use it, under the lock of the store's folder.
//
// The store may use the disk down to a reserve. A disk that others have filled
// beyond that still lends it a small allowance, or no file could be edited there.
package room

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// The store's folders that take up room.
const (
	Changes          = "changes"
	Objects          = "objects"
	Scratch          = "scratch"
	CheckpointCopies = "trees"
	LargeFileCache   = "seen"
)

const (
	usageName = "usage.json"
	// The reserve is a part of the disk, up to maxReserve, and the allowance a part of the reserve.
	reserveParts, maxReserve, allowanceParts = 10, 10 << 30, 100
)

// The reasons why a change does not fit by itself.
var (
	ErrOverLimit = errors.New("more than undo.max_mb holds")
	ErrDiskFull  = errors.New("the disk is too full")
)

// A Room is the store's space, as one job or call draws on it.
type Room struct {
	// Store is the store's folder.
	Store string
	// LockTrees, if set, keeps checkpoints from changing until release is called, and
	// returns the folders in [CheckpointCopies] that they need. If it is unset or returns no
	// release, they may need all.
	LockTrees func() (needed map[string]bool, release func())

	// Cloned says that a copy was a clone, and so took no new room.
	Cloned bool

	uncounted int64 // by copies that the store's total lacks
}

// shortage returns how much a store that holds stored bytes must drop for need more.
func shortage(free, total, stored, need int64) int64 {
	reserve := min(total/reserveParts, maxReserve)
	return max(need-free, min(reserve+need-free, stored+need-reserve/allowanceParts))
}

// has reports whether the disk has room for need more bytes as it is.
func (r *Room) has(need int64) bool {
	free, total := disk.Space(r.Store)
	return shortage(free, total, disk.Plenty, need) <= 0 || shortage(free, total, r.Usage().Bytes+r.uncounted, need) <= 0
}

// Make has earlier changes make way, if the disk lacks room for need more bytes.
// If that cannot be enough, it drops none, and the error is [ErrDiskFull].
func (r *Room) Make(need int64) error {
	if r.has(need) {
		return nil
	}
	inv, err := r.lockInventory()
	if err != nil {
		return err
	}
	defer inv.close()
	free, total := disk.Space(r.Store)
	short := shortage(free, total, inv.total+r.uncounted, need)
	if short > inv.total || inv.free(short, false) < short {
		return ErrDiskFull
	}
	return nil
}

// MakeIfDiskFull is [Room.Make] for what is small enough to go into the reserve. It drops
// changes only from a disk that is full.
func (r *Room) MakeIfDiskFull(need int64) {
	if free, _ := disk.Space(r.Store); free < need {
		_ = r.Make(need) // less may do
	}
}

// Tight reports whether the store is past maxBytes or into the disk's reserve.
func (r *Room) Tight(maxBytes int64) bool { return r.Usage().Bytes > maxBytes || !r.has(0) }

// Prune drops what is older than maxAge, and then what is too much. The newest
// change is dropped only by age.
func (r *Room) Prune(maxBytes int64, maxAge time.Duration) {
	inv, err := r.lockInventory()
	if err != nil {
		return
	}
	defer inv.close()
	inv.expire(maxAge)
	var short int64
	if inv.total > maxBytes {
		short = inv.total - maxBytes + maxBytes/10 // so that a full store is not pruned by every call
	}
	free, total := disk.Space(r.Store)
	inv.free(max(short, shortage(free, total, inv.total-inv.newestSize(), 0)), true)
	inv.swept = time.Now()
}

// Forget drops the change in dir, and the copies that are kept only to save time,
// since they may share its content. It returns the bytes freed.
func (r *Room) Forget(dir string) (freed int64, err error) {
	inv, err := r.lockInventory()
	if err != nil {
		return 0, err
	}
	defer inv.close()
	before := inv.total
	for _, it := range inv.items {
		if it.dir == dir && !inv.drop(it) {
			return 0, errors.New("it is being shown or undone")
		} else if it.isCache() {
			inv.drop(it)
		}
	}
	return before - inv.total, nil
}

// Usage is a running total, which saves each call from measuring the store.
// Every pruning sets it right, so a crash can only delay the next.
type Usage struct {
	Version int       `json:"v"`
	Bytes   int64     `json:"bytes"`
	Swept   time.Time `json:"swept"`
}

// Usage returns the store's running total.
func (r *Room) Usage() (u Usage) {
	if data, err := os.ReadFile(filepath.Join(r.Store, usageName)); err != nil || json.Unmarshal(data, &u) != nil {
		return Usage{}
	}
	return u
}

// setUsage writes in place: a file system may sync a file that is replaced or truncated.
func (r *Room) setUsage(u Usage) {
	u.Version = record.FirstVersion
	data, _ := json.Marshal(u) // cannot fail for this type
	if f, err := os.OpenFile(filepath.Join(r.Store, usageName), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		fmt.Fprintf(f, "%-127s\n", data)
		f.Close()
	}
}

// Add adds to the running total.
func (r *Room) Add(bytes int64) {
	if bytes == 0 {
		return
	}
	if release, err := disk.LockPath(r.Store); err == nil {
		defer release()
		u := r.Usage()
		u.Bytes += bytes
		r.setUsage(u)
	}
}

// AddCopiesToUsage adds the copies made so far to the running total. It is for those
// that stay where they are: a change's are added when it is stored.
func (r *Room) AddCopiesToUsage() {
	r.Add(r.uncounted)
	r.uncounted = 0
}
