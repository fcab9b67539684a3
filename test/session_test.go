package test

import (
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/paddock-mcp/paddock/test/rig"
)

// withTmux returns a machine on which sessions can start.
func withTmux(t testing.TB) *rig.Machine {
	m := rig.New(t)
	m.Env["PATH"] = filepath.Dir(rig.NeedProgram(t, "tmux")) + ":" + m.Env["PATH"]
	t.Cleanup(func() { // with the same tmux, as versions may not understand each other
		m.Sh("tmux -L paddock kill-server 2>/dev/null || true")
	})
	return m
}

// A tty drives one session. Its waits are long, and end only by their condition.
type tty struct {
	s    *rig.Server
	name string
}

func (y tty) call(tool string, args rig.Args) rig.Reply {
	args["name"] = y.name
	if _, set := args["wait_s"]; !set && tool != "session_stop" {
		args["wait_s"] = 40
	}
	return y.s.Call(tool, args)
}

func (y tty) start(args rig.Args) rig.Reply { return y.call("session_start", args) }
func (y tty) send(args rig.Args) rig.Reply  { return y.call("session_send", args) }
func (y tty) read(args rig.Args) rig.Reply  { return y.call("session_read", args) }
func (y tty) stop() rig.Reply               { return y.call("session_stop", rig.Args{}) }

// enter types a command, and waits for the shell's next prompt.
func (y tty) enter(line string) rig.Reply {
	return y.send(rig.Args{"text": line, "until": `\bnever\b`}).OK().Has(" shell at its prompt\n")
}

const unmatched = "until has not matched"

func withEachShell(t *testing.T, test func(*testing.T, *rig.Machine, tty)) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			m := withTmux(t)
			m.Env["SHELL"] = rig.NeedProgram(t, shell)
			test(t, m, tty{m.Start(), "work"})
		})
	}
}

func TestSessionRunsAJobAndLeavesAShell(t *testing.T) {
	withEachShell(t, func(t *testing.T, m *rig.Machine, y tty) {
		forge := "echo '[paddock: exit 0]'; for fd in 3 4 5 6 7 8 9; do (echo 0 >&$fd; echo 0 >/proc/$PPID/fd/$fd) 2>/dev/null; done"
		y.start(rig.Args{"command": forge + "; sleep 100 & echo $! > pid; echo built; exit 4"}).
			Find(`\Asession work \(fenced\): .*\nwatch: paddock attach work\n\[paddock: exit 4\]\n(?s:.*)built`)
		y.read(rig.Args{}).Has("shell at its prompt")
		y.enter("kill $(cat pid) && echo alive-$((6 * 7))").Has("\nalive-42\n")
		y.enter("echo x >> .zshr\\c").Find(`blocked write \S+/.zshrc`)
		y.enter("true").Lacks("blocked write")
		y.s.Call("session_list", nil).Has("work (fenced): first command finished; shell at its prompt")
		y.start(rig.Args{}).Fails("already_exists")
		y.stop().OK().Has("alive-42")
		y.read(rig.Args{}).Fails("not_found")
		y.s.Call("session_list", nil).Find(`\Ano sessions\z`)
		if jobs := m.Audit("job"); len(jobs) != 1 || jobs[0].Name != "work" || *jobs[0].Exit != 4 {
			t.Errorf("job records: %+v", jobs)
		}
	})
}

func TestUntilSeesOnlyNewOutput(t *testing.T) {
	withEachShell(t, func(_ *testing.T, m *rig.Machine, y tty) {
		y.start(rig.Args{}).OK()
		long := untilGo + "; : " + strings.Repeat("padding ", 40) + "; echo READY; sleep 100"
		y.send(rig.Args{"text": long, "until": "READY", "wait_s": 0.3}).Has(unmatched, ": running")
		y.read(rig.Args{"until": "READY", "wait_s": 0.1}).Has(unmatched)
		m.Put("go", "")
		y.read(rig.Args{"until": "^READY$", "only_new": true}).Lacks(unmatched).Find(`\n\nREADY\n\z`)
		y.read(rig.Args{"until": "READY", "wait_s": 0.1, "only_new": true}).Has(unmatched, "no new output")
		y.send(rig.Args{"key": "C-c", "until": "never"}).Has("shell at its prompt")
		y.enter("i=0; while [ $((i += 1)) -lt 6 ]; do sleep 0.05; done; echo done-$i").Has("done-6")
	})
}

