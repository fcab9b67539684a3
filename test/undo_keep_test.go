package test

import (
	"crypto/rand"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// putNoise writes a file that has no holes and repeats nothing, and returns its content.
func putNoise(m *rig.Machine, name string, mb int) string {
	data := make([]byte, mb<<20)
	rand.Read(data)
	m.Put(name, string(data))
	return string(data)
}

// takesUp fails the test if a path takes up more of the disk than this.
func takesUp(t *testing.T, m *rig.Machine, path string, mostMB int) {
	t.Helper()
	kb, err := strconv.Atoi(strings.Fields(m.Sh("du -sk " + path))[0])
	if rig.Must(t, err); kb > mostMB<<10 {
		t.Fatalf("%s takes up %d KB, want at most %d MB", path, kb, mostMB)
	}
}

// needNoClones skips a test that measures the store, where du would count a clone as a copy.
func needNoClones(t *testing.T, m *rig.Machine) {
	t.Helper()
	if m.Sh("cp --reflink=always .zshrc clone 2>&1 || true; rm -f clone") == "" || m.Sh("uname") == "Darwin\n" {
		t.Skip("this file system makes clones")
	}
}

func TestWhatCannotBeSavedIsNotChanged(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[undo]\nmax_mb = 1\n")
	big, s := putNoise(m, "p/lib/big", 2), m.Start()
	for _, command := range []string{
		"rm lib/big", "rm -r lib; true", "echo > lib/big", "printf x | dd of=lib/big conv=notrunc", "echo > new; mv new lib/big", `mv lib/big "$TMPDIR"`,
	} {
		s.Run(command, rig.Args{"cwd": "p"}).Has(m.Path("p/lib/big"), "undo.max_mb", "request_access")
		m.Holds("p/lib/big", big)
	}
	s.Call("delete_path", rig.Args{"path": "p"}).Fails("too_large").Has(m.Path("p/lib/big"), "undo.max_mb", "request_access")
	s.Call("write_file", rig.Args{"path": "p/lib/big", "content": "x", "mode": "overwrite"}).Fails("too_large").Has("request_access")
	m.Holds("p/lib/big", big)
}

func TestABrokenStoreStopsChangesAndShows(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("p/a", "old")
	store := m.Put(m.State+"/undo", "a file in the folder's place")
	s := m.Start()
	s.Run("rm -r p").Exits(1).Has(m.Path("p/a"), "broken at "+store, "request_access")
	s.Call("delete_path", rig.Args{"path": "p/a"}).Fails("refused").Has("broken at "+store, "request_access")
	s.Run(`cat p/a > "$TMPDIR/a" && cat "$TMPDIR/a"`).Exits(0).Has("old")
	s.Call("status", nil).Has("undo: NOT working", store)
	wantAll(t, m.CLI("doctor").Stdout, "FAIL undo", store)

	rig.Must(t, os.Remove(store))
	s.Call("undo", rig.Args{"id": undoIDOf(s.Run("rm -r p").Exits(0))}).OK()
	m.Holds("p/a", "old")
}

func TestLargeChangesMakeWayAndTheReplySaysSo(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[undo]\nmax_mb = 5\n")
	m.Put("thesis/a", "years")
	putNoise(m, "first/video", 3)
	putNoise(m, "second/video", 3)
	s := m.Start()
	thesis, first := undoIDOf(s.Run("rm -r thesis")), undoIDOf(s.Run("rm -r first").Lacks("dropped"))
	second := undoIDOf(s.Run("rm -r second").Has("dropped 1 earlier change", first))
	s.Call("undo", rig.Args{"id": first}).Fails("not_found")
	for _, id := range []string{second, thesis} {
		s.Call("undo", rig.Args{"id": id}).OK()
	}
	m.Holds("thesis/a", "years")
}

func TestSmallWritesToALargeFileCostOneCopy(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	needNoClones(t, m)
	content, s, inP := putNoise(m, "p/db", 20), m.Start(), rig.Args{"cwd": "p"}
	s.Run("touch db; : <> db", inP).Exits(0).Lacks("undo id")
	var ids []string
	for _, command := range []string{"printf a | dd of=db conv=notrunc", "echo more >> db", "printf bb | dd of=db bs=1 seek=9000000 conv=notrunc"} {
		ids = append([]string{undoIDOf(s.Run(command, inP).Exits(0))}, ids...)
	}
	takesUp(t, m, m.State+"/undo", 25)
	for _, id := range ids {
		s.Call("undo", rig.Args{"id": id}).OK()
	}
	m.Holds("p/db", content)
}

func TestWhatADescriptorForAppendingCanDoIsUndone(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "perl")
	m := rig.New(t)
	content, s := putNoise(m, "p/log", 2), m.Start()
	for _, script := range []string{`truncate F, 5`, `fcntl F, F_SETFL, 0; sysseek F, 100000, 0; syswrite F, "edit"`} {
		reply := s.Run(`perl -MFcntl -e 'open F, ">>log" or die; syswrite F, "more"; `+script+` or die'`, rig.Args{"cwd": "p"}).Exits(0)
		s.Call("undo", rig.Args{"id": undoIDOf(reply)}).OK()
		m.Holds("p/log", content)
	}
}

