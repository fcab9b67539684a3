// Package jobs is the one path by which a command comes to run, whether for
// run, a session or a compatibility tool:
//
//	check the folder, apply the rules, ask for approval, checkpoint for undo,
//	choose the fence, get a launcher and its record, log, send the command
//
// It also answers what plugins ask about jobs afterwards, and prunes the records.
package jobs

import (
	"path/filepath"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
)

// A Runner runs the commands of one server. It is safe for concurrent use.
type Runner struct {
	log     hclog.Logger
	changes notifier

	mu         sync.Mutex
	children   map[*child]bool // launchers that are this process's children
	closed     bool
	background sync.WaitGroup // added to only under mu, while not closed

	standbys  []*standby // the one that was last wanted comes last
	preparing sync.Mutex // held while they are being started
	commands  int        // how many fenced ones there have been

	prunedAt   time.Time
	pruneLater *time.Timer // nil unless a pruning is pending
}

// NewRunner returns a Runner that writes a line to log for each command.
func NewRunner(log hclog.Logger) *Runner {
	return &Runner{log: log, children: map[*child]bool{}}
}

// For answers the requests of one call to a plugin with this grant. Its commands
// get the call's scope, less the network if the plugin has none.
func (r *Runner) For(call *dispatch.Call, grant config.Plugin, readOnly bool) *Service {
	s := &Service{runner: r, call: call, grant: grant, readOnly: readOnly, scope: call.Scope}
	if grant.Commands && !grant.Network && grant.Access != config.AccessUnsandboxed {
		s.scope = s.scope.Offline()
	}
	return s
}

// Close ends this server's jobs and completes their records. Sessions go on.
// Jobs also end without it, when the process does.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	for l := range r.children {
		l.stop()
	}
	r.mu.Unlock()
	r.discardStandbys(func(*standby) bool { return true })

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

// A Service is the [host.Commands] and the [host.JobControl] of one call.
type Service struct {
	runner   *Runner
	call     *dispatch.Call
	scope    *scope.Scope
	grant    config.Plugin
	readOnly bool
}

// mayAct refuses job control to a read-only tool, which can only look.
func (s *Service) mayAct() error {
	if s.readOnly {
		return dispatch.Refusal("read-only tool", "%s cannot start, stop or type into a command", s.call.Tool)
	}
	return nil
}
