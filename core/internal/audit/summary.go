package audit

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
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

// Daily counts the calls of today and the days-1 days before it.
func Daily(stateDir string, days int) ([]Day, error) {
	summary, err := Summarize(stateDir, days)
	return summary.Days, err
}

// Summarize reads the calls of today and the days-1 days before it.
func Summarize(stateDir string, days int) (Summary, error) {
	year, month, day := time.Now().Date()
	since := time.Date(year, month, day-days+1, 0, 0, 0, 0, time.Local)
	all, err := openSegments(stateDir)
	if err != nil {
		return Summary{}, err
	}
	defer all.close()

	summary, dates := Summary{Tools: map[string]Counts{}, Blocked: map[string]int{}}, map[string]Counts{}
	count := func(line []byte) {
		if !bytes.Contains(line, []byte(`"result"`)) { // spares parsing the arguments of start records
			return
		}
		r, ok := parseRecord(line)
		if !ok || r.Phase != PhaseEnd || r.At.Before(since) {
			return
		}
		date := r.At.Local().Format(time.DateOnly)
		dates[date] = dates[date].plus(r)
		summary.Total = summary.Total.plus(r)
		summary.Tools[r.Tool] = summary.Tools[r.Tool].plus(r)
		for _, what := range r.Blocked {
			summary.Blocked[what]++
		}
	}
	for _, s := range all {
		if !s.info.ModTime().Before(since) {
			err = cmp.Or(err, s.lines(count))
		}
	}
	for _, date := range slices.Sorted(maps.Keys(dates)) {
		summary.Days = append(summary.Days, Day{date, dates[date]})
	}
	return summary, err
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
