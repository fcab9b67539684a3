package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/display"
	"github.com/paddock-mcp/paddock/plugins/shell/internal/tmux"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

const (
	maxLines = 2000
	// longestPrompt is how far back the start of an unfinished line is looked for.
	longestPrompt = 4 << 10
)

// A selection is the part of a job's output that a call asks to see: its last
// lines, unless it says otherwise.
type selection struct {
	lines   int
	onlyNew bool
	from    int64 // a line's number
}

// An excerpt is rendered output, and its place in the whole.
type excerpt struct {
	text        string
	first, last int64 // the numbers of its lines
	total       int64
	end         int64 // the offset that follows it
	skipped     bool  // lines before it, which the selection covered
	garbled     bool  // some of it is not UTF-8
}

func confinement(job jobctl.Job) string {
	if job.Unsandboxed != "" {
		return "unsandboxed"
	}
	return "fenced"
}

func state(job jobctl.Job) string {
	switch {
	case job.State == jobctl.Ended && job.TimedOut:
		return "timed out"
	case job.State == jobctl.Ended && job.Exit == nil:
		return "stopped"
	case job.State == jobctl.Ended:
		return "ended"
	case job.State == jobctl.Lingering && job.Terminal:
		return "exited; background processes remain"
	case job.State == jobctl.Lingering:
		return "exited; background processes go on " + deadline(job)
	case !job.Terminal:
		return fmt.Sprintf("running for %.0f s, %s", job.Elapsed.Seconds(), deadline(job))
	}
	now := string(job.State)
	if job.State == jobctl.AtPrompt {
		now = "shell at its prompt"
	}
	if job.Exit != nil {
		return "first command finished; " + now
	}
	return now
}

func attachCommand(name string) string {
	if strings.HasPrefix(name, "-") {
		return "paddock attach -- " + name
	}
	return "paddock attach " + name
}

// header starts a view. It takes the job's notes, so the view must be shown.
func (s *session) header(ctx context.Context) (header, error) {
	job := s.job
	h := header{fmt.Sprintf("session %s (%s): %s", job.Name, confinement(job), state(job))}
	if job.State != jobctl.Ended {
		h = append(h, "watch: "+attachCommand(job.Name))
	}
	if job.Unsandboxed != "" {
		h.notef("outside the sandbox: %s", display.OneLine(job.Unsandboxed))
	}
	if job.Exit != nil {
		h.notef("exit %d", *job.Exit)
	}
	notes, err := jobctl.Notes(ctx, s.c, job.ID)
	return append(h, notes...), err
}

// view completes a reply with the selected output, and moves the bookmark past it.
func (s *session) view(ctx context.Context, h header, show selection) (sdk.Result, error) {
	text, end, err := s.selected(ctx, &h, show)
	if err != nil {
		return sdk.Result{}, err
	}
	return h.over(text), s.markSeen(ctx, end)
}

// markSeen stores that the job has been shown as it is now, with its output up to end.
func (s *session) markSeen(ctx context.Context, end int64) error {
	s.seen.Version, s.seen.Offset, s.seen.Exit = 1, max(s.seen.Offset, end), s.job.Exit != nil
	if s.job.State == jobctl.AtPrompt {
		s.seen.Entered = s.job.Entered
	}
	mark, err := json.Marshal(s.seen)
	if err == nil && !bytes.Equal(mark, s.job.Bookmark) {
		err = jobctl.SetBookmark(ctx, s.c, s.job.ID, mark)
	}
	if errors.Is(err, sdk.NotFound) {
		return nil // another call has stopped it
	}
	return err
}

// selected gives the text for a view and the offset that it reaches, and notes
// what it leaves out.
func (s *session) selected(ctx context.Context, h *header, show selection) (text string, end int64, err error) {
	rest := s.seen.Rest
	s.seen.Rest = position{}
	switch {
	case show.from > 0:
		return s.page(ctx, h, position{Line: show.from}, show.lines)
	case show.onlyNew && rest.Offset > 0:
		return s.page(ctx, h, rest, show.lines)
	}
	if s.pane != nil && s.job.State != jobctl.Ended {
		// tmux knows best what is on the screen, but not what is new there.
		screen, err := s.tmux.Capture(ctx, *s.pane, 2*show.lines+200)
		switch {
		case errors.Is(err, tmux.ErrGone):
		case err != nil:
			return "", 0, tmuxError(err, s.job.Name)
		case screen.Alternate && (!show.onlyNew || s.job.Size > s.seen.Offset):
			h.notef("full screen; cursor at row %d, column %d", screen.Row, screen.Column)
			fallthrough
		case !show.onlyNew:
			lines := screen.Lines[max(0, len(screen.Lines)-show.lines):]
			return s.keepEnd(h, strings.Join(lines, "\n"), 1), s.job.Size, nil
		}
	}
	last, err := s.lastLines(ctx, show)
	switch {
	case show.onlyNew && last.text == "":
		h.notef("no new output")
	case last.skipped:
		h.notef("lines %d-%d of %d; offset shows earlier ones", last.first, last.last, last.total)
	}
	if last.garbled {
		h.noteGarbled()
	}
	return s.keepEnd(h, last.text, last.first), last.end, err
}

// room is how many characters fit below a view's header. No character takes more
// than six bytes of JSON.
func (s *session) room(h header) int { return min(h.room(s.c), mostBytes/6) }

// keepEnd fits text, which starts at the given line, below the header.
func (s *session) keepEnd(h *header, text string, line int64) string {
	kept := display.Last(text, s.room(*h))
	if cut := len(text) - len(kept); cut > 0 {
		h.notef("cut %d bytes; session_read name=%s offset=%d", cut, s.job.Name, line)
	}
	return kept
}

// lastLines renders the end of the job's output.
func (s *session) lastLines(ctx context.Context, show selection) (excerpt, error) {
	from, seen := s.job.Size-endSize, int64(0)
	if show.onlyNew {
		seen = s.seen.Offset
		from = max(from, seen-longestPrompt)
	}
	out, err := s.output(ctx, from, s.job.Size)
	if err != nil {
		return excerpt{}, err
	}
	raw := out.Data
	e := excerpt{end: out.Offset + int64(len(raw)), total: out.Newlines, skipped: out.Offset > seen}
	// A line that was shown unfinished is shown again whole, if it has changed.
	if old := int(min(seen-out.Offset, int64(len(raw)))); old > 0 {
		start := bytes.LastIndexByte(raw[:old], '\n') + 1
		shown := display.Text(raw[start:old], s.width())
		if raw = raw[start:]; display.Text(raw, s.width()) == shown {
			return e, nil
		}
	}
	if len(raw) > 0 && raw[len(raw)-1] != '\n' {
		e.total++
	}
	start, count := len(raw), int64(0)
	for ; start > 0 && count < int64(show.lines); count++ {
		start = bytes.LastIndexByte(raw[:start-1], '\n') + 1
	}
	e.text, e.skipped = display.Text(raw[start:], s.width()), e.skipped || start > 0
	e.garbled = display.Garbled(raw[start:])
	e.first, e.last = max(1, e.total-count+1), e.total
	return e, nil
}
