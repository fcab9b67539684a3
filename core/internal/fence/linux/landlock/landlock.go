//go:build linux

// Package landlock makes Landlock's three system calls. It enforces exactly
// what it is asked to or fails, and applies a layer to one thread, which the
// fence needs and the general-purpose libraries do not offer.
package landlock

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Rights is a set of LANDLOCK_ACCESS_FS flags.
type Rights uint64

// The rights that are granted by name.
const (
	ReadFile   Rights = unix.LANDLOCK_ACCESS_FS_READ_FILE
	ReadDir    Rights = unix.LANDLOCK_ACCESS_FS_READ_DIR
	WriteFile  Rights = unix.LANDLOCK_ACCESS_FS_WRITE_FILE
	MakeSocket Rights = unix.LANDLOCK_ACCESS_FS_MAKE_SOCK

	onFiles = ReadFile | WriteFile | unix.LANDLOCK_ACCESS_FS_TRUNCATE
)

// ABI is a version of Landlock.
type ABI int

// Current returns the running kernel's ABI.
func Current() (ABI, error) {
	v, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, errno
	}
	return ABI(v), nil
}

// Refers reports whether a confined process can move files between folders (Linux 5.19).
func (a ABI) Refers() bool { return a >= 2 }

// Scopes reports whether signals and abstract sockets can be confined (Linux 6.12).
func (a ABI) Scopes() bool { return a >= 6 }

// Syncs reports whether one layer can be applied to all threads at once (Linux 7.0).
func (a ABI) Syncs() bool { return a >= 8 }

// Writes returns every right to change files that the ABI knows.
func (a ABI) Writes() Rights {
	rights := WriteFile | MakeSocket |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM
	if a.Refers() {
		rights |= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if a >= 3 {
		rights |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	return rights
}

// Connects returns the right to reach a named socket, where the ABI knows it (Linux 7.1).
func (a ABI) Connects() Rights {
	if a >= 9 {
		return unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	return 0
}

// A Layer refuses the rights that it handles, except where they are granted.
type Layer struct{ fd int }

// New starts a layer. If scoped, it also keeps signals and abstract sockets
// from reaching processes outside it.
func New(handled Rights, scoped bool) (Layer, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: uint64(handled)}
	if scoped {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return Layer{}, fmt.Errorf("creating a Landlock layer: %w", errno)
	}
	return Layer{int(fd)}, nil
}

// Close frees the layer. Where it has been applied, it stays in force.
func (l Layer) Close() { _ = unix.Close(l.fd) }

// Grant allows rights at and below a real path. A path that cannot be reached,
// or that now goes through a link, gets nothing.
func (l Layer) Grant(path string, rights Rights) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{
		Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	err = l.GrantOpen(fd, rights)
	if errors.Is(err, unix.EINVAL) && rights&onFiles != 0 { // not a folder
		err = l.GrantOpen(fd, rights&onFiles)
	}
	if err != nil && !errors.Is(err, unix.EBADFD) { // a file that Landlock does not govern
		return fmt.Errorf("granting %s in a Landlock layer: %w", path, err)
	}
	return nil
}

// GrantOpen allows rights at and below an open file or folder.
func (l Layer) GrantOpen(fd int, rights Rights) error {
	attr := unix.LandlockPathBeneathAttr{Allowed_access: uint64(rights), Parent_fd: int32(fd)}
	_, _, errno := unix.RawSyscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(l.fd), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// ApplyToThread confines the calling thread, and what it starts, for good.
func (l Layer) ApplyToThread() error { return l.apply(0) }

// ApplyToProcess confines every thread, in one shared domain. See [ABI.Syncs].
func (l Layer) ApplyToProcess() error { return l.apply(unix.LANDLOCK_RESTRICT_SELF_TSYNC) }

func (l Layer) apply(flags uintptr) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(l.fd), flags, 0); errno != 0 {
		return fmt.Errorf("applying a Landlock layer: %w", errno)
	}
	return nil
}
