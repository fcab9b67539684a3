package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// These hold where the fence cannot see changes, and a command may change only
// what its checkpoint covers.

func TestACommandChangesOnlyWhatItsCheckpointCovers(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "darwin")
	m := rig.New(t)
	m.Put("Photos/a.jpg", "a")
	m.Put("work/tidy.sh", "rm ~/Photos/a.jpg && touch ~/Photos/b.jpg\n")
	m.Put("work/careless.sh", "rm ~/Photos/a.jpg; echo x >> ~/Photos/a.jpg; ln ~/Photos/a.jpg twin; mv ~/Photos moved; true\n")
	s := m.Start()
	in := func(cwd string, willChange ...string) rig.Args {
		return rig.Args{"cwd": cwd, "will_change": willChange}
	}

	s.Run("sh tidy.sh", in("work")).Exits(1).Has("probably blocked", "will_change")
	s.Run("sh work/careless.sh").Exits(0).Has("will_change")
	m.Holds("Photos/a.jpg", "a")
	m.Lacks("twin", "moved")

	for _, declared := range []string{"~/Photos", "../Photos", "~/Ph*", "~"} {
		undoID := s.Run("sh tidy.sh", in("work", declared)).Exits(0).Find(`undo id (\w+)`)
		s.Call("undo", rig.Args{"id": undoID}).OK()
		m.Holds("Photos/a.jpg", "a")
		m.Lacks("Photos/b.jpg")
	}
	s.Run("echo x >> .zshrc", in("~", "~/.zshrc")).Exits(1).Has("protected_paths").Lacks("will_change")
	s.Run("echo hi").Exits(0).Lacks("undo")
}

func TestWhatACheckpointCoversUnasked(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "darwin")
	m := rig.New(t)
	m.Sh(`mkdir -p docs many app/lib .cargo/registry; echo a > docs/a; echo a > loose; echo 'rm a' > docs/tidy.sh
		for n in $(seq 300); do echo $n > many/$n; done
		cd app; git init -q; echo a > lib/a; git add .; git commit -qm first; git worktree add -q ../side`)
	state := func() string {
		return m.Sh(`find docs many app/lib side loose new -type f -exec cksum {} + 2>/dev/null | sort; git -C side log --format=%s`)
	}
	before, s := state(), m.Start()
	for line, cwd := range map[string]string{
		"sh tidy.sh":                            "docs",
		"cd docs && sh tidy.sh":                 "~",
		"rm ~/docs/a":                           "app",
		"rm many/*":                             "~",
		"sh -c 'rm -r ../lib'":                  "app/lib",
		"git commit -q --allow-empty -m second": "side",
		`sh -c "$(echo 'echo b > loose; mkdir -p new/deep; touch new/deep/a .cargo/registry/a')"`: "~",
	} {
		undoID := s.Run(line, rig.Args{"cwd": cwd}).Exits(0).Find(`undo id (\w+)`)
		if s.Call("undo", rig.Args{"id": undoID}).OK(); state() != before {
			t.Fatalf("%s was not undone:\n%s", line, state())
		}
	}
}

func TestASessionKeepsTheReachThatItStartedWith(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "darwin")
	rig.NeedProgram(t, "tmux")
	m := rig.New(t)
	for _, name := range []string{"work/a", "declared/a", "other/a"} {
		m.Put(name, "old")
	}
	s := m.Start()
	s.Call("session_start", rig.Args{"name": "s", "cwd": "work", "will_change": []string{"~/declared"}}).OK()
	sent := s.Call("session_send", rig.Args{"name": "s", "text": "rm a ~/declared/a ~/other/a; echo do''ne", "until": "done", "wait_s": 40})
	s.Call("undo", rig.Args{"id": sent.OK().Has("will_change").Find(`undo id (\w+)`)}).OK()
	for _, name := range []string{"work/a", "declared/a", "other/a"} {
		m.Holds(name, "old")
	}
}

func TestWhatCannotBeSavedIsOutOfReach(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "darwin")
	m := rig.New(t)
	m.Configure("[undo]\nmax_mb = 1\n")
	big := strings.Repeat("x", 2<<20)
	m.Put("p/big", big)
	m.Put("p/small", "old")
	m.Start().Run("rm big small", rig.Args{"cwd": "p"}).Exits(1).Has("not saved for undo: " + m.Path("p/big"))
	m.Holds("p/big", big)
	m.Lacks("p/small")
}

func TestPackageManagersCloneTheirGitDependencies(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Sh("mkdir -p .cargo/git .npm app; cd " + m.Outside + "; git init -q dep; cd dep; echo a > a; git add a; git commit -qm first")
	s := m.Start()
	for _, place := range []string{"~/.cargo/git/checkouts/dep", "~/.npm/_cacache/tmp/git-clone1", "$TMPDIR/pip-install-1/dep", "~/app/.build/checkouts/dep"} {
		s.Run(fmt.Sprintf("git clone -q %s/dep %s && rm -rf %[2]s", m.Outside, place), rig.Args{"cwd": "app"}).Exits(0)
	}
	s.Run(`mkdir -p "$TMPDIR/mine/.git/hooks" && touch "$TMPDIR/mine/.git/hooks/pre-commit"`).Exits(1)
}

func TestASearchFromHomeRaisesNoPrivacyDialog(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "darwin")
	m := rig.New(t)
	for _, name := range []string{
		"Library/Mail/guarded", "Library/guarded", "Pictures/Photos Library.photoslibrary/guarded", "Music/Music/guarded", "Movies/TV/guarded",
		"Library/CloudStorage/Box/mine", "Library/Mobile Documents/com~apple~CloudDocs/mine", "Pictures/mine",
	} {
		m.Put(name, "needle\n")
	}
	s := m.Start()
	for _, reply := range []rig.Reply{
		s.Call("grep", rig.Args{"query": "needle"}), s.Call("find_files", rig.Args{"pattern": "*"}), s.Call("list_dir", rig.Args{"recursive": true}),
	} {
		reply.OK().Has("Box/mine", "CloudDocs/mine", "Pictures/mine", "macOS guards").Lacks("guarded")
	}
	s.Call("grep", rig.Args{"query": "needle", "path": "~/Library"}).OK().Has("Mail/guarded")
	s.Call("write_file", rig.Args{"path": "~/Library/Preferences/com.apple.Terminal.plist", "content": "", "make_dirs": true}).Fails("refused")
}

func TestAFileThatIsNamedCanBeEditedThroughAnotherBesideIt(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("p/a.txt", "old\n")
	s := m.Start()
	change := s.Run("sed -i.bak s/old/new/ ~/p/a.txt").Exits(0).Find(`undo id (\w+)`)
	m.Holds("p/a.txt", "new\n")
	s.Call("undo", rig.Args{"id": change}).OK()
	m.Holds("p/a.txt", "old\n")
	m.Lacks("p/a.txt.bak")
}
