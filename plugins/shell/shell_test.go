package main

import (
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/tmux"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

func TestTheStatusLine(t *testing.T) {
	for want, job := range map[string]jobctl.Job{
		"(cwd /a; exit 2; 1.5 s; fenced)":                    {Exit: new(2), State: jobctl.Lingering},
		"(cwd /a; timed out after 0.5 s; 1.5 s; fenced)":     {TimedOut: true, State: jobctl.Ended},
		"(cwd /a; stopped; 1.5 s; UNSANDBOXED (a reason))":   {State: jobctl.Ended, Unsandboxed: "a reason"},
		"(cwd /a; still running as run-1a2b; 1.5 s; fenced)": {Name: "run-1a2b", State: jobctl.Running},
	} {
		job.Dir, job.Elapsed = "/a", 1500*time.Millisecond
		if got := statusLine(job, time.Second/2); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAListedJobNamesEachPortOnce(t *testing.T) {
	got := listRow(jobctl.Job{
		Name: "dev", Terminal: true, State: jobctl.Running, Command: "npm run dev",
		Processes: []jobctl.Process{{PID: 7}, {PID: 8, Ports: []int{5173}}, {PID: 9, Ports: []int{5173, 9229}}},
	})
	if want := "dev (fenced): running; pid 7; listens on port 5173 (pid 8); listens on port 9229 (pid 9); $ npm run dev"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestCutOutputAccountsForEveryByte(t *testing.T) {
	all := strings.Repeat("a liné\n", 1000)
	for _, printed := range []ends{{head: all, tail: all, whole: true}, {head: all[:800], tail: all[len(all)-800:], between: int64(len(all) - 1600)}} {
		text, cut := printed.fit(300)
		first, last, _ := strings.Cut(text, "[…]\n")
		if len(first)+len(last)+int(cut) != len(all) || !strings.HasPrefix(all, first) || !strings.HasSuffix(all, last) {
			t.Errorf("%d bytes were cut to give %q", cut, text)
		}
	}
}

func TestAWaitEndsOnlyForWhatIsNew(t *testing.T) {
	for name, c := range map[string]struct {
		s    session
		w    wait
		want bool
	}{
		"a command that has just ended": {session{job: jobctl.Job{State: jobctl.Running, Exit: new(0)}}, wait{}, true},
		"a prompt after new input":      {session{job: jobctl.Job{State: jobctl.AtPrompt, Entered: 1}}, wait{settle: true}, true},
		"the prompt that was there":     {session{job: jobctl.Job{State: jobctl.AtPrompt}}, wait{settle: true}, false},
		"a running command":             {session{job: jobctl.Job{State: jobctl.Running}}, wait{}, false},
	} {
		if c.w.finished(&c.s) != c.want {
			t.Errorf("%s: got %v", name, !c.want)
		}
	}
}

func TestTextIsPastedWhereALineEditorWouldAlterIt(t *testing.T) {
	repl := &session{pane: &tmux.Pane{}, job: jobctl.Job{State: jobctl.Running}}
	editor := &session{pane: &tmux.Pane{Alternate: true}}
	for text, want := range map[string]bool{"a\tb": true, "if x:\n  y": true, "a\nb": false, "\x1b\tb": false} {
		if needsPaste(text, repl) != want || needsPaste(text, editor) {
			t.Errorf("%q", text)
		}
	}
}

func TestKeysAreCheckedBeforeAnythingIsTyped(t *testing.T) {
	for _, in := range []sendArgs{{}, {Text: "a", Key: "Return"}} {
		if _, err := in.input(); err == nil {
			t.Errorf("%+v was taken", in)
		}
	}
	if input, err := (sendArgs{Text: "a\r\nb", Enter: true, Key: "C-d"}).input(); err != nil || input.Text != "a\nb" || len(input.Keys) != 2 {
		t.Errorf("got %+v, %v", input, err)
	}
}
