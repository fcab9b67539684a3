package restore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/pieces"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

var (
	// ErrChanged says that a file changed between the plan and its execution.
	ErrChanged = errors.New("changed while the undo was running")
	// ErrDamaged says that the store no longer has what it saved.
	ErrDamaged = errors.New("its saved copy is missing or has been altered")
	// ErrPartial says that a failed undo could not be rolled back either.
	ErrPartial = errors.New("the undo stopped part of the way")
)

// A Workspace is what executing a plan needs.
type Workspace struct {
	// Scratch is an empty folder in the store. Files wait there on their way in
	// and out, beyond the reach of fenced commands.
	Scratch string
	// Changing is told of each step before it is taken.
	Changing func(fence.Change)
}

// Apply executes a plan that nothing forbids. It first prepares every file, so
// that a full disk stops it before anything has changed. If a later step
// fails, it takes back the earlier ones.
func (p *Plan) Apply(ctx context.Context, space Workspace) error {
	x := &execution{Plan: p, Workspace: space, rewritten: map[disk.ID]bool{}}
	for _, it := range p.withStatus(pending, nil) {
		if err := x.prepare(ctx, it); err != nil {
			return err
		}
	}
	err := x.execute()
	if err == nil {
		return nil
	}
	var failures error
	for _, back := range slices.Backward(x.rollback) {
		failures = errors.Join(failures, back())
	}
	if failures != nil {
		return fmt.Errorf("%w: %w; then %w", ErrPartial, err, failures)
	}
	return err
}

type execution struct {
	*Plan
	Workspace
	names int
	// rewritten holds the files that have their content back, through any of their names.
	rewritten map[disk.ID]bool
	// rollback holds the inverse of each step taken.
	rollback []func() error
}

func (x *execution) scratchName() string {
	x.names++
	return filepath.Join(x.Scratch, strconv.Itoa(x.names))
}

// do takes a step, and notes how to take it back.
func (x *execution) do(step, back func() error) error {
	err := step()
	if err == nil {
		x.rollback = append(x.rollback, back)
	}
	return err
}

// prepare copies an item's blob, so that the store never shares a file with the user.
func (x *execution) prepare(ctx context.Context, it *item) error {
	was := it.Before
	if was == nil || was.Blob == "" {
		return ctx.Err()
	}
	blob := filepath.Join(x.blobs, was.Blob)
	info, err := disk.Look(blob)
	if err != nil {
		return err
	}
	if info == nil || was.Form == record.Whole && (info.Kind != disk.File || info.Size != was.Size || was.Linked && info.MTime != was.MTime) {
		// A program that had the file open may have gone on writing to it. That
		// is still the user's file, and better than none.
		if !info.Is(disk.File) || !was.Linked || !x.coverage.Writable(it.dest) {
			return &fs.PathError{Op: "restore", Path: was.Path, Err: ErrDamaged}
		}
		x.Rewritten, was.Hash = append(x.Rewritten, it.dest), ""
	}
	if info.Mode&0o400 == 0 {
		_ = disk.Chmod(blob, 0o400) // the copy reports a blob that stays unreadable
	}
	it.prepared = x.scratchName()
	if err := was.WriteOut(ctx, x.blobs, it.Path(), it.prepared); errors.Is(err, pieces.ErrAltered) || errors.Is(err, fs.ErrNotExist) {
		return &fs.PathError{Op: "restore", Path: was.Path, Err: ErrDamaged}
	} else if err != nil {
		return &fs.PathError{Op: "restore", Path: was.Path, Err: disk.Cause(err)}
	}
	if was.Hash != "" && disk.HashPath(it.prepared) != was.Hash {
		return &fs.PathError{Op: "restore", Path: was.Path, Err: ErrDamaged}
	}
	return nil
}

