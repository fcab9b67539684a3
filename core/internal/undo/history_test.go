package undo

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
)

func TestADiffOutlivesLaterEdits(t *testing.T) {
	w := newWorld(t)
	for name, content := range map[string]string{
		"a": "one\ntwo\n", "gone": "bye\n", "wide": "\xff\xfea\x00\n\x00", "latin": "na\xefve\n", "binary": "\x00\x01", "mode": "", "from": "",
	} {
		w.put(name, content)
	}
	id := w.run(func(j *job) {
		j.rename("a", "a~")
		j.write("a", "one\n2\n")
		j.remove("a~")
		j.remove("gone")
		j.write("new", "hello\n")
		j.write("wide", "\xff\xfeb\x00\n\x00")
		j.write("latin", "caf\xe9\n")
		j.write("binary", "\x00\x02")
		j.chmod("mode", 0o600)
		j.rename("from", "to")
	}).ID
	w.put("a", "later")
	shown, err := w.show(id, 1e5)
	w.must(err)
	w.has(strings.ReplaceAll(shown, w.root+"/", ""),
		"8 files  run: a command\n", "modified  a\n", "deleted   gone\n", "created   new\n", "moved     from to to\n", "to 0600)",
		"--- a\n+++ a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n", "+++ /dev/null\n", "-bye\n", "+hello\n", "-a\n+b", "-naïve\n+café\n",
		"binary: no diff (not text)")
	short, _ := w.show(id, 10)
	w.has(short, "no room for the diffs of 6 files")
}

func TestALargeFilesDiffComesFromTheNextChange(t *testing.T) {
	w := newWorld(t)
	w.put("a", strings.Repeat("line\n", 1e5))
	id := w.run(func(j *job) { j.append("a", "first\n") }).ID
	w.run(func(j *job) { j.append("a", "second\n") })
	shown, err := w.show(id, 1e4)
	w.must(err)
	if !strings.HasSuffix(shown, " line\n+first") {
		t.Errorf("it shows:\n%s", shown)
	}
}

func TestTheHistoryMasksSecretsAndIsNewestFirst(t *testing.T) {
	w := newWorld(t)
	older := w.run(func(j *job) { j.write("a", "") }).ID
	j := w.start()
	j.write("b", "")
	w.must(j.journal.Close())
	newer, err := w.Collect(j.name, Meta{Tool: "run", Summary: "API_TOKEN=hunter2hunter2 make\nsecond line", Ended: time.Now()})
	w.must(err)
	history, err := w.history(2)
	w.must(err)
	if !strings.HasPrefix(history, newer.ID) || !strings.Contains(history, older) || strings.Contains(history, "hunter2") {
		t.Errorf("the history is:\n%s", history)
	}
	history, _ = w.history(1)
	w.has(history, "older changes")
}

// What a release has stored must open in every later one.
func TestFormatOneStillOpens(t *testing.T) {
	w := newWorld(t)
	dir := w.folder(storedChange{time.Now(), "abc123", 4096})
	head := `{"v":1,"id":"abc123","at":"2026-12-25T10:00:00Z","tool":"run","files":1,"root":"ROOT","later_field":true}`
	body := `{"entries":[{"before":{"path":"ROOT/50%25","kind":"file","mode":416,"size":5,"mtime":1000,"links":1,"blob":"0"}}]}`
	w.put(dir+"/change.jsonl", strings.ReplaceAll(head+"\n"+body+"\n", "ROOT", w.root))
	w.put(dir+"/0", "alpha")
	w.undo("abc123")
	if w.holds("50%", "alpha"); !strings.HasPrefix(w.snapshot()["/50%"], "-rw-r-----") {
		t.Errorf("the file is %s", w.snapshot()["/50%"])
	}

	for _, text := range []string{`{"v":2}`, head + "\n" + `{"entries":[{}]}`, head + "\n{"} {
		w.put(dir+"/change.jsonl", text)
		w.fails("abc123", sdk.Unsupported, "cannot be read")
	}
	w.must(os.RemoveAll(dir))
	if _, err := w.show("abc123", 1); !errors.Is(err, sdk.NotFound) {
		t.Errorf("got %v", err)
	}
}

func TestALargeChangeIsShownInParts(t *testing.T) {
	w := newWorld(t)
	id := w.run(func(j *job) {
		for i := range maxListed + 2 {
			j.write(fmt.Sprintf("%03d", i), "one\ntwo\nthree\n")
		}
	}).ID
	d, err := w.Show(View{ID: id, Offset: maxListed, Budget: 1e4})
	w.must(err)
	if len(d.Files.Listed) != 2 || d.Files.More != 0 || len(d.Diffs) != 2 || d.Diffs[0].Path != w.path("100") {
		t.Fatalf("the last part is %+v", d)
	}
	whole := d.Diffs[0].Unified
	if cut := d.Abridged(len(whole) - len("o\n+three\n")).Diffs[0]; !strings.HasSuffix(cut.Unified, "+one\n") || cut.MoreLines != 2 || d.Diffs[0].Unified != whole {
		t.Errorf("abridged, it is %+v", cut)
	}
	if d, err = w.Show(View{ID: id, Offset: 1000}); err != nil || len(d.Files.Listed) > 0 {
		t.Errorf("past the end it is %+v, %v", d, err)
	}
}