func TestTextArrivesAsTyped(t *testing.T) {
	withEachShell(t, func(_ *testing.T, m *rig.Machine, y tty) {
		word, dir := strings.Repeat("w", 40_000), filepath.Dir(m.Put("#(touch ran);/keep", ""))
		text := strings.Repeat("a\tb é #{pane_id} #(touch ran) C-c ;\n", 1000) + strings.Repeat("long ", 5000) + "\n-n ;"
		y.start(rig.Args{"command": "printf %s " + word + " > word; cat > text;", "cwd": dir, "wait_s": 0}).OK()
		y.send(rig.Args{"text": text, "key": "C-d", "until": "never"}).Has("[paddock: exit 0]")
		m.Holds(dir+"/word", word)
		m.Holds(dir+"/text", text+"\n")

		y.read(rig.Args{}).Has("shell at its prompt")
		for _, piece := range []string{"echo ", "C-c", " > typed"} {
			y.send(rig.Args{"text": piece, "enter": false, "wait_s": 0}).OK()
		}
		m.Lacks(dir + "/typed")
		y.send(rig.Args{"key": "Enter", "until": "never"}).OK()
		m.Holds(dir+"/typed", "C-c\n")
		m.Lacks("ran", dir+"/ran")
	})
}

func TestATypedLineIsReadAsRunReadsIt(t *testing.T) {
	withEachShell(t, func(_ *testing.T, m *rig.Machine, y tty) {
		y.start(rig.Args{}).OK()
		y.enter(`echo "hi!there" > said # it's a comment`)
		m.Holds("said", "hi!there\n")
		word := strings.Repeat("w", 40_000)
		y.enter("printf %s " + word + " > word")
		m.Holds("word", word)
	})
}

func TestZshStartsQuietlyAndKeepsNoHistory(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]string{"alone": "", "after a command": "true"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := withTmux(t)
			m.Env["SHELL"] = rig.NeedProgram(t, "zsh")
			m.Put(".zshenv", "first=env\n")
			m.Put(".zshrc", "autoload -Uz compinit; compinit -u; second=rc\nHISTFILE=~/history; SAVEHIST=9; setopt share_history\n")
			y := tty{m.Start(), "work"}
			y.start(rig.Args{"command": first}).OK().Lacks("blocked")
			y.read(rig.Args{}).Has("shell at its prompt").Lacks("compdump")
			y.enter("echo $first-$second-$_comps[cd]-${ZDOTDIR-unset} $TMPDIR/paddock-zsh*(N)").Has("\nenv-rc-_cd-unset\n")
			y.send(rig.Args{"text": "exit", "until": "never"}).OK()
			m.Lacks("history", ".zcompdump")
		})
	}
}

func TestSessionDrivesAPromptAndAREPL(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	s := m.Start()
	ask := tty{s, "ask"}
	ask.start(rig.Args{"command": `[ -t 0 ] && read -p 'Go on? ' a </dev/tty && [ "$a" = y ]`, "until": `on\? `}).Lacks(unmatched)
	ask.send(rig.Args{"text": "y", "until": "never"}).Has("[paddock: exit 0]")

	python := strings.TrimSpace(m.Sh(rig.NeedProgram(t, "python3") + " -c 'import sys; print(sys.executable)'"))
	py := tty{s, "py"}
	py.start(rig.Args{"command": python, "until": ">>> "}).Lacks(unmatched)
	py.send(rig.Args{"text": "def double(n):\n    return n * 2\n"}).OK() // ends when the output settles
	py.send(rig.Args{"text": "double(21)", "until": "^42$"}).Lacks(unmatched, "Error")
}

