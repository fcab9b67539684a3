package fsop

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// openRead does not wait for a FIFO's writer.
func openRead(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// expect fails with [ErrChanged] unless was is nil or what the file holds.
func expect(path string, was []byte) error {
	if was == nil {
		return nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ErrChanged
	}
	f, err := openRead(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return compare(f, bytes.NewReader(was), ErrChanged)
}

// compare returns mismatch unless f and want have the same bytes.
func compare(f, want io.ReaderAt, mismatch error) error {
	const block = 32 << 10
	a, b := make([]byte, block), make([]byte, block)
	for at := int64(0); ; at += block {
		n, errA := f.ReadAt(a, at)
		m, errB := want.ReadAt(b, at)
		for _, err := range []error{errA, errB} {
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
		}
		if !bytes.Equal(a[:n], b[:m]) {
			return mismatch
		}
		if n < block {
			return nil
		}
	}
}

// verify checks that path now leads to the file that was put there. The same size
// will do, since some volumes number a file anew when it is renamed.
func verify(path string, made fs.FileInfo) error {
	now, err := os.Lstat(path)
	if err != nil || now.Mode().Type() != made.Mode().Type() ||
		!os.SameFile(now, made) && now.Mode().IsRegular() && now.Size() != made.Size() {
		return ErrUnverified
	}
	return nil
}

// whileOurs guards a step that takes back a write, so that it does not destroy
// what someone else has put there since.
func whileOurs(path string, made fs.FileInfo, step func() error) func() error {
	return func() error {
		if now, err := os.Lstat(path); err != nil || now.Size() != made.Size() {
			return &blame{path, ErrChanged}
		}
		return step()
	}
}
