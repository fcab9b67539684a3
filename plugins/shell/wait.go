package main

import (
	"bytes"
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/display"
	"github.com/paddock-mcp/paddock/plugins/shell/internal/until"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

const (
	// Output has settled when it rests this long at what may be a prompt, or
	// the longer time after a whole line, where more is likely to come.
	settledAtPrompt = 300 * time.Millisecond
	settled         = 1500 * time.Millisecond

	// pace is the least time between two looks at a busy job.
	pace = 10 * time.Millisecond
)

// A wait is the condition on which a call goes on to its reply.
type wait struct {
	end    time.Time
	until  *regexp.Regexp
	settle bool // also end when the output has settled
}

func newWait(c *sdk.Call, seconds *float64, usual time.Duration, pattern string) (wait, error) {
	most := c.Limits().Wait
	limit := min(usual, most)
	if seconds != nil {
		if limit = duration(*seconds); *seconds < 0 || limit > most {
			return wait{}, sdk.Errorf(sdk.InvalidArgument, "wait_s must be from 0 to %s", inSeconds(most)).
				WithHint("to wait longer, follow with session_read")
		}
	}
	w := wait{end: time.Now().Add(limit)}
	if pattern == "" {
		return w, nil
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return wait{}, sdk.Errorf(sdk.InvalidArgument, "until is not a valid regex: %v", err).
			WithHint(`the syntax is RE2, with no look-around; put \ before ( [ . * + ? to match them as text`)
	}
	var err error
	w.until, err = regexp.Compile("(?m)" + pattern)
	return w, err
}

// run waits, keeping s.job up to date, and reports whether until matched.
func (w wait) run(ctx context.Context, s *session, typed *typedLog) (matched bool, err error) {
	defer progress(s.c, "waiting")()
	scan := newScanner(s, typed)
	quietSince := time.Now()
	for {
		looked := time.Now()
		if w.until != nil {
			if matched, err = scan.match(ctx, w); matched || err != nil {
				return matched, err
			}
		}
		end := w.end
		if w.settle {
			rest, err := s.restNeeded(ctx)
			if err != nil {
				return false, err
			}
			if at := quietSince.Add(rest); at.Before(end) {
				end = at
			}
		}
		if w.finished(s) || !time.Now().Before(end) {
			return false, nil
		}
		revision := s.job.Revision
		time.Sleep(time.Until(looked.Add(pace)))
		if err := s.refresh(ctx, time.Until(end)); err != nil {
			return false, err
		}
		if s.job.Revision != revision {
			quietSince = time.Now()
		}
	}
}

// finished reports whether the job's command, or one that was typed, has ended
// since the last look, or whether there is nothing left to wait for.
func (w wait) finished(s *session) bool {
	switch job := s.job; {
	case job.State == jobctl.Ended, job.Exit != nil && !s.seen.Exit:
		return true
	case job.State == jobctl.AtPrompt:
		return job.Entered > s.seen.Entered || w.until == nil && !w.settle
	}
	return false
}

// restNeeded is how long the output must rest to count as settled.
func (s *session) restNeeded(ctx context.Context) (time.Duration, error) {
	const enough = 2 << 10
	out, err := s.output(ctx, s.job.Size-enough, s.job.Size)
	text := display.Text(out.Data, s.width())
	if s.pane.Alternate || strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:]) != "" {
		return settledAtPrompt, err
	}
	return settled, err
}

// output reads the job's output between two offsets.
func (s *session) output(ctx context.Context, from, to int64) (jobctl.Output, error) {
	from = max(0, from)
	return jobctl.ReadOutput(ctx, s.c, jobctl.OutputRequest{ID: s.job.ID, Offset: from, Limit: int(to - from)})
}

// A scanner looks for a match in a window that slides along the output.
type scanner struct {
	s       *session
	typed   *typedLog
	from    int64 // the window's start
	scanned int64
}

const (
	overlap    = 64 << 10 // how far back a match, or the typing of an echo, may begin
	windowStep = 1 << 20
)

func newScanner(s *session, typed *typedLog) *scanner {
	from := s.seen.Offset
	if recent := typed.since(s.job.ID, from-overlap); len(recent) > 0 {
		from = min(from, recent[0].At)
	}
	return &scanner{s: s, typed: typed, from: max(0, from-longestPrompt), scanned: s.seen.Offset}
}

// match scans the output that has come since it was last called.
func (sc *scanner) match(ctx context.Context, w wait) (bool, error) {
	const overtime = 3 * time.Second // for output that was there before a short wait
	s := sc.s
	for sc.scanned < s.job.Size && time.Since(w.end) < overtime {
		out, err := s.output(ctx, sc.from, min(sc.scanned+windowStep, s.job.Size))
		if err != nil {
			return false, err
		}
		window := until.Window{Raw: out.Data, Offset: out.Offset, Width: s.width(), Seen: s.seen.Offset, Typed: sc.typed.since(s.job.ID, out.Offset)}
		if window.Match(w.until) {
			return true, nil
		}
		end := out.Offset + int64(len(out.Data))
		if end <= sc.scanned {
			sc.from, sc.scanned = end, end // what follows was not kept, and the next read skips it
			continue
		}
		sc.from, sc.scanned = out.Offset+int64(slide(window)), end
	}
	return false, nil
}

// slide gives how much of a window's start is no longer needed.
func slide(w until.Window) int {
	keep := overlap
	for _, typed := range w.Typed {
		keep = min(keep+2*len(typed.Text), windowStep)
	}
	drop := len(w.Raw) - keep
	if drop < overlap {
		return 0
	}
	return drop + bytes.IndexByte(w.Raw[drop:], '\n') + 1
}
