package record

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/gitdir"
	"github.com/paddock-mcp/paddock/core/internal/undo/pieces"
)

// Large is the size above which a file is not simply copied.
const Large = pieces.Size

// A Form is the way in which a blob holds a file's content.
type Form string

// The forms. All but Whole came with version 2.
const (
	// Whole is a file with just that content.
	Whole Form = ""
	// Pieces is a folder, as package pieces describes.
	Pieces Form = "pieces"
	// Prefix is for a file that was only added to, and so still starts with the
	// content. If the state is Linked, the blob is that file. Otherwise it is the
	// [Sample], and the content is in the file change's After.
	Prefix Form = "prefix"
)

// InAfter reports whether the state's content is the start of its After's.
func (s *State) InAfter() bool { return s.Form == Prefix && !s.Linked }

// TakeFrom has a state that is [State.InAfter] find its content in what was saved of a later one.
func (s *State) TakeFrom(later *State) {
	if s.Blob, s.Linked = later.Blob, true; later.Form == Pieces {
		s.Form, s.Linked = Pieces, false
	}
}

// Sample returns the first and last blocks of a large file's first size bytes,
// by which to tell later that it has only grown.
func Sample(f *os.File, size int64) ([]byte, error) {
	sample := make([]byte, 2*disk.Block)
	_, firstErr := f.ReadAt(sample[:disk.Block], 0)
	_, lastErr := f.ReadAt(sample[disk.Block:], size-disk.Block)
	return sample, errors.Join(firstErr, lastErr)
}

// WriteOut makes a new file at to with the state's saved content, holes and extended
// attributes. Dir is the change's folder. If the state is [State.InAfter], after
// is the path of a file with After's content. The error is [pieces.ErrAltered] or
// [os.ErrNotExist] if the content is no longer at hand.
func (s *State) WriteOut(ctx context.Context, dir, after, to string) error {
	f, err := s.open(dir, after)
	if err != nil {
		return err
	}
	defer f.Close()
	switch s.Form {
	case Pieces:
		return disk.Create(to, f, func(out *os.File) error {
			return errors.Join(pieces.WriteTo(ctx, filepath.Join(dir, s.Blob), out), out.Truncate(s.Size))
		})
	case Prefix:
		return disk.Create(to, f, func(out *os.File) error { return disk.Fill(ctx, out, f, s.Size) })
	default:
		return disk.Copy(ctx, f, to)
	}
}

// Bytes is [State.WriteOut] into memory.
func (s *State) Bytes(dir, after string) ([]byte, error) {
	data := make(memory, s.Size)
	if s.Form == Pieces {
		return data, pieces.WriteTo(context.Background(), filepath.Join(dir, s.Blob), data)
	}
	f, err := s.open(dir, after)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	_, err = io.ReadFull(f, data)
	return data, err
}

// open opens the file that has the state's extended attributes and, unless it is
// in pieces, its content.
func (s *State) open(dir, after string) (*os.File, error) {
	blob := filepath.Join(dir, s.Blob)
	path := blob
	if s.Form == Pieces {
		path = filepath.Join(blob, pieces.ListName)
	} else if s.InAfter() {
		path = after
	}
	f, info, err := disk.Open(path, os.O_RDONLY)
	if err != nil || s.Form != Prefix {
		return f, err
	}
	if info.Size < s.Size || s.InAfter() && !hasSample(f, s.Size, blob) {
		f.Close()
		return nil, pieces.ErrAltered
	}
	return f, nil
}

func hasSample(f *os.File, size int64, blob string) bool {
	saved, savedErr := os.ReadFile(blob)
	found, err := Sample(f, size)
	return savedErr == nil && err == nil && bytes.Equal(saved, found)
}

// SavedHash returns the SHA-256 of the content in dir, or "" if it cannot be read.
func (s *State) SavedHash(dir string) string {
	if s.Form == Whole {
		return disk.HashPath(filepath.Join(dir, s.Blob))
	}
	data, err := s.Bytes(dir, "")
	if err != nil {
		return ""
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// SavedStaged returns what [State.Staged] is for the saved content of a git index.
// Dir and after are as for [State.WriteOut].
func (s *State) SavedStaged(dir, after string) string {
	index := filepath.Join(dir, s.Blob)
	if s.Form != Whole {
		index += "-" + rand.Text()
		defer os.Remove(index)
		_ = s.WriteOut(context.Background(), dir, after, index) // a missing index has nothing staged
	}
	return gitdir.Staged(index)
}

// memory is the start of a file.
type memory []byte

func (m memory) WriteAt(data []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, pieces.ErrAltered
	}
	copy(m[min(offset, int64(len(m))):], data)
	return len(data), nil
}