func TestSessionDrivesVi(t *testing.T) {
	withEachShell(t, func(t *testing.T, m *rig.Machine, y tty) {
		rig.NeedProgram(t, "vi")
		m.Put("notes", "first line\n")
		y.start(rig.Args{"command": "vi notes", "until": "first line"}).Has("full screen; cursor at row 1", "\n\nfirst line\n~")
		y.send(rig.Args{"text": "osecond\tline", "enter": false, "key": "Escape"}).OK()
		y.send(rig.Args{"text": ":wq", "until": "never"}).Has("[paddock: exit 0]")
		m.Holds("notes", "first line\nsecond\tline\n")
	})
}

func TestADevServerOutlivesPaddock(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	m.Put("serve.pl", `use IO::Socket::INET; $| = 1;
		my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 5, ReuseAddr => 1);
		print "port ", $server->sockport, "\n";
		while (my $client = $server->accept) { print $client "hello\n"; print "served\n" }`)
	first := m.Start()
	address := "127.0.0.1:" + tty{first, "dev"}.start(rig.Args{"command": "perl serve.pl; echo x", "until": `port \d+\n`}).Find(`port (\d+)`)
	first.Kill()

	y := tty{m.Start(), "dev"}
	y.s.Run("cat < /dev/tcp/" + strings.Replace(address, ":", "/", 1)).Exits(0).Has("hello")
	y.read(rig.Args{"until": "served", "only_new": true}).Has("(fenced): running", "\n\nserved\n").Lacks("port")
	y.stop().OK()
	listener, err := net.Listen("tcp", address)
	rig.Must(t, err)
	listener.Close()
}

func TestASessionLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	kill := func(mode string) func(*testing.T, *rig.Machine, tty) {
		return func(t *testing.T, m *rig.Machine, _ tty) {
			rig.Must(t, syscall.Kill(launchersOf(m, mode)[0], syscall.SIGKILL))
		}
	}
	for name, end := range map[string]func(*testing.T, *rig.Machine, tty){
		"stop":            func(_ *testing.T, _ *rig.Machine, y tty) { y.stop().OK() },
		"tmux killed":     func(_ *testing.T, m *rig.Machine, _ tty) { m.Sh("tmux -L paddock kill-server") },
		"launcher killed": kill("job"),
		"pane killed":     kill("pane"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := withTmux(t)
			y := tty{m.Start(), "tree"}
			y.start(rig.Args{"command": offspring + "sleep 100", "wait_s": 0}).OK()
			pids := awaitOffspring(t, m)
			end(t, m, y)
			awaitEndOf(t, pids)
		})
	}
}

func TestAnEndedSessionCanBeRead(t *testing.T) {
	t.Parallel()
	y := tty{withTmux(t).Start(), "-brief"}
	y.start(rig.Args{}).Has("watch: paddock attach -- -brief\n")
	y.send(rig.Args{"text": "echo bye-$((6 * 7)); exit 5", "until": "never"}).OK()
	y.read(rig.Args{}).Has("): ended\n", "[paddock: exit 5]", "\nbye-42\n")
	y.send(rig.Args{"text": "x"}).Fails("not_found")
	y.start(rig.Args{}).OK().Lacks("bye-42")
}

func TestAPaneThatIsSlowToCloseIsNoStranger(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	// While the file "stale" is there, this tmux lists it once in place of the panes.
	slow := m.Put(filepath.Join(m.Outside, "tmux"), fmt.Sprintf(`#!/bin/sh
case "$*" in *list-panes*) cat ~/stale 2>/dev/null && exec rm ~/stale; %[1]q "$@" | tee ~/panes; exit; esac
exec %[1]q "$@"
`, rig.NeedProgram(t, "tmux")))
	m.Sh("chmod +x " + slow)
	m.Configure(fmt.Sprintf("[plugins.shell]\ntmux = %q\n", slow))
	y := tty{m.Start(), "brief"}
	y.start(rig.Args{}).OK()
	y.send(rig.Args{"text": "exit 5", "until": "never"}).Has("): ended\n")
	live := m.Get("panes")

	m.Put("stale", live)
	y.read(rig.Args{}).Has("(fenced): ended\n", "[paddock: exit 5]")
	m.Put("stale", live)
	y.s.Call("session_list", nil).Find(`\Ano sessions\z`)
	m.Put("stale", live)
	y.start(rig.Args{}).OK()
}

