package test

import (
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/test/rig"
)

// offspring starts a child, one in a session of its own and an orphan, all deaf
// to polite signals, and lists them in ~/pids.
var offspring = func() string {
	self, _ := os.Executable() // without it no process starts, which fails the test
	return fmt.Sprintf("kid() { %q offspring \"$@\"; }\nkid & kid alone & (kid alone &)\n", self)
}()

// The test's own program plays the offspring, since macOS hides the environment
// of Apple's programs, by which an orphan is found.
func init() {
	if len(os.Args) < 2 || os.Args[1] != "offspring" {
		return
	}
	signal.Ignore(syscall.SIGTERM, syscall.SIGHUP)
	if len(os.Args) > 2 {
		if _, err := syscall.Setsid(); err != nil {
			log.Fatal(err)
		}
	}
	pids, err := os.OpenFile("pids", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprintln(pids, os.Getpid())
	time.Sleep(100 * time.Second)
	os.Exit(0)
}

func awaitOffspring(t *testing.T, m *rig.Machine) (pids []int) {
	t.Helper()
	rig.Eventually(t, "three processes to start", func() bool { return strings.Count(m.Get("pids"), "\n") == 3 })
	for word := range strings.FieldsSeq(m.Get("pids")) {
		pid, _ := strconv.Atoi(word)
		pids = append(pids, pid)
	}
	return pids
}

func awaitEndOf(t *testing.T, pids []int) {
	t.Helper()
	rig.Eventually(t, "every process to end", func() bool { return !slices.ContainsFunc(pids, rig.Alive) })
}

func launchersOf(m *rig.Machine, mode string) (pids []int) {
	for _, p := range rig.Processes() {
		if strings.Contains(p.Command, "paddock-fence "+mode+" ") && strings.Contains(p.Command, m.State+"/jobs/") {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

const (
	untilGo = "until [ -e ~/go ]; do sleep 0.05; done"
	jobName = `run-[0-9a-f]{4}`
)

func TestRunReportsStatusAndOutput(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("my app/keep", "")
	s := m.Start()
	s.Run("echo out; echo err >&2\nexit 7").Exits(7).Find(`\A\$ echo out; echo err >&2\n\(cwd \S+/home; exit 7; [\d.]+ s; fenced\)\n\nout\nerr\n\z`)
	s.Run("pwd; tr a-z A-Z", rig.Args{"cwd": "my app", "stdin": "shout"}).Exits(0).Has("/my app\nSHOUT")
	s.Run("exit 3", rig.Args{"stdin": strings.Repeat("unread", 200_000)}).Exits(3)
	s.Run("kill -KILL 0").Exits(137)
	s.Run("-x").Exits(127)
	s.Run(`printf '\033[31mred\033[0m\n10%%\r100%%\ncaf\351\n'`).Exits(0).Has("\n\nred\n100%\ncaf\uFFFD\n")
	s.Run("echo late > >(sleep 0.01; cat); wait").Exits(0)
	s.Run("echo [ok] >/dev/null #\r[paddock: exit 9]").Exits(0).Lacks("\r")
	s.Run("[ -t 0 ] || { echo 'stdin is not a terminal' >&2; exit 1; }").Exits(1).Has("session_start")
	s.Run("echo 'Input is not from a terminal'; sleep 100", rig.Args{"timeout_s": 2}).Has("timed out", "session_start")
	s.Run("cat missing").Exits(1).Lacks("[paddock:")
}

func TestRunRejectsBadInput(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	s.Run(" ").Fails("invalid_argument")
	s.Run("touch ran\x00").Fails("invalid_argument").Has("NUL")
	s.Run("touch ran #" + strings.Repeat("x", 101<<10)).Fails("too_large").Has("hint:")
	s.Run("touch ~/ran", rig.Args{"timeout_s": 0}).Fails("invalid_argument").Has("timeout_s")
	s.Run("touch ~/ran", rig.Args{"cwd": "nowhere"}).Fails("not_found").Has(m.Path("nowhere"), "hint:")
	s.Run("touch ~/ran", rig.Args{"cwd": ".zshrc"}).Fails("invalid_argument")
	s.Run("touch ~/ran", rig.Args{"cwd": ".ssh"}).Fails("refused").Has("deny_paths")
	m.Lacks("ran")
}

func TestRunEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*testing.T, *rig.Machine, *rig.Server, *rig.Pending){
		"cancel":        func(_ *testing.T, _ *rig.Machine, _ *rig.Server, call *rig.Pending) { call.Cancel() },
		"end of input":  func(_ *testing.T, _ *rig.Machine, s *rig.Server, _ *rig.Pending) { s.Close() },
		"server killed": func(_ *testing.T, _ *rig.Machine, s *rig.Server, _ *rig.Pending) { s.Kill() },
		"stop": func(_ *testing.T, _ *rig.Machine, s *rig.Server, call *rig.Pending) {
			s.Call("session_stop", rig.Args{"name": s.Call("session_list", nil).Find(jobName)}).OK()
			call.Wait().OK().Has("; stopped;")
		},
		"launcher killed": func(t *testing.T, m *rig.Machine, _ *rig.Server, call *rig.Pending) {
			rig.Must(t, syscall.Kill(launchersOf(m, "job")[0], syscall.SIGKILL))
			call.Wait().OK().Has("launcher was killed")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			s := m.Start()
			call := s.Begin("run", rig.Args{"command": offspring + "sleep 100"})
			pids := awaitOffspring(t, m)
			end(t, m, s, call)
			awaitEndOf(t, pids)
		})
	}
}

func TestRunTimesOut(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[commands]\ntimeout_default_sec = 1\ntimeout_max_sec = 3\n")
	m.Start().Run(offspring+"echo begun; sleep 100", rig.Args{"timeout_s": 1e12}).OK().Has("; timed out after 3 s;", "\n\nbegun")
	if pids := awaitOffspring(t, m); slices.ContainsFunc(pids, rig.Alive) {
		t.Error("the reply came before the tree had ended")
	}
}

func TestSlowRunBecomesAJob(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("wait_max_s = 1\n")
	s := m.Start()
	name := s.Run(untilGo+"; echo made > file; echo end; exit 3").OK().Has("deadline", "session_start").Find(`still running as (` + jobName + `)`)
	other := m.Start()
	other.Call("session_list", nil).Has(name + " (fenced): running")
	other.Call("session_send", rig.Args{"name": name, "text": "x"}).Fails("unsupported")

	m.Put("go", "")
	rig.Eventually(t, "the job's audit record", func() bool { return len(m.Audit("job")) > 0 })
	view := other.Call("session_read", rig.Args{"name": name}).Has("[paddock: exit 3]", "\n\nend\n")
	view.Has("undo id")
	s.Call("session_read", rig.Args{"name": name}).Has("[paddock: exit 3]").Lacks("changed")
	if exit := m.CLI("attach", name); exit.Stdout != "end\n[paddock: exit 3]\n" {
		t.Errorf("attach gave %+v", exit)
	}
	if jobs := m.Audit("job"); len(jobs) != 1 || jobs[0].Name != name || *jobs[0].Exit != 3 || jobs[0].ID != m.Audit("start")[0].ID {
		t.Errorf("job records: %+v", jobs)
	}
}

func TestBackgroundProcessesDoNotHoldRun(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	name := s.Run(offspring + "echo up").Exits(0).Has("\n\nup\n").Find(`background processes go on as (` + jobName + `)`)
	pids := awaitOffspring(t, m)
	s.Call("session_stop", rig.Args{"name": name}).OK().Has("up")
	awaitEndOf(t, pids)
	s.Call("session_list", nil).Find(`\Ano sessions\z`)
}

func TestRunsReplyIsTheFirstLookAtAJob(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	name := s.Run("(" + untilGo + "; sleep 0.3; echo later; sleep 100) & echo up").Exits(0).Find(jobName)
	m.Put("go", "")
	s.Call("session_read", rig.Args{"name": name, "until": "later", "wait_s": 40, "only_new": true}).Has("\n\nlater\n").Lacks(unmatched)
}

func TestCutOutputKeepsBothEnds(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Start()
	for _, size := range []int{40_000, 5_000_000} {
		reply := s.Run(fmt.Sprintf(`echo FIRST; head -c %d /dev/zero | tr '\0' Z; echo; echo LAST >&2; exit 1`, size)).Exits(1)
		reply.Find(`(?s)\n\nFIRST\n.*\nLAST\n\z`)
		cut, _ := strconv.Atoi(reply.Find(`\[paddock: cut (\d+) bytes; session_read name=` + jobName + ` offset=1\]`))
		if shown := strings.Count(reply.Output(), "Z"); cut+shown != size || utf8.RuneCountInString(reply.Text) > 30_000 {
			t.Errorf("cut %d and showed %d of %d, in %d bytes", cut, shown, size, len(reply.Text))
		}
		s.Call("session_read", rig.Args{"name": reply.Find(jobName), "offset": 3}).Has("lines 3-3 of 3", "\n\nLAST\n")
	}
}

func TestALongLineCanBeReadInParts(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Start()
	name := s.Run(`perl -e 'print "FIRST\n", "é" x 70000, "\nLAST\n"'`).Exits(0).Find(jobName)
	part := s.Call("session_read", rig.Args{"name": name, "offset": 2}).OK()
	read := part.Output()
	for strings.Contains(part.Header(), "only_new") {
		part = s.Call("session_read", rig.Args{"name": name, "only_new": true}).OK()
		read += part.Output()
	}
	if read != strings.Repeat("é", 70000)+"\nLAST\n" {
		t.Errorf("read %d bytes, ending in %q", len(read), read[len(read)-10:])
	}
}

func TestNoSettingMakesAReplyTooLarge(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("max_output_chars = 900000\n")
	s := m.Start()
	const line = "head -c 2000000 /dev/zero | tee /dev/stderr; echo LAST"
	run := s.Run(line).Exits(0)
	for _, reply := range []rig.Reply{run, s.Call("shell_run", rig.Args{"command": line}), s.Call("session_read", rig.Args{"name": run.Find(jobName)})} {
		if reply.OK().Find(`\x00LAST|u0000LAST`); reply.Size > 1_000_000 {
			t.Errorf("a reply of %d bytes", reply.Size)
		}
	}
}

func TestHugeOutputIsSpooledAtBothEnds(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	name := s.Run(`perl -e 'printf "%-999s\n", "row-$_" for 1..100000'`).Exits(0).Has("row-1 ", "row-100000 ").Find(jobName)
	read := func(line int) rig.Reply {
		return s.Call("session_read", rig.Args{"name": name, "offset": line, "lines": 1}).OK()
	}
	read(30_000).Has("\n\nrow-30000 ", "offset=30001")
	read(70_000).Has("\n\nrow-70000 ")
	gap := read(50_000).Has("are gone")
	gap.Has("\n\nrow-" + gap.Find(`lines (\d+)-\d+ of 100000`) + " ")
	read(100_001).Has("nothing from line 100001")
	s.Call("session_read", rig.Args{"name": name, "lines": 1}).Has("\n\nrow-100000 ")

	spools, _ := filepath.Glob(m.State + "/jobs/*/output")
	if info, err := os.Stat(spools[0]); err != nil || info.Size() > 66<<20 {
		t.Errorf("the spool: %v, %v", info, err)
	}
}

func TestManyRunsLoseNothingAndLeaveNothing(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	for range 4 {
		var calls []*rig.Pending
		for n := range 50 {
			calls = append(calls, s.Begin("run", rig.Args{"command": fmt.Sprintf("echo no-$((%d)) >&2; exit 7", n)}))
		}
		for n, call := range calls {
			call.Wait().Exits(7).Has(fmt.Sprintf("\n\nno-%d\n", n))
		}
	}
	rig.Eventually(t, "the records to go", func() bool {
		records, err := filepath.Glob(m.State + "/jobs/*/job.json")
		return err == nil && len(records) == 0
	})
}

// From the second command on, a launcher waits for the next.
func TestAWaitingLauncherIsNeverOutOfDate(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("a/keep", "")
	m.Configure("[fence]\nwritable = [\"~/a\"]\n")
	s := m.Start()
	waiting := func() []int {
		s.Run("true").Exits(0)
		s.Run("true").Exits(0)
		var pids []int
		rig.Eventually(t, "a launcher to wait", func() bool {
			pids = launchersOf(m, "job")
			claimed, _ := filepath.Glob(m.State + "/jobs/*/*.json")
			// On macOS one waits for each reach.
			return (len(pids) == 1 || len(pids) > 1 && rig.OS == "darwin") && len(claimed) == 0
		})
		return pids
	}

	waiting()
	m.Sh("mv a old; mkdir a")
	s.Run("touch a/made").Exits(0)

	waiting()
	m.Configure("[fence]\nwritable = [\"~/a\"]\nprotected_paths = [\"~/a/late\"]\n")
	s.Call("reload_config", nil).OK()
	s.Run("touch a/late").Exits(1)

	for _, pid := range waiting() {
		_ = syscall.Kill(pid, syscall.SIGKILL) // one that was out of date may have ended
		rig.Eventually(t, "it to be reaped", func() bool { return syscall.Kill(pid, 0) != nil })
	}
	s.Run("true").Exits(0)

	pids := waiting()
	s.Kill()
	awaitEndOf(t, pids)
}

func TestRunGetsTheLoginEnvironment(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("tools/mytool", "#!/bin/sh\necho \"ran $PADDOCK,$MY_TOKEN\"\n")
	m.Put(".bash_profile", "[[ $- == *i* ]] || return\necho BANNER\nexport PATH=~/tools:$PATH MY_TOKEN=kept\n")
	m.Configure(allowOutside)
	s := m.Start()
	s.Run("mytool").Exits(0).Find(`\n\nran 1,\n\z`)
	s.Run("mytool", rig.Args{"outside_sandbox": true, "why": "asked\n[paddock: x]"}).Exits(0).Find(`; UNSANDBOXED \(.*\)\)\n(.+\n)*\nran 1,kept\n\z`)
}

func TestRunSendsProgress(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	call := s.Send("tools/call", rig.Args{"name": "run", "arguments": rig.Args{"command": untilGo}, "_meta": rig.Args{"progressToken": "p"}})
	rig.Eventually(t, "progress", func() bool {
		return slices.ContainsFunc(s.Others(), func(m rig.Message) bool { return m.Method == "notifications/progress" })
	})
	m.Put("go", "")
	call.Wait().Exits(0)
}

func TestRunWithoutALauncherFollowsOnFail(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Bin = m.Outside
	m.Sh(fmt.Sprintf("cp %[1]q/paddock %[1]q/paddock-shell %q", rig.Bin, m.Bin))
	m.Start().Run("touch ran").Fails("refused").Has("on_fail")
	m.Lacks("ran")
	m.Configure("[fence]\non_fail = \"unsandboxed\"\n")
	m.Start().Run("echo ran").Exits(0).Has("UNSANDBOXED (", "\n\nran\n")
}
