package access

import (
	"context"
	"io/fs"
	"path/filepath"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// Check judges changes, and does no more.
func (f *Files) Check(ctx context.Context, changes []sdk.Change) error {
	_, err := f.targets(ctx, changes)
	return err
}

// Prepare judges changes, locks their paths and saves what undo needs.
func (f *Files) Prepare(ctx context.Context, changes []sdk.Change) (host.Prepared, error) {
	if err := f.checkMayWrite(); err != nil {
		return host.Prepared{}, err
	}
	targets, err := f.targets(ctx, changes)
	if err != nil {
		return host.Prepared{}, err
	}
	var paths []string
	for _, target := range targets {
		paths = append(paths, target.Path)
		if target.To != "" {
			paths = append(paths, target.To)
		}
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.locks.take(ctx, paths); err != nil {
		return host.Prepared{}, err
	}
	// Until here a cancel ends the call at once. From here it waits for the change.
	if f.changing.Store(true); f.call.Cancelled() {
		return host.Prepared{}, context.Canceled
	}
	if f.recording == nil && len(paths) > 0 {
		f.recording = undo.Open(f.call.Config, f.rules).Begin(undo.Meta{Tool: f.call.Tool, Summary: paths[0]})
	}
	if effects := effectsOf(changes, targets); len(effects) > 0 {
		if err := f.recording.Save(effects...); err != nil {
			return host.Prepared{}, err
		}
	}
	return host.Prepared{Targets: targets, TempPrefix: f.staging.prefix()}, f.staging.add(paths)
}

func (f *Files) checkMayWrite() error {
	switch {
	case f.readOnly:
		return dispatch.Refusal("read-only", "a read-only tool or a format may not change files")
	case f.grant == config.AccessNone || f.grant == config.AccessRead:
		return dispatch.Refusal(`access = "`+string(f.grant)+`"`, "this plugin may not change files")
	}
	return nil
}

func (f *Files) targets(ctx context.Context, changes []sdk.Change) ([]host.Target, error) {
	targets := make([]host.Target, len(changes))
	for i, change := range changes {
		var err error
		switch change.Kind {
		case sdk.Create, sdk.Overwrite, sdk.Append:
			targets[i], err = f.judgeNew(change, policy.Write)
		case sdk.Mkdir:
			targets[i], err = f.judgeNew(change, policy.Mkdir)
		case sdk.Remove:
			targets[i], err = f.judgeRemove(ctx, change)
		case sdk.Rename:
			targets[i], err = f.judgeRename(change)
		default:
			err = sdk.Errorf(sdk.Unsupported, "%q is not a kind of change", change.Kind)
		}
		if err != nil {
			return nil, err
		}
	}
	return targets, nil
}

// judgeNew judges writing a file or making a folder.
func (f *Files) judgeNew(change sdk.Change, op policy.Op) (host.Target, error) {
	at, err := f.locate(change.Path, followLink|nearName)
	if err != nil {
		return host.Target{}, err
	}
	if op == policy.Mkdir && !missing(at.real) {
		op = policy.Read // like mkdir -p, it has nothing to do
	}
	refusal := f.rules.Check(op, at.real)
	if refusal == nil {
		refusal = f.checkParents(change, at.real)
	}
	return host.Target{Path: at.real}, f.judge(at, refusal)
}

func (f *Files) judgeRename(change sdk.Change) (host.Target, error) {
	from, err := f.locate(change.Path, nearName)
	if err != nil {
		return host.Target{}, err
	}
	to, err := f.locate(change.To, 0) // a move may be meant to mend an odd name
	if err != nil {
		return host.Target{}, err
	}
	if err := f.checkNotRoot(from.real); err != nil {
		return host.Target{}, err
	}
	refusal := f.rules.CheckRename(from.real, to.real)
	if refusal == nil {
		refusal = f.checkParents(change, to.real)
	}
	return host.Target{Path: from.real, To: to.real}, f.judge(from, refusal)
}

// judgeRemove judges every name in a tree, so that a deletion that the fence
// would stop halfway is not begun.
func (f *Files) judgeRemove(ctx context.Context, change sdk.Change) (host.Target, error) {
	at, err := f.locate(change.Path, nearName)
	if err != nil {
		return host.Target{}, err
	}
	err = filepath.WalkDir(at.real, func(path string, entry fs.DirEntry, walkErr error) error {
		op := policy.Remove
		if entry != nil && entry.IsDir() {
			op = policy.Rmdir
		}
		if err := f.checkNotRoot(path); err != nil {
			return err
		}
		if err := f.judge(at, f.rules.Check(op, path)); err != nil {
			return err
		}
		if walkErr != nil && entry != nil { // a missing path is for the plugin to report
			return walkErr
		}
		return ctx.Err()
	})
	return host.Target{Path: at.real}, err
}

func (f *Files) checkNotRoot(path string) error {
	if path == f.call.Config.Home || f.rules.IsRoot(path) {
		return dispatch.Refusal(policy.KeyWritable, "%s is home or a writable root, and is never moved or deleted", path)
	}
	return nil
}

// checkParents judges the folders that a change would make above path.
func (f *Files) checkParents(change sdk.Change, path string) *policy.Refusal {
	for dir := filepath.Dir(path); (change.MakeDirs || change.Kind == sdk.Mkdir) && missing(dir); dir = filepath.Dir(dir) {
		if refusal := f.rules.Check(policy.Mkdir, dir); refusal != nil {
			return refusal
		}
	}
	return nil
}

// effectsOf puts changes in the terms in which the broker would report them.
// Undo finds the missing parents itself.
func effectsOf(changes []sdk.Change, targets []host.Target) []fence.Change {
	var effects []fence.Change
	for i, change := range changes {
		path, to := targets[i].Path, targets[i].To
		switch {
		case change.Kind == sdk.Remove:
			effects = append(effects, fence.Change{Op: fence.Remove, Path: path})
		case change.Kind == sdk.Rename:
			effects = append(effects, fence.Change{Op: fence.Rename, Path: path, To: to})
		case missing(path):
			effects = append(effects, fence.Change{Op: fence.Create, Path: path})
		case change.Kind != sdk.Mkdir:
			effects = append(effects, fence.Change{Op: fence.Write, Path: path})
		}
	}
	return effects
}
