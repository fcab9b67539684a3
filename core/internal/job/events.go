package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// A Kind is a kind of [Event]. Readers skip the ones they do not know.
type Kind string

// The kinds of event.
const (
	Started  Kind = "started"  // with PID and Pane
	Failed   Kind = "failed"   // it could not start: Error and Missing; the last event
	Denied   Kind = "denied"   // the fence refused something: Denial
	Noted    Kind = "noted"    // the relay for git has something to tell: Note
	Fault    Kind = "fault"    // output was lost: Error
	Finished Kind = "finished" // a session's command ended: Status
	Shell    Kind = "shell"    // the session's shell starts
	Entered  Kind = "entered"  // Enter or an interrupt was typed
	Prompt   Kind = "prompt"   // the session's shell waits for a command
	Exited   Kind = "exited"   // the first process ended: Status
	Ended    Kind = "ended"    // every process has ended: Cause; the last event
)

// A Cause is why a job ended before its time.
type Cause string

// The causes.
const (
	TimedOut Cause = "timeout"
	Stopped  Cause = "stopped" // on request, or with its server or its terminal
	Lost     Cause = "lost"    // its launcher died; written by the server that found it so
)

// An Event is one line of a job's history.
type Event struct {
	Kind    Kind          `json:"event"`
	At      time.Time     `json:"at"`
	PID     int           `json:"pid,omitempty"`  // the first process, which leads a session
	Pane    int           `json:"pane,omitempty"` // the pid that tmux knows the pane by
	Status  int           `json:"status,omitempty"`
	Cause   Cause         `json:"cause,omitempty"`
	Error   string        `json:"error,omitempty"`
	Missing bool          `json:"missing,omitempty"` // the program does not exist
	Denial  *fence.Denial `json:"denial,omitempty"`
	Note    string        `json:"note,omitempty"`
}

// A Log appends to a job's events. It is safe for concurrent use.
type Log struct{ file *os.File }

// OpenLog opens the job's events for appending.
func (r Record) OpenLog() (*Log, error) {
	file, err := os.OpenFile(r.Path(EventsFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	return &Log{file}, nil
}

// Add stamps the events and appends them in one write.
func (l *Log) Add(events ...Event) error {
	var lines bytes.Buffer
	for _, e := range events {
		e.At = time.Now().UTC()
		if err := json.NewEncoder(&lines).Encode(e); err != nil {
			return err
		}
	}
	_, err := l.file.Write(lines.Bytes())
	return err
}

// Close closes the log.
func (l *Log) Close() error { return l.file.Close() }

// State is the sum of a job's events.
type State struct {
	Events    int // how many there are
	Started   time.Time
	PID, Pane int
	Failure   *Event // why it could not start
	Fault     string
	Denials   []fence.Denial
	Notes     []string

	// Status is the exit status of the command, or of a session's shell if it
	// had no command. It is nil until Done, and for good if the job was cut short.
	Status *int
	Done   time.Time

	Entered int  // how many Entered events there are
	Prompt  bool // the shell has shown a prompt since the last of them
	// ShellStarting holds from the Shell event until a prompt or an Enter.
	ShellStarting bool
	// began is when the latest command did, and rested when a prompt followed it.
	began, rested time.Time
	Exited        bool
	Ended         time.Time // zero while any process lives
	Cause         Cause
}

// Over reports whether every process of the job has ended.
func (s *State) Over() bool { return !s.Ended.IsZero() }

// Busy gives the first minutes of the latest command, in which a tool sets itself up.
func (s *State) Busy() (from, to time.Time) {
	to = s.began.Add(2 * time.Minute)
	for _, end := range []time.Time{s.rested, s.Ended, time.Now()} {
		if !end.IsZero() && end.Before(to) {
			to = end
		}
	}
	return s.began, to
}

// State reads the job's events.
func (r Record) State() (State, error) {
	data, err := os.ReadFile(r.Path(EventsFile))
	var s State
	for line := range bytes.Lines(data) {
		// A line torn by a crash or a full disk is skipped.
		if e := new(Event); json.Unmarshal(line, e) == nil {
			s.apply(e)
		}
	}
	return s, err
}

func (s *State) apply(e *Event) {
	s.Events++
	switch e.Kind {
	case Started:
		s.Started, s.began, s.PID, s.Pane = e.At, e.At, e.PID, e.Pane
	case Failed:
		s.Failure, s.Done, s.Ended = e, e.At, e.At
	case Denied:
		if e.Denial != nil {
			s.Denials = append(s.Denials, *e.Denial)
		}
	case Noted:
		s.Notes = append(s.Notes, e.Note)
	case Fault:
		s.Fault = e.Error
	case Shell:
		s.ShellStarting = true
	case Entered:
		s.Entered, s.Prompt, s.ShellStarting = s.Entered+1, false, false
		if !s.rested.IsZero() {
			s.began, s.rested = e.At, time.Time{}
		}
	case Prompt:
		s.Prompt, s.ShellStarting, s.rested = true, false, e.At
	case Finished, Exited:
		if s.Done.IsZero() {
			s.Status, s.Done = &e.Status, e.At
		}
		s.Exited, s.Prompt = e.Kind == Exited, false
	case Ended:
		if s.Over() {
			return
		}
		s.Ended, s.Cause, s.Prompt = e.At, e.Cause, false
		if s.Done.IsZero() {
			s.Done = e.At
		}
	}
}

// Lose closes the record of a job whose launcher died in this state. If the job
// had not started, it never will, and complaint says why.
func (r Record) Lose(state State, complaint func() string) error {
	last := Event{Kind: Ended, Cause: Lost}
	if state.Started.IsZero() {
		_ = r.Claim() // the launcher may have taken it already
		last = Event{Kind: Failed, Error: complaint()}
	}
	log, err := r.OpenLog()
	if err != nil {
		return err
	}
	return errors.Join(log.Add(last), log.Close())
}
