package disk

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Lock waits for an open file's lock, which one holder has at a time, in this
// process or any other. Closing the file, or dying, lets it go.
func Lock(f *os.File) error { return flock(f, unix.LOCK_EX) }

// Unlock lets go of an open file's lock.
func Unlock(f *os.File) { _ = flock(f, unix.LOCK_UN) } // fails only for a closed file

// LockPath opens the existing file or folder at path, and waits for its lock.
func LockPath(path string) (release func(), err error) { return lockPath(path, unix.LOCK_EX) }

// TryLockPath is [LockPath] that does not wait.
func TryLockPath(path string) (release func(), err error) {
	return lockPath(path, unix.LOCK_EX|unix.LOCK_NB)
}

// IsLocked reports whether someone has the lock of the file at path.
func IsLocked(path string) bool {
	release, err := TryLockPath(path)
	if err == nil {
		release()
	}
	return errors.Is(err, unix.EWOULDBLOCK)
}

func lockPath(path string, how int) (func(), error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := flock(f, how); err != nil {
		f.Close()
		return nil, err
	}
	// A child that is being started shares the descriptor for a moment, so
	// closing alone might not unlock.
	return func() { Unlock(f); f.Close() }, nil
}

func flock(f *os.File, how int) error {
	if err := retry(func() error { return unix.Flock(int(f.Fd()), how) }); err != nil {
		return &fs.PathError{Op: "lock", Path: f.Name(), Err: err}
	}
	return nil
}
