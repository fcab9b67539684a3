package launcher

import (
	"errors"
	"io/fs"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/journal"
)

// maxDenials bounds the refusals recorded for one command.
const maxDenials = 200

// A watcher is a job's [fence.Observer]: it records refusals, and has changes
// saved for undo.
type watcher struct {
	log     *job.Log
	journal func() *journal.Journal // nil with undo off

	mu      sync.Mutex
	denied  map[fence.Denial]bool
	command int
	changed bool
}

func newWatcher(record job.Record, launch *job.Launch, log *job.Log) *watcher {
	w := &watcher{log: log, denied: map[fence.Denial]bool{}}
	if launch.Plan != nil && launch.Undo.Store != "" {
		// Many commands change nothing, and need not pay for a journal.
		w.journal = sync.OnceValue(func() *journal.Journal {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.changed = true
			settings := launch.Undo
			settings.Label = launch.Label
			return journal.New(string(record), settings, policy.Compile(launch.Plan.Paths))
		})
	}
	return w
}

// ownFolders are those that the launcher writes and the job may not.
func ownFolders(record job.Record, launch *job.Launch) []string {
	if launch.Undo.Store == "" || launch.Undo.Broken != "" {
		return []string{string(record)}
	}
	return []string{string(record), launch.Undo.Store}
}

func (w *watcher) Denied(d fence.Denial) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.denied[d] && len(w.denied) < maxDenials {
		w.denied[d] = true
		_ = w.log.Add(job.Event{Kind: job.Denied, Denial: &d}) // the refusal stands, explained or not
	}
}

// Changing refuses what undo could not take back.
func (w *watcher) Changing(c fence.Change) error {
	if w.journal == nil {
		return nil
	}
	err := w.journal().Changing(c)
	if unsaved, ok := errors.AsType[*fs.PathError](err); ok {
		rule := policy.Rule{Key: policy.KeyUndo, Entry: "it cannot be saved: " + unsaved.Err.Error()}
		w.Denied(fence.Denial{Op: "change", Target: unsaved.Path, Rule: rule})
	}
	return err
}

// nextCommand lets a refusal be recorded again, for a session's next command.
func (w *watcher) nextCommand() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.denied)
	w.command++
}

func (w *watcher) Command() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.command
}

// close completes the journal, once the job can change nothing more.
func (w *watcher) close() {
	w.mu.Lock()
	changed := w.changed
	w.mu.Unlock()
	if changed {
		w.journal().Close()
	}
}