func (x *execution) execute() error {
	present, returning := x.withStatus(pending, byPresentPath), x.withStatus(pending, byDestination)
	for _, it := range slices.Backward(present) {
		if err := x.removeAfter(it); err != nil {
			return err
		}
	}
	// Hard links come last, when the names that they join are back.
	for _, links := range []bool{false, true} {
		for _, it := range returning {
			if links == (it.OtherLink != "") {
				if err := x.restoreBefore(it); err != nil {
					return err
				}
			}
		}
	}
	// A folder may be closed only when all is done inside it.
	for _, it := range slices.Backward(returning) {
		if err := x.setMode(it); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) removeAfter(it *item) error {
	path := it.After.Path
	switch {
	case !it.leaves():
		return nil
	case it.keeps():
		it.tempPath = x.tempName(path)
		return x.do(func() error { return x.move(path, it.tempPath) }, func() error { return x.move(it.tempPath, path) })
	case it.After.Kind == disk.Dir:
		return x.do(func() error { return x.rmdir(path) }, func() error { return x.mkdir(path, it.found, it.found.Mode) })
	}
	aside := x.scratchName()
	if err := x.do(func() error { return x.moveToScratch(path, aside) }, func() error { return x.moveFromScratch(aside, path) }); err != nil {
		return err
	}
	if it.After.Kind == disk.Other {
		return nil
	}
	// Only now is the file beyond everyone's reach, so only now is this certain.
	return unchanged(path, aside, it.found)
}

func unchanged(path, now string, want *disk.Info) error {
	got, err := disk.Look(now)
	if err == nil && (!got.Is(want.Kind) || got.Size != want.Size || got.MTime != want.MTime || got.Target != want.Target) {
		return &fs.PathError{Op: "restore", Path: path, Err: ErrChanged}
	}
	return err
}

// tempName returns a name for path to wait under, in a folder that stays where it is.
func (x *execution) tempName(path string) string {
	top := path
	for dir := range record.Parents(path) {
		if x.vacated[dir] {
			top = dir
		}
	}
	x.names++
	return filepath.Join(filepath.Dir(top), ".paddock-undo-"+filepath.Base(x.Scratch)+"-"+strconv.Itoa(x.names))
}

func (x *execution) restoreBefore(it *item) error {
	was, dest := it.Before, it.dest
	if it.tempPath != "" {
		if err := x.do(func() error { return x.move(it.tempPath, dest) }, func() error { return x.move(dest, it.tempPath) }); err != nil {
			return err
		}
	}
	switch {
	case it.inPlace:
		return x.rewrite(it)
	case it.keeps():
		return nil
	case was.Kind == disk.Dir:
		return x.do(func() error { return x.mkdir(dest, &was.Info, 0o700) }, func() error { return x.rmdir(dest) })
	}
	remove := func() error { return x.moveToScratch(dest, x.scratchName()) }
	if it.OtherLink != "" && x.do(func() error { return x.relink(it) }, remove) == nil {
		return nil
	}
	var err error
	if was.Kind == disk.Symlink {
		it.prepared = x.scratchName()
		err = os.Symlink(was.Target, it.prepared)
	}
	if err == nil {
		err = setMetadata(it.prepared, &was.Info)
	}
	if err != nil {
		return err
	}
	return x.do(func() error { return x.moveFromScratch(it.prepared, dest) }, remove)
}

// relink links an item to its other hard link, if that still has the same content.
func (x *execution) relink(it *item) error {
	other := x.destination(it.OtherLink)
	found := disk.Peek(other)
	if !x.coverage.Writable(other) || !x.coverage.Writable(it.dest) || !it.Before.Matches(other, found) {
		return ErrChanged
	}
	x.Changing(fence.Change{Op: fence.Create, Path: it.dest, To: other})
	return x.withWriteAccess(func() error { return disk.Link(other, it.dest) }, filepath.Dir(it.dest))
}

// rewrite puts content back into the file itself, so that its other links get it too.
func (x *execution) rewrite(it *item) error {
	if x.rewritten[it.found.ID] {
		return nil
	}
	x.rewritten[it.found.ID] = true
	backup := x.scratchName()
	now, err := disk.CopyPath(context.Background(), it.dest, backup)
	if err != nil {
		return err
	}
	if !now.SameFile(it.found) || now.Size != it.found.Size || now.MTime != it.found.MTime {
		return &fs.PathError{Op: "restore", Path: it.dest, Err: ErrChanged}
	}
	// A write that fails has begun all the same.
	x.rollback = append(x.rollback, func() error { return x.overwrite(backup, it.dest, now) })
	return x.overwrite(it.prepared, it.dest, &it.Before.Info)
}

func (x *execution) setMode(it *item) error {
	if it.Before.Kind == disk.Symlink || it.Before.Kind != disk.Dir && !it.Survives() || it.Survives() && it.Before.Mode == it.After.Mode {
		return nil
	}
	now, err := disk.Look(it.dest)
	if now == nil || now.Mode == it.Before.Mode {
		return err
	}
	return x.do(func() error { return x.chmod(it.dest, it.Before.Mode) }, func() error { return x.chmod(it.dest, now.Mode) })
}
