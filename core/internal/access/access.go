// Package access answers a plugin's requests about files. It judges each path
// by the fence's own rules, so that a refusal can name one, and before a change
// it locks the paths and saves what undo needs. The plugin then does the work,
// inside its fence.
package access

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/fence/explain"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// Files serves one plugin during one call. It is a [host.Files].
type Files struct {
	call     *dispatch.Call
	rules    *policy.Paths
	grant    config.Access
	readOnly bool

	changing atomic.Bool

	mu        sync.Mutex
	locks     locks
	staging   staging
	recording *undo.Recording
}

// New returns the file service of a plugin with this grant. Close it when the
// plugin has answered.
func New(call *dispatch.Call, rules *policy.Paths, grant config.Access, readOnly bool) *Files {
	state := call.Config.StateDir
	return &Files{call: call, rules: rules, grant: grant, readOnly: readOnly, locks: newLocks(state), staging: newStaging(state, call.ID)}
}

// Resolve judges a path for reading.
func (f *Files) Resolve(_ context.Context, path string) (sdk.PathInfo, error) {
	found, err := f.locate(path, followLink|nearName)
	if err == nil {
		err = f.judge(found, f.rules.Check(policy.Read, found.real))
	}
	if err != nil {
		return sdk.PathInfo{}, err
	}
	return f.describe(found), nil
}

// Foresee is Resolve for a path that the plugin has yet to ask about. It
// declines where the answer would add to the reply or to the log.
func (f *Files) Foresee(path string) (sdk.PathInfo, bool) {
	found, err := f.find(path, followLink|nearName)
	if err != nil || found.note != "" || f.rules.Check(policy.Read, found.real) != nil {
		return sdk.PathInfo{}, false
	}
	return f.describe(found), true
}

func (f *Files) describe(at place) sdk.PathInfo {
	return sdk.PathInfo{Path: at.shown, Real: at.real, Writable: f.rules.Check(policy.Write, at.real) == nil}
}

// Tree judges a folder for a walk.
func (f *Files) Tree(ctx context.Context, path string) (host.Tree, error) {
	info, err := f.Resolve(ctx, path)
	if err != nil {
		return host.Tree{}, err
	}
	return host.Tree{Root: info.Real, Denied: f.rules.DeniedUnder(info.Real)}, nil
}

// Lock holds paths until Close. A call that can change nothing needs no lock,
// and a format must not wait for the tool that called it.
func (f *Files) Lock(ctx context.Context, paths []string) error {
	var reals []string
	for _, path := range paths {
		info, err := f.Resolve(ctx, path)
		if err != nil {
			return err
		}
		reals = append(reals, info.Real)
	}
	if f.checkMayWrite() != nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.locks.take(ctx, reals)
}

// Changing reports whether the plugin has asked to change files, and so may be
// in the middle of it.
func (f *Files) Changing() bool { return f.changing.Load() }

// Close records the call's changes for undo, says so in the reply, and lets the
// next call have the paths. interrupted means that the plugin did not answer,
// and may have left temporary files.
func (f *Files) Close(interrupted bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.locks.release()
	f.staging.close(interrupted)
	if f.recording == nil {
		return
	}
	summary, _ := f.recording.Commit() // its notes tell of a failure too
	f.call.Note(summary.Notes()...)
	f.call.NoteUndo(summary.ID)
}

// judge turns the rules' verdict on a place into the call's. Only a place that
// passes has its note shown, since that names a file.
func (f *Files) judge(at place, refusal *policy.Refusal) error {
	if refusal == nil {
		if at.note != "" {
			f.call.Note(at.note)
		}
		return nil
	}
	f.call.NoteBlocked(refusal.Error())
	what := refusal.Path
	if at.real == refusal.Path && at.shown != at.real {
		what = at.shown + ", which is " + at.real
	}
	verb := strings.NewReplacer("mkdir", "make the folder", "rmdir", "remove").Replace(string(refusal.Op))
	return dispatch.Refusal(refusal.Rule.String(), "may not %s %s", verb, what).WithHint("%s", explain.WayForward(refusal.Rule))
}
