package test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

var undoIDPattern = regexp.MustCompile(`undo id (\w+)`)

func undoIDOf(reply rig.Reply) string { return reply.Find(undoIDPattern.String()) }

// A treeImage gives each path's mode, with its bytes or its link's target.
type treeImage map[string]string

func imageOf(t *testing.T, root string) treeImage {
	t.Helper()
	image := treeImage{}
	rig.Must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			rig.Must(t, err)
			content = string(data)
		}
		image[path[len(root):]] = info.Mode().String() + " " + content
		return nil
	}))
	return image
}

func (want treeImage) mustBeAt(t *testing.T, root, when string) {
	t.Helper()
	want.mustBe(t, imageOf(t, root), when)
}

func (want treeImage) mustBe(t *testing.T, got treeImage, when string) {
	t.Helper()
	both := maps.Clone(got)
	maps.Copy(both, want)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if got[name] != want[name] {
			t.Errorf("%s, %s is %.80q, want %.80q", when, name, got[name], want[name])
		}
	}
	if t.Failed() {
		t.FailNow()
	}
}

// randomCall changes the project in ~/p through a tool or the shell. It may fail.
func randomCall(s *rig.Server, random *rand.Rand) rig.Reply {
	name := func() string {
		parts := make([]string, 1+random.IntN(2))
		for i := range parts {
			parts[i] = string(rune('a' + random.IntN(4)))
		}
		return strings.Join(parts, "/")
	}
	path, text := "~/p/"+name(), fmt.Sprint("text ", random.IntN(100), "\n")
	switch random.IntN(14) {
	case 0:
		return s.Call("write_file", rig.Args{"path": path, "content": text, "mode": "overwrite", "make_dirs": true})
	case 1:
		return s.Call("write_file", rig.Args{"path": path, "content": text, "mode": "append"})
	case 2:
		return s.Call("edit_file", rig.Args{"path": path, "old_string": "text", "new_string": "edited text", "replace_all": true})
	case 3:
		return s.Call("move_path", rig.Args{"from": path, "to": "~/p/" + name()})
	case 4:
		return s.Call("delete_path", rig.Args{"path": path})
	case 5:
		return s.Call("mkdir", rig.Args{"path": path})
	}
	commands := []string{
		"echo $RANDOM > A", "echo more >> A", "mv A B", "mv A B", "rm -rf A", "mkdir -p A", "cp -R A B", "ln -s A B", "ln A B",
		"chmod 700 A", ": > A", "sed -i.bak s/text/sed/ A", "tar cf - A | (mkdir -p B && cd B && tar xf -)", "mkdir -p A && echo text > A/b",
	}
	var script []string
	for range 1 + random.IntN(5) {
		script = append(script, strings.NewReplacer(" A", " "+name(), " B", " "+name()).Replace(commands[random.IntN(len(commands))]))
	}
	return s.Run(strings.Join(script, "; "), rig.Args{"cwd": "~/p"})
}

func TestUndoInReverseGivesTheTreeBack(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := rig.New(t)
			for _, name := range []string{"a/a", "a/b", "b/c/d", "c", ".git/HEAD"} { // a work tree, for the checkpoint
				m.Put("p/"+name, "text of "+name+"\n")
			}
			s, random, root := m.Start(), rand.New(rand.NewPCG(seed, 9)), m.Path("p")
			var ids []string
			images := []treeImage{imageOf(t, root)}
			for range 30 {
				reply := randomCall(s, random).Lacks("not saved")
				t.Log(reply.Header())
				if id := undoIDPattern.FindStringSubmatch(reply.Text); id != nil {
					ids, images = append(ids, id[1]), append(images, imageOf(t, root))
				} else {
					images[len(ids)].mustBeAt(t, root, "after a call with no undo id")
				}
			}
			if len(ids) < 10 {
				t.Fatalf("only %d calls changed anything", len(ids))
			}
			for i, id := range slices.Backward(ids) {
				s.Call("undo", rig.Args{"id": id}).OK()
				images[i].mustBeAt(t, root, "after undoing "+id)
			}
		})
	}
}

