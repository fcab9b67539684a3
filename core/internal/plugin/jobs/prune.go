package jobs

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

// schedulePruning prunes in the background: now, if that has not been done lately, and again
// once a record that has just been kept can be judged.
func (r *Runner) schedulePruning(rec recorder, kept bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.prunedAt) > time.Minute {
		r.startPruning(rec)
	}
	if kept && r.pruneLater == nil {
		r.pruneLater = time.AfterFunc(inUse, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.pruneLater = nil
			r.startPruning(rec)
		})
	}
}

// startPruning needs r.mu to be held.
func (r *Runner) startPruning(rec recorder) {
	if r.closed {
		return
	}
	r.prunedAt = time.Now()
	r.background.Go(func() {
		if spared := rec.prune(time.Now()); spared {
			r.schedulePruning(rec, true)
		}
	})
}

// prune removes the oldest records of ended jobs, once their outcome has been
// recorded. On the way it ends what any dead launcher left behind. It reports whether
// it spared any only because they may be in use.
func (rec recorder) prune(now time.Time) (spared bool) {
	records, err := job.List(jobsFolder(rec.stateDir))
	if err != nil {
		rec.log.Warn("cannot prune the jobs' records", "error", err)
	}
	if rec.git != nil {
		rec.git.Sweep(records)
	}
	var ended []*snapshot
	for _, record := range records {
		snap, err := load(record)
		switch {
		case errors.Is(err, job.ErrNewer):
		case err != nil:
			// A crash left it half made or half removed.
			if info, err := os.Stat(string(record)); err == nil && now.Sub(info.ModTime()) > startLimit && !record.Attended() {
				_ = record.Remove() // the next pruning tries again
			}
		case snap.state.Over():
			ended = append(ended, snap)
		}
	}

	slices.SortFunc(ended, func(a, b *snapshot) int { return b.state.Ended.Compare(a.state.Ended) })
	var count, size int64
	for _, snap := range ended {
		age := now.Sub(snap.state.Ended)
		if age > inUse || snap.meta.Terminal {
			rec.update(snap)
		}
		if !snap.ledger.Forgotten {
			count, size = count+1, size+min(snap.size, spoolBytes)+min(snap.stderrSize, spoolBytes)
		}
		switch surplus := snap.ledger.Forgotten || age > keepFor || count > keepRecords || count > 1 && size > keepBytes; {
		case surplus && age > inUse:
			_ = snap.record.Remove() // the next pruning tries again
		case surplus:
			spared = true
		}
	}
	return spared
}
