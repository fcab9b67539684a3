//go:build linux

package broker

import (
	"errors"
	"math/rand/v2"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// StagingPrefix starts the names under which [Move.ByLink] and [Move.ByCopy]
// make a file before they put it in place. A policy that uses them must keep
// callers from making or changing such a name.
const StagingPrefix = ".paddock-fence-"

// A Move is a rename that waits for the policy to choose how it is carried out.
type Move struct {
	// From is what was under the old name when the call came. It is not held,
	// so another file may have taken its place.
	From File
	// To is the new real path.
	To string
	// Exchange says that the two names are to swap their files.
	Exchange bool

	call     *call
	from, to entry
	flags    uint
}

func (c *call) rename(fromRef, toRef ref, flags uint) (err error) {
	if flags != 0 && flags != unix.RENAME_NOREPLACE && flags != unix.RENAME_EXCHANGE {
		return unix.EINVAL
	}
	m := &Move{Exchange: flags == unix.RENAME_EXCHANGE, call: c, flags: flags}
	if m.from, err = c.resolveEntry(fromRef); err != nil {
		return err
	}
	if m.to, err = c.resolveEntry(toRef); err != nil {
		return err
	}
	if m.From, err = m.from.stat(); err != nil {
		return err
	}
	if flags == unix.RENAME_NOREPLACE {
		if err := m.to.checkAbsent(); err != nil {
			return err
		}
	}
	m.To, m.From.Caller = m.to.path, int(c.tid)
	return c.policy.Rename(m)
}

// Source holds the file that is under the old name now.
func (m *Move) Source() (File, error) { return m.hold(m.from) }

// Replaced holds the file that is under the new name now, or returns ENOENT.
func (m *Move) Replaced() (File, error) { return m.hold(m.to) }

func (m *Move) hold(e entry) (File, error) {
	f, err := m.call.findFile(e.dir, e.name, false)
	f.Path = e.path // the name that the move changes, even if the file has left it
	return f, err
}

// ByRename has the kernel move whatever is under the old name at that moment,
// which could be a folder with anything in it. An exchange is announced as a
// move in each direction.
func (m *Move) ByRename() error {
	if m.Exchange {
		if _, err := m.to.stat(); err != nil {
			return err
		}
	}
	err := m.call.beginChange(Rename, m.from.path, m.to.path)
	if err == nil && m.Exchange {
		err = m.call.beginChange(Rename, m.to.path, m.from.path)
	}
	if err != nil {
		return err
	}
	return unix.Renameat2(m.from.dir, m.from.rawName, m.to.dir, m.to.rawName, m.flags)
}

// ByFolderRename is [Move.ByRename] for a folder, and fails if anything else has
// taken its place.
func (m *Move) ByFolderRename() error {
	if m.Exchange {
		return unix.EINVAL
	}
	m.from.rawName = m.from.name + "/"
	done := m.call.makingFolder(m.to.path, Rename)
	err := m.ByRename()
	done(err == nil)
	return err
}

// ByLink moves the very file that [Move.Source] returned, by link and unlink.
// For a folder it gives EXDEV, which makes mv copy file by file.
func (m *Move) ByLink(source File) error {
	switch {
	case source.Is(unix.S_IFDIR):
		return unix.EXDEV
	case m.Exchange: // as on a file system that cannot
		return unix.EINVAL
	case m.from.rawName != m.from.name, m.to.rawName != m.to.name:
		return unix.ENOTDIR
	case m.from.path == m.to.path:
		return nil
	}
	if err := m.call.beginChange(Rename, m.from.path, m.to.path); err != nil {
		return err
	}
	return m.replace(func(staged string) error {
		err := m.call.linkFile(source, m.to.dir, staged)
		if errors.Is(err, unix.EPERM) { // the file system has no hard links
			return unix.EXDEV
		}
		return err
	})
}

// ByCopy removes the old name, and puts a new file with source's mode and the
// given text under the new one. A descriptor that the caller kept cannot change it.
func (m *Move) ByCopy(source File, text string) error {
	op := Write
	if m.to.checkAbsent() == nil {
		op = Create
	}
	if err := errors.Join(m.call.beginChange(Remove, m.from.path, ""), m.call.beginChange(op, m.to.path, "")); err != nil {
		return err
	}
	return m.replace(func(staged string) error {
		unix.Umask(0)
		fd, err := unix.Openat(m.to.dir, staged, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, source.Stat.Mode&0o777)
		if err != nil {
			return err
		}
		f := os.NewFile(uintptr(fd), staged)
		_, err = f.WriteString(text)
		return errors.Join(err, f.Close())
	})
}

// replace has stage make the new file in its folder under a name with
// [StagingPrefix], puts that in place, and removes the old name.
func (m *Move) replace(stage func(name string) error) error {
	staged := StagingPrefix + strconv.FormatUint(rand.Uint64(), 36)
	// The name also stays behind when it and the new one are already links to one file.
	defer func() { _ = unix.Unlinkat(m.to.dir, staged, 0) }()
	if err := stage(staged); err != nil {
		return err
	}
	if err := unix.Renameat2(m.to.dir, staged, m.to.dir, m.to.name, m.flags); err != nil {
		return err
	}
	return unix.Unlinkat(m.from.dir, m.from.name, 0)
}
