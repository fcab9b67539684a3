package fsop

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const prefix = ".paddock-test"

// volumes are this system, and stand-ins for volumes that can do less.
func volumes() map[string]system {
	cannot := func(string, string) error { return unix.EINVAL }
	noLink, noSwap := native(), native()
	noLink.draft = func(name, like string, perm fs.FileMode) (*os.File, func() error, error) {
		f, _, err := namedDraft(name, like, perm)
		_ = os.Remove(name)
		return f, func() error { return unix.EPERM }, err
	}
	noSwap.exchange = unix.Rename
	return map[string]system{
		"native": native(), "no link to a draft": noLink, "swap only renames": noSwap,
		"plain": {exchange: cannot, renameNew: cannot, draft: namedDraft},
	}
}

// acrossVolumes treats the folder "far" as another volume.
func acrossVolumes() system {
	sys := native()
	sys.renameNew = func(from, to string) error {
		if strings.Contains(from, "/far/") != strings.Contains(to, "/far/") {
			return unix.EXDEV
		}
		return native().renameNew(from, to)
	}
	return sys
}

func run(sys system, ops ...Op) error { return (&transaction{sys: sys, prefix: prefix}).run(ops) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder makes files, and returns the function that gives their paths.
func folder(t *testing.T, files map[string]string) func(string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	at := func(name string) string { return filepath.Join(dir, name) }
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(at(name)), 0o755))
		must(t, os.WriteFile(at(name), []byte(content), 0o644))
	}
	return at
}

// snapshot maps each name below root to its mode and content.
func snapshot(t *testing.T, root string) map[string]string {
	t.Helper()
	state := map[string]string{}
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == root {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		state[path[len(root)+1:]] = fmt.Sprintf("%v %s", info.Mode(), content)
		return nil
	}))
	return state
}

func wantSame(t *testing.T, got, want map[string]string) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds\n%.300q\nwant\n%.300q", got, want)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %.80q (%v), want %q", path, got, err, want)
	}
}

func everyKind(t *testing.T) (func(string) string, []Op) {
	at := folder(t, map[string]string{"a": "old a", "log": "1\n", "gone": "x", "tree/sub/f": "f", "m": "moved", "hard": "old hard"})
	must(t, os.Link(at("hard"), at("twin")))
	return at, []Op{
		{Kind: Create, Path: at("new/deep/c"), Data: []byte("c"), MakeDirs: true},
		{Kind: Overwrite, Path: at("a"), Data: []byte("new a"), Was: []byte("old a"), Perm: 0o700},
		{Kind: Overwrite, Path: at("a"), Data: []byte("newer a"), Was: []byte("new a")},
		{Kind: Overwrite, Path: at("hard"), Data: []byte("short"), Perm: 0o600},
		{Kind: Append, Path: at("log"), Data: []byte("2\n")},
		{Kind: Remove, Path: at("gone"), Was: []byte("x")},
		{Kind: Create, Path: at("gone/now-a-folder"), MakeDirs: true},
		{Kind: Remove, Path: at("tree")},
		{Kind: Rename, Path: at("m"), To: at("to/m"), MakeDirs: true},
		{Kind: Overwrite, Path: at("to/m"), Data: []byte("and changed")},
		{Kind: Mkdir, Path: at("x/y")},
	}
}

func TestEveryKindApplies(t *testing.T) {
	for name, sys := range volumes() {
		t.Run(name, func(t *testing.T) {
			at, ops := everyKind(t)
			must(t, run(sys, ops...))
			want := map[string]string{
				"new/deep/c": "c", "a": "newer a", "hard": "short", "twin": "short", "log": "1\n2\n",
				"gone/now-a-folder": "", "to/m": "and changed",
			}
			for name, content := range want {
				wantContent(t, at(name), content)
			}
			const folders = 6 // new, new/deep, gone, to, x, x/y
			if state := snapshot(t, at("")); len(state) != len(want)+folders || state["a"] != "-rwx------ newer a" {
				t.Errorf("the folder holds %q", state)
			}
		})
	}
}

func TestAFailureAtAnyStepLeavesNothingChanged(t *testing.T) {
	_, all := everyKind(t)
	for name, sys := range volumes() {
		for n := range len(all) + 1 {
			t.Run(fmt.Sprint(name, n), func(t *testing.T) {
				at, ops := everyKind(t)
				before := snapshot(t, at(""))
				err := run(sys, append(ops[:n], Op{Kind: Create, Path: at("twin")})...)
				if !errors.Is(err, fs.ErrExist) {
					t.Fatalf("got %v, want that twin exists", err)
				}
				wantSame(t, snapshot(t, at("")), before)
			})
		}
	}
}

