package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/display"
	"github.com/paddock-mcp/paddock/plugins/shell/internal/tmux"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// sessions holds the session tools. All that must last is in Paddock's records
// and in tmux, so the plugin may be restarted at any time.
type sessions struct{ typed typedLog }

type startArgs struct {
	Name       string   `json:"name" pattern:"^[A-Za-z0-9_-]{1,40}$" jsonschema:"A new name"`
	Command    string   `json:"command,omitempty" jsonschema:"Command line to run first"`
	Cwd        string   `json:"cwd,omitempty" jsonschema:"Folder to start in"`
	WillChange []string `json:"will_change,omitempty" jsonschema:"As in run"`
	WaitS      *float64 `json:"wait_s" jsonschema:"Most seconds to wait; 10, or 1 with no command"`
	Until      string   `json:"until,omitempty" jsonschema:"Regex; stop waiting when output matches"`
	Lines      int      `json:"lines" default:"80" min:"1" max:"2000" jsonschema:"Lines to show"`
}

func (ss *sessions) start(ctx context.Context, c *sdk.Call, in startArgs) (sdk.Result, error) {
	usual := 10 * time.Second
	if strings.TrimSpace(in.Command) == "" {
		in.Command, usual = "", time.Second
	}
	w, err := newWait(c, in.WaitS, usual, in.Until)
	if err != nil {
		return sdk.Result{}, err
	}
	earlier, err := jobctl.List(ctx, c, in.Name)
	if err != nil {
		return sdk.Result{}, err
	}
	server, panes, err := findTmux(ctx, c, earlier)
	if err != nil {
		return sdk.Result{}, err
	}
	live := func(job jobctl.Job) bool {
		return paneOf(panes, job) != nil || !job.Terminal && job.State != jobctl.Ended
	}
	if activePane(panes, in.Name) != nil || slices.ContainsFunc(earlier, live) {
		return sdk.Result{}, errExists(in.Name)
	}

	terminal := jobctl.Terminal{Name: in.Name, Line: in.Command, Dir: in.Cwd, WillChange: in.WillChange}
	s, err := openTerminal(ctx, c, server, terminal, func(argv []string) (tmux.Pane, error) {
		return server.Start(ctx, in.Name, argv)
	})
	if err != nil {
		return sdk.Result{}, err
	}
	for _, job := range earlier {
		if job.State == jobctl.Ended {
			_ = jobctl.Forget(ctx, c, job.ID) // it would be pruned in time
		}
	}
	return ss.waitAndShow(ctx, s, w, selection{lines: in.Lines})
}

type sendArgs struct {
	Name  string   `json:"name" pattern:"^[A-Za-z0-9_-]{1,40}$" jsonschema:"The session"`
	Text  string   `json:"text,omitempty" jsonschema:"Typed literally"`
	Key   string   `json:"key,omitempty" jsonschema:"Enter Escape Tab BTab Space BSpace Up Down Left Right Home End PageUp PageDown F1..F12 C-a..C-z"`
	Enter bool     `json:"enter" default:"true" jsonschema:"Press Enter after text"`
	WaitS *float64 `json:"wait_s" jsonschema:"Most seconds to wait; 3"`
	Until string   `json:"until,omitempty" jsonschema:"Regex; stop waiting when new output matches"`
	Lines int      `json:"lines" default:"80" min:"1" max:"2000" jsonschema:"Lines to show"`
}

// input is the text and the keys that a call asks for.
func (in sendArgs) input() (tmux.Input, error) {
	input := tmux.Input{Text: strings.ReplaceAll(in.Text, "\r\n", "\n")}
	if in.Text != "" && in.Enter {
		input.Keys = append(input.Keys, tmux.Enter)
	}
	switch key, known := tmux.ParseKey(in.Key); {
	case known:
		input.Keys = append(input.Keys, key)
	case in.Key != "":
		return input, sdk.Errorf(sdk.InvalidArgument, "key %q is not one of %s", display.First(in.Key, 40), tmux.KeyNames).
			WithHint("give ordinary characters as text, with enter=false if need be")
	case in.Text == "":
		return input, sdk.Errorf(sdk.InvalidArgument, "give text, a key or both").WithHint("key=Enter presses Enter alone; session_read only looks")
	}
	return input, nil
}

func (ss *sessions) send(ctx context.Context, c *sdk.Call, in sendArgs) (sdk.Result, error) {
	input, err := in.input()
	if err != nil {
		return sdk.Result{}, err
	}
	w, err := newWait(c, in.WaitS, 3*time.Second, in.Until)
	if err != nil {
		return sdk.Result{}, err
	}
	s, err := findSession(ctx, c, in.Name)
	switch {
	case err != nil:
		return sdk.Result{}, err
	case !s.job.Terminal:
		return sdk.Result{}, sdk.Errorf(sdk.Unsupported, "%s is a job of run, which has no terminal to type into", in.Name).
			WithHint("session_stop ends it; session_start runs a command that takes input")
	case s.pane == nil:
		return sdk.Result{}, errEnded(in.Name)
	}
	// Text typed ahead of the first prompt is shown twice, and start-up files may eat it.
	if err := s.await(ctx, time.Until(w.end)/2, func() bool { return s.job.State != jobctl.ShellStarting }); err != nil {
		return sdk.Result{}, err
	}
	if err := ss.typeInto(ctx, s, input); err != nil {
		return sdk.Result{}, err
	}
	w.settle = w.until == nil
	return ss.waitAndShow(ctx, s, w, selection{lines: in.Lines})
}

