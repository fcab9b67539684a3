package audit

import (
	"bytes"
	"maps"
	"slices"
	"sync"
	"time"
)

// Counts tallies finished calls. A refused call is neither Fenced nor Unsandboxed: nothing ran.
type Counts struct {
	Calls, Fenced, Unsandboxed, Refused, Errors int
}

// Day is the calls of one day in local time.
type Day struct {
	Date string // 2006-01-02
	Counts
}

// Summary is the calls of a period.
type Summary struct {
	Total Counts
	// Days has those with a call, oldest first.
	Days  []Day
	Tools map[string]Counts
	// Blocked counts the calls in which each thing was stopped.
	Blocked map[string]int
}

// Summarize reads the calls of today and the days-1 days before it.
func Summarize(stateDir string, days int) (Summary, error) {
	t := &Tally{Days: days}
	defer t.Close()
	return t.Summary(stateDir)
}

// A Tally summarizes the log again and again, reading only what is new. It is safe
// for concurrent use.
type Tally struct {
	// Days is the period: today, and Days-1 days before it.
	Days int

	mu     sync.Mutex
	since  time.Time
	reader *Reader
	sum    Summary
	dates  map[string]Counts
}

// Summary gives the calls of the period.
func (t *Tally) Summary(stateDir string) (Summary, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	year, month, day := time.Now().Date()
	if since := time.Date(year, month, day-t.Days+1, 0, 0, 0, 0, time.Local); !since.Equal(t.since) || t.reader.dir != stateDir {
		t.close()
		t.since, t.reader = since, &Reader{dir: stateDir, since: since}
		t.sum, t.dates = Summary{Tools: map[string]Counts{}, Blocked: map[string]int{}}, map[string]Counts{}
	}
	err := t.reader.catchUp(t.count)
	summary := Summary{Total: t.sum.Total, Tools: maps.Clone(t.sum.Tools), Blocked: maps.Clone(t.sum.Blocked)}
	for _, date := range slices.Sorted(maps.Keys(t.dates)) {
		summary.Days = append(summary.Days, Day{date, t.dates[date]})
	}
	return summary, err
}

func (t *Tally) count(line []byte) {
	if !bytes.Contains(line, []byte(`"result"`)) { // spares parsing the arguments of start records
		return
	}
	r, ok := parseRecord(line)
	if !ok || r.Phase != PhaseEnd || r.At.Before(t.since) {
		return
	}
	date := r.At.Local().Format(time.DateOnly)
	t.dates[date] = t.dates[date].plus(r)
	t.sum.Total = t.sum.Total.plus(r)
	t.sum.Tools[r.Tool] = t.sum.Tools[r.Tool].plus(r)
	for _, what := range r.Blocked {
		t.sum.Blocked[what]++
	}
}

// Close releases the log's file.
func (t *Tally) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.close()
}

func (t *Tally) close() {
	if t.reader != nil {
		_ = t.reader.Close() // it was only read
	}
}

func (c Counts) plus(end Record) Counts {
	c.Calls++
	switch {
	case end.Result == Refused:
		c.Refused++
	case end.How == Fenced:
		c.Fenced++
	case end.How == Unsandboxed:
		c.Unsandboxed++
	}
	if end.Result == Error {
		c.Errors++
	}
	return c
}