func TestFailuresNameThePathAndChangeNothing(t *testing.T) {
	at := folder(t, map[string]string{"a": "a", "d/b": "b"})
	must(t, unix.Mkfifo(at("fifo"), 0o600))
	must(t, os.Mkdir(at("empty"), 0o755))
	before := snapshot(t, at(""))
	for _, c := range []struct {
		op   Op
		want error
	}{
		{Op{Kind: Overwrite, Path: at("a"), Was: []byte("b")}, ErrChanged},
		{Op{Kind: Overwrite, Path: at("a"), Was: []byte{}}, ErrChanged},
		{Op{Kind: Overwrite, Path: at("deleted"), Was: []byte("a")}, ErrChanged},
		{Op{Kind: Append, Path: at("a"), Was: []byte("b")}, ErrChanged},
		{Op{Kind: Remove, Path: at("a"), Was: []byte("b")}, ErrChanged},
		{Op{Kind: Overwrite, Path: at("fifo")}, ErrNotRegular},
		{Op{Kind: Append, Path: at("fifo")}, ErrNotRegular},
		{Op{Kind: Overwrite, Path: at("d")}, unix.EISDIR},
		{Op{Kind: Create, Path: at("none/a")}, fs.ErrNotExist},
		{Op{Kind: Create, Path: at("a/b/c"), MakeDirs: true}, unix.ENOTDIR},
		{Op{Kind: Mkdir, Path: at("a")}, fs.ErrExist},
		{Op{Kind: Remove, Path: at("none")}, fs.ErrNotExist},
		{Op{Kind: Rename, Path: at("a"), To: at("d/b")}, fs.ErrExist},
		{Op{Kind: Rename, Path: at("a"), To: at("a")}, fs.ErrExist},
		{Op{Kind: Rename, Path: at("d"), To: at("empty")}, fs.ErrExist},
		{Op{Kind: Rename, Path: at("d"), To: at("d/in/side"), MakeDirs: true}, unix.EINVAL},
	} {
		for name, sys := range volumes() {
			err := run(sys, c.op)
			if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.op.Path) || strings.Contains(err.Error(), prefix) {
				t.Errorf("%s: %s %s: got %v, want %v", name, c.op.Kind, c.op.Path, err, c.want)
			}
			wantSame(t, snapshot(t, at("")), before)
		}
	}
}

func setAttribute(t *testing.T, path string) {
	t.Helper()
	if err := unix.Setxattr(path, "user.note", []byte("kept"), 0); errors.Is(err, errors.ErrUnsupported) && os.Getenv("CI") != "true" {
		t.Skip("this volume has no extended attributes")
	} else {
		must(t, err)
	}
}

func wantAttribute(t *testing.T, path string) {
	t.Helper()
	value := make([]byte, 64)
	n, err := unix.Getxattr(path, "user.note", value)
	if value = value[:max(n, 0)]; string(value) != "kept" {
		t.Errorf("the attribute of %s is %q (%v)", path, value, err)
	}
}

func TestOverwriteKeepsModeOwnerAndAttributes(t *testing.T) {
	for name, sys := range volumes() {
		t.Run(name, func(t *testing.T) {
			path := folder(t, map[string]string{"a": "old"})("a")
			setAttribute(t, path)
			must(t, os.Chmod(path, 0o751))
			owner := os.Getuid()
			if owner == 0 && os.Chown(path, 4321, 4321) == nil {
				owner = 4321
			}
			must(t, run(sys, Op{Kind: Overwrite, Path: path, Data: []byte("new")}))
			wantContent(t, path, "new")
			wantAttribute(t, path)
			info, err := os.Stat(path)
			must(t, err)
			if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != 0o751 || uid != owner {
				t.Errorf("mode %v and owner %d, want 0751 and %d", info.Mode(), uid, owner)
			}
		})
	}
}

func TestPermissionsAreObeyed(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root is not bound by permissions")
	}
	at := folder(t, map[string]string{"ro": "a", "tree/a": "a", "tree/locked/b": "b"})
	must(t, os.Chmod(at("ro"), 0o444))
	must(t, os.Chmod(at("tree/locked"), 0o555))
	t.Cleanup(func() { _ = os.Chmod(at("tree/locked"), 0o755) })
	before := snapshot(t, at(""))
	for _, op := range []Op{{Kind: Overwrite, Path: at("ro")}, {Kind: Remove, Path: at("tree")}} {
		if err := Apply([]Op{op}, prefix); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: got %v", op.Kind, err)
		}
	}
	wantSame(t, snapshot(t, at("")), before)
	must(t, Apply([]Op{{Kind: Overwrite, Path: at("tree/locked/b"), Data: []byte("in place")}}, prefix))
	wantContent(t, at("tree/locked/b"), "in place")
}