type readArgs struct {
	Name    string   `json:"name" pattern:"^[A-Za-z0-9_-]{1,40}$" jsonschema:"The session, or a job: run-XXXX"`
	Lines   int      `json:"lines" default:"120" min:"1" max:"2000" jsonschema:"Lines to show"`
	WaitS   *float64 `json:"wait_s" jsonschema:"Most seconds to wait for until or the command's end; 0"`
	Until   string   `json:"until,omitempty" jsonschema:"Regex; stop waiting when new output matches"`
	OnlyNew bool     `json:"only_new,omitempty" jsonschema:"Only lines since the last look"`
	Offset  *int64   `json:"offset" min:"1" jsonschema:"Show from this line on"`
}

func (ss *sessions) read(ctx context.Context, c *sdk.Call, in readArgs) (sdk.Result, error) {
	w, err := newWait(c, in.WaitS, 0, in.Until)
	if err != nil {
		return sdk.Result{}, err
	}
	show := selection{lines: in.Lines, onlyNew: in.OnlyNew}
	if in.Offset != nil {
		if in.OnlyNew {
			return sdk.Result{}, sdk.Errorf(sdk.InvalidArgument, "give offset or only_new, not both")
		}
		show.from = *in.Offset
	}
	s, err := findSession(ctx, c, in.Name)
	if err != nil {
		return sdk.Result{}, err
	}
	return ss.waitAndShow(ctx, s, w, show)
}

func (ss *sessions) waitAndShow(ctx context.Context, s *session, w wait, show selection) (sdk.Result, error) {
	matched, err := w.run(ctx, s, &ss.typed)
	if err != nil {
		return sdk.Result{}, err
	}
	h, err := s.header(ctx)
	if err != nil {
		return sdk.Result{}, err
	}
	if w.until != nil && !matched {
		h.notef("until has not matched")
	}
	return s.view(ctx, h, show)
}

type stopArgs struct {
	Name string `json:"name" pattern:"^[A-Za-z0-9_-]{1,40}$" jsonschema:"The session or job"`
}

func (ss *sessions) stop(ctx context.Context, c *sdk.Call, in stopArgs) (sdk.Result, error) {
	s, err := findSession(ctx, c, in.Name)
	if err != nil {
		return sdk.Result{}, err
	}
	if s.job, err = jobctl.Stop(ctx, c, s.job.ID); err != nil {
		return sdk.Result{}, err
	}
	if s.pane != nil {
		if err := s.tmux.Kill(ctx, *s.pane); err != nil {
			return sdk.Result{}, tmuxError(err, in.Name)
		}
	}
	h, err := s.header(ctx)
	if err != nil {
		return sdk.Result{}, err
	}
	last, err := s.lastLines(ctx, selection{lines: 40})
	if err != nil {
		return sdk.Result{}, err
	}
	ss.typed.forget(s.job.ID)
	return h.over(display.Last(last.text, s.room(h))), jobctl.Forget(ctx, c, s.job.ID)
}

func (ss *sessions) list(ctx context.Context, c *sdk.Call, _ struct{}) (string, error) {
	jobs, err := jobctl.List(ctx, c, "")
	if err != nil {
		return "", err
	}
	server, panes, err := findTmux(ctx, c, jobs)
	if err != nil && server.Program != "" { // with no tmux there are still jobs
		return "", err
	}
	var rows []string
	listed := map[string]bool{}
	for _, job := range jobs {
		pane := paneOf(panes, job)
		switch {
		case pane != nil:
			listed[pane.Session] = true
		case job.State == jobctl.Starting && activePane(panes, job.Name) != nil:
			listed[job.Name] = true
		case job.Terminal || job.State == jobctl.Ended:
			continue
		}
		rows = append(rows, listRow(job))
	}
	for _, pane := range panes {
		if !listed[pane.Session] {
			listed[pane.Session] = true
			rows = append(rows, display.OneLine(pane.Session)+" (unsandboxed): not started by Paddock")
		}
	}
	if len(rows) == 0 {
		return "no sessions", nil
	}
	return strings.Join(rows, "\n"), nil
}

// listRow describes a job in one line.
func listRow(job jobctl.Job) string {
	row := fmt.Sprintf("%s (%s): %s", job.Name, confinement(job), state(job))
	if len(job.Processes) > 0 {
		row += fmt.Sprint("; pid ", job.Processes[0].PID)
	}
	listed := map[int]bool{} // workers share their server's ports
	for _, process := range job.Processes {
		for _, port := range process.Ports {
			if !listed[port] {
				row += fmt.Sprintf("; listens on port %d (pid %d)", port, process.PID)
			}
			listed[port] = true
		}
	}
	if job.Dir != "" {
		row += "; cwd " + job.Dir
	}
	if job.Command != "" {
		row += "; $ " + job.Command
	}
	return display.OneLine(row)
}
