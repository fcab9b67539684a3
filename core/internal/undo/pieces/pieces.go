// Package pieces stores a large file so that its versions share what they have in common.
//
// A stored file is a folder. It holds each piece of the file under its SHA-256, and
// a list that says which piece goes where. Each piece is a hard link of the object
// with that name, so it takes room once, and any folder can go without harm to the rest.
package pieces

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// Size is that of a piece, before the zeros at its end are cut off.
const Size = 1 << 20

// ListName is the list's name in the folder. It is written last, and carries the
// file's extended attributes.
const ListName = "list.json"

// ErrAltered says that saved content is no longer what was saved.
var ErrAltered = errors.New("the saved content has been altered")

// A list gives the hash of the piece at each offset. The rest of the file is zeros.
type list map[int64]string

// each visits the pieces of f's first size bytes that are not all zeros. Data
// is valid during the visit.
func each(ctx context.Context, f *os.File, size int64, visit func(offset int64, data []byte, hash string) error) error {
	buffer, offset := make([]byte, Size), int64(0)
	for start, end := range disk.Extents(f, size) {
		for offset = max(offset, start-start%Size); offset < end; offset += Size {
			n, err := f.ReadAt(buffer[:min(Size, size-offset)], offset)
			if err == nil || errors.Is(err, io.EOF) {
				err = ctx.Err()
			}
			if data := bytes.TrimRight(buffer[:n], "\x00"); err == nil && len(data) > 0 {
				err = visit(offset, data, hashOf(data))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// A Folder is a stored file in the making.
type Folder struct {
	// Dir is the folder itself, and Objects that of the store's objects. Both exist.
	Dir, Objects string
}

// Share takes the pieces of f's first size bytes that the store has already, and
// returns how many bytes [Folder.Save] would have to add.
func (to Folder) Share(ctx context.Context, f *os.File, size int64) (missing int64, err error) {
	err = each(ctx, f, size, func(_ int64, data []byte, hash string) error {
		if !to.link(hash) {
			missing += int64(len(data))
		}
		return nil
	})
	return missing, err
}

// Save stores f's first size bytes, and returns the room taken by the pieces that are new.
func (to Folder) Save(ctx context.Context, f *os.File, size int64) (added int64, err error) {
	hashes := list{}
	err = each(ctx, f, size, func(offset int64, data []byte, hash string) error {
		if hashes[offset] = hash; to.link(hash) {
			return nil
		}
		path := filepath.Join(to.Dir, hash)
		piece, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(disk.WriteSparse(piece, data, 0), piece.Close()); err != nil {
			return err
		}
		added += disk.Used(path)
		_ = os.Link(path, filepath.Join(to.Objects, hash)) // without it, the piece is only not shared
		return nil
	})
	if err != nil {
		return added, err
	}
	return added, disk.Create(filepath.Join(to.Dir, ListName), f, func(out *os.File) error { return json.NewEncoder(out).Encode(hashes) })
}

func (to Folder) link(hash string) bool {
	err := os.Link(filepath.Join(to.Objects, hash), filepath.Join(to.Dir, hash))
	return err == nil || errors.Is(err, os.ErrExist)
}

func readList(dir string) (hashes list, err error) {
	data, err := os.ReadFile(filepath.Join(dir, ListName))
	if err == nil && json.Unmarshal(data, &hashes) != nil {
		err = ErrAltered
	}
	return hashes, err
}

// Link makes the new folder to hold the same file as from, without a copy. A
// failure leaves nothing behind.
func Link(from, to string) error {
	hashes, err := readList(from)
	if err == nil {
		err = os.Mkdir(to, 0o700)
	}
	if err != nil {
		return err
	}
	for _, name := range append(slices.Compact(slices.Sorted(maps.Values(hashes))), ListName) {
		if err := os.Link(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			os.RemoveAll(to)
			return err
		}
	}
	return nil
}

// WriteTo writes all but the holes of the file in dir.
func WriteTo(ctx context.Context, dir string, w io.WriterAt) error {
	hashes, err := readList(dir)
	if err != nil {
		return err
	}
	for _, offset := range slices.Sorted(maps.Keys(hashes)) {
		data, err := os.ReadFile(filepath.Join(dir, filepath.Base(hashes[offset])))
		if err == nil && hashOf(data) != hashes[offset] {
			err = ErrAltered
		}
		if err = errors.Join(err, ctx.Err()); err == nil {
			err = disk.WriteSparse(w, data, offset)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Equal reports whether the file at path has the content of the one in dir, which is as long.
func Equal(dir, path string) bool {
	hashes, err := readList(dir)
	if err != nil {
		return false
	}
	f, info, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer f.Close()
	err = each(context.Background(), f, info.Size, func(offset int64, _ []byte, hash string) error {
		if hashes[offset] != hash {
			return ErrAltered
		}
		delete(hashes, offset)
		return nil
	})
	return err == nil && len(hashes) == 0
}
