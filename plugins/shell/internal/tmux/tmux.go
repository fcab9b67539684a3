// Package tmux drives Paddock's own tmux server.
//
// tmux interprets its arguments: it expands formats, runs #(…), and splits at a
// final semicolon. So no caller's text is ever one of them. Sessions have
// checked names, panes are addressed by id, and typed text goes through a buffer.
package tmux

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The size of a session's window, until someone attaches.
const (
	Width  = 200
	height = 50
)

// The failures that callers tell apart.
var (
	ErrExists   = errors.New("the session exists")
	ErrGone     = errors.New("the pane has closed")
	errNoServer = fmt.Errorf("no tmux server: %w", ErrGone)
)

// A Server is the tmux server on one socket. It starts with its first session.
type Server struct {
	Program string // tmux's absolute path
	Socket  string // the socket's name, in the folder that TMUX_TMPDIR gives
}

// A Pane is a live pane of some session.
type Pane struct {
	ID        string // "%3"
	PID       int
	Width     int
	Active    bool // the one that its session shows
	Alternate bool // a full-screen program has it
	SessionID string
	Session   string
}

type command = []string

// run runs commands in one client, so that nothing comes between them.
func (s Server) run(ctx context.Context, stdin string, commands ...command) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second)
	defer cancel()
	args := []string{"-u", "-f", os.DevNull, "-L", s.Socket}
	for _, c := range commands {
		args = append(append(args, c...), ";")
	}
	cmd := exec.CommandContext(ctx, s.Program, args[:len(args)-1]...)
	cmd.Dir, cmd.WaitDelay = "/", time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "TMUX" || name == "TMUX_PANE" || name == "PADDOCK_PLUGIN" || strings.HasPrefix(name, "PLUGIN_")
	})
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.String(), nil
	}
	if ctx.Err() != nil {
		return "", fmt.Errorf("tmux did not answer: %w", ctx.Err())
	}
	return "", failure(strings.TrimSpace(stderr.String()), err)
}

func failure(message string, err error) error {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	switch {
	case says("duplicate session"):
		return ErrExists
	case says("no server running", "server exited", "lost server", "no current target"),
		says("error connecting") && says("No such file", "Connection refused", "Connection reset"):
		return errNoServer
	case says("can't find pane", "can't find session", "pane has exited"):
		return ErrGone
	case message == "":
		return fmt.Errorf("tmux: %w", err)
	}
	return errors.New("tmux: " + message)
}

// Panes lists the live panes of all sessions.
func (s Server) Panes(ctx context.Context) ([]Pane, error) {
	const format = "#{pane_dead} #{pane_id} #{pane_pid} #{pane_width} #{window_active}#{pane_active} #{alternate_on} #{session_id} #{session_name}"
	out, err := s.run(ctx, "", command{"list-panes", "-a", "-F", format})
	if errors.Is(err, errNoServer) {
		return nil, nil
	}
	var panes []Pane
	for line := range strings.Lines(out) {
		if f := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 8); len(f) == 8 && f[0] == "0" {
			panes = append(panes, Pane{
				ID: f[1], PID: number(f[2]), Width: number(f[3]), Active: f[4] == "11", Alternate: f[5] == "1",
				SessionID: f[6], Session: f[7],
			})
		}
	}
	return panes, err
}

func number(s string) int {
	n, _ := strconv.Atoi(s) // tmux wrote it
	return n
}

