// Package files answers a plugin's requests about files. It judges each path
// by the fence's own rules, so that a refusal can name one, and before a change
// it locks the paths and saves what undo needs. The plugin then does the work,
// inside its fence.
package files

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// Service serves one plugin during one call. It is a [host.Files].
type Service struct {
	call     *dispatch.Call
	grant    config.Access
	readOnly bool

	changing, stepwise atomic.Bool

	mu        sync.Mutex
	locks     locks
	staging   staging
	recording *undo.Recording
	// madeFolders says that it may have made a folder in a settings place, since it began.
	madeFolders bool
	began       time.Time
}

// New returns the file service of a plugin with this grant. Close it when the
// plugin has answered.
func New(call *dispatch.Call, grant config.Access, readOnly bool) *Service {
	state := call.Config.StateDir
	return &Service{call: call, began: time.Now(), grant: grant, readOnly: readOnly, locks: newLocks(state), staging: newStaging(state, call.ID)}
}

// Resolve judges a path for reading. A text file that holds a secret passes, with a
// copy that lacks it.
func (s *Service) Resolve(_ context.Context, path string) (sdk.PathInfo, error) {
	found, err := s.locate(path, followLink|nearName)
	if err != nil {
		return sdk.PathInfo{}, err
	}
	refusal, redacted := s.call.Scope.Files.Check(policy.Read, found.real), ""
	// Nothing would keep an unsandboxed plugin from the file itself.
	if refusal.Redactable() && s.call.Scope.Config.Jail == "" && s.grant != config.AccessUnsandboxed {
		if copied, err := s.call.Scope.RedactedCopy(found.real); err == nil {
			redacted, refusal = copied, nil
		}
	}
	if err := s.judge(found, refusal); err != nil {
		return sdk.PathInfo{}, err
	}
	info := s.describe(found)
	info.Redacted = redacted
	return info, nil
}

// ResolveAhead is Resolve for a path that the plugin has yet to ask about. It
// declines where the answer would add to the reply or to the log.
func (s *Service) ResolveAhead(path string) (sdk.PathInfo, bool) {
	found, err := s.find(path, followLink|nearName)
	if err != nil || found.note != "" || s.call.Scope.Files.Check(policy.Read, found.real) != nil {
		return sdk.PathInfo{}, false
	}
	return s.describe(found), true
}

func (s *Service) describe(at place) sdk.PathInfo {
	s.call.LearnSecretsNear(at.shown, at.real)
	return sdk.PathInfo{Path: at.shown, Real: at.real, Writable: s.call.Scope.Files.Check(policy.Write, at.real) == nil}
}

// Tree judges a folder for a walk.
func (s *Service) Tree(ctx context.Context, path string) (host.Tree, error) {
	info, err := s.Resolve(ctx, path)
	if err != nil {
		return host.Tree{}, err
	}
	private := platform.Current().Places.PrivateUnder(policy.Real(s.call.Config.Home), info.Real)
	return host.Tree{Root: info.Real, Denied: s.call.Scope.Files.DeniedUnder(info.Real), Private: private, GitIgnore: s.call.Scope.GitIgnore()}, nil
}

// Lock holds paths until Close. A call that can change nothing needs no lock,
// and a format must not wait for the tool that called it.
func (s *Service) Lock(ctx context.Context, paths []string) error {
	var reals []string
	for _, path := range paths {
		info, err := s.Resolve(ctx, path)
		if err != nil {
			return err
		}
		reals = append(reals, info.Real)
	}
	if s.checkMayWrite() != nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.locks.take(ctx, reals)
}

// Changing reports whether the plugin has asked to change files, and so may be
// in the middle of it.
func (s *Service) Changing() bool { return s.changing.Load() }

// Stepwise reports whether those changes take several steps, so that a plugin
// which is cut short must be stopped before they are taken back.
func (s *Service) Stepwise() bool { return s.stepwise.Load() }

// Close records the call's changes for undo, says so in the reply, and lets the
// next call have the paths. A plugin that failed may have left temporary files,
// and one that was cut short a part of its work.
func (s *Service) Close(failed, cutShort bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.locks.release()
	s.staging.close(failed)
	if s.madeFolders {
		s.call.Scope.NoteToolFolders(s.began, time.Now())
	}
	var summary undo.Summary
	var reverted bool
	switch {
	case s.recording == nil:
	case cutShort:
		summary, reverted = s.recording.Abandon()
	default:
		summary, _ = s.recording.Commit() // its notes tell of a failure too
	}
	if reverted {
		s.call.Note("[paddock: it was cut short, and what it had changed is as before]")
	} else if cutShort && s.Stepwise() {
		s.call.Note("[paddock: it was cut short, and a part of it may remain]")
	}
	s.call.Note(summary.Notes()...)
	s.call.NoteUndo(summary.ID)
}

// judge turns the rules' verdict on a place into the call's. Only a place that
// passes has its note shown, since that names a file.
func (s *Service) judge(at place, refusal *policy.Refusal) error {
	if refusal == nil {
		if at.note != "" {
			s.call.Note(at.note)
		}
		return nil
	}
	s.call.NoteBlocked(refusal.Error())
	what := refusal.Path
	if at.real == refusal.Path && at.shown != at.real {
		what = at.shown + ", which is " + at.real
	}
	verb := strings.NewReplacer("mkdir", "make the folder", "rmdir", "remove").Replace(string(refusal.Op))
	return dispatch.Refusal(refusal.Rule.String(), "may not %s %s", verb, what).WithHint("%s", s.call.Scope.Advisor().ForTool(fence.DenialOf(refusal)))
}
