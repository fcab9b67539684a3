package undo

import (
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// The file latestName spares a look at the latest changes from listing them all.
// Each line has the time when a change was stored, and its folder's name. A change
// is never dated after it is stored, so any run of last lines names every change
// that is dated after the first of them.
const (
	latestName = "latest"
	// latestRead is how much of its end is read, and latestSize the size at which it starts anew.
	latestRead = 16 << 10
	latestSize = 1 << 20
)

// noteLatest is called before a change gets its name in the store.
func (s *Store) noteLatest(c storedChange) {
	path, flag := filepath.Join(s.dir, latestName), os.O_WRONLY|os.O_CREATE|os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > latestSize {
		flag |= os.O_TRUNC
	}
	f, err := os.OpenFile(path, flag, 0o600)
	if err == nil {
		_, err = fmt.Fprintf(f, "%d %s\n", time.Now().UnixNano(), c.name())
		f.Close()
	}
	if err != nil {
		os.Remove(path) // it must not pass for complete
	}
}

// latest returns some of the latest changes, newest first, and none is missing
// between them. Their folders may be gone.
func (s *Store) latest() (list []storedChange) {
	f, info, err := disk.Open(filepath.Join(s.dir, latestName), os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer f.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(f, max(0, info.Size-latestRead), latestRead)) // an error leaves no whole last line
	_, lines, _ := strings.Cut(string(tail), "\n")
	var complete int64 // all that is dated later is listed
	for line := range strings.Lines(lines) {
		stored, name, _ := strings.Cut(line, " ")
		c, ok := parseStoredName(strings.TrimSuffix(name, "\n"))
		if !ok {
			return nil
		}
		if complete == 0 {
			complete, _ = strconv.ParseInt(stored, 10, 64)
		}
		if c.at.UnixNano() > complete {
			list = append(list, c)
		}
	}
	slices.SortFunc(list, func(a, b storedChange) int { return b.at.Compare(a.at) })
	return list
}

// newestFirst yields the stored changes. It lists their folder only when [Store.latest] does not suffice.
func (s *Store) newestFirst() iter.Seq2[storedChange, error] {
	return func(yield func(storedChange, error) bool) {
		seen := map[string]bool{}
		for _, c := range s.latest() {
			if !disk.Exists(s.folder(c)) {
				break // it may have another name by now
			}
			if !seen[c.id] && !yield(c, nil) {
				return
			}
			seen[c.id] = true
		}
		all, err := s.changes()
		if err != nil {
			yield(storedChange{}, err)
			return
		}
		for _, c := range slices.Backward(all) {
			if !seen[c.id] && !yield(c, nil) {
				return
			}
		}
	}
}
