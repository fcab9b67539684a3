package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/secret/mask"
)

var settings = config.Audit{Arguments: config.ArgumentsMasked, MaxMB: 10, Keep: 10}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// small is a log that rotates every few records. Each has its own descriptors and mutex, as
// another process's would.
func small(dir string, keep int) *Log {
	return &Log{secrets: mask.New(""), file: appender{dir: dir, maxSize: 2000, keep: keep}}
}

func tail(t *testing.T, dir string, n int) (ids []string) {
	t.Helper()
	records, reader, err := Tail(dir, n)
	check(t, err)
	check(t, reader.Close())
	for _, r := range records {
		ids = append(ids, r.ID)
	}
	return ids
}

func TestRecordsHaveTheirDocumentedFields(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	log, args := Open(dir, settings, mask.New("")), json.RawMessage(`{"command":"ls"}`)
	check(t, log.Start(Start{ID: "a", Tool: "run", Plugin: "shell", Client: "c", Why: "A_TOKEN=x", Args: args}))
	check(t, log.End(End{ID: "a", Tool: "run", Result: OK, Elapsed: time.Second, How: Fenced, Undo: "u"}))
	check(t, log.Job("a", "run-1", 0))
	check(t, log.SelfTest(false, "why not"))
	check(t, Open(dir, config.Audit{Arguments: config.ArgumentsDigest, MaxMB: 1, Keep: 1}, mask.New("")).Start(Start{ID: "b", Args: args}))

	data, err := os.ReadFile(Path(dir))
	check(t, err)
	lines := strings.Split(string(data), "\n")
	for i, want := range []string{
		`"id":"a","tool":"run","plugin":"shell","client":"c","why":"A_TOKEN=***","args_sha256":"` + sum(args) + `","args":{"command":"ls"}}`,
		`"id":"a","tool":"run","result":"ok","code":"","ms":1000,"how":"fenced","blocked":[],"undo":"u"}`,
		`"id":"a","name":"run-1","exit":0}`,
		`"ok":false,"reason":"why not"}`,
		`"args_sha256":"` + sum(args) + `"}`,
	} {
		if r, ok := parseRecord([]byte(lines[i])); !ok || r.V != 1 || r.ID == "" || r.At.IsZero() || !strings.HasSuffix(lines[i], want) {
			t.Errorf("got %s\nwant it to end %s", lines[i], want)
		}
	}
}

func TestWritersShareTheLogThroughRotations(t *testing.T) {
	const writers, each = 4, 150
	dir := t.TempDir()
	_, reader, err := Tail(dir, 0)
	check(t, err)
	defer reader.Close()

	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			log := small(dir, 1000)
			for i := range each {
				if err := log.Job(fmt.Sprintf("%d-%03d", w, i), "job", 0); err != nil {
					t.Error(err)
				}
			}
		})
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var followed []string
	check(t, reader.Follow(ctx, func(r Record) {
		if followed = append(followed, r.ID); len(followed) == writers*each {
			cancel()
		}
	}))
	wg.Wait()

	stored := tail(t, dir, 10000)
	if !slices.Equal(followed, stored) {
		t.Errorf("followed %d records, of %d, or in another order", len(followed), len(stored))
	}
	if slices.Sort(stored); len(slices.Compact(stored)) != writers*each {
		t.Errorf("%d records are stored", len(stored))
	}
}

func TestOldFilesGo(t *testing.T) {
	for _, keep := range []int{1, 2, 4} {
		dir := t.TempDir()
		for i := range 200 {
			check(t, small(dir, keep).Job(strconv.Itoa(i), "job", 0))
		}
		files, err := os.ReadDir(dir)
		check(t, err)
		if got := tail(t, dir, 1); len(files) != keep || !slices.Equal(got, []string{"199"}) {
			t.Errorf("keep %d: %d files, ending in %q", keep, len(files), got)
		}
		for _, file := range files {
			if info, err := file.Info(); err != nil || info.Size() > 2000 || info.Mode() != 0o600 {
				t.Errorf("%v, %v", info, err)
			}
		}
	}
}

func TestATornLineHarmsNothing(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(Path(dir), []byte(`{"v":1,"phase":"job","id":"a","future":1}`+"\n\x00\n"+`{"v":1,"phase":"en`), 0o644))
	if got := tail(t, dir, 5); !slices.Equal(got, []string{"a"}) {
		t.Errorf("before: %q", got)
	}
	check(t, Open(dir, settings, mask.New("")).Job("b", "job", 0))
	if got := tail(t, dir, 5); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("after: %q", got)
	}
	if info, err := os.Stat(Path(dir)); err != nil || info.Mode() != 0o600 {
		t.Errorf("the mode is not mended: %v, %v", info, err)
	}
}

func TestALogThatKeepsNothingIsAnError(t *testing.T) {
	for name, spoil := range map[string]func(string) error{
		"folder": func(path string) error { return os.Mkdir(path, 0o700) },
		"link":   func(path string) error { return os.Symlink(os.DevNull, path) },
		"FIFO":   func(path string) error { return syscall.Mkfifo(path, 0o600) },
	} {
		dir := t.TempDir()
		log := Open(dir, settings, mask.New(""))
		check(t, spoil(Path(dir)))
		if err := log.Start(Start{ID: "a"}); err == nil || !strings.Contains(err.Error(), Path(dir)) {
			t.Errorf("%s: %v", name, err)
		}
		check(t, os.Remove(Path(dir)))
		check(t, log.Start(Start{ID: "a"}))
	}
}

func TestSummary(t *testing.T) {
	dir := t.TempDir()
	old := `{"v":1,"phase":"end","at":"2001-01-01T00:00:00.000Z","id":"x","tool":"run","result":"ok"}` + "\n"
	check(t, os.WriteFile(Path(dir), []byte(old), 0o600))
	log := small(dir, 100)
	for range 10 {
		check(t, log.Start(Start{Tool: "run", Args: json.RawMessage(`{"phase":"end","result":"ok"}`)}))
		check(t, log.End(End{Tool: "run", Result: OK, How: Fenced, Blocked: []string{"write /a"}}))
	}
	check(t, log.End(End{Tool: "run", Result: Refused, How: Unsandboxed}))
	check(t, log.End(End{Tool: "open", Result: Error, How: Unsandboxed}))

	got, err := Summarize(dir, 7)
	check(t, err)
	want := Counts{Calls: 12, Fenced: 10, Unsandboxed: 1, Refused: 1, Errors: 1}
	if got.Total != want || got.Tools["run"].Calls != 11 || got.Blocked["write /a"] != 10 || len(got.Days) == 0 {
		t.Errorf("got %+v", got)
	}
	if none, err := Summarize(filepath.Join(dir, "none"), 7); err != nil || len(none.Days) > 0 {
		t.Errorf("with no log: %v, %v", none, err)
	}
}

func BenchmarkCall(b *testing.B) {
	log := Open(b.TempDir(), settings, mask.New(""))
	for b.Loop() {
		id := NewID()
		check(b, log.Start(Start{ID: id, Tool: "read_file", Args: json.RawMessage(`{"path":"~/src/app/main.go","limit":100}`)}))
		check(b, log.End(End{ID: id, Tool: "read_file", Result: OK, How: Fenced}))
	}
}