func TestUndoTakesBackWhatGitDid(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "git")
	m := rig.New(t)
	m.Sh(`git init -q p && cd p && echo ignored > .gitignore && mkdir lib && echo 1 > lib/a && git add . && git commit -qm one &&
		echo 2 > lib/a && git commit -qam two && git branch side HEAD~ &&
		echo staged > b && git add b && echo uncommitted >> lib/a && mkdir new && echo draft > new/draft && echo x > ignored`)
	s, root := m.Start(), m.Path("p")
	status, before := m.Sh("cd p && git status --porcelain"), imageOf(t, root)
	commands := []string{
		"git reset -q --hard HEAD~", "git clean -qfdx", "git add -A && git commit -qm three", "git stash -qu",
		"git checkout -qf side", "git gc -q --prune=now",
	}
	if rig.OS == "linux" {
		commands = append(commands, "git remote add origin https://example.com/p", "git clone -q . copy", "cd .. && rm -rf p")
	}
	for _, command := range commands {
		reply := s.Run(command, rig.Args{"cwd": root}).Exits(0).Lacks("not saved")
		if m.Exists("p") { // looking refreshes the index, which is no change and no later work
			s.Run("touch .gitignore; git status", rig.Args{"cwd": root}).Exits(0).Lacks("undo id")
		}
		s.Call("undo", rig.Args{"id": undoIDOf(reply)}).OK()
		for name, now := range imageOf(t, root) { // new objects stay
			if name == "/.git/index" || before[name] == "" && strings.HasPrefix(name, "/.git/objects/") {
				before[name] = now
			}
		}
		before.mustBeAt(t, root, "after undoing "+command)
		if now := m.Sh("cd p && git status --porcelain"); now != status {
			t.Fatalf("after undoing %s, the status is\n%s", command, now)
		}
		if out := m.Sh("cd p && git fsck --strict --no-dangling --no-progress 2>&1"); out != "" {
			t.Fatalf("after undoing %s, fsck says %s", command, out)
		}
	}
}

func TestUndoWorksWhateverTheCommandsUmask(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("p/.git/HEAD", "")
	m.Put("p/a", "old")
	s, root := m.Start(), m.Path("p")
	before := imageOf(t, root)
	for _, umask := range []string{"177", "777"} {
		reply := s.Run("umask "+umask+"; echo new > draft; echo new > a", rig.Args{"cwd": root}).Exits(0)
		s.Call("undo", rig.Args{"id": undoIDOf(reply)}).OK()
		before.mustBeAt(t, root, "under umask "+umask)
	}
}

func TestUndoOutsideTheSandboxSaysWhatItCovered(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("p/.git/HEAD", "")
	m.Put("p/a", "old")
	m.Put("named", "old")
	m.Configure(allowOutside)
	s, outside := m.Start(), rig.Args{"cwd": "~/p", "outside_sandbox": true, "why": "the user asked"}
	reply := s.Run("rm a; echo new > ~/named", outside).Has("changed 2 files", "changed during this command")
	s.Call("undo", rig.Args{"id": undoIDOf(reply)}).OK()
	m.Holds("p/a", "old")
	m.Holds("named", "old")
	outside["cwd"] = "~"
	s.Run(`touch "$(echo ../outside)/a"`, outside).Has("[paddock: no undo")
}

func TestUndoFollowsASessionCommandByCommand(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "tmux")
	m := rig.New(t)
	m.Put("p/.git/HEAD", "")
	m.Put("p/a", "0\n")
	s := m.Start()
	s.Call("session_start", rig.Args{"name": "work", "cwd": "~/p"}).OK()
	var ids []string
	for _, n := range []string{"1", "2"} {
		send := rig.Args{"name": "work", "text": "echo " + n + " > a; echo done-$((" + n + "))", "until": "done-" + n, "wait_s": 30}
		ids = append(ids, undoIDOf(s.Call("session_send", send)))
	}
	s.Call("undo", rig.Args{"id": ids[0]}).Fails("conflict")
	s.Call("undo", rig.Args{"id": ids[1]}).OK()
	s.Call("undo", rig.Args{"id": ids[0]}).OK()
	m.Holds("p/a", "0\n")
	s.Call("session_stop", rig.Args{"name": "work"}).OK()
}

