package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/display"
	"github.com/paddock-mcp/paddock/plugins/shell/internal/tmux"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// A session is a terminal or a command's job, for the length of one call.
type session struct {
	c    *sdk.Call
	job  jobctl.Job
	seen bookmark

	tmux tmux.Server
	pane *tmux.Pane // nil for a command's job, and once the pane has closed
}

// A bookmark is how much of a job has been shown. Paddock keeps it with the job,
// so it holds across servers.
type bookmark struct {
	Version int   `json:"v"`
	Offset  int64 `json:"offset"`
	Exit    bool  `json:"exit"`    // the end of the job's command
	Entered int   `json:"entered"` // the job's count, at the last prompt shown
	// Rest is set if the last look stopped inside a line too long for one reply.
	Rest position `json:"rest,omitzero"`
}

// A position is an offset in the output, and the number of the line that holds it.
type position struct {
	Offset int64 `json:"offset"`
	Line   int64 `json:"line"`
}

func newSession(c *sdk.Call, job jobctl.Job) *session {
	s := &session{c: c, job: job}
	if json.Unmarshal(job.Bookmark, &s.seen) != nil {
		s.seen = bookmark{} // everything is new
	}
	return s
}

// width is that of the terminal which the job's output was meant for.
func (s *session) width() int {
	switch {
	case s.pane != nil:
		return s.pane.Width
	case s.job.Terminal:
		return tmux.Width
	}
	return display.Pipe
}

// refresh waits up to limit for the job to change.
func (s *session) refresh(ctx context.Context, limit time.Duration) error {
	job, err := jobctl.Wait(ctx, s.c, s.job, limit)
	if err == nil {
		s.job = job
	}
	return err
}

// await waits up to limit for a condition on the job, or for its end.
func (s *session) await(ctx context.Context, limit time.Duration, holds func() bool) error {
	for end := time.Now().Add(limit); !holds() && s.job.State != jobctl.Ended && time.Now().Before(end); {
		if err := s.refresh(ctx, time.Until(end)); err != nil {
			return err
		}
	}
	return nil
}

// awaitStart waits until the launcher has taken over the pane. Text typed before
// that would meet the pane's own line editing.
func (s *session) awaitStart(ctx context.Context) error {
	err := s.await(ctx, 8*time.Second, func() bool { return s.job.State != jobctl.Starting })
	if err == nil && s.job.State == jobctl.Starting {
		return sdk.Errorf(sdk.Unavailable, "session %s did not start", s.job.Name).WithHint("the user can run `paddock doctor`")
	}
	return err
}

// openTerminal prepares a terminal, has start run its program in tmux, and waits
// until that has taken over. A failure leaves no record.
func openTerminal(ctx context.Context, c *sdk.Call, server tmux.Server, t jobctl.Terminal, start func(argv []string) (tmux.Pane, error)) (*session, error) {
	prepared, err := jobctl.NewTerminal(ctx, c, t)
	if err != nil {
		return nil, err
	}
	s := newSession(c, prepared.Job)
	pane, err := start(prepared.Argv)
	if err = tmuxError(err, t.Name); err == nil {
		s.tmux, s.pane = server, &pane
		err = s.awaitStart(ctx)
	}
	if err != nil {
		ctx = context.WithoutCancel(ctx)
		if _, stopErr := jobctl.Stop(ctx, c, s.job.ID); stopErr == nil {
			_ = jobctl.Forget(ctx, c, s.job.ID) // the first error says more
		}
		return nil, err
	}
	return s, nil
}

// findTmux locates Paddock's tmux server, and lists its panes. A pane outlasts its
// job by a moment, in which it would pass for a stranger's, so those of the given
// jobs that have ended get time to close.
func findTmux(ctx context.Context, c *sdk.Call, jobs []jobctl.Job) (tmux.Server, []tmux.Pane, error) {
	settings := struct {
		Tmux   string `json:"tmux"`
		Socket string `json:"tmux_socket"`
	}{"tmux", "paddock"}
	if err := c.Settings(&settings); err != nil {
		return tmux.Server{}, nil, err
	}
	program, err := c.FindProgram(ctx, settings.Tmux)
	if err != nil {
		install := "its package manager (`sudo apt install tmux`)"
		if sdk.OS == "darwin" {
			install = "`brew install tmux`"
		}
		return tmux.Server{}, nil, sdk.Errorf(sdk.Unavailable, "sessions need tmux 3.2 or later: %v", err).
			WithHint("the user can install it with %s, or set tmux under [plugins.shell]; run works without it", install)
	}
	server := tmux.Server{Program: program, Socket: settings.Socket}
	for end := time.Now().Add(2 * time.Second); ; time.Sleep(pace) {
		panes, err := server.Panes(ctx)
		if !anyClosing(panes, jobs) || time.Now().After(end) {
			return server, panes, tmuxError(err, "")
		}
	}
}