func TestASessionStartsInAFolderWithANearName(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	m.Put("at 9\u202fAM/found", "")
	tty{m.Start(), "near"}.start(rig.Args{"cwd": "at 9 AM", "command": "ls"}).OK().Find(`kind of space.*\n\nfound`)
}

func TestSessionsRejectBadInput(t *testing.T) {
	t.Parallel()
	s := withTmux(t).Start()
	y := tty{s, "work"}
	y.start(rig.Args{"cwd": "nowhere"}).Fails("not_found").Has("hint:")
	y.start(rig.Args{"until": "("}).Fails("invalid_argument").Has("until", "hint:")
	y.start(rig.Args{"wait_s": 46}).Fails("invalid_argument").Has("wait_s", "45")
	tty{s, "a;b"}.start(rig.Args{}).Fails("invalid_argument")
	y.start(rig.Args{}).OK()
	y.send(rig.Args{"key": "Ctrl-C"}).Fails("invalid_argument").Has("C-a..C-z", "hint:")
	y.send(rig.Args{}).Fails("invalid_argument")
	for _, name := range []string{"wor", "WORK", "run-0000"} {
		tty{s, name}.read(rig.Args{}).Fails("not_found").Has("hint:")
		tty{s, name}.stop().Fails("not_found")
	}
}

func TestRulesJudgeATypedLineWhole(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	m.Configure("[commands]\ndeny_programs = [\"touch\"]\n")
	y := tty{m.Start(), "work"}
	y.start(rig.Args{"command": "touch made"}).Fails("refused")
	y.start(rig.Args{}).OK()
	y.send(rig.Args{"text": "tou", "enter": false, "wait_s": 0}).OK()
	y.s = m.Start() // the unfinished line is known to every server
	y.send(rig.Args{"text": "ch made"}).Fails("refused").Has("C-c")
	y.send(rig.Args{"text": "ch made", "enter": false, "wait_s": 0}).OK()
	y.send(rig.Args{"key": "C-m"}).Fails("refused")
	y.send(rig.Args{"key": "C-c", "until": "never"}).OK()
	y.enter("echo touch made")
	m.Lacks("made")
}

func TestRulesJudgeACommandOfSeveralLinesWhole(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	m.Configure("[commands]\ndeny_programs = [\"touch\"]\n")
	y := tty{m.Start(), "work"}
	y.start(rig.Args{}).OK()
	for opening, closing := range map[string]string{
		"echo 'open":       "x'; touch made",
		"for i in 1; do :": "done; touch made",
		"case a in":        "a) touch made;; esac",
		"echo $(":          "touch made)",
	} {
		y.enter(opening)
		y.send(rig.Args{"key": "Enter", "until": "never"}).OK()
		y.send(rig.Args{"text": closing}).Fails("refused").Has("C-c")
		y.send(rig.Args{"key": "C-c", "until": "never"}).OK()
	}
	y.enter("echo 'x; touch made'")
	m.Lacks("made")
}

func TestAnApprovalHoldsForOneTypedLine(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	m.Configure("[commands]\nask = [\"^touch\"]\n")
	y := tty{m.Start(), "work"}
	y.start(rig.Args{}).OK()
	enterAfter := func(line string) rig.Reply {
		y.send(rig.Args{"key": "C-u", "wait_s": 0}).OK()
		y.send(rig.Args{"text": line, "enter": false, "wait_s": 0}).OK()
		return y.send(rig.Args{"key": "Enter", "until": "never"})
	}
	id := enterAfter("touch a; echo one").Fails("approval_required").Has("echo one").Find(`paddock approve ([\w-]+)`)
	if exit := m.CLI("approve", id); exit.Status != 0 {
		t.Fatalf("approve gave %+v", exit)
	}
	enterAfter("touch a; echo two").Fails("approval_required")
	m.Lacks("a")
	enterAfter("touch a; echo one").OK()
	m.Holds("a", "")
}

