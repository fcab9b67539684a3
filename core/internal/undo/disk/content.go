package disk

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// A copy of at least largeCopy bytes must leave spareRoom free, so that
	// saving a file is not what fills the disk.
	largeCopy = 1 << 20
	spareRoom = 64 << 20
	// copyChunk is how much is copied between two looks at the context.
	copyChunk = 16 << 20
)

// Copy makes a new file at to with the content and extended attributes of
// from, sharing blocks where the file system can. Only its owner can use the
// copy. A failure leaves nothing behind.
func Copy(ctx context.Context, from *os.File, to string) error {
	if clone(from, to) {
		return nil
	}
	out, err := open(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	if err = fill(ctx, out, from); err == nil {
		copyAttributes(int(from.Fd()), int(out.Fd()))
	}
	if err = errors.Join(err, out.Close()); err != nil {
		_ = Unlink(to) // the first error is the one to report
	}
	return err
}

// CopyPath is [Copy] from the regular file at a path, which it describes.
func CopyPath(ctx context.Context, from, to string) (*Info, error) {
	in, info, err := Open(from, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return info, Copy(ctx, in, to)
}

// Overwrite gives the existing file at to the content of from, in place.
func Overwrite(from, to string) error {
	in, info, err := Open(from, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer in.Close()
	out, _, err := Open(to, os.O_WRONLY)
	if err != nil {
		return err
	}
	if _, err = io.Copy(out, in); err == nil {
		err = out.Truncate(info.Size)
	}
	return errors.Join(err, out.Close())
}

// fill stops at the size that from has now, so a growing file cannot hold it up.
func fill(ctx context.Context, out, from *os.File) error {
	info, err := Stat(from)
	if err != nil {
		return err
	}
	if info.Size >= largeCopy && free(filepath.Dir(out.Name())) < uint64(info.Size)+spareRoom {
		return &fs.PathError{Op: "copy", Path: from.Name(), Err: unix.ENOSPC}
	}
	for left := info.Size; left > 0 && err == nil; left -= copyChunk {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(out, from, min(left, copyChunk))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// free returns the bytes available in dir's file system, or plenty if it does not say.
func free(dir string) uint64 {
	var st unix.Statfs_t
	if unix.Statfs(dir, &st) != nil || st.Blocks == 0 {
		return 1 << 62
	}
	return st.Bavail * uint64(st.Bsize)
}

// copyAttributes copies the extended attributes that the target will take.
// It stays with descriptors: on macOS github.com/pkg/xattr reads by path, where a
// link could be swapped in.
func copyAttributes(from, to int) {
	size, err := unix.Flistxattr(from, nil)
	if err != nil || size == 0 {
		return
	}
	names := make([]byte, size)
	if size, err = unix.Flistxattr(from, names); err != nil {
		return
	}
	value := make([]byte, 64<<10)
	for name := range strings.SplitSeq(string(names[:size]), "\x00") {
		if name == "" || strings.HasPrefix(name, "security.") {
			continue
		}
		if n, err := unix.Fgetxattr(from, name, value); err == nil {
			_ = unix.Fsetxattr(to, name, value[:n], 0) // the content matters more
		}
	}
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// Hash returns the SHA-256 of an open file's content, in hexadecimal.
func Hash(f *os.File) (string, error) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	sum := sha256.New()
	if _, err := io.CopyBuffer(sum, io.NewSectionReader(f, 0, 1<<62), buffer[:]); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// HashPath is [Hash] of the regular file at path, or "" if it cannot be read.
func HashPath(path string) string {
	f, _, err := Open(path, os.O_RDONLY)
	if err != nil {
		return ""
	}
	defer f.Close()
	hash, _ := Hash(f)
	return hash
}

// Use says whether any process has a file open for writing.
type Use int

// The answers of [Writers].
const (
	Unknown Use = iota
	Idle
	Busy
)
