package launcher

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/platform"
)

// stragglers is how long a command's helpers, such as the tee of a process
// substitution, may outlive it before they count as background processes.
const stragglers = 100 * time.Millisecond

// JobCommand returns a Cmd that runs the job in a record, until it ends or the
// calling process does. launcher is the program's path and any words that precede
// the mode.
//
// The launcher enters the record's fence, and then reads the [job.Command] as JSON
// from its standard input, so it can be started before the command is
// known. If the input closes first, it exits. It writes one NUL to its
// standard output when the record holds the command's outcome; background
// processes may keep it running after that. If it fails, it says why on standard
// error.
func JobCommand(launcher []string, record job.Record) *exec.Cmd {
	return command(launcher, "job", string(record))
}

// A supervisor sees one job through and keeps its record.
type supervisor struct {
	record  job.Record
	launch  *job.Launch
	log     *job.Log
	watcher *watcher
	starter fence.Starter
	pumps   []*pump
	stop    chan os.Signal
	// answer tells whoever waits that the command's outcome is recorded.
	answer func()
}

func runJob(parent int, record job.Record) error {
	launch, err := record.Launch()
	if err != nil {
		return err
	}
	if launch.Plan != nil {
		openGit(record, launch)
		if err := enterFence(launch.Plan, ownFolders(record, launch)); err != nil {
			return err
		}
	}
	s, err := supervise(record, launch, stopRequests(parent))
	if err != nil {
		return err
	}
	start := s.startOnTerminal
	if !launch.Terminal {
		if err := s.prepare(fence.ProgramInfo{}); err != nil {
			return s.fail(err)
		}
		if err := json.NewDecoder(os.Stdin).Decode(&launch.Command); err != nil {
			return fmt.Errorf("no command came: %w", err)
		}
		start = s.startPiped
		s.answer = func() { _, _ = unix.Write(1, []byte{0}) } // nobody may be listening
	}
	f, err := start()
	if err != nil {
		return s.fail(err)
	}
	return s.follow(f)
}

// prepare readies the job's fence, if it has one.
func (s *supervisor) prepare(known fence.ProgramInfo) (err error) {
	if s.launch.Plan != nil {
		s.starter, err = prepareFence(s.launch.Plan, known, s.watcher)
	}
	return err
}

// fail records why the job could not start.
func (s *supervisor) fail(err error) error {
	return s.log.Add(job.Event{Kind: job.Failed, Error: err.Error(), Missing: errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound)})
}

// supervise takes charge of a record.
func supervise(record job.Record, launch *job.Launch, stop chan os.Signal) (*supervisor, error) {
	err := record.Attend(func() {
		select {
		case stop <- unix.SIGTERM:
		default:
		}
	})
	if err == nil {
		err = record.Claim()
	}
	if err != nil {
		return nil, err
	}
	log, err := record.OpenLog()
	if err != nil {
		return nil, err
	}
	return &supervisor{
		record: record, launch: launch, log: log, stop: stop,
		watcher: newWatcher(record, launch, log), starter: unconfined, answer: func() {},
	}, nil
}

// note records events while the job runs. If the disk is full it must still be
// looked after, so a failure is let pass; the last event reports it.
func (s *supervisor) note(events ...job.Event) { _ = s.log.Add(events...) }

func (s *supervisor) program(argv []string) (*exec.Cmd, error) {
	env := s.launch.Env
	if s.launch.Plan != nil {
		env = s.launch.Plan.Env
	}
	// PWD makes a shell spell the folder as the caller did, links and all.
	return program(argv, s.launch.Dir, append(slices.Clip(env), "PWD="+s.launch.Dir))
}

// startPiped starts a command whose streams are pipes.
func (s *supervisor) startPiped() (*family, error) {
	cmd, err := s.program(s.launch.Argv)
	if err != nil {
		return nil, err
	}
	stdout, err := s.pipeTo(job.OutputFile)
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	cmd.Stdout, cmd.Stderr = stdout, stdout
	if s.launch.SplitStderr {
		stderr, err := s.pipeTo(job.StderrFile)
		if err != nil {
			return nil, err
		}
		defer stderr.Close()
		cmd.Stderr = stderr
	}
	stdin, err := inputOf(s.launch.Stdin)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	cmd.Stdin = stdin

	f, err := startFamily(cmd, s.starter, string(s.record))
	if err == nil {
		s.note(job.Event{Kind: job.Started, PID: f.pid})
	}
	return f, err
}

// inputOf gives a file from which text can be read. Without text it is
// /dev/null, since some programs, such as rg, take any pipe to be their input.
func inputOf(text string) (*os.File, error) {
	if text == "" {
		return os.Open(os.DevNull)
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer w.Close()
		_, _ = io.WriteString(w, text) // the command need not read it all
	}()
	return r, nil
}

// pipeTo returns the writing end of a pipe that empties into one of the
// record's spools.
func (s *supervisor) pipeTo(file string) (*os.File, error) {
	spool, err := s.spool(file)
	if err != nil {
		return nil, err
	}
	r, w, err := outputPipe()
	if err != nil {
		return nil, err
	}
	s.pumps = append(s.pumps, startPump(r, spool))
	return os.NewFile(uintptr(w), file), nil
}

// spool returns a function that adds to one of the record's spools. Once that
// fails it discards, so that a full disk does not hang the command.
func (s *supervisor) spool(file string) (func([]byte), error) {
	w, err := job.CreateSpool(s.record.Path(file))
	if err != nil {
		return nil, err
	}
	failed := false
	return func(p []byte) {
		if failed {
			return
		}
		if _, err := w.Write(p); err != nil {
			failed = true
			s.note(job.Event{Kind: job.Fault, Error: err.Error()})
		}
	}, nil
}

// flush completes all that the job has written so far, to files and as output.
func (s *supervisor) flush() {
	platform.Current().Fence.Settle()
	for _, p := range s.pumps {
		p.flush()
	}
}

// follow records the rest of a started job's life.
func (s *supervisor) follow(f *family) error {
	var deadline <-chan time.Time
	if s.launch.Timeout > 0 {
		deadline = time.After(s.launch.Timeout)
	}
	await := func(done <-chan struct{}) job.Cause {
		select {
		case <-done:
			return ""
		case <-deadline:
			return job.TimedOut
		case <-s.stop:
			return job.Stopped
		}
	}

	var last []job.Event
	cause := await(f.exited)
	if cause == "" {
		last = append(last, job.Event{Kind: job.Exited, Status: f.status})
		if !f.goneWithin(stragglers) {
			s.flush()
			s.note(last...)
			s.answer()
			last, cause = nil, await(f.gone)
		}
	}
	switch {
	case cause == "":
	case s.launch.Terminal:
		f.end(unix.SIGHUP, unix.SIGTERM) // an interactive shell ignores SIGTERM
	default:
		f.end(unix.SIGTERM)
	}
	s.flush()
	s.watcher.close()
	if err := s.log.Add(append(last, job.Event{Kind: job.Ended, Cause: cause})...); err != nil {
		return err
	}
	s.answer()
	return nil
}
