package test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/test/rig"
)

// pidOf returns the process of one of a server's plugins.
func pidOf(t *testing.T, s *rig.Server, program string) (pid int) {
	t.Helper()
	rig.Eventually(t, "one process of "+program, func() bool {
		found := slices.DeleteFunc(s.Descendants(), func(p rig.Process) bool {
			return strings.Contains(p.Command, " ") || filepath.Base(p.Command) != program
		})
		if len(found) == 1 {
			pid = found[0].PID
		}
		return pid != 0
	})
	return pid
}

func TestFailuresCarryACodeAndAreLogged(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	s.Call("read_file", nil).Fails("invalid_argument").Has("path is required")
	s.Call("read_file", rig.Args{"path": "a", "lmt": 1}).Fails("invalid_argument").Has("lmt", "limit")
	s.Call("read_file", rig.Args{"path": "notes/a"}).Fails("not_found").Has(m.Path("notes/a"))
	s.Call("read_file", rig.Args{"path": "~/.ssh/id_standin"}).Fails("refused").Has("deny_paths: ~/.ssh", "\nhint: ").Lacks(rig.Secret)
	s.Call("nonesuch", nil).Fails("not_found")
	s.Run("true", rig.Args{"outside_sandbox": true, "why": " "}).Fails("invalid_argument").Has("why")
	var got []string
	for _, end := range m.Audit("end") {
		got = append(got, end.Result+" "+end.Code)
	}
	want := []string{"error invalid_argument", "error invalid_argument", "error not_found", "refused refused", "error not_found", "error invalid_argument"}
	if !slices.Equal(got, want) {
		t.Errorf("the log has %q, want %q", got, want)
	}
}

func TestANameThatDiffersOnlyInItsSpacesIsFound(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("cafe\u0301 notes/at 9\u202fAM.txt", "found\n")
	m.Put("twin\u202fa", "")
	m.Put("twin\u00a0a", "")
	s := m.Start()
	s.Call("read_file", rig.Args{"path": "caf\u00e9 notes/at 9 AM.txt"}).OK().Has("found", "kind of space")
	s.Call("read_file", rig.Args{"path": "twin a"}).Fails("not_found")
	s.Run("ls", rig.Args{"cwd": "caf\u00e9 notes"}).Exits(0).Find(`kind of space.*\n\nat 9`)

	const typed = "caf\u00e9 notes/at 9 AM.txt"
	id := s.Call("delete_path", rig.Args{"path": typed}).Find(`undo id (\w+)`)
	s.Call("undo", rig.Args{"id": id, "paths": []string{typed}}).OK().Has("kind of space")
	m.Holds("cafe\u0301 notes/at 9\u202fAM.txt", "found\n")
}

func TestNothingRunsUnlogged(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	log := filepath.Join(m.State, "audit.jsonl")
	rig.Must(t, os.MkdirAll(log, 0o700))
	s := m.Start()
	s.Run("touch ran").Fails("unavailable").Has("audit log")
	s.Call("write_file", rig.Args{"path": "written", "content": ""}).Fails("unavailable")
	m.Lacks("ran", "written")
	rig.Must(t, os.Remove(log))
	s.Run("touch ran").Exits(0)
}

func TestABadConfigStopsEverythingUntilItIsMended(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[fence]\nnetwerk = false\n")
	s := m.Start()
	s.Run("touch ran").Fails("unavailable").Has("config.toml", "netwerk", "network")
	if exit := m.CLI("call", "status"); exit.Status != 1 || !strings.Contains(exit.Stderr, "netwerk") {
		t.Errorf("the command line gave %+v", exit)
	}
	m.Configure("profile = \"readonly\"\n")
	s.Call("reload_config", nil).Has(`"ok":true`)
	s.Run("touch ran").Fails("refused")
	s.Call("read_file", rig.Args{"path": ".zshrc"}).OK()
	m.Lacks("ran")
}

func TestAReloadMovesARunningPluginToTheNewFence(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	write := rig.Args{"path": m.Outside + "/file", "content": "x"}
	s.Call("write_file", write).Fails("refused")
	m.Configure("[fence]\nwritable = [\"" + m.Outside + "\"]\n")
	s.Call("reload_config", nil).Has(`"ok":true`)
	s.Call("write_file", write).OK()
}

func TestAPluginThatIsOffOffersNothing(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[plugins.shell]\nenabled = false\n[plugins.office]\nenabled = false\n")
	s := m.Start()
	if tools := s.Tools(); slices.Contains(tools, "run") || !slices.Contains(tools, "read_file") {
		t.Errorf("the tools are %q", tools)
	}
	s.Call("shell_run", rig.Args{"command": "touch ran"}).Fails("not_found")
	s.Call("write_file", rig.Args{"path": "a.DOCX", "content": "x"}).Fails("unsupported").Has("plugins.office")
	m.Lacks("ran", "a.DOCX")
}

func TestACrashedOrHungPluginIsReplaced(t *testing.T) {
	t.Parallel()
	for signal, codes := range map[syscall.Signal][]string{syscall.SIGKILL: {"", "unavailable"}, syscall.SIGSTOP: {"timeout"}} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			m.Configure("wait_max_s = 1\n")
			s, read := m.Start(), rig.Args{"path": ".zshrc"}
			s.Call("read_file", read).OK()
			pid := pidOf(t, s, "paddock-files")
			rig.Must(t, syscall.Kill(pid, signal))
			if reply := s.Call("read_file", read); !slices.Contains(codes, reply.Code()) {
				t.Errorf("the next call gave %s", reply.Text)
			}
			s.Call("read_file", read).OK()
			rig.Eventually(t, "the old process to end", func() bool { return !rig.Alive(pid) })
		})
	}
}

