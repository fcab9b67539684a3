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

// A node is an existing file, held by an O_PATH descriptor.
type node struct {
	fd   int
	stat unix.Stat_t
	// path is its real path, or the one it last had. It is empty for what
	// never had one: a pipe, a socket, a memfd.
	path     string
	unlinked bool
}

func (n node) is(kind uint32) bool { return n.stat.Mode&unix.S_IFMT == kind }

// A slot is a name in a held folder. What is there can change at any moment.
type slot struct {
	dir  int
	name string
	path string
	// spelled is name with the caller's trailing slash, which the kernel judges.
	spelled string
}

// kind returns the file type of what is in the slot now.
func (s slot) kind() (uint32, error) {
	var stat unix.Stat_t
	err := unix.Fstatat(s.dir, s.name, &stat, noFollow)
	return stat.Mode & unix.S_IFMT, err
}

// vacant returns nil if nothing is in the slot.
func (s slot) vacant() error {
	_, err := s.kind()
	switch {
	case err == nil:
		return unix.EEXIST
	case errors.Is(err, unix.ENOENT):
		return nil
	}
	return err
}

// start copies a ref's path, and opens the folder that it starts from.
func (c *call) start(r ref) (dir int, name string, err error) {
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
	dir, err = c.origin(r.dir, name)
	return dir, name, err
}

// origin opens what the caller knows as the descriptor dir, if name needs it.
func (c *call) origin(dir int, name string) (int, error) {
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

// node finds the file that a ref names.
func (c *call) node(r ref) (node, error) {
	dir, name, err := c.start(r)
	if err != nil {
		return node{}, err
	}
	return c.find(dir, name, r.flags&noFollow == 0)
}

// slot finds the place that a ref names. A link there is not followed.
func (c *call) slot(r ref) (slot, error) {
	dir, name, err := c.start(r)
	if err != nil {
		return slot{}, err
	}
	return c.place(dir, name)
}

func (c *call) find(dir int, name string, follow bool) (n node, err error) {
	if n.fd, err = c.walk(dir, name, follow); err != nil {
		return n, err
	}
	if n.path, err = c.proc.pathOf(n.fd); err != nil {
		return n, err
	}
	if err = unix.Fstat(n.fd, &n.stat); err != nil {
		return n, err
	}
	if last, marked := strings.CutSuffix(n.path, " (deleted)"); marked {
		var named unix.Stat_t // the mark could be part of its name
		if unix.Lstat(n.path, &named) != nil || named.Dev != n.stat.Dev || named.Ino != n.stat.Ino || n.stat.Nlink == 0 {
			n.path, n.unlinked = last, true
		}
	}
	if !path.IsAbs(n.path) || n.unlinked && strings.HasPrefix(n.path, "/memfd:") {
		n.path, n.unlinked = "", true
	}
	return n, nil
}

func (c *call) place(dir int, name string) (s slot, err error) {
	trimmed := strings.TrimRight(name, "/")
	if trimmed == "" {
		name, trimmed = "/.", "/."
	}
	parent, last := path.Split(trimmed)
	if s.dir, err = c.walk(dir, parent, true); err != nil {
		return s, err
	}
	folder, err := c.proc.pathOf(s.dir)
	if err != nil {
		return s, err
	}
	if !path.IsAbs(folder) {
		return s, unix.ENOTDIR
	}
	s.name, s.spelled, s.path = last, name[len(parent):], path.Join(folder, last)
	return s, nil
}

// walk resolves name as the kernel would for the caller. The kernel itself
// walks each stretch that has no link; left to follow links, it would take
// /proc/self for the broker.
func (c *call) walk(dir int, name string, follow bool) (int, error) {
	for range maxLinks + 1 {
		if name == "" {
			return dir, nil
		}
		fd, err := c.walkPlain(dir, name, follow)
		if !errors.Is(err, unix.ELOOP) {
			return fd, err
		}
		if dir, name, err = c.passLink(dir, name); err != nil {
			return -1, err
		}
	}
	return -1, unix.ELOOP
}

// walkPlain fails with ELOOP at the first link that would be followed.
func (c *call) walkPlain(dir int, name string, follow bool) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	return c.hold(unix.Openat2(dir, name, &how))
}

// passLink follows the first link in name, and returns what is left to walk.
// If the link has gone meanwhile, that is the same path again.
func (c *call) passLink(dir int, name string) (int, string, error) {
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
		return c.passProcLink(parent, link, rest)
	}
	target, err := linkTarget(parent, link, stat.Uid)
	if errors.Is(err, unix.EINVAL) {
		return dir, name, nil
	}
	return parent, target + rest, err
}

// firstLink returns the bounds of the first component of name that is a link.
// It is only a guess, which passLink confirms.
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

// passProcLink follows a link in /proc. Those of a process lead to the file
// itself, which their text may not name.
func (c *call) passProcLink(dir int, link, rest string) (int, string, error) {
	folder, err := c.proc.pathOf(dir)
	if err != nil {
		return -1, "", err
	}
	if pid, _, ok := owner(folder); ok {
		if !c.ours(pid) {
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
