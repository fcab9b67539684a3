// Package command is the one path by which a command comes to run, whether for
// run, a session or a compatibility tool:
//
//	check the folder, apply the rules, ask for approval, choose the fence,
//	checkpoint for undo, log, make the record, start the launcher
//
// It also answers what plugins ask about jobs afterwards, and prunes the records.
package command

import (
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/fence/setup"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// A Runner runs the commands of one server. It is safe for concurrent use.
type Runner struct {
	log     hclog.Logger
	rules   atomic.Pointer[compiledRules]
	changes notifier

	mu         sync.Mutex
	launched   map[*launched]bool // launchers that are this process's children
	closed     bool
	background sync.WaitGroup // added to only under mu, while not closed

	standby   *standby // nil if there is none
	preparing bool     // one is being started
	commands  int      // how many fenced ones there have been

	prunedAt   time.Time
	pruneLater *time.Timer // nil unless a pruning is pending
}

// compiledRules are the command rules for one version of the settings.
type compiledRules struct {
	fence *setup.Ready
	rules *cmdrules.Rules
}

// NewRunner returns a Runner that writes a line to log for each command.
func NewRunner(log hclog.Logger) *Runner {
	return &Runner{log: log, launched: map[*launched]bool{}}
}

// For answers one call's requests. A read-only tool's call can only look.
func (r *Runner) For(call *dispatch.Call, readOnly bool) host.Commands {
	return &service{Runner: r, call: call, readOnly: readOnly}
}

// Close ends this server's jobs and completes their records. Sessions go on.
// Jobs also end without it, when the process does.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	for l := range r.launched {
		l.stop()
	}
	r.mu.Unlock()
	if s := r.takeStandby(nil); s != nil {
		s.dismiss()
	}

	done := make(chan struct{})
	go func() {
		r.background.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(1500 * time.Millisecond): // the next server completes what is left
	}
	r.changes.close()
}

// spareLauncher is the argument with which paddock stands in for paddock-fence.
const spareLauncher = "__launcher"

// IsSpareLauncher reports whether a process with these arguments must hand
// args[2:] to the launcher's Main. When the fence is broken and on_fail lets
// commands run all the same, paddock-fence may be the broken part.
func IsSpareLauncher(args []string) bool { return len(args) > 1 && args[1] == spareLauncher }

func jobsFolder(stateDir string) string { return filepath.Join(stateDir, "jobs") }

// A service is a [host.Commands] for one call.
type service struct {
	*Runner
	call     *dispatch.Call
	readOnly bool
}

func (s *service) mayAct() error {
	if s.readOnly {
		return dispatch.Refusal("read-only tool", "%s cannot start, stop or type into a command", s.call.Tool)
	}
	return nil
}

func (s *service) rulesFor(fence *setup.Ready) *cmdrules.Rules {
	compiled := s.rules.Load()
	if compiled == nil || compiled.fence != fence {
		cfg := s.call.Config
		compiled = &compiledRules{fence, cmdrules.New(cfg.Commands, cfg.Home, fence.CommandPaths)}
		s.rules.Store(compiled)
	}
	return compiled.rules
}
