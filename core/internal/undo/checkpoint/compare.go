package checkpoint

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/pieces"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// endSlack allows for coarse file times when telling what came after a job's end.
const endSlack = 50 * time.Millisecond

// Exists reports whether the job with this name has a checkpoint.
func (mgr *Manager) Exists(name string) bool {
	_, err := os.Lstat(mgr.manifestPath(name))
	return err == nil
}

// Compare hands commit what changed since the job's checkpoint, with the blobs
// in dir. While the job runs, ended is zero, and the checkpoint starts anew.
// Otherwise the checkpoint is used up, and what changed later is passed over.
func (mgr *Manager) Compare(name, dir string, ended time.Time, commit func(*record.Change) error) error {
	ctx := context.Background() // what is not compared could not be undone
	release, err := mgr.waitForLock(ctx)
	if err != nil {
		return err
	}
	defer release()
	m, err := mgr.load(name)
	if err != nil {
		return err
	}
	mgr.excludeOthers(m, m.Renewed)
	c := comparison{Manager: mgr, Builder: record.Builder{Dir: dir}, ended: ended}
	var present []tree
	for i, was := range m.Trees {
		now, err := mgr.list(ctx, was)
		if err != nil {
			c.Gaps = append(c.Gaps, record.Gap{Reason: was.Root + " could not be compared: " + disk.Cause(err).Error()})
			continue
		}
		present = append(present, now)
		if c.add(was, now, m.Trees[:i]) {
			c.Watched = append(c.Watched, was.Root)
		}
	}
	c.FindOtherLinks(func(path string) bool { return m.covers(path) && mgr.Coverage.Restorable(path) }, func(disk.ID) bool { return false })
	if err := commit(c.Finish()); err != nil {
		return err
	}
	if !ended.IsZero() {
		return os.Remove(mgr.manifestPath(name))
	}
	return mgr.renew(ctx, name, present)
}

func (mgr *Manager) renew(ctx context.Context, name string, trees []tree) error {
	m := &manifest{Version: record.Version, Taken: time.Now(), Trees: trees, Renewed: true}
	mgr.copyTrees(ctx, name, m)
	return mgr.save(name, m)
}

type comparison struct {
	*Manager
	record.Builder
	ended time.Time
	blobs int
}

// add adds the differences between two listings of a root, but for the paths
// that an earlier tree has dealt with. It reports whether there were any.
func (c *comparison) add(was, now tree, earlier []tree) (differs bool) {
	unlisted := slices.Concat(was.Unlisted, now.Unlisted)
	addPath := func(path string, before *file, after *disk.Info) {
		hidden := slices.ContainsFunc(unlisted, func(dir string) bool { return path != dir && policy.Within(path, dir) })
		if !hidden && !covered(earlier, path) && !c.afterEnd(after) {
			differs = true
			c.addPath(was.Root, path, before, after)
		}
	}
	left := make(map[string]*file, len(was.Files))
	for i := range was.Files {
		left[was.Files[i].Path] = &was.Files[i]
	}
	for _, f := range now.Files {
		before := left[f.Path]
		delete(left, f.Path)
		if before == nil || before.Info != f.Info {
			addPath(f.Path, before, &f.Info)
		}
	}
	for path, before := range left {
		addPath(path, before, nil)
	}
	for _, path := range was.Packages {
		if info, err := disk.Look(path); info == nil && err == nil {
			c.Gaps = append(c.Gaps, record.Gap{Path: path, Reason: record.PackagesLeftOut})
		}
	}
	return differs
}

// afterEnd reports whether a file last changed when the job was over. A
// folder's time cannot tell, as it moves with the folder's contents.
func (c *comparison) afterEnd(info *disk.Info) bool {
	return !c.ended.IsZero() && info != nil && info.Kind != disk.Dir && info.CTime > c.ended.Add(endSlack).UnixNano()
}

func (c *comparison) addPath(root, path string, before *file, after *disk.Info) {
	if !c.Coverage.Restorable(path) {
		if before == nil || !after.Is(disk.Dir) {
			c.Gaps = append(c.Gaps, record.Gap{Path: path, Reason: "the fence protects it"})
		}
		return
	}
	fc, unsaved := record.FileChange{After: record.StateOf(path, after)}, ""
	if before != nil {
		fc.Before, unsaved = &record.State{Path: path, Info: before.Info}, before.Unsaved
		if before.Info.Kind == disk.File && unsaved == "" {
			unsaved = c.linkCopy(root, fc.Before)
		}
	}
	c.Add(fc, cmp.Or(unsaved, "it has no copy"))
}

// linkCopy gives a state its blob from the tree's copies, or says why not.
func (c *comparison) linkCopy(root string, state *record.State) string {
	c.blobs++
	name := strconv.Itoa(c.blobs)
	from, to := filepath.Join(c.copiesDir(root), state.Version()), filepath.Join(c.Dir, name)
	var form record.Form
	var err error
	if disk.Peek(from).Is(disk.Dir) {
		form, err = record.Pieces, pieces.Link(from, to)
	} else if disk.Link(from, to) != nil {
		_, err = disk.CopyPath(context.Background(), from, to)
	}
	if err != nil {
		return "its copy was lost: " + disk.Cause(err).Error()
	}
	state.Blob, state.Form = name, form
	return ""
}