func TestAFileWithHolesComesBackWithThem(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	const size = 3 << 30
	image, s := m.Put("p/image", "start"), m.Start()
	rig.Must(t, os.Truncate(image, size))
	for _, command := range []string{"rm image", "echo small > image", "echo more >> image", "printf x | dd of=image conv=notrunc"} {
		s.Call("undo", rig.Args{"id": undoIDOf(s.Run(command, rig.Args{"cwd": "p"}).Exits(0).Lacks("forget"))}).OK()
		wantAll(t, m.Sh("head -c 5 p/image; ls -l p/image"), "start", fmt.Sprint(size))
	}
	takesUp(t, m, m.Home, 5)
}

func TestAPersonCanForgetALargeChange(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	putNoise(m, "p/big", 101)
	s := m.Start()
	reply := s.Run("rm big", rig.Args{"cwd": "p"}).Exits(0)
	id := undoIDOf(reply)
	reply.Has("paddock forget " + id)
	if s.Run(m.Bin+"/paddock forget "+id).Header() == "" || !strings.Contains(m.CLI("history").Stdout, id) {
		t.Fatal("a command forgot the change")
	}
	wantAll(t, m.CLI("forget", id).Stdout, id, "101 MB")
	takesUp(t, m, m.State+"/undo", 1)
	s.Call("undo", rig.Args{"id": id}).Fails("not_found")
	if exit := m.CLI("forget", id); exit.Status == 0 || !strings.Contains(exit.Stderr, id) {
		t.Errorf("%+v", exit)
	}
}

func BenchmarkHistoryAndStatus(b *testing.B) {
	m := rig.New(b)
	s, made := m.Start(), 0
	for _, calls := range []int{500, 5000} {
		for ; made < calls; made++ {
			s.Call("write_file", rig.Args{"path": fmt.Sprint("file", made%100), "content": fmt.Sprint(made), "mode": "overwrite"}).OK()
		}
		for _, tool := range []string{"history", "status"} {
			b.Run(fmt.Sprint(tool, " after ", calls), func(b *testing.B) {
				s.Call(tool, nil).OK()
				for b.Loop() {
					s.Call(tool, nil).OK()
				}
			})
		}
	}
}

func BenchmarkReadOf400MBOfSQLite(b *testing.B) {
	rig.NeedProgram(b, "python3")
	m := rig.New(b)
	query := func(sql string) string {
		return `python3 -c "import sqlite3; db = sqlite3.connect('db/a.db'); db.executescript('` + sql + `')"`
	}
	m.Sh("mkdir db; " + query("create table t as with recursive n(i) as (select 1 union all select i+1 from n where i < 100000) select randomblob(4000) b from n"))
	againstBare(b, m, query("select sum(length(hex(b))) from t"), "")
}