// anyClosing reports whether a pane is left of a terminal that has ended. A pane
// that was only followed does not close with its job.
func anyClosing(panes []tmux.Pane, jobs []jobctl.Job) bool {
	return slices.ContainsFunc(jobs, func(job jobctl.Job) bool {
		followed := job.Dir == ""
		return job.State == jobctl.Ended && !followed && slices.ContainsFunc(panes, func(p tmux.Pane) bool { return p.PID == job.PID })
	})
}

// tmuxError gives a failure of tmux, concerning the named session, its code.
func tmuxError(err error, name string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, tmux.ErrExists):
		return errExists(name)
	case errors.Is(err, tmux.ErrGone):
		return errEnded(name)
	}
	return sdk.Errorf(sdk.Unavailable, "%v", err).WithHint("sessions need tmux 3.2 or later; the user can run `paddock doctor`")
}

func errExists(name string) error {
	return sdk.Errorf(sdk.AlreadyExists, "there is already a session %s", name).
		WithHint("use it with session_send, end it with session_stop, or choose another name")
}

func errEnded(name string) error {
	return sdk.Errorf(sdk.NotFound, "session %s has ended", name).
		WithHint("session_read shows its last output; session_start makes a new one")
}

// findSession looks for a live session, then for a live job, and then for the
// latest of either that has ended.
func findSession(ctx context.Context, c *sdk.Call, name string) (*session, error) {
	jobs, err := jobctl.List(ctx, c, name)
	if err != nil {
		return nil, err
	}
	slices.Reverse(jobs)
	if len(jobs) > 0 && !jobs[0].Terminal && jobs[0].State != jobctl.Ended {
		return newSession(c, jobs[0]), nil
	}
	server, panes, noTmux := findTmux(ctx, c, jobs)
	for _, job := range jobs {
		s := newSession(c, job)
		if job.State == jobctl.Starting && activePane(panes, name) != nil {
			if err := s.awaitStart(ctx); err != nil { // another call is starting it
				return nil, err
			}
		}
		if s.tmux, s.pane = server, paneOf(panes, s.job); s.pane != nil {
			return s, nil
		}
	}
	switch pane := activePane(panes, name); {
	case pane != nil:
		return follow(ctx, c, server, pane)
	case len(jobs) > 0:
		return newSession(c, jobs[0]), nil
	case noTmux != nil && !strings.HasPrefix(name, "run-"):
		return nil, noTmux
	}
	return nil, sdk.Errorf(sdk.NotFound, "there is no session or job %s", name).WithHint("session_list shows those there are")
}

// paneOf finds a job's pane by the process in it, which a session's name cannot
// stand in for: anyone can make another of that name.
func paneOf(panes []tmux.Pane, job jobctl.Job) *tmux.Pane {
	return firstPane(panes, func(p tmux.Pane) bool { return job.Terminal && job.State != jobctl.Ended && p.PID == job.PID })
}

func activePane(panes []tmux.Pane, name string) *tmux.Pane {
	return firstPane(panes, func(p tmux.Pane) bool { return p.Session == name && p.Active })
}

func firstPane(panes []tmux.Pane, wanted func(tmux.Pane) bool) *tmux.Pane {
	if i := slices.IndexFunc(panes, wanted); i >= 0 {
		return &panes[i]
	}
	return nil
}

// follow gives a session that Paddock did not start a job, so that it can be
// treated like any other.
func follow(ctx context.Context, c *sdk.Call, server tmux.Server, pane *tmux.Pane) (*session, error) {
	screen, err := server.Capture(ctx, *pane, maxLines)
	if err != nil {
		return nil, tmuxError(err, pane.Session)
	}
	terminal := jobctl.Terminal{Name: pane.Session, Follow: pane.PID, Shown: strings.Join(screen.Lines, "\r\n")}
	return openTerminal(ctx, c, server, terminal, func(argv []string) (tmux.Pane, error) {
		return *pane, server.Pipe(ctx, *pane, argv)
	})
}
