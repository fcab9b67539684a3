//go:build linux

package broker

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxLinks is the number of links that the kernel follows in one path.
const maxLinks = 40

// An entry is a name in a folder that the broker holds open. What is under the
// name can change at any moment.
type entry struct {
	dir  int
	name string
	path string
	// rawName is name with the caller's trailing slash, for the kernel to judge.
	rawName string
}

// stat describes what is under the name now, without holding it.
func (e entry) stat() (File, error) {
	f := File{Path: e.path, fd: -1}
	err := unix.Fstatat(e.dir, e.name, &f.Stat, noFollow)
	return f, err
}

// planned describes the file that a call would make under the name.
func (e entry) planned(mode uint32) File {
	return File{Path: e.path, Stat: unix.Stat_t{Mode: mode}, fd: -1}
}

// checkAbsent returns nil if nothing is under the name.
func (e entry) checkAbsent() error {
	_, err := e.stat()
	switch {
	case err == nil:
		return unix.EEXIST
	case errors.Is(err, unix.ENOENT):
		return nil
	}
	return err
}

// readRef copies a ref's path, and opens the folder that it starts from.
func (c *call) readRef(r ref) (dir int, name string, err error) {
	if r.flags&^(noFollow|unix.AT_EMPTY_PATH) != 0 {
		return -1, "", unix.EINVAL
	}
	if !r.noPath {
		if name, err = c.text(r.address); err != nil {
			return -1, "", err
		}
		if name == "" && r.flags&unix.AT_EMPTY_PATH == 0 {
			return -1, "", unix.ENOENT
		}
	}
	dir, err = c.baseDir(r.dir, name)
	return dir, name, err
}

// baseDir opens what the caller knows as the descriptor dir, if name needs it.
func (c *call) baseDir(dir int, name string) (int, error) {
	if path.IsAbs(name) { // the filter keeps the caller's root the same as ours
		return unix.AT_FDCWD, nil
	}
	entry := "/cwd"
	if dir != unix.AT_FDCWD {
		entry = "/fd/" + strconv.Itoa(dir)
	}
	fd, err := c.hold(unix.Openat(c.proc.root, strconv.Itoa(int(c.tid))+entry, unix.O_PATH|unix.O_CLOEXEC, 0))
	if errors.Is(err, unix.ENOENT) {
		return -1, unix.EBADF
	}
	return fd, err
}

// resolveFile finds the file that a ref names.
func (c *call) resolveFile(r ref) (File, error) {
	dir, name, err := c.readRef(r)
	if err != nil {
		return File{}, err
	}
	return c.findFile(dir, name, r.flags&noFollow == 0)
}

// resolveEntry finds the folder entry that a ref names. A link there is not followed.
func (c *call) resolveEntry(r ref) (entry, error) {
	dir, name, err := c.readRef(r)
	if err != nil {
		return entry{}, err
	}
	return c.findEntry(dir, name)
}

func (c *call) findFile(dir int, name string, follow bool) (f File, err error) {
	var last stretch
	if f.fd, last, err = c.walk(dir, name, follow); err != nil {
		return f, err
	}
	if f.Path, err = c.proc.pathOf(f.fd); errors.Is(err, unix.ENAMETOOLONG) {
		_, _ = c.findEntry(last.dir, last.name) // for the deep name that it notes
		f.Path, err = c.pathOf(f.fd)
	}
	if err != nil {
		return f, err
	}
	if err = unix.Fstat(f.fd, &f.Stat); err != nil {
		return f, err
	}
	if former, marked := strings.CutSuffix(f.Path, " (deleted)"); marked {
		var named unix.Stat_t // the mark could be part of its name
		if unix.Lstat(f.Path, &named) != nil || named.Dev != f.Stat.Dev || named.Ino != f.Stat.Ino || f.Stat.Nlink == 0 {
			f.Path, f.unlinked = former, true
		}
	}
	if !path.IsAbs(f.Path) || f.unlinked && strings.HasPrefix(f.Path, "/memfd:") {
		f.Path, f.unlinked = "", true
	}
	f.Own = f.Is(unix.S_IFCHR) && c.terminals.has(f)
	return f, nil
}

