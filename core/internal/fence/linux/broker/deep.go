//go:build linux

package broker

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// deepNames are the latest paths of more than PATH_MAX bytes that callers have
// used. The kernel will not spell such a path, and nothing leads from a
// descriptor of a file to its folder, so these are where to look for it.
type deepNames struct {
	mu    sync.Mutex
	paths []string
}

func (d *deepNames) note(name string) {
	const kept = 64
	if len(name) < unix.PathMax {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(d.paths), func(other string) bool { return other == name })
	d.paths = slices.Insert(others[:min(len(others), kept-1)], 0, name)
}

func (d *deepNames) list() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.paths
}

// pathOf gives the real path of one of the broker's descriptors, at any depth.
func (c *call) pathOf(fd int) (string, error) {
	name, err := c.proc.pathOf(fd)
	if !errors.Is(err, unix.ENAMETOOLONG) {
		return name, err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return "", err
	}
	candidates := c.deep.list()
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		candidates = []string{c.climb(fd)}
	}
	i := slices.IndexFunc(candidates, func(name string) bool { return leadsTo(name, &stat) })
	if i < 0 {
		return "", unix.ENAMETOOLONG
	}
	return candidates[i], nil
}

// climb finds a folder's path from those above it, as getcwd does, or gives "".
func (c *call) climb(dir int) string {
	name, err := c.proc.pathOf(dir)
	var stat unix.Stat_t
	if !errors.Is(err, unix.ENAMETOOLONG) || unix.Fstat(dir, &stat) != nil {
		return name
	}
	fd, err := unix.Openat(dir, "..", unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	parent := os.NewFile(uintptr(fd), "..")
	defer parent.Close()
	names, _ := parent.Readdirnames(-1) // a name that is missed is not found
	if i := slices.IndexFunc(names, func(name string) bool { return holds(fd, name, &stat) }); i >= 0 {
		return c.climb(fd) + "/" + names[i]
	}
	return ""
}

// leadsTo reports whether an absolute path with no link in it names the file now.
func leadsTo(name string, file *unix.Stat_t) bool {
	const flags = unix.O_PATH | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	dir, err := unix.Open("/", flags, 0)
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		if part != "" && err == nil {
			parent := dir
			dir, err = unix.Openat(parent, part, flags, 0)
			_ = unix.Close(parent)
		}
	}
	if err != nil {
		return false
	}
	defer unix.Close(dir)
	return path.IsAbs(name) && holds(dir, path.Base(name), file)
}

func holds(dir int, name string, file *unix.Stat_t) bool {
	var found unix.Stat_t
	return unix.Fstatat(dir, name, &found, noFollow) == nil && found.Dev == file.Dev && found.Ino == file.Ino
}