func TestUndoOutlivesAKilledServer(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "linux")
	m := rig.New(t)
	m.Put("p/a", "alpha")
	s := m.Start()
	s.Begin("run", rig.Args{"command": "rm -rf p; sleep 600"})
	rig.Eventually(t, "the deletion", func() bool { return !m.Exists("p") })
	s.Kill()
	rig.Eventually(t, "the change in the history", func() bool { return strings.Contains(m.CLI("history").Stdout, "run: rm -rf p") })
	if exit := m.CLI("undo"); exit.Status != 0 {
		t.Fatalf("%+v", exit)
	}
	m.Holds("p/a", "alpha")
}

func TestUndoOfAMoveAcrossVolumes(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "linux")
	volume, err := os.MkdirTemp("/dev/shm", "paddock-test")
	rig.Need(t, err == nil, "a writable /dev/shm")
	t.Cleanup(func() { os.RemoveAll(volume) })
	m := rig.New(t)
	m.Configure(fmt.Sprintf("[fence]\nwritable = ['~', %q]\n", volume))
	m.Put("p/lib/deep/a", "alpha")
	m.Put("p/lib/run", "#!/bin/sh\n")
	m.Sh("ln -s deep/a p/lib/link")
	s, root := m.Start(), m.Path("p")
	here, there := imageOf(t, root), imageOf(t, volume)
	for tool, args := range map[string]rig.Args{
		"move_path": {"from": "p/lib", "to": volume + "/new/lib"},
		"run":       {"command": "mv p/lib " + volume},
	} {
		s.Call("undo", rig.Args{"id": undoIDOf(s.Call(tool, args).OK().Lacks("not saved"))}).OK()
		here.mustBeAt(t, root, "after undoing "+tool)
		there.mustBeAt(t, volume, "after undoing "+tool)
	}
}

func TestUndoUnderDirSeesOnlyThatFolder(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("p/a", "old")
	outside := undoIDOf(m.Start().Call("write_file", rig.Args{"path": "private", "content": "x"}))
	s := m.Start("--dir", m.Path("p"))
	inside := undoIDOf(s.Call("delete_path", rig.Args{"path": "a"}))
	s.Call("history", nil).Has(inside).Lacks(outside, "private")
	s.Call("history", rig.Args{"id": outside}).Fails("not_found")
	s.Call("undo", rig.Args{"id": outside}).Fails("not_found")
	s.Call("undo", rig.Args{"id": inside, "paths": []string{"a"}}).OK()
	m.Holds("p/a", "old")
}

// BenchmarkUndoOverhead times whole calls with undo off and on.
func BenchmarkUndoOverhead(b *testing.B) {
	for _, work := range []struct{ name, command string }{
		{"nothing", "true"},
		{"build", "cd src && rm -rf out && mkdir out && for f in *.c; do cc -O1 -c $f -o out/$f.o || exit; done"},
		{"packages", "rm -rf app/node_modules && mkdir -p app/node_modules && tar xf files.tar -C app/node_modules && date +%N > app/lock"},
		{"unpack", "d=$(mktemp -d out.XXXXXX) && tar xf files.tar -C $d"},
	} {
		for _, enabled := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/undo=%t", work.name, enabled), func(b *testing.B) {
				rig.NeedProgram(b, "cc")
				m := rig.New(b)
				m.Configure(fmt.Sprintf("[undo]\nenabled = %t\n", enabled))
				for i := range 20 {
					m.Put(fmt.Sprintf("src/%d.c", i), fmt.Sprintf("#include <stdio.h>\nint f%d(void) { return puts(\"x\"); }\n", i))
				}
				for i := range 2000 {
					m.Put(fmt.Sprintf("files/%d/%d.js", i/50, i), strings.Repeat("x", 2000))
				}
				m.Sh("tar cf files.tar files")
				s := m.Start()
				s.Run(work.command).Exits(0)
				for b.Loop() {
					s.Run(work.command).Exits(0)
				}
			})
		}
	}
}
