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

// A Workshop is what executing a plan needs.
type Workshop struct {
	// Scratch is an empty folder in the store. Files wait there on their way in
	// and out, beyond the reach of fenced commands.
	Scratch string
	// Changing is told of each step before it is taken.
	Changing func(fence.Change)
}

// Apply executes a plan that nothing forbids. It first prepares every file, so
// that a full disk stops it before anything has changed. If a later step
// fails, it takes back the earlier ones.
func (p *Plan) Apply(ctx context.Context, shop Workshop) error {
	w := &work{Plan: p, Workshop: shop, rewritten: map[disk.ID]bool{}}
	for _, it := range p.having(pending, nil) {
		if err := w.prepare(ctx, it); err != nil {
			return err
		}
	}
	err := w.execute()
	if err == nil {
		return nil
	}
	var failures error
	for _, back := range slices.Backward(w.retreat) {
		failures = errors.Join(failures, back())
	}
	if failures != nil {
		return fmt.Errorf("%w: %w; then %w", ErrPartial, err, failures)
	}
	return err
}

type work struct {
	*Plan
	Workshop
	names int
	// rewritten holds the files that have their content back, through any of their names.
	rewritten map[disk.ID]bool
	// retreat holds the inverse of each step taken.
	retreat []func() error
}

func (w *work) scratchName() string {
	w.names++
	return filepath.Join(w.Scratch, strconv.Itoa(w.names))
}

// do takes a step, and notes how to take it back.
func (w *work) do(step, back func() error) error {
	err := step()
	if err == nil {
		w.retreat = append(w.retreat, back)
	}
	return err
}

// prepare copies an item's blob, so that the store never shares a file with the user.
func (w *work) prepare(ctx context.Context, it *item) error {
	was := it.Before
	if was == nil || was.Blob == "" {
		return ctx.Err()
	}
	blob := filepath.Join(w.blobs, was.Blob)
	info, err := disk.Look(blob)
	if err != nil {
		return err
	}
	if !info.Is(disk.File) || info.Size != was.Size || was.Linked && info.MTime != was.MTime {
		// A program that had the file open may have gone on writing to it. That
		// is still the user's file, and better than none.
		if !info.Is(disk.File) || !was.Linked || !w.scope.Free(it.dest) {
			return &fs.PathError{Op: "restore", Path: was.Path, Err: ErrDamaged}
		}
		w.Rewritten, was.Hash = append(w.Rewritten, it.dest), ""
	}
	if info.Mode&0o400 == 0 {
		_ = disk.Chmod(blob, 0o400) // the copy reports a blob that stays unreadable
	}
	it.ready = w.scratchName()
	if _, err := disk.CopyPath(ctx, blob, it.ready); err != nil {
		return &fs.PathError{Op: "restore", Path: was.Path, Err: disk.Cause(err)}
	}
	if was.Hash != "" && disk.HashPath(it.ready) != was.Hash {
		return &fs.PathError{Op: "restore", Path: was.Path, Err: ErrDamaged}
	}
	return nil
}

func (w *work) execute() error {
	present, returning := w.having(pending, byPresentPath), w.having(pending, byDestination)
	for _, it := range slices.Backward(present) {
		if err := w.takeOut(it); err != nil {
			return err
		}
	}
	// Hard links come last, when the names that they join are back.
	for _, links := range []bool{false, true} {
		for _, it := range returning {
			if links == (it.Twin != "") {
				if err := w.putIn(it); err != nil {
					return err
				}
			}
		}
	}
	// A folder may be closed only when all is done inside it.
	for _, it := range slices.Backward(returning) {
		if err := w.setMode(it); err != nil {
			return err
		}
	}
	return nil
}

func (w *work) takeOut(it *item) error {
	path := it.After.Path
	switch {
	case !it.leaves():
		return nil
	case it.keeps():
		it.parked = w.parking(path)
		return w.do(func() error { return w.move(path, it.parked) }, func() error { return w.move(it.parked, path) })
	case it.After.Kind == disk.Dir:
		return w.do(func() error { return w.rmdir(path) }, func() error { return w.mkdir(path, it.found, it.found.Mode) })
	}
	aside := w.scratchName()
	if err := w.do(func() error { return w.withdraw(path, aside) }, func() error { return w.install(aside, path) }); err != nil {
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

// parking returns a name for path to wait under, in a folder that stays where it is.
func (w *work) parking(path string) string {
	top := path
	for dir := range record.Parents(path) {
		if w.vacated[dir] {
			top = dir
		}
	}
	w.names++
	return filepath.Join(filepath.Dir(top), ".paddock-undo-"+filepath.Base(w.Scratch)+"-"+strconv.Itoa(w.names))
}

func (w *work) putIn(it *item) error {
	was, dest := it.Before, it.dest
	if it.parked != "" {
		if err := w.do(func() error { return w.move(it.parked, dest) }, func() error { return w.move(dest, it.parked) }); err != nil {
			return err
		}
	}
	switch {
	case it.inPlace:
		return w.rewrite(it)
	case it.keeps():
		return nil
	case was.Kind == disk.Dir:
		return w.do(func() error { return w.mkdir(dest, &was.Info, 0o700) }, func() error { return w.rmdir(dest) })
	}
	remove := func() error { return w.withdraw(dest, w.scratchName()) }
	if it.Twin != "" && w.do(func() error { return w.join(it) }, remove) == nil {
		return nil
	}
	var err error
	if was.Kind == disk.Symlink {
		it.ready = w.scratchName()
		err = os.Symlink(was.Target, it.ready)
	}
	if err == nil {
		err = dress(it.ready, &was.Info)
	}
	if err != nil {
		return err
	}
	return w.do(func() error { return w.install(it.ready, dest) }, remove)
}

// join links an item to its twin, if that still has the same content.
func (w *work) join(it *item) error {
	twin := w.destination(it.Twin)
	found, _ := disk.Look(twin)
	if !w.scope.Free(twin) || !w.scope.Free(it.dest) || !it.Before.Matches(twin, found) {
		return ErrChanged
	}
	w.Changing(fence.Change{Op: fence.Create, Path: it.dest, To: twin})
	return w.within(func() error { return disk.Link(twin, it.dest) }, filepath.Dir(it.dest))
}

// rewrite puts content back into the file itself, so that its other links get it too.
func (w *work) rewrite(it *item) error {
	if w.rewritten[it.found.ID] {
		return nil
	}
	w.rewritten[it.found.ID] = true
	backup := w.scratchName()
	now, err := disk.CopyPath(context.Background(), it.dest, backup)
	if err != nil {
		return err
	}
	if !now.SameFile(it.found) || now.Size != it.found.Size || now.MTime != it.found.MTime {
		return &fs.PathError{Op: "restore", Path: it.dest, Err: ErrChanged}
	}
	// A write that fails has begun all the same.
	w.retreat = append(w.retreat, func() error { return w.overwrite(backup, it.dest, now) })
	return w.overwrite(it.ready, it.dest, &it.Before.Info)
}

func (w *work) setMode(it *item) error {
	if it.Before.Kind == disk.Symlink || it.Before.Kind != disk.Dir && !it.Survives() || it.Survives() && it.Before.Mode == it.After.Mode {
		return nil
	}
	now, err := disk.Look(it.dest)
	if now == nil || now.Mode == it.Before.Mode {
		return err
	}
	return w.do(func() error { return w.chmod(it.dest, it.Before.Mode) }, func() error { return w.chmod(it.dest, now.Mode) })
}
