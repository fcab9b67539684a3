package files

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/secret"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// Check judges changes, and does no more.
func (s *Service) Check(ctx context.Context, changes []sdk.Change) error {
	_, err := s.targets(ctx, changes)
	return err
}

// Prepare judges changes, locks their paths and saves what undo needs.
func (s *Service) Prepare(ctx context.Context, steps []host.Step) (host.Prepared, error) {
	changes := host.Changes(steps)
	if err := s.checkMayWrite(); err != nil {
		return host.Prepared{}, err
	}
	targets, err := s.targets(ctx, changes)
	if err != nil {
		return host.Prepared{}, err
	}
	var paths, sources []string
	for i, target := range targets {
		if changes[i].Kind == sdk.Copy {
			sources = append(sources, target.Path)
		} else {
			paths = append(paths, target.Path)
		}
		if target.To != "" {
			paths = append(paths, target.To)
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.locks.take(ctx, append(sources, paths...)); err != nil {
		return host.Prepared{}, err
	}
	// Until here a cancel ends the call at once. From here it waits for the change.
	if s.changing.Store(true); s.call.Cancelled() {
		return host.Prepared{}, context.Canceled
	}
	s.madeFolders = s.madeFolders || slices.ContainsFunc(paths, s.call.Scope.Files.InSettings)
	if s.recording == nil && len(paths) > 0 {
		s.recording = undo.Open(s.call.Config, s.call.Scope.Files).Begin(undo.Meta{Tool: s.call.Tool, Summary: paths[0], Why: s.call.Audit.Mask(s.call.Why)})
	}
	if effects := effectsOf(changes, targets); len(effects) > 0 {
		if err := s.recording.Save(effects...); err != nil {
			return host.Prepared{}, err
		}
	}
	if !isOneStep(changes, targets) {
		if err := s.recording.Intend(writesOf(steps, targets)...); err != nil {
			return host.Prepared{}, err
		}
		s.stepwise.Store(true)
	}
	return host.Prepared{Targets: targets, TempPrefix: s.staging.prefix()}, s.staging.add(paths)
}

// isOneStep reports whether the kernel makes the changes whole or not at all.
func isOneStep(changes []sdk.Change, targets []host.Target) bool {
	if len(changes) != 1 {
		return len(changes) == 0
	}
	info, err := os.Lstat(targets[0].Path)
	return targets[0].To == "" && (changes[0].Kind != sdk.Remove || err != nil || !info.IsDir())
}

func writesOf(steps []host.Step, targets []host.Target) (writes []undo.Write) {
	for i, step := range steps {
		switch step.Kind {
		case sdk.Create, sdk.Overwrite, sdk.Append:
			writes = append(writes, undo.Write{Path: targets[i].Path, SHA256: step.SHA256})
		case sdk.Copy:
			for _, path := range copiesOf(targets[i]) {
				writes = append(writes, undo.Write{Path: path, Source: targets[i].Path + path[len(targets[i].To):]})
			}
		}
	}
	return writes
}

// copiesOf lists the paths that a copy will make, which are none if its name is taken.
func copiesOf(target host.Target) (paths []string) {
	if missing(target.To) {
		_ = filepath.WalkDir(target.Path, func(path string, _ fs.DirEntry, _ error) error { // The plugin reports what cannot be read.
			paths = append(paths, filepath.Join(target.To, path[len(target.Path):]))
			return nil
		})
	}
	return paths
}

func (s *Service) checkMayWrite() error {
	switch {
	case s.readOnly:
		return dispatch.Refusal("read-only", "a read-only tool or a format may not change files")
	case s.grant == config.AccessNone || s.grant == config.AccessRead:
		return dispatch.Refusal(`access = "`+string(s.grant)+`"`, "this plugin may not change files")
	}
	return nil
}

func (s *Service) targets(ctx context.Context, changes []sdk.Change) ([]host.Target, error) {
	targets := make([]host.Target, len(changes))
	for i, change := range changes {
		var err error
		switch change.Kind {
		case sdk.Create, sdk.Overwrite, sdk.Append:
			targets[i], err = s.judgeNew(change, policy.Write)
		case sdk.Mkdir:
			targets[i], err = s.judgeNew(change, policy.Mkdir)
		case sdk.Remove:
			targets[i], err = s.judgeRemove(ctx, change)
		case sdk.Rename:
			targets[i], err = s.judgeRename(change)
		case sdk.Copy:
			targets[i], err = s.judgeCopy(ctx, change)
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
func (s *Service) judgeNew(change sdk.Change, op policy.Op) (host.Target, error) {
	at, err := s.locate(change.Path, followLink|nearName)
	if err != nil {
		return host.Target{}, err
	}
	if op == policy.Mkdir && !missing(at.real) {
		op = policy.Read // like mkdir -p, it has nothing to do
	}
	refusal := s.call.Scope.Files.Check(op, at.real)
	if refusal == nil {
		refusal = s.checkParents(change, at.real)
	}
	return host.Target{Path: at.real}, s.judge(at, refusal)
}

func (s *Service) judgeRename(change sdk.Change) (host.Target, error) {
	from, err := s.locate(change.Path, nearName)
	if err != nil {
		return host.Target{}, err
	}
	to, err := s.locate(change.To, 0) // a move may be meant to mend an odd name
	if err != nil {
		return host.Target{}, err
	}
	if err := s.checkNotRoot(from.real); err != nil {
		return host.Target{}, err
	}
	refusal := s.call.Scope.Files.CheckRename(from.real, to.real)
	if refusal == nil {
		refusal = s.checkParents(change, to.real)
	}
	return host.Target{Path: from.real, To: to.real}, s.judge(from, refusal)
}

// judgeCopy judges every name in a tree at both ends: the source as if it were
// read, and the copy as if it were made. A file that holds a secret is refused, since
// a copy with placeholders would pass for the real thing.
func (s *Service) judgeCopy(ctx context.Context, change sdk.Change) (host.Target, error) {
	from, err := s.locate(change.Path, followLink|nearName)
	if err != nil {
		return host.Target{}, err
	}
	to, err := s.locate(change.To, 0)
	if err != nil {
		return host.Target{}, err
	}
	rules, envFiles := s.call.Scope.Files, []string{}
	err = filepath.WalkDir(from.real, func(path string, entry fs.DirEntry, walkErr error) error {
		if refusal := rules.Check(policy.Read, path); refusal != nil {
			return s.judge(from, refusal)
		}
		if walkErr != nil {
			return walkErr
		}
		op := policy.Write
		if entry.IsDir() {
			op = policy.Mkdir
		} else if entry.Type() == fs.ModeSymlink {
			op = policy.Link
		}
		if refusal := rules.Check(op, filepath.Join(to.real, path[len(from.real):])); refusal != nil {
			return s.judge(to, refusal)
		}
		if secret.EnvFile(path) {
			envFiles = append(envFiles, path)
		}
		return ctx.Err()
	})
	if err != nil {
		return host.Target{}, err
	}
	s.call.LearnSecretsNear(append(envFiles, from.shown, from.real)...) // so that they stay masked under any name
	return host.Target{Path: from.real, To: to.real}, cmp.Or(s.judge(from, nil), s.judge(to, s.checkParents(change, to.real)))
}

// judgeRemove judges every name in a tree, so that a deletion that the fence
// would stop halfway is not begun.
func (s *Service) judgeRemove(ctx context.Context, change sdk.Change) (host.Target, error) {
	at, err := s.locate(change.Path, nearName)
	if err != nil {
		return host.Target{}, err
	}
	err = filepath.WalkDir(at.real, func(path string, entry fs.DirEntry, walkErr error) error {
		op := policy.Remove
		if entry != nil && entry.IsDir() {
			op = policy.Rmdir
		}
		if err := s.checkNotRoot(path); err != nil {
			return err
		}
		if err := s.judge(at, s.call.Scope.Files.CheckRemoveWith(op, path, at.real)); err != nil {
			return err
		}
		if walkErr != nil && entry != nil { // a missing path is for the plugin to report
			return walkErr
		}
		return ctx.Err()
	})
	return host.Target{Path: at.real}, err
}

func (s *Service) checkNotRoot(path string) error {
	if path == s.call.Config.Home || s.call.Scope.Files.IsRoot(path) {
		return dispatch.Refusal(policy.KeyWritable, "%s is home or a writable root, and is never moved or deleted", path)
	}
	return nil
}

// checkParents judges the folders that a change would make above path.
func (s *Service) checkParents(change sdk.Change, path string) *policy.Refusal {
	for dir := filepath.Dir(path); (change.MakeDirs || change.Kind == sdk.Mkdir) && missing(dir); dir = filepath.Dir(dir) {
		if refusal := s.call.Scope.Files.Check(policy.Mkdir, dir); refusal != nil {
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
		case change.Kind == sdk.Copy:
			for _, path := range copiesOf(targets[i]) {
				effects = append(effects, fence.Change{Op: fence.Create, Path: path})
			}
		case missing(path):
			effects = append(effects, fence.Change{Op: fence.Create, Path: path})
		case change.Kind == sdk.Append:
			effects = append(effects, fence.Change{Op: fence.Append, Path: path})
		case change.Kind != sdk.Mkdir:
			effects = append(effects, fence.Change{Op: fence.Write, Path: path})
		}
	}
	return effects
}