func TestNothingOutlivesTheServer(t *testing.T) {
	t.Parallel()
	for _, end := range []func(*rig.Server){(*rig.Server).Close, (*rig.Server).Kill} {
		m := rig.New(t)
		s := m.Start()
		s.Call("read_file", rig.Args{"path": ".zshrc"}).OK()
		s.Begin("run", rig.Args{"command": "sleep 300 & touch up; wait"})
		rig.Eventually(t, "the command", func() bool { return m.Exists("up") })
		started := s.Descendants()
		end(s)
		for _, p := range started {
			rig.Eventually(t, p.Command+" to end", func() bool { return !rig.Alive(p.PID) })
		}
	}
}

func TestCallFromTheCommandLine(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("wait_max_s = 1\ndefault_cwd = \"" + m.Temp + "\"\n")
	m.Put("here.txt", "one\ntwo\n")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"call", "read_file", "path=here.txt", "offset=2"}, 0, "lines 2-2 of 2"},
		{[]string{"call", "read_file", `{"path": "here.txt", "limit": 1}`}, 0, "lines 1-1 of 2"},
		{[]string{"call", "--dir", filepath.Dir(m.Put("work/there.txt", "three\n")), "read_file", "path=there.txt"}, 0, "three"},
		{[]string{"call", "read_file", "path=gone"}, 1, "not_found: "},
		{[]string{"call", "read_file", "here.txt"}, 1, "key=value"},
		{[]string{"call", "run", "command=sleep 1.5; echo $((6*7)); exit 3"}, 3, "\n42"},
		{[]string{"doctor"}, 0, "fence: working"},
		{[]string{"doctor", "--json"}, 0, `"ok": true`},
		{[]string{"version"}, 0, "paddock 0."},
	} {
		if exit := m.CLI(c.args...); exit.Status != c.status || !strings.Contains(exit.Stdout+exit.Stderr, c.want) {
			t.Errorf("%q gave %+v", c.args, exit)
		}
	}
}

func TestAConfirmedCallRunsOnceItIsApproved(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("profile = \"standard\"\n[commands]\nask = [\"^touch\"]\n")
	s := m.Start()
	confirmed := rig.Args{"confirm_token": s.Run("touch ran").Fails("confirmation_required").Find(`confirm_token=([\w-]+)`)}
	succeeds(t, m.CLI("approve", approvalID(s.Run("touch ran", confirmed))))
	s.Run("touch ran", confirmed).Exits(0)
	s.Run("touch ran", confirmed).Fails("confirmation_required")
}

func TestAnApprovedEnterHoldsForOneLine(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "tmux")
	m := rig.New(t)
	m.Configure("[commands]\nask = [\"^touch\"]\n")
	s := m.Start()
	s.Call("session_start", rig.Args{"name": "a"}).OK()
	enter := func(line string) rig.Reply {
		s.Call("session_send", rig.Args{"name": "a", "key": "C-c", "wait_s": 0}).OK()
		s.Call("session_send", rig.Args{"name": "a", "text": line, "enter": false, "wait_s": 0}).OK()
		return s.Call("session_send", rig.Args{"name": "a", "key": "Enter"})
	}
	succeeds(t, m.CLI("approve", approvalID(enter("touch shown"))))
	enter("touch other").Fails("approval_required")
	enter("touch shown").OK()
}

func TestAWriteThatIsCancelledInTheQueueDoesNotHappen(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	write := func(text string) *rig.Pending {
		return s.Begin("write_file", rig.Args{"path": "file", "content": text, "mode": "overwrite"})
	}
	write("first").Wait().OK()
	lock, err := os.Open(strings.TrimSpace(m.Sh("ls " + m.State + "/locks/*")))
	rig.Must(t, err)
	rig.Must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	queued := write("second")
	time.Sleep(300 * time.Millisecond) // a cancel that comes sooner must work too
	queued.Cancel()
	s.Call("status", nil).OK()
	rig.Must(t, lock.Close())
	rig.Eventually(t, "the cancelled call's end", func() bool { return len(m.Audit("end")) == 3 })
	m.Holds("file", "first")
	write("third").Wait().OK()
	if queued.Answered() {
		t.Error("the cancelled call got a reply")
	}
}

func TestAReloadDoesNotMoveTheJail(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Sh("mkdir work; ln -s work link")
	s := m.Start("--dir", m.Path("link"))
	m.Sh("rm link; ln -s . link")
	s.Call("reload_config", nil).Has(`"ok":false`, "--dir")
	s.Call("read_file", rig.Args{"path": "~/.zshrc"}).Fails("refused")
}

func TestAStateFolderThatAwaitsARestartIsDenied(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("state_dir = \"~/state\"\ntypo = 1\n")
	s := m.Start()
	m.Configure("state_dir = \"~/state\"\n")
	s.Call("reload_config", nil).Has(`"restart_required":["state_dir"]`)
	s.Call("write_file", rig.Args{"path": "state/audit.jsonl", "content": "", "make_dirs": true}).Fails("refused")
}

func TestTheServerOutlivesTheReaderOfItsLog(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Attach(m.Command(context.Background(), "/bin/bash", "-c", `exec "$0" 2> >(touch ~/gone)`, filepath.Join(m.Bin, "paddock")))
	rig.Eventually(t, "the reader to go", func() bool { return m.Exists("gone") })
	for range 2 {
		s.Run("true").Exits(0)
	}
}

func TestALinkKeepsItsNameHoweverItIsSpelled(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Sh("mkdir x; echo text > target; ln -s target link")
	m.Start().Call("read_file", rig.Args{"path": "x/../link"}).OK().Has(m.Path("link") + ": ")
}
