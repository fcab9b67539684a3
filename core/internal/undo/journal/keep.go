package journal

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/room"
)

// ErrDenied says that a file must not enter the store.
var ErrDenied = errors.New("deny_paths covers it")

var (
	errReplaced = errors.New("it was replaced while being saved")
	errRemote   = errors.New("its content is not on this disk")
)

// keep saves the content of o, which is the regular file at path, in the cheapest
// way that outlasts the effect.
func (a *announcer) keep(path string, info *disk.Info, o *original, does effect) {
	s, size, former := a.active, info.Size, o.blob
	if o.form == record.Prefix {
		size = o.Size
	}
	e := &event{Op: opKeep, Path: path, Info: info, Blob: strconv.Itoa(s.blobs), Cost: record.CostOf(path, size)}
	blob, large := filepath.Join(s.dir, e.Blob), size > record.Large
	var err error
	switch {
	case !a.coverage.Readable(path):
		err = ErrDenied
	case does == appended && large && !o.needed && !info.HasOtherLinks() && !info.Remote && saveSample(path, info, blob) == nil:
		e.Form, e.Cost = record.Prefix, 2*disk.Block
	case e.Cost-o.cost > a.settings.MaxBytes-a.spent-s.saved:
		err = room.ErrOverLimit
	case (does == removed || does == emptied && large) && a.link(path, info, blob):
		e.Linked, e.Form = true, o.form
	case info.Remote:
		err = errRemote
	default:
		e.Form, err = a.copy(path, info, size, blob, does == rewritten && size == info.Size)
	}
	if err != nil {
		if a.refuses(path, err) {
			return
		}
		e.Blob, e.Form, e.Cost, e.Reason = "", record.Whole, 0, disk.Cause(err).Error()
	}
	s.add(e)
	if a.keptAny = true; e.Blob != "" && !e.Linked {
		a.copies = append(a.copies, blob)
	}
	if former != "" && s.flush() == nil {
		os.Remove(filepath.Join(s.dir, former))
	}
	// The linked file is spared its truncation by giving its name to an empty one.
	if e.Linked && does == emptied && s.flush() == nil && disk.Supplant(path, info, blob+"-new") != nil {
		a.keep(path, info, o, exported)
	}
}

// link keeps a file that is about to lose its name by giving it one in the
// store. It declines whenever the file could still be written: through another
// link or a descriptor. It never trusts that with a file that only undo may write.
func (j *Journal) link(path string, info *disk.Info, blob string) bool {
	if info.HasOtherLinks() || !j.coverage.Writable(path) || !info.Remote && writers(path) == disk.Busy || disk.Link(path, blob) != nil {
		return false
	}
	if kept := disk.Peek(blob); kept == nil || kept.ID != info.ID {
		os.Remove(blob)
		return false
	}
	return true
}

func writers(path string) disk.Use {
	f, _, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return disk.Unknown
	}
	defer f.Close()
	return disk.Writers(f)
}

// openSame opens the file that info describes, and describes it anew.
func openSame(path string, info *disk.Info) (*os.File, *disk.Info, error) {
	f, found, err := disk.Open(path, os.O_RDONLY)
	if err == nil && found.ID != info.ID {
		f.Close()
		return nil, nil, errReplaced
	}
	return f, found, err
}

func saveSample(path string, info *disk.Info, blob string) error {
	f, _, err := openSame(path, info)
	if err != nil {
		return err
	}
	defer f.Close()
	sample, err := record.Sample(f, info.Size)
	if err != nil {
		return err
	}
	return record.WriteFile(blob, sample)
}

// copy saves a file's first size bytes. Again says that the file stays, and may not even change.
func (j *Journal) copy(path string, info *disk.Info, size int64, blob string, again bool) (record.Form, error) {
	f, found, err := openSame(path, info)
	if err != nil {
		return record.Whole, err
	}
	defer f.Close()
	if again && found.Size == size {
		return j.room.CopyCached(context.Background(), f, found, blob)
	}
	return j.room.Copy(context.Background(), f, size, blob)
}
