package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/display"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

type runArgs struct {
	Command    string   `json:"command" jsonschema:"The command line, up to 100 KB"`
	Cwd        string   `json:"cwd,omitempty" jsonschema:"Folder to run in"`
	Stdin      string   `json:"stdin,omitempty" jsonschema:"Text for its input"`
	TimeoutS   *float64 `json:"timeout_s" jsonschema:"Seconds until it is killed; default and ceiling timeout_max_sec"`
	WillChange []string `json:"will_change,omitempty" jsonschema:"On macOS it can change only its git tree or cwd, the paths it names, and these"`
}

func run(ctx context.Context, c *sdk.Call, in runArgs) (sdk.Result, error) {
	limits := c.Limits()
	timeout := limits.CommandTimeoutMax
	if in.TimeoutS != nil {
		if *in.TimeoutS <= 0 {
			return sdk.Result{}, sdk.Errorf(sdk.InvalidArgument, "timeout_s must be more than 0, and counts up to %s", inSeconds(timeout))
		}
		timeout = clamp(c, *in.TimeoutS, timeout)
	}
	cmd := jobctl.Command{Command: sdk.Command{Line: in.Command, Dir: in.Cwd, Stdin: in.Stdin, WillChange: in.WillChange, Timeout: timeout}}
	if !limits.Patient {
		cmd.Wait = max(limits.Wait, time.Millisecond)
		if timeout <= limits.Wait {
			cmd.Wait += 3 * time.Second // time to be killed, rather than become a job as it dies
		}
	}
	outcome, err := runCounting(ctx, c, cmd)
	if err != nil {
		return sdk.Result{}, err
	}
	printed, err := readEnds(ctx, c, outcome)
	if err != nil {
		return sdk.Result{}, err
	}

	job := outcome.Job
	h := header{"$ " + firstLine(in.Command), statusLine(job, timeout)}
	h = append(h, outcome.Notes...)
	h.noteWhatRemains(job, limits.Patient)
	switch end := display.Last(printed.tail, 1000); {
	case missingEditor().MatchString(end):
		h.notef("this needs an editor, and run has none; pass the text as an argument (git commit -m), name a command that edits " +
			"(GIT_SEQUENCE_EDITOR='sed -i …'), or use edit_file; session_start has the user's editor")
	case (job.Exit == nil || *job.Exit != 0) && wantsTerminal().MatchString(end):
		h.notef("this may need a terminal, which run does not have; session_start gives it one")
	}
	if printed.garbled {
		h.noteGarbled()
	}
	room := min(h.room(c), mostBytes)
	output, cut := printed.fit(room)
	for jsonSize(output) > mostBytes {
		room = room * 3 / 4
		output, cut = printed.fit(room)
	}
	if cut > 0 {
		h.notef("cut %d bytes; session_read name=%s offset=1", cut, job.Name)
	}
	if job.State != jobctl.Ended {
		err = newSession(c, job).markSeen(ctx, job.Size) // this reply is the first look at the job
	}
	return h.over(output), err
}

// clamp gives the time-out for a number of seconds, or the usual one if that is
// not positive.
func clamp(c *sdk.Call, seconds float64, usual time.Duration) time.Duration {
	if seconds > 0 {
		usual = max(time.Millisecond, duration(seconds))
	}
	return min(usual, c.Limits().CommandTimeoutMax)
}

// runCounting runs a command, and sends progress while it lasts.
func runCounting(ctx context.Context, c *sdk.Call, cmd jobctl.Command) (jobctl.Outcome, error) {
	defer progress(c, "running")()
	return jobctl.Start(ctx, c, cmd)
}

func firstLine(command string) string {
	line, _, _ := strings.Cut(strings.TrimLeft(command, "\r\n"), "\n")
	return display.OneLine(display.First(strings.TrimSuffix(line, "\r"), 200))
}

