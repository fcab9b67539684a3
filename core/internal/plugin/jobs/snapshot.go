package jobs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/launcher/proctree"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

const (
	// startLimit is how long a record may wait for its launcher.
	startLimit = time.Minute
	maxRead    = 4 << 20
)

// A snapshot is a job's record as it stood at one moment.
type snapshot struct {
	record           job.Record
	meta             job.Meta
	state            job.State
	ledger           job.Ledger
	size, stderrSize int64
}

// load reads a record, and completes it if its launcher has died.
func load(record job.Record) (*snapshot, error) {
	meta, err := record.Meta()
	if err != nil {
		return nil, err
	}
	snap := &snapshot{record: record, meta: meta}
	if snap.ledger, err = record.Ledger(); err == nil {
		err = snap.read()
	}
	awaited := snap.state.Started.IsZero() && time.Since(meta.Created) < startLimit
	if err != nil || snap.state.Over() || awaited || record.Attended() {
		return snap, err
	}
	closeLost(record, "", false)
	return snap, snap.read()
}

// read takes the events first, so that the sizes cover all that came before them.
func (snap *snapshot) read() (err error) {
	if snap.state, err = snap.record.State(); err != nil {
		return err
	}
	if snap.size, err = spoolSize(snap.record.Path(job.OutputFile)); err != nil {
		return err
	}
	snap.stderrSize, err = spoolSize(snap.record.Path(job.StderrFile))
	return err
}

func spoolSize(path string) (int64, error) {
	spool, err := job.OpenSpool(path)
	if err != nil {
		return 0, err
	}
	return spool.Bytes, spool.Close()
}

// closeLost ends what a dead launcher left running, and closes its record. Only
// just after the death can the job's session id be trusted not to be another's.
func closeLost(record job.Record, complaint string, justDied bool) {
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
func loadAll(stateDir, name string) ([]*snapshot, error) {
	records, err := job.List(jobsFolder(stateDir))
	var snapshots []*snapshot
	for _, record := range records {
		if name != "" && record.Name() != name {
			continue
		}
		if snap, err := load(record); err == nil && !snap.ledger.Forgotten {
			snapshots = append(snapshots, snap)
		}
	}
	slices.SortFunc(snapshots, func(a, b *snapshot) int { return a.meta.Created.Compare(b.meta.Created) })
	return snapshots, err
}

// Live lists the jobs and sessions that are running, for any server on the state
// folder. Sessions are judged against sc.
func Live(sc *scope.Scope) []jobctl.Job {
	snapshots, _ := loadAll(sc.Config.StateDir, "") // an unreadable folder holds no job that could run
	var live []jobctl.Job
	for _, snap := range snapshots {
		if !snap.state.Over() {
			live = append(live, snap.job(sc.Fingerprint))
		}
	}
	return live
}

// unsandboxed says why the job does not count as held by the fence with that
// fingerprint, and is empty if it does.
func (snap *snapshot) unsandboxed(fingerprint string) string {
	if snap.meta.Unsandboxed == "" && snap.meta.Terminal && !scope.FingerprintIncludes(fingerprint, snap.meta.Fence) {
		return "started under other [fence] settings, or a grant that is not in force"
	}
	return snap.meta.Unsandboxed
}

// job describes the snapshot to a plugin.
func (snap *snapshot) job(fingerprint string) jobctl.Job {
	j := jobctl.Job{
		ID: snap.record.ID(), Name: snap.meta.Name, Command: snap.meta.Command, Dir: snap.meta.Dir,
		Unsandboxed: snap.unsandboxed(fingerprint), State: snap.stage(),
		Exit: snap.state.Status, TimedOut: snap.state.Cause == job.TimedOut, Deadline: snap.meta.Deadline,
		Size: snap.size, StderrSize: snap.stderrSize,
		Terminal: snap.meta.Terminal, PID: snap.state.Pane, Entered: snap.state.Entered,
		Bookmark: snap.ledger.Bookmark, Revision: snap.revision(),
	}
	if !snap.state.Started.IsZero() {
		j.Elapsed = cmp.Or(snap.state.Done, time.Now()).Sub(snap.state.Started)
	}
	return j
}

// processes lists a running job's processes, its first one first.
func (snap *snapshot) processes(ctx context.Context) (all []jobctl.Process) {
	pids := (&proctree.Tree{Parent: snap.state.Pane, Session: snap.state.PID, Mark: string(snap.record)}).Members()
	if len(pids) == 0 {
		return nil
	}
	if first := slices.Index(pids, snap.state.PID); first > 0 {
		pids[0], pids[first] = pids[first], pids[0]
	}
	ports := proctree.ListeningPorts(ctx, pids)
	for _, pid := range pids {
		slices.Sort(ports[pid])
		all = append(all, jobctl.Process{PID: pid, Ports: slices.Compact(ports[pid])})
	}
	return all
}

func (snap *snapshot) revision() int64 { return int64(snap.state.Events) + snap.size + snap.stderrSize }

func (snap *snapshot) stage() jobctl.State {
	switch s := &snap.state; {
	case s.Over():
		return jobctl.Ended
	case s.Exited:
		return jobctl.Lingering
	case s.Prompt:
		return jobctl.AtPrompt
	case s.ShellStarting:
		return jobctl.ShellStarting
	case s.Started.IsZero() && snap.meta.Terminal:
		return jobctl.Starting
	}
	return jobctl.Running
}

// status is the exit status of a command that is done, however it ended.
func (snap *snapshot) status() int {
	switch {
	case snap.state.Status != nil:
		return *snap.state.Status
	case snap.state.Cause == job.TimedOut:
		return statusTimedOut
	}
	return statusKilled
}

// failure says why the job could not start, if it could not.
func (snap *snapshot) failure() error {
	switch failed := snap.state.Failure; {
	case failed == nil:
		return nil
	case failed.Missing:
		return sdk.Errorf(sdk.NotFound, "nothing ran: %s", failed.Error).WithHint("give the name or path of a program that is installed")
	default:
		return sdk.Errorf(sdk.Unavailable, "nothing ran: %s", failed.Error).WithHint("if the program itself is sound, " + seeDoctor)
	}
}

func (snap *snapshot) readOutput(r jobctl.OutputRequest) (jobctl.Output, error) {
	if r.Limit <= 0 && r.Line == 0 && r.Offset == 0 {
		return jobctl.Output{}, nil
	}
	file := job.OutputFile
	if r.Stderr {
		file = job.StderrFile
	}
	spool, err := job.OpenSpool(snap.record.Path(file))
	if err != nil {
		return jobctl.Output{}, err
	}
	defer spool.Close()
	out := jobctl.Output{Offset: max(0, r.Offset), Newlines: spool.Newlines}
	if r.Line > 0 {
		if out.Offset, out.Line, err = spool.Locate(r.Line); err != nil {
			return jobctl.Output{}, err
		}
	}
	out.Data, out.Offset, err = spool.Read(out.Offset, r.Limit)
	return out, err
}

// errGone puts a missing record in the model's terms.
func errGone(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return sdk.Errorf(sdk.NotFound, "%s has been stopped or forgotten", name).WithHint("session_list shows what there is")
	}
	return err
}
