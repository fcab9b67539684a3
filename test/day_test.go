package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// inEachShell runs a test with bash and with zsh, given the name of a start-up file.
func inEachShell(t *testing.T, test func(t *testing.T, m *rig.Machine, startup string)) {
	t.Helper()
	for shell, startup := range map[string]string{"bash": ".bash_profile", "zsh": ".zshrc"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			m.Env["SHELL"] = rig.NeedProgram(t, shell)
			test(t, m, startup)
		})
	}
}

func TestNoEditorWaits(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(_ *testing.T, m *rig.Machine, startup string) {
		editor := m.Put(m.Outside+"/editor", "#!/bin/sh\nexec sleep 600\n")
		m.Put(startup, fmt.Sprintf("export EDITOR=%[1]s VISUAL=%[1]s GIT_EDITOR=%[1]s HGEDITOR=%[1]s\n", editor))
		m.Sh(`git init -q app; cd app; echo 0 > a; git add a; git commit -qm first; git switch -qc side; echo s > a; git commit -qam side
			git switch -q main; echo m > a; git commit -qam main; git switch -q side; git rebase main || true; echo both > a; git add a
			git config --global sequence.editor ` + editor)
		s, app := m.Start(), rig.Args{"cwd": "app"}
		s.Run("git rebase --continue && git commit -q --amend && git log -1 --format=is:%s", app).Exits(0).Has("is:side").Lacks("needs an editor")
		for _, command := range []string{"$EDITOR a", "git rebase -i HEAD~", "git commit --allow-empty", "vim a"} {
			s.Run(command, app).OK().Has("needs an editor").Lacks("; exit 0;", "still running")
		}
		s.Run("env; echo hg:$HGEDITOR:").Exits(0).Has("hg::").Lacks("needs an editor")

		m.Put("reword", "#!/bin/sh\necho reworded $$ > \"$1\"\n")
		for _, chosen := range []string{"EDITOR=~/reword git", "GIT_EDITOR=~/reword git", "git -c core.editor=~/reword"} {
			s.Run("git commit -q --amend -m plain && "+chosen+" commit -q --amend && git log -1 --format=is:%s", app).Exits(0).Has("is:reworded")
		}
		for _, chosen := range []string{"GIT_EDITOR=true git", "GIT_SEQUENCE_EDITOR=true git", "git -c sequence.editor=true"} {
			s.Run(chosen+" rebase -i HEAD~", app).Exits(0)
		}
		s.Call("session_start", rig.Args{"name": "s", "command": "echo is:$EDITOR"}).OK().Has("is:" + editor)
	})
}

func TestUnmatchedGlobsAreWords(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(_ *testing.T, m *rig.Machine, _ string) {
		const line, want = "printf '<%s>' --include=*.py === pkg[extra] a[ http://example.invalid/?q=1", "<--include=*.py><===><pkg[extra]><a[><http://example.invalid/?q=1>"
		s := m.Start()
		s.Run(line).Exits(0).Has(want)
		s.Call("session_start", rig.Args{"name": "s"}).OK()
		s.Call("session_send", rig.Args{"name": "s", "text": line, "until": "<http", "wait_s": 30}).OK().Has(want)
	})
}

func TestStartUpFunctionsAndAliasesWork(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(_ *testing.T, m *rig.Machine, startup string) {
		m.Configure("[fence]\noutside_sandbox = \"allow\"\n[commands]\ndeny = [\"^git push\"]\n")
		m.Put(startup, `KITS=(old new) KIT_HOME="/opt/the kit"
export DEPLOY_TOKEN=stand-in-4f9a81c2d7
local_password=stand-in-77c1e0b3aa
__kit_use() { export KIT="$KIT_HOME/$1:${KITS[*]}"; }
kit() { "__kit_$1" "$2"; }
leak() { echo "got:$DEPLOY_TOKEN$local_password:" | tr a-z A-Z; }
fail() { return 7; }
unused() { :; }
alias hello='echo "it'\''s"' twice='hello; hello' g=git ls='echo shadowed' cd='echo shadowed'
`)
		m.Put("p/a", "")
		s := m.Start()
		s.Run("kit use 20 && echo $KIT $#").Exits(0).Has("/opt/the kit/20:old new 0")
		s.Run("cd p; twice me; ls").Exits(0).Has("it's\nit's me\na\n")
		s.Run("true\nfail").Exits(7)
		s.Run("leak").Exits(0).Has("GOT::")
		s.Run("fail; type unused").Exits(1)
		s.Run("g push origin").Fails("refused").Has("commands.deny")
		s.Run("kit use 1; echo $KIT", rig.Args{"outside_sandbox": true, "why": "a test"}).Exits(0).Has("/opt/the kit/1")
		s.Call("session_start", rig.Args{"name": "s", "command": "hello there"}).OK().Has("it's there")
	})
}

