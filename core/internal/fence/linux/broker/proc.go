//go:build linux

package broker

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// procfs is the broker's view of /proc.
type procfs struct {
	root   int // /proc
	ownFDs int // /proc/self/fd
	device uint64
	pid    int
}

func openProcfs() (p procfs, err error) {
	const flags = unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC
	if p.root, err = unix.Open("/proc", flags, 0); err != nil {
		return p, err
	}
	if p.ownFDs, err = unix.Openat(p.root, "self/fd", flags, 0); err != nil {
		return p, err
	}
	var stat unix.Stat_t
	err = unix.Fstat(p.root, &stat)
	p.device, p.pid = stat.Dev, os.Getpid()
	return p, err
}

// pathOf returns what the kernel calls one of the broker's descriptors.
func (p procfs) pathOf(fd int) (string, error) { return readlink(p.ownFDs, strconv.Itoa(fd)) }

// reopen opens the very file that fd refers to, whatever its name is by now.
func (p procfs) reopen(fd, flags int) (int, error) {
	const spent = unix.O_CREAT | unix.O_EXCL | unix.O_NOFOLLOW
	return unix.Openat(p.ownFDs, strconv.Itoa(fd), flags&^spent|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
}

// fdPath is a path to one of the broker's descriptors, for calls with no *at form.
func fdPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func readlink(dir int, name string) (string, error) {
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(dir, name, buffer[:])
	if err != nil {
		return "", err
	}
	if n == len(buffer) {
		return "", unix.ENAMETOOLONG
	}
	return string(buffer[:n]), nil
}

// read returns the start of one of a thread's files.
func (p procfs) read(tid int, name string) ([]byte, error) {
	fd, err := unix.Openat(p.root, strconv.Itoa(tid)+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, unix.ESRCH
	}
	defer unix.Close(fd)
	data := make([]byte, 4096)
	n, err := unix.Read(fd, data)
	if err != nil {
		return nil, err
	}
	return data[:n], nil
}

// status is the text of /proc/TID/status. The kernel escapes the one field
// that a process chooses, its name.
type status []byte

func (p procfs) status(tid int) (status, error) { return p.read(tid, "status") }

// number returns a field's value, or 0 if it is missing.
func (s status) number(field string, base int) uint64 {
	_, rest, _ := bytes.Cut(s, []byte("\n"+field+":\t"))
	value, _, _ := bytes.Cut(rest, []byte("\n"))
	n, _ := strconv.ParseUint(string(value), base, 64)
	return n
}

// procStat holds the fields of /proc/TID/stat that the broker uses.
type procStat struct{ parent, group, terminal int }

func (p procfs) procStat(tid int) (procStat, error) {
	stat, err := p.read(tid, "stat")
	// The name comes in parentheses, and may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) < 5 {
		return procStat{}, unix.ESRCH
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(fields[i])
		return n
	}
	return procStat{parent: number(1), group: number(2), terminal: number(4)}, nil
}

// isDescendant reports whether a thread descends from the broker, which adopts
// orphans. The broker's own threads do not. ESRCH means that there is no such
// thread.
func (p procfs) isDescendant(tid int) (bool, error) {
	for at, steps := tid, 0; at > 1 && steps < 4096; steps++ {
		k, err := p.procStat(at)
		switch {
		case err != nil && at == tid:
			return false, err
		case err != nil: // an ancestor has just ended, and its children have a new parent
			at = tid
		case k.parent == p.pid:
			return true, nil
		default:
			at = k.parent
		}
	}
	return false, nil
}

// splitProcPath splits a path below /proc/PID.
func splitProcPath(path string) (pid int, rest string, ok bool) {
	below, ok := strings.CutPrefix(path, "/proc/")
	number, rest, _ := strings.Cut(below, "/")
	pid, err := strconv.Atoi(number)
	return pid, rest, ok && err == nil
}

// procAllows keeps the caller from reading, with the broker's rights, what
// /proc holds on the broker or on any other process outside.
func (c *call) procAllows(f File) bool {
	if f.Stat.Dev != c.proc.device {
		// Another mount of procfs. Only an empty file on no disk can be in one.
		var fs unix.Statfs_t
		return f.Stat.Size != 0 || unix.Major(f.Stat.Dev) != 0 ||
			unix.Fstatfs(f.fd, &fs) == nil && fs.Type != unix.PROC_SUPER_MAGIC
	}
	pid, rest, ok := splitProcPath(f.Path)
	if !ok {
		return strings.HasPrefix(f.Path+"/", "/proc/")
	}
	if inTask, ok := strings.CutPrefix(rest, "task/"); ok {
		_, rest, _ = strings.Cut(inTask, "/")
	}
	switch rest {
	case "", "task", "stat", "statm", "status", "cmdline", "comm", "cgroup", "limits", "mounts", "mountinfo":
		return true // what ps shows, and anyone may read
	}
	return c.isInside(pid)
}

func (c *call) isInside(tid int) bool {
	if tid == int(c.tid) {
		return true
	}
	inside, _ := c.inside(tid)
	return inside
}
