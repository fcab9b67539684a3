package launcher

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/job"
)

// A terminal is the pty on which a session's programs run. The launcher sits
// between it and the pane's, which lets it spool the output, carry lines of any
// length, and see when the shell is back at its prompt.
type terminal struct {
	master, slave *os.File
	masterFD      int
	slaveFD       int
	modes         *unix.Termios // as a fresh pane has them
	lineLength    int           // bytes typed since a line last reached the program
}

// openTerminal makes a terminal like the pane's, and makes the pane's transparent.
func openTerminal() (*terminal, error) {
	modes, err := unix.IoctlGetTermios(0, getTermios)
	if err != nil {
		return nil, fmt.Errorf("a session needs a terminal: %w", err)
	}
	master, slave, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("opening a terminal: %w", err)
	}
	t := &terminal{master: master, slave: slave, masterFD: int(master.Fd()), slaveFD: int(slave.Fd()), modes: modes}
	if err := unix.SetNonblock(t.masterFD, true); err != nil {
		return nil, err
	}
	if _, err := term.MakeRaw(0); err != nil {
		return nil, err
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, unix.SIGWINCH)
	t.resize()
	go func() {
		for range resized {
			t.resize()
		}
	}()
	return t, t.reset()
}

func (t *terminal) resize() {
	if size, err := unix.IoctlGetWinsize(0, unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(t.masterFD, unix.TIOCSWINSZ, size) // the old size still works
	}
}

// reset undoes what a program did to the terminal's modes.
func (t *terminal) reset() error { return unix.IoctlSetTermios(t.slaveFD, setTermios, t.modes) }

// lineMode reports whether the kernel gathers input into lines, and gives the
// character that hands over a part of one.
func (t *terminal) lineMode() (on bool, push byte) {
	modes, err := unix.IoctlGetTermios(t.slaveFD, getTermios)
	if err != nil {
		return false, 0
	}
	return modes.Lflag&unix.ICANON != 0, modes.Cc[unix.VEOF]
}

// typeIn gives p to the programs as input. In line mode the kernel silently
// drops the end of a long line, so such a line is handed over in parts.
func (t *terminal) typeIn(p []byte) error {
	for len(p) > 0 {
		on, push := t.lineMode()
		breaks := string([]byte{'\r', '\n', push})
		if on && t.lineLength >= maxLine && strings.IndexByte(breaks, p[0]) < 0 {
			if err := writeAll(t.masterFD, []byte{push}); err != nil {
				return err
			}
			t.lineLength = 0
		}
		if !on {
			t.lineLength = 0
		}
		piece := p[:min(len(p), max(1, maxLine-t.lineLength))]
		if err := writeAll(t.masterFD, piece); err != nil {
			return err
		}
		if i := bytes.LastIndexAny(piece, breaks); i >= 0 {
			t.lineLength = len(piece) - 1 - i
		} else {
			t.lineLength += len(piece)
		}
		p = p[len(piece):]
	}
	return nil
}

// editing reports whether the process group is in the foreground with a line
// editor that has read all there is to read.
func (t *terminal) editing(group int) bool {
	foreground, err := unix.IoctlGetInt(t.masterFD, unix.TIOCGPGRP)
	if on, _ := t.lineMode(); err != nil || foreground != group || on {
		return false
	}
	queued, err := unix.IoctlGetInt(t.slaveFD, inputQueued)
	return err == nil && queued == 0
}

// startOnTerminal starts a session: its command, its shell, or one and then the other.
func (s *supervisor) startOnTerminal() (*family, error) {
	t, err := openTerminal()
	if err != nil {
		return nil, err
	}
	if err := s.prepare(fence.ProgramInfo{Terminal: t.slave}); err != nil {
		return nil, err
	}
	spool, err := s.spool(job.OutputFile)
	if err != nil {
		return nil, err
	}
	cmd, report, err := s.sessionProgram()
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = t.slave, t.slave, t.slave
	cmd.SysProcAttr.Setctty = true
	cmd.Env = append(cmd.Env,
		"TERM=screen-256color", // what tmux emulates, in a name that every system knows
		"HISTFILE=",            // what a model types stays out of the user's history
	)
	f, err := startFamily(cmd, s.starter, string(s.record))
	for _, file := range cmd.ExtraFiles {
		_ = file.Close()
	}
	if err != nil {
		return nil, err
	}

	prompt := newPromptWatch(func() bool { return t.editing(f.pid) }, s.note)
	if started := (job.Event{Kind: job.Started, PID: f.pid, Pane: os.Getppid()}); len(s.launch.Argv) == 0 {
		prompt.shellStarts(started)
	} else {
		s.note(started)
	}
	s.pumps = append(s.pumps, startPump(t.masterFD, func(p []byte) {
		// The pane first: whoever sees the spool grow may look at the screen.
		_ = writeAll(1, p) // a pane that has closed also sends SIGHUP
		spool(p)
		prompt.printed(p)
	}))
	go relay(os.Stdin, func(p []byte) {
		if prompt.typed(p) {
			s.watcher.nextCommand()
		}
		_ = t.typeIn(p) // it fails when nothing is left to read it
	})
	if report != nil {
		go s.awaitCommand(report, t, prompt)
	}
	return f, nil
}

// thenShell runs its arguments as a command, reports the status on descriptor 3,
// awaits a reply there, and becomes a shell. As one process leads the session
// throughout, the command's background processes live on, in the same fence as
// the shell. The command does not inherit the descriptor, and cannot reopen a
// socket by name.
const thenShell = `trap : INT QUIT; "$@" 3>&-; echo $? >&3; read -r _ <&3; exec 3>&-; trap - INT QUIT; exec `

// sessionProgram prepares a session's first process. If a shell follows a
// command, it also gives the channel on which the command's status will come.
func (s *supervisor) sessionProgram() (cmd *exec.Cmd, report *os.File, err error) {
	argv, shell := s.launch.Argv, s.launch.Shell
	if len(argv) == 0 || len(shell) == 0 {
		cmd, err = s.program(slices.Concat(argv, shell))
		return cmd, nil, err
	}
	if cmd, err = s.program(append([]string{"/bin/sh", "-c", thenShell + Quote(shell...), "sh"}, argv...)); err != nil {
		return nil, nil, err
	}
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	cmd.ExtraFiles = []*os.File{os.NewFile(uintptr(ends[1]), "status")}
	return cmd, os.NewFile(uintptr(ends[0]), "status"), nil
}

// Quote makes a shell line of words, each of which stays one word.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// awaitCommand records the end of a session's command, and lets its shell start.
func (s *supervisor) awaitCommand(report *os.File, t *terminal, prompt *promptWatch) {
	defer report.Close() // the reply
	line, _ := bufio.NewReader(report).ReadString('\n')
	status, err := strconv.Atoi(strings.TrimSpace(line))
	if err != nil {
		return // the session ended first
	}
	s.flush()
	_ = t.reset() // the shell copes with most modes
	prompt.shellStarts(job.Event{Kind: job.Finished, Status: status})
}