func TestTheListShowsWhoHoldsAPort(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "python3")
	m := rig.New(t)
	m.Put("serve.py", `import os, socket, sys, time
s = socket.create_server(("127.0.0.1", 0))
open(os.environ["TMPDIR"] + "/" + sys.argv[1], "w").write(f"{os.getpid()} {s.getsockname()[1]}")
time.sleep(600)
`)
	s := m.Start()
	s.Run("python3 serve.py job >/dev/null 2>&1 &").OK()
	s.Call("session_start", rig.Args{"name": "dev", "command": "python3 serve.py session", "wait_s": 0}).OK()
	for _, name := range []string{"job", "session"} {
		rig.Eventually(t, "the server", func() bool { return m.Get(m.Temp+"/"+name) != "" })
		pid, port, _ := strings.Cut(m.Get(m.Temp+"/"+name), " ")
		s.Call("session_list", nil).Has("; pid ", fmt.Sprintf("listens on port %s (pid %s)", port, pid))
		s.Run("kill "+pid+"; true").Exits(0).Has("blocked signal", "session_stop")
		if rig.OS == "linux" {
			s.Run("kill " + pid + " 2>/dev/null; true").Exits(0).Has("blocked signal process " + pid)
		}
	}
}

func TestOutputThatIsNotUTF8GetsANote(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Start()
	s.Run(`printf 'caf\351'`).Exits(0).Has("not UTF-8")
	s.Run(`yes é€😀 | head -n 400001`).Exits(0).Lacks("not UTF-8")
	s.Call("session_start", rig.Args{"name": "s", "command": `printf 'caf\351 au lait\n'`}).OK()
	s.Call("session_read", rig.Args{"name": "s", "offset": 1}).Has("not UTF-8")
}

func TestAChildsExitInterruptsNoFileOperation(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "perl")
	m := rig.New(t)
	m.Put("p/a.pl", `$SIG{CHLD} = sub { 1 while waitpid(-1, 1) > 0 }; my $lost = 0;
for (1..400) { exec "true" unless fork; for (1..8) { open(F, ">>log") or $lost++; close F } } print "lost $lost\n";`)
	m.Start().Run("perl a.pl", rig.Args{"cwd": "p"}).Exits(0).Has("lost 0")
}

func TestAnOpenWithNoRoomForItsDescriptorChangesNothing(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "perl")
	m := rig.New(t)
	m.Put("p/kept", "years of work")
	m.Put("p/a.pl", `my @held; while (open(my $f, "<", "a.pl")) { push @held, $f }
for ("kept", "new") { open(F, ">", $_) or print "$_: $!\n" }
close $held[0]; open(F, ">", "fits") and print "fits\n";`)
	m.Start().Run("ulimit -n 32; perl a.pl", rig.Args{"cwd": "p"}).Exits(0).Has("kept: Too many", "new: Too many", "fits")
	m.Holds("p/kept", "years of work")
	m.Lacks("p/new")
}

func TestPathsOfAnyDepthAreJudgedAndUndone(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "linux")
	rig.NeedProgram(t, "perl")
	m := rig.New(t)
	m.Put("p/deep.pl", `my $name = "d" x 200; for (1..25) { mkdir $name; chdir $name or die "$!" } exec @ARGV`)
	s, p := m.Start(), rig.Args{"cwd": "p"}
	s.Run(`perl deep.pl sh -ec 'echo one > a; ln -s a link; echo two >> link; touch a; cp -p a b; mv b c; cat c'`, p).Exits(0).Has("one\ntwo")
	s.Run(`perl deep.pl sh -c 'echo x > .envrc'`, p).Has("protected_writes")
	change := s.Run("rm -r ddd*", p).Exits(0).Find(`undo id (\w+)`)
	s.Call("undo", rig.Args{"id": change}).OK()
	s.Run("perl deep.pl cat link c", p).Exits(0).Has("one\ntwo\none\ntwo")
}

