// Package made records which folders in the settings places were made inside
// the fence. A tool may keep using such a folder.
//
// The record is a folder with one file for each path, so it needs no lock. The
// file names the folder by its inode and its time of birth: one that the user
// later makes under the same name is another.
package made

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Record is the path of the record's folder. The empty one holds nothing.
type Record string

// A claim is the file of a [Record.Making] that is under way. It lapses, in case its process was killed.
const (
	claimSuffix = ".claim"
	claimLasts  = 5 * time.Second
)

func (r Record) file(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return filepath.Join(string(r), hex.EncodeToString(sum[:16]))
}

// Making comes before dir is made, so that it counts from its first moment. What
// it returns must be called afterwards.
func (r Record) Making(dir string) (done func(made bool)) {
	if r == "" {
		return func(bool) {}
	}
	claim := r.file(dir) + claimSuffix
	r.write(claim, dir, "")
	return func(made bool) {
		if made {
			r.Add(dir)
		}
		_ = os.Remove(claim) // it lapses anyway
	}
}

// Add records the folder that is at dir now.
func (r Record) Add(dir string) {
	if id, _ := identify(dir); id != "" {
		r.write(r.file(dir), dir, id)
	}
}

// tick is how far a file system's clock lags.
const tick = 10 * time.Millisecond

// Since reports whether a file came to be after a time.
func Since(file string, t time.Time) bool {
	_, born := identify(file)
	return born.After(t.Add(-tick))
}

// AddBorn records those of the folders that came to be within a span of time, and
// reports whether there were any.
func (r Record) AddBorn(dirs []string, from, to time.Time) (added bool) {
	for _, dir := range dirs {
		if id, born := identify(dir); id != "" && born.After(from.Add(-tick)) && !born.After(to) {
			r.write(r.file(dir), dir, id)
			added = true
		}
	}
	return added
}

// write ignores a failure, after which the folder is only read-only.
func (r Record) write(file, dir, id string) {
	if r == "" || os.MkdirAll(string(r), 0o700) != nil {
		return
	}
	draft, err := os.CreateTemp(string(r), ".draft")
	if err != nil {
		return
	}
	_, _ = draft.WriteString(id + "\x00" + dir)
	_ = draft.Chmod(0o600) // the umask may be a command's
	if draft.Close() != nil || os.Rename(draft.Name(), file) != nil {
		_ = os.Remove(draft.Name())
	}
}

// Has reports whether the folder at dir was made inside the fence.
func (r Record) Has(dir string) bool {
	return r != "" && (read(r.file(dir)) == dir || read(r.file(dir)+claimSuffix) == dir)
}

// List gives the folders that are still there.
func (r Record) List() (dirs []string) {
	entries, _ := os.ReadDir(string(r)) // there is none before the first
	for _, e := range entries {
		if dir := read(filepath.Join(string(r), e.Name())); dir != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// read gives the path in a file of the record, if what the file says still holds.
func read(file string) string {
	text, err := os.ReadFile(file)
	id, dir, ok := strings.Cut(string(text), "\x00")
	if err != nil || !ok {
		return ""
	}
	if now, _ := identify(dir); id != "" && id == now {
		return dir
	}
	if info, err := os.Stat(file); id == "" && err == nil && time.Since(info.ModTime()).Abs() < claimLasts {
		return dir
	}
	return ""
}