// Start makes a session that runs argv, which must have several words, so that
// no shell reads it. The name must be made of letters, digits, "_" and "-".
func (s Server) Start(ctx context.Context, name string, argv []string) (Pane, error) {
	session := command{
		"new-session", "-d", "-P", "-F", "#{pane_id} #{session_id}", "-s", name, "-n", name, "-c", "/",
		"-x", strconv.Itoa(Width), "-y", strconv.Itoa(height), "--",
	}
	for _, word := range argv {
		if before, ok := strings.CutSuffix(word, ";"); ok {
			word = before + `\;`
		}
		session = append(session, word)
	}
	for tries := 1; ; tries++ {
		out, err := s.run(ctx, "",
			command{"start-server"},
			// What a pane prints must not reach the clipboard or the user's own terminal.
			command{"set-option", "-s", "set-clipboard", "off"},
			command{"set-option", "-gq", "allow-passthrough", "off"}, // from 3.3
			command{"set-option", "-g", "allow-rename", "off"},
			command{"set-option", "-g", "history-limit", "10000"},
			session,
		)
		// A server that is closing its last session can take a new client with it.
		if !errors.Is(err, errNoServer) || tries == 5 {
			id, sessionID, _ := strings.Cut(strings.TrimSpace(out), " ")
			return Pane{ID: id, Width: Width, Active: true, SessionID: sessionID, Session: name}, err
		}
		time.Sleep(time.Duration(tries) * 20 * time.Millisecond)
	}
}

// Kill closes the session that a pane belongs to, if it is still there.
func (s Server) Kill(ctx context.Context, p Pane) error {
	_, err := s.run(ctx, "", command{"kill-session", "-t", p.SessionID})
	if errors.Is(err, ErrGone) {
		return nil
	}
	return err
}

// Pipe runs argv with all that the pane prints from now on as its input.
func (s Server) Pipe(ctx context.Context, p Pane, argv []string) error {
	// The line passes through strftime, tmux's formats and then sh.
	escape := strings.NewReplacer("%", "%%", "#", "##", "'", `'\''`)
	line := "exec"
	for _, word := range argv {
		line += " '" + escape.Replace(word) + "'"
	}
	_, err := s.run(ctx, "", command{"pipe-pane", "-t", p.ID, line})
	return err
}

// Input is something to type.
type Input struct {
	Text string
	// Paste marks Text as pasted, if the program has asked to be told.
	Paste bool
	Keys  []Key // pressed after Text
}

// Type types into a pane.
func (s Server) Type(ctx context.Context, p Pane, in Input) error {
	// Someone who watches may have scrolled back, and keys would then go to tmux.
	commands := []command{{"copy-mode", "-q", "-t", p.ID}}
	if in.Text != "" {
		buffer, flags := "paddock-"+rand.Text(), "-d"
		if in.Paste {
			flags = "-dp"
		}
		commands = append(commands, command{"load-buffer", "-b", buffer, "-"}, command{"paste-buffer", flags, "-b", buffer, "-t", p.ID})
	}
	for _, key := range in.Keys {
		commands = append(commands, command{"send-keys", "-t", p.ID, key.name})
	}
	_, err := s.run(ctx, in.Text, commands...)
	return err
}

// A Screen is what a pane shows.
type Screen struct {
	Lines []string // with no blank ones at the end
	// Alternate says that a full-screen program drew it. Row and Column, from 1,
	// are then the place of the cursor in Lines.
	Alternate   bool
	Row, Column int
}

// Capture reads a pane's screen, and up to history rows that have scrolled off it.
func (s Server) Capture(ctx context.Context, p Pane, history int) (Screen, error) {
	capture := "capture-pane -p -t " + p.ID
	out, err := s.run(ctx, "",
		command{"display-message", "-p", "-t", p.ID, "#{alternate_on} #{cursor_y} #{cursor_x}"},
		command{"if-shell", "-F", "-t", p.ID, "#{alternate_on}", capture, capture + " -J -S -" + strconv.Itoa(history)},
	)
	if err != nil {
		return Screen{}, err
	}
	lines := strings.Split(strings.ToValidUTF8(out, "\uFFFD"), "\n")
	facts := strings.Fields(lines[0])
	if len(facts) != 3 {
		return Screen{}, ErrGone
	}
	screen := Screen{Alternate: facts[0] == "1", Row: number(facts[1]) + 1, Column: number(facts[2]) + 1}
	end := 1
	for i := 1; i < len(lines); i++ {
		if lines[i] = strings.TrimRight(lines[i], " "); lines[i] != "" {
			end = i + 1
		}
	}
	screen.Lines = lines[1:end]
	return screen, nil
}
