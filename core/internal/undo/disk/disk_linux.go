package disk

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const folderFlags = unix.O_PATH | unix.O_DIRECTORY

func openWithoutLinks(path string, flags int) (int, error) {
	how := unix.OpenHow{Flags: uint64(flags | unix.O_NOFOLLOW), Resolve: unix.RESOLVE_NO_SYMLINKS}
	if flags&unix.O_CREAT != 0 {
		how.Mode = 0o600
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENAMETOOLONG) {
		return openStepwise(path, flags)
	}
	return fd, err
}

// openStepwise serves where openat2 is missing or filtered, and for very long paths.
func openStepwise(path string, flags int) (int, error) {
	dir, err := unix.Open("/", folderFlags|unix.O_CLOEXEC, 0)
	for name := range strings.SplitSeq(filepath.Dir(path), "/") {
		if name != "" && err == nil {
			parent := dir
			dir, err = unix.Openat(parent, name, folderFlags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
			unix.Close(parent)
		}
	}
	if err != nil {
		return -1, err
	}
	defer unix.Close(dir)
	return unix.Openat(dir, filepath.Base(path), flags|unix.O_NOFOLLOW, 0o600)
}

func look(path string) (*Info, error) {
	fd, err := openPath(path, unix.O_PATH)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	return lookAt(fd, "")
}

// chmodAt goes through /proc because fchmodat follows links before Linux 6.6.
func chmodAt(dir int, name string, mode uint32) error {
	fd, err := unix.Openat(dir, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return err
	}
	if st.Mode&unix.S_IFMT == unix.S_IFLNK {
		return unix.ELOOP
	}
	return unix.Chmod("/proc/self/fd/"+strconv.Itoa(fd), mode)
}

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_NOREPLACE)
}

// Clone makes a new file at to that shares the blocks of from, and reports
// whether it could. Btrfs, XFS and bcachefs can, within a file system.
func Clone(from *os.File, to string) bool {
	var st unix.Statfs_t
	if unix.Fstatfs(int(from.Fd()), &st) != nil {
		return false
	}
	switch st.Type {
	case unix.BTRFS_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC:
		return Create(to, from, func(out *os.File) error { return unix.IoctlFileClone(int(out.Fd()), int(from.Fd())) }) == nil
	}
	return false
}

// statAt describes name in the folder fd, or fd itself if name is empty.
func statAt(fd int, name string) (*Info, error) {
	const flags = unix.AT_SYMLINK_NOFOLLOW | unix.AT_NO_AUTOMOUNT | unix.AT_EMPTY_PATH
	var st unix.Statx_t
	if err := unix.Statx(fd, name, flags, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &st); err != nil {
		return nil, err
	}
	if st.Mask&unix.STATX_BTIME == 0 {
		st.Btime = unix.StatxTimestamp{}
	}
	nano := func(t unix.StatxTimestamp) int64 { return t.Sec*1e9 + int64(t.Nsec) }
	return classified(Info{
		ID:   ID{Dev: unix.Mkdev(st.Dev_major, st.Dev_minor), Ino: st.Ino},
		Mode: uint32(st.Mode), Size: int64(st.Size), Links: uint64(st.Nlink), UID: st.Uid, GID: st.Gid,
		MTime: nano(st.Mtime), CTime: nano(st.Ctime), Born: nano(st.Btime),
	}), nil
}

// Writers tells whether any process has f's file open for writing, or mapped
// for it. The kernel refuses a read lease on such a file. F must be read-only.
func Writers(f *os.File) Use {
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	switch {
	case err == nil:
		_, _ = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // closing f would do it too
		return Idle
	case errors.Is(err, unix.EAGAIN):
		return Busy
	default:
		return Unknown
	}
}

// unshared reports whether f is the only open descriptor of its file. The kernel
// refuses a write lease on any other.
func unshared(f *os.File) bool {
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
	_, _ = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // closing f would do it too
	return err == nil
}
