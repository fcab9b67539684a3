package disk

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/sdk/xattr"
)

// copyChunk is how much is copied between two looks at the context.
const copyChunk = 16 << 20

// Copy makes a new file at to with the content, holes and extended attributes
// of from, sharing blocks where the file system can. Only its owner can use the
// copy. A failure leaves nothing behind.
func Copy(ctx context.Context, from *os.File, to string) error {
	info, err := Stat(from)
	if err != nil || Clone(from, to) {
		return err
	}
	return Create(to, from, func(out *os.File) error { return Fill(ctx, out, from, info.Size) })
}

// Create makes a new file at path with the extended attributes of like, and has
// write give it content. A failure leaves nothing behind.
func Create(path string, like *os.File, write func(*os.File) error) error {
	out, err := open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	if err = write(out); err == nil {
		_ = xattr.Copy(out, like) // the content matters more
	}
	if err = errors.Join(err, out.Close()); err != nil {
		_ = Unlink(path) // the first error is the one to report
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
	out, _, err := Open(to, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	return errors.Join(Fill(context.Background(), out, in, info.Size), out.Close())
}

// Fill gives the empty file out the first size bytes of from, with their holes.
// It does not begin a large copy that would only fill the disk and fail.
func Fill(ctx context.Context, out, from *os.File, size int64) error {
	if size > copyChunk {
		if free, _ := Space(filepath.Dir(out.Name())); free < min(size, Used(from.Name())) {
			return &fs.PathError{Op: "copy", Path: from.Name(), Err: unix.ENOSPC}
		}
	}
	for start, end := range Extents(from, size) {
		for ; start < end; start += copyChunk {
			_, fromErr := from.Seek(start, io.SeekStart)
			_, outErr := out.Seek(start, io.SeekStart)
			if err := errors.Join(ctx.Err(), fromErr, outErr); err != nil {
				return err
			}
			if _, err := io.Copy(out, io.LimitReader(from, min(end-start, copyChunk))); err != nil {
				return err
			}
		}
	}
	if at, err := out.Seek(0, io.SeekCurrent); err != nil || at == size {
		return err
	}
	return out.Truncate(size)
}

// Equal reports whether the regular files at two paths have the same content.
func Equal(a, b string) bool {
	first, info, err := Open(a, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer first.Close()
	second, other, err := Open(b, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer second.Close()
	x, y := make([]byte, 64<<10), make([]byte, 64<<10)
	for left := info.Size; left > 0; left -= int64(len(x)) {
		n := min(left, int64(len(x)))
		_, firstErr := io.ReadFull(first, x[:n])
		_, secondErr := io.ReadFull(second, y[:n])
		if firstErr != nil || secondErr != nil || !bytes.Equal(x[:n], y[:n]) {
			return false
		}
	}
	return info.Size == other.Size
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
