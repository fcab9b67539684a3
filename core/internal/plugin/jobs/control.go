package jobs

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/launcher/proctree"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

const maxBookmark = 1 << 20

// ValidName reports whether name may be a job's, and so part of a path.
func ValidName(name string) bool {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	return name != "" && len(name) <= 40 && strings.Trim(name, allowed) == ""
}

// locate finds the folder of the job with an id that a plugin gave.
func (s *Service) locate(id string) (job.Record, error) {
	if name, random, _ := strings.Cut(id, "."); !ValidName(name) || !ValidName(random) {
		return "", sdk.Errorf(sdk.NotFound, "there is no job with the id %q", id)
	}
	return job.Record(filepath.Join(jobsFolder(s.call.Config.StateDir), id)), nil
}

// find loads the job with an id that a plugin gave.
func (s *Service) find(id string) (*snapshot, error) {
	record, err := s.locate(id)
	if err != nil {
		return nil, err
	}
	snap, err := load(record)
	return snap, errGone(record.Name(), err)
}

// Jobs answers [jobctl.List].
func (s *Service) Jobs(ctx context.Context, name string) ([]jobctl.Job, error) {
	snapshots, err := loadAll(s.call.Config.StateDir, name)
	rec := s.recorder()
	var jobs []jobctl.Job
	for _, snap := range snapshots {
		if snap.meta.Terminal {
			rec.update(snap) // no server is told when a session ends
		}
		if snap.state.Failure == nil {
			described := snap.job(s.scope.Fingerprint)
			if name == "" && !snap.state.Over() {
				described.Processes = snap.processes(ctx)
			}
			jobs = append(jobs, described)
		}
		if name != "" { // its output is about to be read, perhaps by another server than started it
			s.call.LearnSecretsNear(append(s.scope.Rules().Places(snap.meta.Command, snap.meta.Dir), proctree.Dir(snap.state.PID))...)
		}
	}
	return jobs, err
}

// WaitJob answers [jobctl.Wait].
func (s *Service) WaitJob(ctx context.Context, id string, revision int64, limit time.Duration) (jobctl.Job, error) {
	snap, err := s.await(ctx, id, limit, func(snap *snapshot) bool { return snap.revision() != revision })
	if err != nil {
		return jobctl.Job{}, err
	}
	return snap.job(s.scope.Fingerprint), snap.failure()
}

// await loads a job once a condition holds for it, it has ended, or limit has passed.
func (s *Service) await(ctx context.Context, id string, limit time.Duration, holds func(*snapshot) bool) (*snapshot, error) {
	end := time.Now().Add(limit)
	var changes *subscription
	for {
		snap, err := s.find(id)
		if err != nil || holds(snap) || snap.state.Over() || !time.Now().Before(end) {
			return snap, err
		}
		if changes == nil {
			changes = s.runner.changes.subscribe(snap.record.Path(job.EventsFile), snap.record.Path(job.OutputFile))
			defer changes.cancel()
			continue // it may have changed before the subscription
		}
		if err := changes.wait(ctx, time.Until(end)); err != nil {
			return nil, err
		}
	}
}

// ReadOutput answers [jobctl.ReadOutput].
func (s *Service) ReadOutput(_ context.Context, r jobctl.OutputRequest) (jobctl.Output, error) {
	record, err := s.locate(r.ID)
	if err != nil {
		return jobctl.Output{}, err
	}
	if _, err := record.Meta(); err != nil {
		return jobctl.Output{}, errGone(record.Name(), err)
	}
	r.Limit = min(r.Limit, maxRead)
	out, err := (&snapshot{record: record}).readOutput(r)
	s.call.LearnSecretsIn(out.Data)
	return out, err
}

// JobNotes answers [jobctl.Notes].
func (s *Service) JobNotes(_ context.Context, id string) (notes []string, err error) {
	snap, err := s.find(id)
	if err != nil {
		return nil, err
	}
	s.call.NoteHow(how(snap.unsandboxed(s.scope.Fingerprint)))
	err = snap.record.Update(func(ledger *job.Ledger) error {
		notes = s.takeNotes(s.recorder(), snap, ledger)
		return nil
	})
	return notes, errGone(snap.meta.Name, err)
}

// SetBookmark answers [jobctl.SetBookmark].
func (s *Service) SetBookmark(_ context.Context, id string, bookmark []byte) error {
	record, err := s.locate(id)
	if err != nil {
		return err
	}
	if len(bookmark) > maxBookmark {
		return sdk.Errorf(sdk.TooLarge, "a bookmark holds at most 1 MB")
	}
	return errGone(record.Name(), record.Update(func(ledger *job.Ledger) error {
		ledger.Bookmark = bookmark
		return nil
	}))
}

// StopJob answers [jobctl.Stop].
func (s *Service) StopJob(ctx context.Context, id string) (jobctl.Job, error) {
	if err := s.mayAct(); err != nil {
		return jobctl.Job{}, err
	}
	snap, err := s.stop(ctx, id)
	if err != nil {
		return jobctl.Job{}, err
	}
	return snap.job(s.scope.Fingerprint), nil
}

// stop ends a job with all its descendants, and returns when they have gone.
func (s *Service) stop(ctx context.Context, id string) (*snapshot, error) {
	const patience = 8 * time.Second // more than a launcher takes to give up on a process
	snap, err := s.find(id)
	if err != nil {
		return nil, err
	}
	// Either we claim the launch first, so that the job never starts, or its launcher already listens.
	if !snap.state.Over() && (snap.record.Claim() == nil || !snap.record.Stop()) {
		closeLost(snap.record, "it was stopped before it began", false)
	}
	snap, err = s.await(ctx, id, patience, func(*snapshot) bool { return false })
	if err == nil && !snap.state.Over() {
		err = sdk.Errorf(sdk.ActionUnverified, "%s was told to stop, but still runs", snap.meta.Name).WithHint("try again in a moment")
	}
	return snap, err
}

// ForgetJob answers [jobctl.Forget].
func (s *Service) ForgetJob(_ context.Context, id string) error {
	if err := s.mayAct(); err != nil {
		return err
	}
	snap, err := s.find(id)
	if err != nil {
		return err
	}
	if !snap.state.Over() {
		return sdk.Errorf(sdk.Conflict, "%s is still running", snap.meta.Name)
	}
	rec := s.recorder()
	rec.update(snap)
	defer s.runner.schedulePruning(rec, true)
	return errGone(snap.meta.Name, snap.record.Update(func(ledger *job.Ledger) error {
		ledger.Forgotten = true
		return nil
	}))
}