func (c *call) findEntry(dir int, name string) (e entry, err error) {
	trimmed := strings.TrimRight(name, "/")
	if trimmed == "" {
		name, trimmed = "/.", "/."
	}
	parent, last := path.Split(trimmed)
	if e.dir, _, err = c.walk(dir, parent, true); err != nil {
		return e, err
	}
	folder, err := c.pathOf(e.dir)
	if err != nil {
		return e, err
	}
	if !path.IsAbs(folder) {
		return e, unix.ENOTDIR
	}
	e.name, e.rawName, e.path = last, name[len(parent):], path.Join(folder, last)
	c.deep.note(e.path)
	return e, nil
}

// A stretch is a path with no link to follow, and the folder that it starts from.
type stretch struct {
	dir  int
	name string
}

// walk resolves name as the kernel would for the caller. The kernel itself
// walks each stretch; left to follow links, it would take /proc/self for the broker.
func (c *call) walk(dir int, name string, follow bool) (fd int, last stretch, err error) {
	for range maxLinks + 1 {
		if name == "" {
			return dir, stretch{dir, name}, nil
		}
		if fd, err = c.walkPlain(dir, name, follow); !errors.Is(err, unix.ELOOP) {
			return fd, stretch{dir, name}, err
		}
		if dir, name, err = c.followLink(dir, name); err != nil {
			return -1, last, err
		}
	}
	return -1, last, unix.ELOOP
}

// walkPlain fails with ELOOP at the first link that would be followed.
func (c *call) walkPlain(dir int, name string, follow bool) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	return c.hold(unix.Openat2(dir, name, &how))
}

// followLink follows the first link in name, and returns what is left to walk.
// If the link has gone meanwhile, that is the same path again.
func (c *call) followLink(dir int, name string) (int, string, error) {
	start, end := firstLink(dir, name)
	if end == 0 {
		return dir, name, nil
	}
	parent, err := c.walkPlain(dir, name[:start]+".", true)
	if errors.Is(err, unix.ELOOP) {
		return dir, name, nil
	} else if err != nil {
		return -1, "", err
	}
	link, rest := name[start:end], name[end:]
	var stat unix.Stat_t
	if err := unix.Fstatat(parent, link, &stat, noFollow); err != nil {
		return -1, "", err
	}
	if stat.Dev == c.proc.device {
		return c.followProcLink(parent, link, rest)
	}
	target, err := linkTarget(parent, link, stat.Uid)
	if errors.Is(err, unix.EINVAL) {
		return dir, name, nil
	}
	return parent, target + rest, err
}

// firstLink returns the bounds of the first component of name that is a link.
// It is only a guess, which followLink confirms.
func firstLink(dir int, name string) (start, end int) {
	var probe [1]byte
	for part := range strings.SplitSeq(name, "/") {
		if end = start + len(part); part != "" {
			if _, err := unix.Readlinkat(dir, name[:end], probe[:]); !errors.Is(err, unix.EINVAL) {
				return start, end
			}
		}
		start = end + 1
	}
	return 0, 0
}

// linkTarget reads a link, unless fs.protected_symlinks would refuse it: one
// that another user left in a shared folder such as /tmp.
func linkTarget(dir int, name string, owner uint32) (string, error) {
	if owner != uint32(unix.Geteuid()) {
		const shared = unix.S_ISVTX | unix.S_IWOTH
		var folder unix.Stat_t
		if unix.Fstat(dir, &folder) != nil || folder.Mode&shared == shared && folder.Uid != owner {
			return "", unix.EACCES
		}
	}
	return readlink(dir, name)
}

// followProcLink follows a link in /proc. Those of a process lead to the file
// itself, which their text may not name.
func (c *call) followProcLink(dir int, link, rest string) (int, string, error) {
	folder, err := c.proc.pathOf(dir)
	if err != nil {
		return -1, "", err
	}
	if pid, _, ok := splitProcPath(folder); ok {
		if !c.isInside(pid) {
			return -1, "", unix.EACCES
		}
		fd, err := c.hold(unix.Openat(dir, link, unix.O_PATH|unix.O_CLOEXEC, 0))
		if rest != "" {
			rest = "." + rest
		}
		return fd, rest, err
	}
	if link != "self" && link != "thread-self" {
		target, err := readlink(dir, link)
		return dir, target + rest, err
	}
	pid, err := c.callerPID()
	if link == "thread-self" {
		rest = "/task/" + strconv.Itoa(int(c.tid)) + rest
	}
	return dir, strconv.Itoa(pid) + rest, err
}