func TestAChangeInTheLastInstantSurvives(t *testing.T) {
	at := folder(t, map[string]string{"a": "old"})
	sys := native()
	sys.exchange = func(from, to string) error {
		must(t, os.WriteFile(to, []byte("theirs"), 0o644))
		return native().exchange(from, to)
	}
	if err := run(sys, Op{Kind: Overwrite, Path: at("a"), Data: []byte("ours"), Was: []byte("old")}); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v, want ErrChanged", err)
	}
	wantSame(t, snapshot(t, at("")), map[string]string{"a": snapshot(t, at(""))["a"]})
	wantContent(t, at("a"), "theirs")
}

// The limit on a file's size stops a write partway, as a full disk does.
func TestAWriteThatRunsOutOfRoomLeavesTheOldFileWhole(t *testing.T) {
	at := folder(t, map[string]string{"a": "old a", "hard": "old hard"})
	must(t, os.Link(at("hard"), at("twin")))
	before := snapshot(t, at(""))

	signal.Ignore(syscall.SIGXFSZ)
	var was syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &was))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: was.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &was)) }()
	big := make([]byte, 2<<20)
	for _, op := range []Op{
		{Kind: Overwrite, Path: at("a")}, {Kind: Overwrite, Path: at("hard")},
		{Kind: Append, Path: at("a")}, {Kind: Create, Path: at("d/new"), MakeDirs: true},
	} {
		for name, sys := range volumes() {
			op.Data = big
			if err := run(sys, op); !errors.Is(err, unix.EFBIG) {
				t.Errorf("%s: %s %s: got %v", name, op.Kind, op.Path, err)
			}
			wantSame(t, snapshot(t, at("")), before)
		}
	}
}

func TestAMoveAcrossVolumesKeepsEverything(t *testing.T) {
	at := folder(t, map[string]string{"tree/a": "a", "tree/sub/b": "b", "far/other": ""})
	setAttribute(t, at("tree/a"))
	then := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	must(t, errors.Join(os.Chmod(at("tree/sub"), 0o750), os.Symlink("../a", at("tree/sub/link")),
		os.Link(at("tree/a"), at("tree/twin")), os.Chtimes(at("tree/a"), then, then)))
	want, before := snapshot(t, at("tree")), snapshot(t, at(""))
	move := Op{Kind: Rename, Path: at("tree"), To: at("far/new/tree"), MakeDirs: true}

	if err := run(acrossVolumes(), move, Op{Kind: Create, Path: at("far/other")}); !errors.Is(err, fs.ErrExist) {
		t.Fatalf("got %v", err)
	}
	wantSame(t, snapshot(t, at("")), before)

	must(t, run(acrossVolumes(), move))
	wantSame(t, snapshot(t, move.To), want)
	wantAttribute(t, at("far/new/tree/a"))
	a, errA := os.Stat(at("far/new/tree/a"))
	twin, errB := os.Stat(at("far/new/tree/twin"))
	must(t, errors.Join(errA, errB))
	if !os.SameFile(a, twin) || !a.ModTime().Equal(then) || exists(at("tree")) {
		t.Errorf("linked: %v, time: %v, source left: %v", os.SameFile(a, twin), a.ModTime(), exists(at("tree")))
	}
}

func TestAMoveAcrossVolumesThatCannotBeWholeIsNotMade(t *testing.T) {
	at := folder(t, map[string]string{"tree/a": "a", "far/other": ""})
	must(t, unix.Mkfifo(at("tree/fifo"), 0o600))
	before := snapshot(t, at(""))
	if err := run(acrossVolumes(), Op{Kind: Rename, Path: at("tree"), To: at("far/tree")}); !errors.Is(err, ErrNotRegular) {
		t.Errorf("got %v", err)
	}
	wantSame(t, snapshot(t, at("")), before)
}

func TestAKilledWriterNeverTearsTheFile(t *testing.T) {
	const size = 2 << 20
	if path := os.Getenv("FSOP_WRITE_FOREVER"); path != "" {
		for i, end := 0, time.Now().Add(time.Minute); time.Now().Before(end); i++ {
			must(t, Apply([]Op{{Kind: Overwrite, Path: path, Data: bytes.Repeat([]byte{byte(i)}, size)}}, prefix))
		}
		return
	}
	for round := range 5 {
		path := folder(t, nil)("a")
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "FSOP_WRITE_FOREVER="+path)
		must(t, child.Start())
		for end := time.Now().Add(time.Minute); !exists(path) && time.Now().Before(end); {
			time.Sleep(5 * time.Millisecond)
		}
		time.Sleep(time.Duration(round*7) * time.Millisecond)
		must(t, child.Process.Kill())
		_ = child.Wait()
		data, err := os.ReadFile(path)
		must(t, err)
		if len(data) != size || bytes.Count(data, data[:1]) != size {
			t.Fatalf("the file is torn: %d bytes", len(data))
		}
	}
}
