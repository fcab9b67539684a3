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

// tidy counts the records that have just been kept, and prunes in the background
// when that is due.
func (r *Runner) tidy(b books, kept int) {
	const batch = 3
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.kept += kept; !r.closed && (r.kept >= batch || time.Since(r.prunedAt) > time.Minute) {
		r.kept, r.prunedAt = 0, time.Now()
		r.background.Go(func() { b.prune(time.Now()) })
	}
}

// prune removes the oldest records of ended jobs, once their outcome is in the
// books. On the way it ends what any dead launcher left behind.
func (b books) prune(now time.Time) {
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
		const inUse = 10 * time.Second // the call that ran it may still be reading it
		age := now.Sub(e.state.Ended)
		if age > inUse || e.meta.Terminal {
			b.update(e)
		}
		if !e.ledger.Forgotten {
			count, size = count+1, size+min(e.size, spoolBytes)+min(e.stderrSize, spoolBytes)
		}
		if age > keepFor || age > inUse && (e.ledger.Forgotten || count > keepRecords || count > 1 && size > keepBytes) {
			_ = e.record.Remove() // the next pruning tries again
		}
	}
}
