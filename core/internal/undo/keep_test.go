package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/room"
	"github.com/paddock-mcp/paddock/sdk"
)

const mb = 1 << 20

// putNoise writes a file that has no holes and repeats nothing.
func (w *world) putNoise(name string, size int) {
	var seed [32]byte
	copy(seed[:], name)
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(seed).Read(data) // it cannot fail
	w.put(name, string(data))
}

// putSparse writes a file that is a hole between two words.
func (w *world) putSparse(name string, size int64) {
	w.put(name, "start")
	w.must(os.Truncate(w.path(name), size-3))
	w.unseen().append(name, "end")
}

// grant gives a person's consent to changes at a path.
func (w *world) grant(name string) {
	spec := policy.Build(w.inputs)
	spec.Granted.Write = []string{w.path(name)}
	w.Store = Open(w.cfg, policy.Compile(spec))
}

// takesUp checks the room that the store takes on the disk.
func (w *world) takesUp(most int64) {
	w.Helper()
	var total int64
	seen := map[uint64]bool{}
	w.must(filepath.Walk(w.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !seen[inode(info)] {
			seen[inode(info)], total = true, total+disk.Used(path)
		}
		return err
	}))
	if total > most {
		w.Fatalf("the store takes up %d KB, want at most %d", total>>10, most>>10)
	}
}

func (j *job) edit(name string, at int64, content string) {
	if f, err := j.open(name, 0); err == nil {
		_, err = f.WriteAt([]byte(content), at)
		j.must(errors.Join(err, f.Close()))
	}
}

func (j *job) wasRefused(cause error) {
	j.Helper()
	if !errors.Is(j.refusal, cause) {
		j.Fatalf("the announcement gave %v, want %v", j.refusal, cause)
	}
}

func TestWhatDoesNotFitIsNotChangedUntilAPersonAgrees(t *testing.T) {
	w := newWorld(t)
	w.cfg.Undo.MaxMB = 1
	w.reopen()
	w.putNoise("lib/big", 2*mb)
	w.put("a", "alpha")
	before := w.snapshot()
	summary := w.run(func(j *job) {
		for _, change := range []func(){
			func() { j.remove("lib/big") },
			func() { j.write("lib/big", "") },
			func() { j.edit("lib/big", 0, "x") },
			func() { j.rename("a", "lib/big") },
			func() { j.rename("lib", w.temp+"/lib") },
		} {
			change()
			j.wasRefused(room.ErrOverLimit)
		}
	})
	if w.is(before, "after the refusals"); notes(summary) != "" {
		t.Errorf("nothing changed, but the notes are %q", notes(summary))
	}
	err := w.Begin(Meta{}).Save(fence.Change{Op: fence.Write, Path: w.path("lib/big")})
	if refusal := sdk.AsError(err); refusal.Code != sdk.TooLarge || !strings.Contains(refusal.Hint, "request_access") {
		t.Errorf("a file tool got %+v", refusal)
	}

	w.grant("lib/big")
	w.has(notes(w.run(func(j *job) { j.remove("lib/big") })), "not saved for undo: "+w.path("lib/big"))
}

func TestABrokenStoreStopsEveryChange(t *testing.T) {
	for _, name := range []string{"", "/changes", "/journals"} {
		w := newWorld(t)
		w.put("a", "alpha")
		w.put(w.dir+name, "a file in a folder's place")
		before := w.snapshot()
		w.run(func(j *job) { j.remove("a"); j.write("b", ""); j.write(w.temp+"/free", "temp") })
		w.is(before, "with a broken store")
		w.holds(w.temp+"/free", "temp")
		w.has(fmt.Sprint(w.Check()), w.dir+name, "not a directory")
		if err := w.Begin(Meta{}).Save(fence.Change{Op: fence.Write, Path: w.path("a")}); !errors.Is(err, sdk.Refused) {
			t.Errorf("a file tool got %v", err)
		}
		w.grant("a")
		j := w.start()
		if j.remove("a"); j.journal.Close() == nil || disk.Exists(w.path("a")) {
			t.Error("a granted file stayed, or went unreported")
		}
	}
}

func TestAnAppendIsKeptByItsLength(t *testing.T) {
	w := newWorld(t)
	w.putNoise("log", 2*mb)
	before := w.snapshot()
	id := w.run(func(j *job) { j.append("log", "more"); j.rename("log", "old"); j.append("old", "still more") }).ID
	w.takesUp(mb / 4)
	w.undo(id)
	w.is(before, "after the undo")
}

func TestAnAppendIsNotUndoneFromAFileThatWasRewritten(t *testing.T) {
	w := newWorld(t)
	w.putNoise("log", 2*mb)
	j := w.start()
	f, err := j.open("log", os.O_APPEND)
	w.must(err)
	w.put("log", strings.Repeat("the user's", mb/4))
	w.must(f.Close())
	w.fails(j.end().ID, sdk.Unavailable)
}

