//go:build linux

package broker

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// socketRecord knows the socket files that were bound inside a fence. They are
// shared with other brokers through folder, one file each, which is named for
// the socket's identity and holds its path.
type socketRecord struct {
	folder string
	others []string // folders that are only read
	except string   // a folder whose sockets are left out

	mu    sync.Mutex
	known map[string]bool // by identity
}

func (r *socketRecord) remember(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known[key] = true
}

func (r *socketRecord) remembers(key string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known[key]
}

// identify names a socket file for good: inode numbers alone are used again.
func identify(dir int, name string) (id string, born time.Time, ok bool) {
	var s unix.Statx_t
	err := unix.Statx(dir, name, noFollow|unix.AT_EMPTY_PATH, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &s)
	if err != nil || s.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return "", born, false
	}
	stamp := s.Btime
	if s.Mask&unix.STATX_BTIME == 0 {
		stamp, s.Btime = s.Mtime, unix.StatxTimestamp{}
	}
	id = fmt.Sprintf("%d.%d-%d-%d.%d", s.Dev_major, s.Dev_minor, s.Ino, s.Btime.Sec, s.Btime.Nsec)
	return id, time.Unix(stamp.Sec, int64(stamp.Nsec)), true
}

// coarseNow reads the clock that stamps new files.
func coarseNow() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) // every kernel with Landlock has it
	return time.Unix(now.Unix())
}

// add records the socket that was just bound at an entry. One that is older than
// the bind is somebody else's, moved there in the hope of being recorded.
func (r *socketRecord) add(e entry, before time.Time) {
	if r.except != "" && strings.HasPrefix(e.path, r.except+"/") {
		return
	}
	id, born, ok := identify(e.dir, e.name)
	if born.Nanosecond() == 0 { // a file system that keeps whole seconds
		before = before.Truncate(time.Second)
	}
	if !ok || born.Before(before) {
		return
	}
	r.remember(id)
	if r.folder != "" {
		r.prune()
		// If this fails, only later commands are kept from connecting.
		_ = os.WriteFile(filepath.Join(r.folder, id), []byte(e.path), 0o600)
	}
}

func (r *socketRecord) has(f File) bool {
	id, _, ok := identify(f.fd, "")
	lists := func(folder string) bool {
		return folder != "" && unix.Access(filepath.Join(folder, id), unix.F_OK) == nil
	}
	return ok && (r.remembers(id) || lists(r.folder) || slices.ContainsFunc(r.others, lists))
}

// prune drops the entries of sockets that have gone, once there are many.
func (r *socketRecord) prune() {
	entries, _ := os.ReadDir(r.folder)
	if len(entries) < 128 {
		return
	}
	for _, entry := range entries {
		file := filepath.Join(r.folder, entry.Name())
		// An empty entry is still being written.
		if path, err := os.ReadFile(file); err == nil && len(path) > 0 {
			if id, _, _ := identify(unix.AT_FDCWD, string(path)); id != entry.Name() {
				_ = os.Remove(file)
			}
		}
	}
}
