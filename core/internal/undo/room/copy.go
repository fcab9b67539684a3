package room

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/pieces"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// Copy saves the first size bytes of f as a new blob at to, in the form that takes
// the least new room, and makes that room. A failure leaves no blob.
func (r *Room) Copy(ctx context.Context, f *os.File, size int64, to string) (record.Form, error) {
	if disk.Clone(f, to) {
		r.Cloned = true
		err := shorten(to, size)
		if err != nil {
			os.Remove(to)
		}
		return record.Whole, err
	}
	if size > record.Large {
		return record.Pieces, r.copyPieces(ctx, f, size, to)
	}
	err := r.Make(record.Cost(size))
	if err == nil {
		err = disk.Create(to, f, func(out *os.File) error { return disk.Fill(ctx, out, f, size) })
	}
	if err == nil {
		r.uncounted += record.Cost(size)
	}
	return record.Whole, err
}

func shorten(path string, size int64) error {
	if info := disk.Peek(path); info != nil && info.Size == size {
		return nil
	}
	return os.Truncate(path, size)
}

func (r *Room) copyPieces(ctx context.Context, f *os.File, size int64, to string) error {
	folder := pieces.Folder{Dir: to, Objects: filepath.Join(r.Store, Objects)}
	err := errors.Join(os.MkdirAll(folder.Objects, 0o700), os.Mkdir(to, 0o700))
	if most := record.CostOf(f.Name(), size); err == nil && !r.has(most) {
		var missing int64
		if missing, err = folder.Share(ctx, f, size); err == nil {
			err = r.Make(min(missing, most))
		}
	}
	if err == nil {
		var added int64
		added, err = folder.Save(ctx, f, size)
		r.Add(added)
	}
	if err != nil {
		r.remove(to)
	}
	return err
}

// CopyCached is [Room.Copy] for a file that is often saved unchanged, such as a database,
// which every query opens for writing. It reuses an earlier copy of the same version.
func (r *Room) CopyCached(ctx context.Context, f *os.File, info *disk.Info, to string) (record.Form, error) {
	if info.Size <= record.MaxHashed {
		return r.Copy(ctx, f, info.Size, to)
	}
	seen := filepath.Join(r.Store, LargeFileCache, info.Version())
	if disk.Writers(f) == disk.Busy {
		seen += "-open" // a write to a mapping need not alter the file's times
	}
	if pieces.Link(seen, to) == nil {
		_ = os.Chtimes(seen, time.Time{}, time.Now()) // only its expiry depends on it
		return record.Pieces, nil
	}
	info.AwaitTick()
	form, err := r.Copy(ctx, f, info.Size, to)
	if now, _ := disk.Stat(f); err != nil || form != record.Pieces || now == nil || now.Version() != info.Version() {
		return form, err
	}
	earlier, _ := fs.Glob(os.DirFS(filepath.Dir(seen)), info.Versions()) // the pattern is valid
	for _, name := range earlier {
		os.RemoveAll(filepath.Join(filepath.Dir(seen), name))
	}
	if os.MkdirAll(filepath.Dir(seen), 0o700) == nil {
		_ = pieces.Link(to, seen) // without it, the file is read again
	}
	return form, nil
}
