package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

const folderFlags = unix.O_RDONLY | unix.O_DIRECTORY

func openWithoutLinks(path string, flags int) (int, error) {
	return unix.Open(path, flags|unix.O_NOFOLLOW_ANY, 0o600)
}

func look(path string) (info *Info, err error) {
	err = inParent("stat", path, func(dir int, name string) (err error) {
		info, err = lookAt(dir, name)
		return err
	})
	return info, err
}

func chmodAt(dir int, name string, mode uint32) error {
	return unix.Fchmodat(dir, name, mode, unix.AT_SYMLINK_NOFOLLOW)
}

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_EXCL)
}

// Clone makes a new file at to that shares the blocks of from, and reports
// whether it could. APFS can, within a volume.
func Clone(from *os.File, to string) bool {
	return inParent("clone", to, func(dir int, name string) error {
		// A clone would inherit the lock of a locked file, and could not be removed.
		var st unix.Stat_t
		if err := unix.Fstat(int(from.Fd()), &st); err != nil || st.Flags&(unix.UF_IMMUTABLE|unix.UF_APPEND) != 0 {
			return unix.ENOTSUP
		}
		if err := unix.Fclonefileat(int(from.Fd()), dir, name, unix.CLONE_NOOWNERCOPY); err != nil {
			return err
		}
		return chmodAt(dir, name, 0o600)
	}) == nil
}

// statAt describes name in the folder fd, or fd itself if name is empty.
func statAt(fd int, name string) (_ *Info, err error) {
	var st unix.Stat_t
	if name == "" {
		err = unix.Fstat(fd, &st)
	} else {
		err = unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return nil, err
	}
	return classified(Info{
		ID:   ID{Dev: uint64(st.Dev), Ino: st.Ino},
		Mode: uint32(st.Mode), Size: st.Size, Links: uint64(st.Nlink), UID: st.Uid, GID: st.Gid,
		MTime: st.Mtim.Nano(), CTime: st.Ctim.Nano(), Born: st.Btim.Nano(),
		Remote: st.Flags&unix.SF_DATALESS != 0,
	}), nil
}

// Writers tells whether any process has f's file open for writing. macOS has
// no cheap way to ask.
func Writers(*os.File) Use { return Unknown }

// unshared reports whether f is the only open descriptor of its file, as far as is known.
func unshared(*os.File) bool { return false }
