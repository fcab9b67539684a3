package command

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/launcher/proctree"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	// startLimit is how long a record may wait for its launcher.
	startLimit = time.Minute
	maxRead    = 4 << 20
)

// An entry is a job's record as it stood at one moment.
type entry struct {
	record           job.Record
	meta             job.Meta
	state            job.State
	ledger           job.Ledger
	size, stderrSize int64
}

// load reads a record, and completes it if its launcher has died.
func load(record job.Record) (*entry, error) {
	meta, err := record.Meta()
	if err != nil {
		return nil, err
	}
	e := &entry{record: record, meta: meta}
	if e.ledger, err = record.Ledger(); err == nil {
		err = e.read()
	}
	awaited := e.state.Started.IsZero() && time.Since(meta.Created) < startLimit
	if err != nil || e.state.Over() || awaited || record.Attended() {
		return e, err
	}
	abandon(record, "", false)
	return e, e.read()
}

// read takes the events first, so that the sizes cover all that came before them.
func (e *entry) read() (err error) {
	if e.state, err = e.record.State(); err != nil {
		return err
	}
	if e.size, err = spoolSize(e.record.Path(job.OutputFile)); err != nil {
		return err
	}
	e.stderrSize, err = spoolSize(e.record.Path(job.StderrFile))
	return err
}

func spoolSize(path string) (int64, error) {
	spool, err := job.OpenSpool(path)
	if err != nil {
		return 0, err
	}
	return spool.Bytes, spool.Close()
}

// abandon ends what a dead launcher left running, and closes its record. Only
// just after the death can the job's session id be trusted not to be another's.
func abandon(record job.Record, complaint string, justDied bool) {
	state, err := record.State()
	if err != nil || state.Over() {
		return
	}
	tree := proctree.Tree{Mark: string(record)}
	if justDied {
		tree.Session = state.PID
	}
	tree.End(unix.SIGKILL)

	// If this fails, the next reader tries again.
	_ = record.Lose(state, func() string { return cmp.Or(complaint, "its launcher did not start") })
}

// loadAll reads the records with the given name, or all, oldest first. It passes
// over those that are being made, or forgotten.
func loadAll(stateDir, name string) ([]*entry, error) {
	records, err := job.List(jobsFolder(stateDir))
	var entries []*entry
	for _, record := range records {
		if name != "" && record.Name() != name {
			continue
		}
		if e, err := load(record); err == nil && !e.ledger.Forgotten {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return a.meta.Created.Compare(b.meta.Created) })
	return entries, err
}

// Live lists the jobs and sessions that are running, for any server on the state
// folder. fingerprint is that of the fence in force.
func Live(stateDir, fingerprint string) []sdk.Job {
	entries, _ := loadAll(stateDir, "") // an unreadable folder holds no job that could run
	var live []sdk.Job
	for _, e := range entries {
		if !e.state.Over() {
			live = append(live, e.job(fingerprint))
		}
	}
	return live
}

// unsandboxed says why the job does not count as held by the fence with that
// fingerprint, and is empty if it does.
func (e *entry) unsandboxed(fingerprint string) string {
	if e.meta.Unsandboxed == "" && e.meta.Terminal && e.meta.Fence != fingerprint {
		return "started under other [fence] settings"
	}
	return e.meta.Unsandboxed
}

// job describes the entry to a plugin.
func (e *entry) job(fingerprint string) sdk.Job {
	j := sdk.Job{
		ID: e.record.ID(), Name: e.meta.Name, Command: e.meta.Command, Dir: e.meta.Dir,
		Unsandboxed: e.unsandboxed(fingerprint), State: e.stage(),
		Exit: e.state.Status, TimedOut: e.state.Cause == job.TimedOut, Deadline: e.meta.Deadline,
		Size: e.size, StderrSize: e.stderrSize,
		Terminal: e.meta.Terminal, PID: e.state.Pane, Entered: e.state.Entered,
		Bookmark: e.ledger.Bookmark, Revision: e.revision(),
	}
	if !e.state.Started.IsZero() {
		j.Elapsed = cmp.Or(e.state.Done, time.Now()).Sub(e.state.Started)
	}
	return j
}

func (e *entry) revision() int64 { return int64(e.state.Events) + e.size + e.stderrSize }

func (e *entry) stage() sdk.JobState {
	switch s := &e.state; {
	case s.Over():
		return sdk.JobEnded
	case s.Exited:
		return sdk.JobLingering
	case s.Prompt:
		return sdk.JobAtPrompt
	case s.ShellStarting:
		return sdk.JobShellStarting
	case s.Started.IsZero() && e.meta.Terminal:
		return sdk.JobStarting
	}
	return sdk.JobRunning
}

// status is the exit status of a command that is done, however it ended.
func (e *entry) status() int {
	switch {
	case e.state.Status != nil:
		return *e.state.Status
	case e.state.Cause == job.TimedOut:
		return statusTimedOut
	}
	return statusKilled
}

// failure says why the job could not start, if it could not.
func (e *entry) failure() error {
	switch failed := e.state.Failure; {
	case failed == nil:
		return nil
	case failed.Missing:
		return sdk.Errorf(sdk.NotFound, "nothing ran: %s", failed.Error).WithHint("give the name or path of a program that is installed")
	default:
		return sdk.Errorf(sdk.Unavailable, "nothing ran: %s", failed.Error).WithHint("if the program itself is sound, " + seeDoctor)
	}
}

func (e *entry) readOutput(r sdk.OutputRequest) (sdk.Output, error) {
	if r.Limit <= 0 && r.Line == 0 && r.Offset == 0 {
		return sdk.Output{}, nil
	}
	file := job.OutputFile
	if r.Stderr {
		file = job.StderrFile
	}
	spool, err := job.OpenSpool(e.record.Path(file))
	if err != nil {
		return sdk.Output{}, err
	}
	defer spool.Close()
	out := sdk.Output{Offset: max(0, r.Offset), Newlines: spool.Newlines}
	if r.Line > 0 {
		if out.Offset, out.Line, err = spool.Locate(r.Line); err != nil {
			return sdk.Output{}, err
		}
	}
	out.Data, out.Offset, err = spool.Read(out.Offset, min(r.Limit, maxRead))
	return out, err
}

// errGone puts a missing record in the model's terms.
func errGone(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return sdk.Errorf(sdk.NotFound, "%s has been stopped or forgotten", name).WithHint("session_list shows what there is")
	}
	return err
}
