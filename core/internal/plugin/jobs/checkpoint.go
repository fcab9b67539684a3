package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
	"github.com/paddock-mcp/paddock/core/internal/policy/near"
	"github.com/paddock-mcp/paddock/core/internal/printable"
	"github.com/paddock-mcp/paddock/core/internal/undo/checkpoint"
	"github.com/paddock-mcp/paddock/sdk"
)

// needsCheckpoint reports whether nothing else will save what a job changes.
func (s *Service) needsCheckpoint(meta job.Meta) bool {
	return s.call.Config.Undo.Enabled && !s.readOnly && (meta.Unsandboxed != "" || !platform.Current().Fence.SeesChanges)
}

// checkpoint saves what c may change. A fenced command can then change no more
// than that, so after a failure here it writes only temp and what a person has granted.
func (s *Service) checkpoint(ctx context.Context, c *command, targets cmdrules.Targets, willChange []string) error {
	request := requestFor(targets)
	if c.meta.Terminal || len(willChange) > 0 {
		request.Folders = append(request.Folders, c.meta.Dir)
	}
	for _, path := range willChange {
		if path == "" || strings.ContainsRune(path, 0) {
			return sdk.Errorf(sdk.InvalidArgument, "will_change holds %q, which is no path", path)
		}
		request.Paths = append(request.Paths, s.declared(path, c.meta.Dir)...)
	}
	var reach policy.Reach
	if len(request.Folders) > 0 {
		// No working folder holds these, and a grant should be enough to change them.
		granted := slices.Clone(s.scope.Commands.Spec().Granted.Write)
		request.Paths = append(request.Paths, slices.DeleteFunc(granted, func(path string) bool { return !s.scope.Commands.InSettings(path) })...)
		c.meta.Checkpoint = rand.Text()
		saved, notes, err := s.save(ctx, c.meta.Checkpoint, request)
		if err != nil {
			return err
		}
		reach, c.notes = saved, append(c.notes, notes...)
	}
	if c.meta.Unsandboxed == "" {
		c.meta.Reach = s.scope.Commands.Spec().Limit(reach)
	}
	return nil
}

func requestFor(targets cmdrules.Targets) checkpoint.Request {
	return checkpoint.Request{Folders: targets.Folders, Paths: targets.Paths}
}

// checkpointTyped brings a session's checkpoint up to date for a line that is
// about to be entered in dir. Only outside the fence can the line reach further.
func (s *Service) checkpointTyped(ctx context.Context, snap *snapshot, line, dir string) error {
	if !s.needsCheckpoint(snap.meta) {
		return nil
	}
	var request checkpoint.Request
	if len(snap.meta.Reach.Closed) == 0 {
		request = requestFor(s.scope.Rules().Targets(line, dir))
	}
	_, notes, err := s.save(ctx, snap.undoName(), request)
	s.call.Note(notes...)
	return err
}

// declared gives the paths that an item of will_change stands for. A relative one
// starts at dir, a glob is expanded, and home is each of its folders but ~/Library.
func (s *Service) declared(item, dir string) []string {
	if item != "~" && !strings.HasPrefix(item, "~/") && !filepath.IsAbs(item) {
		item = dir + "/" + item
	}
	path, home := near.Existing(s.call.Abs(item)), policy.Real(s.call.Config.Home)
	if policy.Within(home, policy.Real(path)) {
		names, _ := fs.Glob(os.DirFS(home), "*") // the pattern is valid
		var folders []string
		for _, name := range names {
			if folder := filepath.Join(home, name); !platform.Current().Places.Private(home, folder+"/any") {
				folders = append(folders, folder)
			}
		}
		return folders
	}
	matches, _ := filepath.Glob(path) // a bad pattern is just a name
	return append(matches, path)
}

// save takes a checkpoint or adds to one, and sends progress meanwhile. Its only
// error is that the call's time ran out: any other failure is a note.
func (s *Service) save(ctx context.Context, name string, request checkpoint.Request) (policy.Reach, []string, error) {
	if deadline, ok := ctx.Deadline(); ok {
		const toAnswer = 3 * time.Second
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-toAnswer))
		defer cancel()
	}
	done := make(chan struct{})
	defer close(done)
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(700 * time.Millisecond):
				s.call.Progress("saving a checkpoint for undo")
			}
		}
	}()

	reach, notes, err := s.recorder().undo.Checkpoint(ctx, name, request)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return reach, nil, sdk.Errorf(sdk.Timeout, "nothing ran yet: there is much to save for undo first").
			WithHint("repeat the call, which goes on where this one stopped, or give a smaller folder as cwd")
	case errors.Is(err, context.Canceled):
		return reach, nil, err
	case err != nil:
		spec := s.scope.Commands.Spec()
		note := printable.Line("[paddock: nothing could be saved for undo: " + err.Error() + "]")
		return policy.Reach{Open: spec.Granted.Write, Unsaved: spec.Writable}, []string{note}, nil
	}
	return reach, notes, nil
}

// planFor gives the fence of a fenced job.
func (s *Service) planFor(meta job.Meta) fence.Plan {
	plan := s.scope.CommandPlan()
	plan.Paths.Reach = meta.Reach
	return plan
}