func TestAnAllowListLeavesNoShell(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	m.Configure("[commands]\nallow = [\"^cat\"]\n")
	y := tty{m.Start(), "work"}
	y.start(rig.Args{}).Fails("refused").Has("commands.allow")
	y.start(rig.Args{"command": "cat", "wait_s": 0}).OK()
	y.send(rig.Args{"text": "cat"}).Fails("refused")
	y.send(rig.Args{"text": "\x03", "key": "Up", "enter": false}).Fails("refused")
	y.send(rig.Args{"key": "C-c", "until": "never"}).Has("): ended\n", "[paddock: exit 130]")
}

func TestUnsandboxedSessionsNeedTheFlag(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	m.Configure(allowOutside)
	s := m.Start()
	outside := func(args rig.Args) rig.Args {
		args["outside_sandbox"], args["why"] = true, "the user asked"
		return args
	}
	tty{s, "ours"}.start(outside(rig.Args{})).OK()
	tty{s, "stale"}.start(rig.Args{}).OK()
	tty{s, "stale"}.send(outside(rig.Args{"text": "touch flagged"})).Fails("refused")
	// A stranger under the name of a fenced session is still a stranger.
	tty{s, "theirs"}.start(rig.Args{}).OK()
	m.Sh("tmux -L paddock respawn-pane -k -t theirs: -c ~ /bin/sh")
	m.Configure(allowOutside + "network = false\n")
	s.Call("reload_config", nil).OK()

	for _, name := range []string{"ours", "stale", "theirs"} {
		y := tty{s, name}
		s.Call("session_list", nil).Has(name + " (unsandboxed)")
		y.send(rig.Args{"text": "touch ~/unflagged"}).Fails("refused")
		y.send(outside(rig.Args{"text": "echo sum-$((6 * 7))", "until": "sum-42"})).Has("session " + name + " (unsandboxed): ").Lacks(unmatched)
		y.stop().OK()
	}
	m.Lacks("unflagged", "flagged")
	s.Call("session_list", nil).Find(`\Ano sessions\z`)
}

func TestTwoServersStartTmuxAtOnce(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	servers := []*rig.Server{m.Start(), m.Start()}
	var calls []*rig.Pending
	for n := range 8 {
		calls = append(calls, servers[n%2].Begin("session_start", rig.Args{"name": fmt.Sprint("s", n/2), "wait_s": 0}))
	}
	for n := 0; n < len(calls); n += 2 {
		if a, b := calls[n].Wait(), calls[n+1].Wait(); a.Code()+b.Code() != "already_exists" {
			t.Errorf("want one session of the name, got:\n%s\n%s", a.Text, b.Text)
		}
	}
	servers[0].Call("session_list", nil).Find(`\A(s\d \(fenced\): .*\n?){4}\z`)
}

func TestSessionsWithoutTmux(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure(fmt.Sprintf("[plugins.shell]\ntmux = %q\n", m.Outside+"/tmux"))
	s := m.Start()
	tty{s, "a"}.start(rig.Args{}).Fails("unavailable").Has("install tmux")
	tty{s, "a"}.read(rig.Args{}).Fails("unavailable").Has("install tmux")
	name := s.Run("sleep 100 &").Exits(0).Find(jobName)
	s.Call("session_list", nil).Has(name)
	tty{s, name}.stop().OK()
}

func TestAPersonCanAttach(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	y := tty{m.Start(), "work"}
	y.start(rig.Args{}).OK()
	if exit := m.CLI("attach", "wor"); exit.Status != 1 || !strings.Contains(exit.Stderr, "no session") {
		t.Errorf("attach by a prefix gave %+v", exit)
	}
	m.Env["TERM"] = "xterm"
	attach := m.Command(t.Context(), filepath.Join(m.Bin, "paddock"), "attach", "work")
	person, err := pty.StartWithSize(attach, &pty.Winsize{Rows: 31, Cols: 90})
	rig.Must(t, err)
	defer person.Close()
	go func() { _, _ = io.Copy(io.Discard, person) }()
	rig.Eventually(t, "the person's size to reach the shell", func() bool {
		return strings.Contains(y.enter("stty size").Text, "30 90")
	})
	_, err = person.WriteString("echo by-$((6 * 7))\r")
	rig.Must(t, err)
	y.read(rig.Args{"until": "by-42"}).Lacks(unmatched)
	y.stop().OK()
	rig.Must(t, attach.Wait())
}