func statusLine(job jobctl.Job, timeout time.Duration) string {
	outcome := "still running as " + job.Name
	switch {
	case job.Exit != nil:
		outcome = fmt.Sprint("exit ", *job.Exit)
	case job.TimedOut:
		outcome = "timed out after " + inSeconds(timeout) + " s"
	case job.State == jobctl.Ended:
		outcome = "stopped"
	}
	how := "fenced"
	if job.Unsandboxed != "" {
		how = "UNSANDBOXED (" + job.Unsandboxed + ")"
	}
	return display.OneLine(fmt.Sprintf("(cwd %s; %s; %.1f s; %s)", job.Dir, outcome, job.Elapsed.Seconds(), how))
}

// noteWhatRemains tells of a job that outlasts the call.
func (h *header) noteWhatRemains(job jobctl.Job, patient bool) {
	const servers = "start a server with session_start instead"
	switch {
	case job.State == jobctl.Ended:
	case patient:
		h.notef("the background processes of %s end with this call; %s", job.Name, servers)
	case job.State == jobctl.Lingering:
		h.notef("background processes go on as %s, %s; session_stop ends them; %s", job.Name, deadline(job), servers)
	default:
		h.notef("it goes on %s; session_read name=%s with wait_s waits for it; %s", deadline(job), job.Name, servers)
	}
}

func deadline(job jobctl.Job) string {
	return fmt.Sprintf("until its deadline in %.0f s", max(0, time.Until(job.Deadline).Seconds()))
}

// wantsTerminal matches how programs fail when they have no one to ask.
var wantsTerminal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(not|needs?|requires?|no|without|open|be|in|to|from) (an? )?(interactive |real |controlling )?(tty|terminal)\b` +
		`|(tty|terminal) (is )?(required|needed)|/dev/tty|inappropriate ioctl|EOF when reading a line|\by(es)?/no?\b`)
})

// missingEditor matches a failure to start the editor that Paddock names.
var missingEditor = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^|[ '"])` + jobctl.NoEditor + `($|[ '"]|: )`)
})

// ends are the start and the end of a command's output, as text.
type ends struct {
	head, tail string
	whole      bool  // head and tail are each all of it
	between    int64 // otherwise, the bytes that lie between them
	garbled    bool  // some of it is not UTF-8
}

// endSize is how much is read of each end: enough to fill a reply even when most
// of it is colour codes or a progress bar.
const endSize = 1 << 20

func readEnds(ctx context.Context, c *sdk.Call, outcome jobctl.Outcome) (ends, error) {
	job := outcome.Job
	read := func(offset, limit int64) (jobctl.Output, error) {
		return jobctl.ReadOutput(ctx, c, jobctl.OutputRequest{ID: job.ID, Offset: offset, Limit: int(limit)})
	}
	if outcome.Whole {
		return whole(outcome.Output), nil
	} else if job.Size <= 2*endSize {
		all, err := read(0, job.Size)
		return whole(all.Data), err
	}
	var (
		reading sync.WaitGroup
		last    jobctl.Output
		lastErr error
	)
	reading.Go(func() { last, lastErr = read(job.Size-endSize, endSize) })
	first, err := read(0, endSize)
	head := display.Text(first.Data, display.Pipe)
	reading.Wait()
	return ends{
		head: head, tail: display.Text(last.Data, display.Pipe), between: last.Offset - int64(len(first.Data)),
		garbled: display.Garbled(first.Data) || display.Garbled(last.Data),
	}, cmp.Or(err, lastErr)
}

func whole(raw []byte) ends {
	text := display.Text(raw, display.Pipe)
	return ends{head: text, tail: text, whole: true, garbled: !utf8.Valid(raw)}
}

// fit gives at most room characters of the output, and the bytes left out.
func (e ends) fit(room int) (text string, cut int64) {
	if e.whole && utf8.RuneCountInString(e.head) <= room {
		return e.head, 0
	}
	first, last := display.Ends(e.head, e.tail, room)
	cut = int64(len(e.head) - len(first) - len(last))
	if !e.whole {
		cut += e.between + int64(len(e.tail))
	}
	return strings.TrimSuffix(first, "\n") + "\n[…]\n" + last, cut
}