func TestALargeFileIsEmptiedWithoutACopy(t *testing.T) {
	needBroker(t)
	w := newWorld(t)
	w.putNoise("big", 2*mb)
	w.must(os.Chmod(w.path("big"), 0o640))
	before, was := w.snapshot(), disk.Peek(w.path("big"))
	id := w.run(func(j *job) { j.append("big", "more"); j.write("big", "small") }).ID
	c, release, err := w.open(id, false)
	w.must(err)
	release()
	if blob, now := disk.Peek(c.dir+"/"+c.FileChanges[0].Before.Blob), disk.Peek(w.path("big")); blob.ID != was.ID || now.Mode != was.Mode {
		t.Errorf("the file was %+v, the store has %+v, and now it is %+v", was, blob, now)
	}
	w.undo(id)
	w.is(before, "after the undo")

	// Whoever has it open must see the truncation.
	reader, err := os.Open(w.path("big"))
	w.must(err)
	defer reader.Close()
	id = w.run(func(j *job) { j.write("big", "small") }).ID
	if info, _ := reader.Stat(); info.Size() != 5 {
		t.Errorf("the reader's file has %d bytes", info.Size())
	}
	w.undo(id)
	w.is(before, "after the second undo")
}

// eitherWay runs a test with a journal and with a checkpoint.
func eitherWay(t *testing.T, test func(*testing.T, *world, func(func(*job)) Summary)) {
	t.Run("journal", func(t *testing.T) {
		w := newWorld(t)
		test(t, w, w.run)
	})
	t.Run("checkpoint", func(t *testing.T) {
		w := newWorld(t)
		test(t, w, func(do func(*job)) Summary { return w.checkpointed(w.root, nil, do) })
	})
}

func TestSmallWritesToALargeFileShareOneCopy(t *testing.T) {
	needBroker(t) // clones look like whole copies
	eitherWay(t, func(t *testing.T, w *world, run func(func(*job)) Summary) {
		w.putNoise("db", record.MaxHashed+mb)
		before := w.snapshot()
		if opened := run(func(j *job) { j.edit("db", 0, ""); j.chmod("db", 0o644) }); notes(opened) != "" {
			t.Errorf("nothing changed, but the notes are %q", notes(opened))
		}
		var ids []string
		for i := range int64(3) {
			ids = append(ids, run(func(j *job) {
				was := disk.Peek(w.path("db"))
				j.edit("db", i*3*mb, "edit")
				w.must(disk.SetTime(w.path("db"), was.MTime)) // which must not hide it
			}).ID)
		}
		w.takesUp(record.MaxHashed + 5*mb)
		_, err := w.Forget(ids[1])
		w.must(err)
		w.undo(ids[0])
		w.is(before, "after the undo")
	})
}

func TestHolesStayHoles(t *testing.T) {
	eitherWay(t, func(t *testing.T, w *world, run func(func(*job)) Summary) {
		const size = 5 << 30
		w.putSparse("image", size)
		for _, change := range []func(*job){
			func(j *job) { j.edit("image", 1, "edit") },
			func(j *job) { j.append("image", "more") },
			func(j *job) { j.write("image", "") },
			func(j *job) { j.remove("image") },
		} {
			w.undo(run(change).ID)
			f, info, err := disk.Open(w.path("image"), os.O_RDONLY)
			w.must(err)
			sample, err := record.Sample(f, size)
			w.must(errors.Join(err, f.Close()))
			if text := strings.ReplaceAll(string(sample), "\x00", ""); info.Size != size || text != "startend" || disk.Used(f.Name()) > mb {
				t.Fatalf("it has %d bytes, takes up %d and says %q", info.Size, disk.Used(f.Name()), text)
			}
		}
		w.takesUp(2 * mb)
	})
}

func TestLargeChangesMakeWayFirstAndTheReplySaysSo(t *testing.T) {
	w := newWorld(t)
	w.cfg.Undo.MaxMB = 5
	w.reopen()
	remove := func(name string, size int) Summary {
		w.putNoise(name, size)
		return w.run(func(j *job) { j.remove(name) })
	}
	thesis, video := remove("thesis", 1000), remove("video", 3*mb)
	w.has(notes(remove("other", 3*mb)), "dropped 1 earlier change", video.ID)
	w.fails(video.ID, sdk.NotFound)
	w.undo(thesis.ID)
}

func TestOnlyARecordThatNeedsItHasVersion2(t *testing.T) {
	needBroker(t)
	w := newWorld(t)
	w.putNoise("log", 2*mb)
	for want, change := range []func(*job){1: func(j *job) { j.write("a", "") }, 2: func(j *job) { j.append("log", "x") }} {
		if change == nil {
			continue
		}
		c, release, err := w.open(w.run(change).ID, false)
		w.must(err)
		if release(); c.Version != want {
			t.Errorf("the version is %d, want %d", c.Version, want)
		}
	}
}

func BenchmarkOpenOf400MBThatWasSeen(b *testing.B) {
	w := newWorld(b)
	w.cfg.Undo.MaxMB = 0
	w.reopen()
	w.putNoise("db", 400*mb)
	open := func(j *job) { j.edit("db", 0, "") }
	w.run(open)
	for b.Loop() {
		w.run(open)
	}
}

func BenchmarkRemove10GBInTenFiles(b *testing.B) {
	w := newWorld(b)
	for b.Loop() {
		for i := range 10 {
			w.putSparse(fmt.Sprint("videos/", i), 1<<30)
		}
		w.run(func(j *job) { j.removeTree("videos") })
	}
}