func TestSearchesObeyGitsGlobalIgnoreFile(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	for _, name := range []string{"app/src/a.bak", "app/src/a.swp", "app/src/kept.bak", "plain/b.bak"} {
		m.Put(name, "needle\n")
	}
	m.Sh("git init -q app")
	m.Put("app/.gitignore", "!kept.bak\n")
	m.Put(".config/git/ignore", "*.bak\n")
	s := m.Start()
	for _, path := range []string{"~", "app", "app/src"} {
		s.Call("grep", rig.Args{"query": "needle", "path": path}).Has("a.swp", "kept.bak").Lacks("a.bak")
	}
	s.Call("grep", rig.Args{"query": "needle", "path": "plain"}).Has("b.bak")

	m.Put("dotfiles/ignore", "*.swp\n")
	m.Put("dotfiles/git", "[core]\nexcludesFile = ~/dotfiles/ignore\n")
	m.Sh("git config --global include.path dotfiles/git")
	s.Call("find_files", rig.Args{"pattern": "a.*", "path": "app"}).Has("a.bak").Lacks("a.swp")
}

func TestAPatchSwapsAndChainsRenames(t *testing.T) {
	t.Parallel()
	rename := func(from, to string) string {
		return fmt.Sprintf("diff --git a/%[1]s b/%[2]s\nrename from %[1]s\nrename to %[2]s\n", from, to)
	}
	const edit = "--- a/b\n+++ b/a\n@@ -1 +1 @@\n-B\n+edited\n"
	for patch, want := range map[string]string{
		rename("a", "b") + rename("b", "a") + edit:                                           "a:edited b:A c:C",
		rename("a", "b") + rename("b", "c") + rename("c", "d"):                               "b:A c:B d:C",
		rename("a", "b") + rename("b", "c") + rename("c", "a"):                               "a:C b:A c:B",
		rename("a", "d") + rename("d", "e"):                                                  "b:B c:C e:A",
		rename("a", "b") + "diff --git a/b b/b\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-B\n": "b:A c:C",
	} {
		m := rig.New(t)
		m.Sh("mkdir p; cd p; echo A > a; echo B > b; echo C > c")
		s := m.Start()
		files := func() string { return strings.Join(strings.Fields(m.Sh("cd p; grep . *")), " ") }
		s.Call("apply_patch", rig.Args{"patch": patch, "cwd": "p", "dry_run": true}).OK()
		change := s.Call("apply_patch", rig.Args{"patch": patch, "cwd": "p"}).OK().Lacks(".paddock-").Find(`undo id (\w+)`)
		if got := files(); got != want {
			t.Errorf("%s gave %s", patch, got)
		}
		s.Call("undo", rig.Args{"id": change}).OK()
		if got := files(); got != "a:A b:B c:C" {
			t.Errorf("the undo of %s gave %s", patch, got)
		}
	}
}

func TestAnEditOfEveryLineShowsItsStart(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("a.csv", "head\n"+strings.Repeat("1,2,3\n", 1<<20))
	m.Start().Call("edit_file", rig.Args{"path": "a.csv", "old_string": ",", "new_string": ";", "replace_all": true}).
		OK().Has(" head\n-1,2,3\n", "go on to line 1048577")
	m.Holds("a.csv", "head\n"+strings.Repeat("1;2;3\n", 1<<20))
}

func TestProgramsThatCannotRunFencedGetTheCause(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "linux")
	m := rig.New(t)
	m.Sh("cp /bin/cat sealed; chmod 111 sealed")
	s := m.Start()
	s.Run("./sealed .zshrc").Has("blocked run sealed (execute-only)", "chmod u+r")
	s.Run("chmod u+r sealed && ./sealed .zshrc").Exits(0)
	s.Run("echo snap-confine is packaged without necessary permissions; false").Has("this is a snap")
	s.Run("echo bwrap: No permissions to create new namespace; false").Has("Flatpak")
}
