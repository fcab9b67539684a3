package command

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence/setup"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/sdk"
)

const maxBookmark = 1 << 20

// ValidName reports whether name may be a job's, and so part of a path.
func ValidName(name string) bool {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	return name != "" && len(name) <= 40 && strings.Trim(name, allowed) == ""
}

// locate finds the folder of the job with an id that a plugin gave.
func (s *service) locate(id string) (job.Record, error) {
	if name, random, _ := strings.Cut(id, "."); !ValidName(name) || !ValidName(random) {
		return "", sdk.Errorf(sdk.NotFound, "there is no job with the id %q", id)
	}
	return job.Record(filepath.Join(jobsFolder(s.call.Config.StateDir), id)), nil
}

// find loads a job, and the fence against which it is judged.
func (s *service) find(ctx context.Context, id string) (*entry, *setup.Ready, error) {
	record, err := s.locate(id)
	if err != nil {
		return nil, nil, err
	}
	fence, err := s.call.Fence(ctx)
	if err != nil {
		return nil, nil, err
	}
	e, err := load(record)
	return e, fence, errGone(record.Name(), err)
}

func (s *service) Jobs(ctx context.Context, name string) ([]sdk.Job, error) {
	fence, err := s.call.Fence(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := loadAll(s.call.Config.StateDir, name)
	b, fingerprint := s.books(fence), fence.Fingerprint()
	var jobs []sdk.Job
	for _, e := range entries {
		if e.meta.Terminal {
			b.update(e) // no server is told when a session ends
		}
		if e.state.Failure == nil {
			jobs = append(jobs, e.job(fingerprint))
		}
	}
	return jobs, err
}

func (s *service) WaitJob(ctx context.Context, id string, revision int64, limit time.Duration) (sdk.Job, error) {
	e, fence, err := s.await(ctx, id, limit, func(e *entry) bool { return e.revision() != revision })
	if err != nil {
		return sdk.Job{}, err
	}
	return e.job(fence.Fingerprint()), e.failure()
}

// await loads a job once a condition holds for it, it has ended, or limit has passed.
func (s *service) await(ctx context.Context, id string, limit time.Duration, holds func(*entry) bool) (*entry, *setup.Ready, error) {
	end := time.Now().Add(limit)
	var changes *subscription
	for {
		e, fence, err := s.find(ctx, id)
		if err != nil || holds(e) || e.state.Over() || !time.Now().Before(end) {
			return e, fence, err
		}
		if changes == nil {
			changes = s.changes.subscribe(e.record.Path(job.EventsFile), e.record.Path(job.OutputFile))
			defer changes.cancel()
			continue // it may have changed before the subscription
		}
		if err := changes.wait(ctx, time.Until(end)); err != nil {
			return nil, nil, err
		}
	}
}

func (s *service) ReadOutput(_ context.Context, r sdk.OutputRequest) (sdk.Output, error) {
	record, err := s.locate(r.ID)
	if err != nil {
		return sdk.Output{}, err
	}
	if _, err := record.Meta(); err != nil {
		return sdk.Output{}, errGone(record.Name(), err)
	}
	return (&entry{record: record}).readOutput(r)
}

func (s *service) JobNotes(ctx context.Context, id string) (notes []string, err error) {
	e, fence, err := s.find(ctx, id)
	if err != nil {
		return nil, err
	}
	s.call.NoteHow(how(e.unsandboxed(fence.Fingerprint())))
	err = e.record.Update(func(ledger *job.Ledger) error {
		notes = s.tell(ctx, s.books(fence), e, ledger)
		return nil
	})
	return notes, errGone(e.meta.Name, err)
}

func (s *service) SetBookmark(_ context.Context, id string, bookmark []byte) error {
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

func (s *service) StopJob(ctx context.Context, id string) (sdk.Job, error) {
	const patience = 8 * time.Second // more than a launcher takes to give up on a process
	if err := s.mayAct(); err != nil {
		return sdk.Job{}, err
	}
	e, _, err := s.find(ctx, id)
	if err != nil {
		return sdk.Job{}, err
	}
	// A launcher attends a record before it claims it, so one of the two succeeds.
	if !e.state.Over() && (e.record.Claim() == nil || !e.record.Stop()) {
		abandon(e.record, "it was stopped before it began", false)
	}
	e, fence, err := s.await(ctx, id, patience, func(*entry) bool { return false })
	if err != nil {
		return sdk.Job{}, err
	}
	if !e.state.Over() {
		return sdk.Job{}, sdk.Errorf(sdk.ActionUnverified, "%s was told to stop, but still runs", e.meta.Name).
			WithHint("try again in a moment")
	}
	return e.job(fence.Fingerprint()), nil
}

func (s *service) ForgetJob(ctx context.Context, id string) error {
	if err := s.mayAct(); err != nil {
		return err
	}
	e, fence, err := s.find(ctx, id)
	if err != nil {
		return err
	}
	if !e.state.Over() {
		return sdk.Errorf(sdk.Conflict, "%s is still running", e.meta.Name)
	}
	b := s.books(fence)
	b.update(e)
	defer s.tidy(b, true)
	return errGone(e.meta.Name, e.record.Update(func(ledger *job.Ledger) error {
		ledger.Forgotten = true
		return nil
	}))
}
