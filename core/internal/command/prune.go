package command

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
)

// How many records of ended jobs are kept, for how long, and with how much output.
// The newest is kept whatever its size.
const (
	keepRecords = 40
	keepFor     = 7 * 24 * time.Hour
	keepBytes   = 200 << 20
	spoolBytes  = 65 << 20 // the most that one stream takes
)

// inUse is how long an ended job's record is safe from pruning, since the call
// that ran it may still be reading it.
const inUse = 10 * time.Second

// tidy prunes in the background: now, if that has not been done lately, and again
// once a record that has just been kept can be judged.
func (r *Runner) tidy(b books, kept bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.prunedAt) > time.Minute {
		r.startPruning(b)
	}
	if kept && r.pruneLater == nil {
		r.pruneLater = time.AfterFunc(inUse, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.pruneLater = nil
			r.startPruning(b)
		})
	}
}

// startPruning needs r.mu to be held.
func (r *Runner) startPruning(b books) {
	if r.closed {
		return
	}
	r.prunedAt = time.Now()
	r.background.Go(func() {
		if spared := b.prune(time.Now()); spared {
			r.tidy(b, true)
		}
	})
}

// prune removes the oldest records of ended jobs, once their outcome is in the
// books. On the way it ends what any dead launcher left behind. It reports whether
// it spared any only because they may be in use.
func (b books) prune(now time.Time) (spared bool) {
	records, err := job.List(jobsFolder(b.stateDir))
	if err != nil {
		b.log.Warn("cannot prune the jobs' records", "error", err)
	}
	var ended []*entry
	for _, record := range records {
		e, err := load(record)
		switch {
		case errors.Is(err, job.ErrNewer):
		case err != nil:
			// A crash left it half made or half removed.
			if info, err := os.Stat(string(record)); err == nil && now.Sub(info.ModTime()) > startLimit && !record.Attended() {
				_ = record.Remove() // the next pruning tries again
			}
		case e.state.Over():
			ended = append(ended, e)
		}
	}

	slices.SortFunc(ended, func(a, b *entry) int { return b.state.Ended.Compare(a.state.Ended) })
	var count, size int64
	for _, e := range ended {
		age := now.Sub(e.state.Ended)
		if age > inUse || e.meta.Terminal {
			b.update(e)
		}
		if !e.ledger.Forgotten {
			count, size = count+1, size+min(e.size, spoolBytes)+min(e.stderrSize, spoolBytes)
		}
		switch surplus := e.ledger.Forgotten || age > keepFor || count > keepRecords || count > 1 && size > keepBytes; {
		case surplus && age > inUse:
			_ = e.record.Remove() // the next pruning tries again
		case surplus:
			spared = true
		}
	}
	return spared
}
