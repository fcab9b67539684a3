package undo

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/checkpoint"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/journal"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/restore"
	"github.com/paddock-mcp/paddock/sdk"
)

// reporter is what testing.TB and rapid.T share.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// A world is a scratch home with a store. It lies inside temp, so every test
// also shows that such a home is covered. Relative names start at ~/p.
type world struct {
	reporter
	*Store
	cfg        *config.Config
	inputs     policy.Inputs
	root, temp string
	jobs       int
}

func newWorld(t reporter) *world {
	dir, err := os.MkdirTemp("", "undo")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { removeAll(dir) })
	home := dir + "/home"
	w := &world{reporter: t, root: home + "/p", temp: dir + "/tmp"}
	w.cfg = &config.Config{Home: home, StateDir: home + "/.state", Undo: config.Undo{Enabled: true, MaxMB: 64, KeepDays: 7}}
	w.inputs = policy.Inputs{Places: platform.Current().Places, VetsGit: platform.Current().Fence.VetsGit, Home: home, Writable: []string{"~"}, Temp: []string{dir}, Own: []string{w.cfg.StateDir}}
	w.must(errors.Join(os.MkdirAll(w.root, 0o755), os.Mkdir(w.temp, 0o755)))
	w.reopen()
	return w
}

func removeAll(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	os.RemoveAll(dir)
}

// reopen applies changes to cfg and inputs.
func (w *world) reopen() { w.Store = Open(w.cfg, policy.Compile(policy.Build(w.inputs))) }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("%v", err)
	}
}

func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.root, name)
}

// put writes a file as the user would, unseen.
func (w *world) put(name, content string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w *world) holds(name, want string) {
	w.Helper()
	if got, err := os.ReadFile(w.path(name)); err != nil || string(got) != want {
		w.Fatalf("%s holds %.80q (%v), want %.80q", name, got, err, want)
	}
}

// A snapshot gives each path's mode and content, and the first other name of its inode.
type snapshot map[string]string

func (w *world) snapshot() snapshot {
	w.Helper()
	shot, names := snapshot{}, map[uint64]string{}
	w.must(filepath.Walk(w.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return disk.IgnoreMissing(err)
		}
		name := strings.TrimPrefix(path, w.root)
		shot[name] = info.Mode().String()
		if target, err := os.Readlink(path); err == nil {
			shot[name] += " -> " + target
		} else if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			stat := info.Sys().(*syscall.Stat_t)
			if len(data) > record.Large {
				data = fmt.Appendf(nil, "%d bytes, CRC %x", len(data), crc32.ChecksumIEEE(data))
			}
			shot[name] += fmt.Sprintf(" %q links=%d %s", data, stat.Nlink, names[stat.Ino])
			if names[stat.Ino] == "" {
				names[stat.Ino] = name
			}
			return err
		}
		return nil
	}))
	return shot
}

func (w *world) is(want snapshot, what string) {
	w.Helper()
	got := w.snapshot()
	if maps.Equal(got, want) {
		return
	}
	both, lines := maps.Clone(got), ""
	maps.Copy(both, want)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if got[name] != want[name] {
			lines += fmt.Sprintf("\n%s: is %.200s, want %.200s", name, got[name], want[name])
		}
	}
	w.Fatalf("%s:%s", what, lines)
}

func (w *world) try(id string, names ...string) (string, Summary, error) {
	request := Request{ID: id}
	for _, name := range names {
		request.Paths = append(request.Paths, w.path(name))
	}
	report, summary, err := w.Undo(context.Background(), request)
	return report.String(), summary, err
}

func (w *world) show(id string, budget int) (string, error) {
	detail, err := w.Show(View{ID: id, Budget: budget})
	return detail.String(), err
}

func (w *world) history(limit int) (string, error) {
	list, err := w.History(Query{Limit: limit})
	return list.String(), err
}

// undo returns the id of the undo.
func (w *world) undo(id string, names ...string) string {
	w.Helper()
	_, summary, err := w.try(id, names...)
	if err != nil {
		shown, _ := w.show(id, 0)
		w.Fatalf("%v\n%s", err, shown)
	}
	return summary.ID
}

// fails checks that an undo fails with a code, says each of parts, and changes nothing.
func (w *world) fails(id string, code sdk.Code, parts ...string) {
	w.Helper()
	before := w.snapshot()
	_, _, err := w.try(id)
	if !errors.Is(err, code) {
		w.Fatalf("the undo gave %v, want %s", err, code)
	}
	w.has(err.Error(), parts...)
	w.is(before, "after a failed undo")
}

func (w *world) has(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A job changes files as a fenced command does: it announces each system call,
// then makes it, and the call may fail.
type job struct {
	*world
	name    string
	journal *journal.Journal
	refusal error // of the last announcement
}

func (w *world) start() *job {
	w.jobs++
	name := fmt.Sprint("job", w.jobs)
	return &job{world: w, name: name, journal: journal.New(name, w.Settings(Meta{Tool: "run", Summary: "a command"}), w.coverage.Paths())}
}

// unseen starts a job that announces nothing.
func (w *world) unseen() *job {
	j := w.start()
	j.journal = journal.New(j.name, journal.Settings{}, w.coverage.Paths())
	return j
}

// run returns the summary of a whole job.
func (w *world) run(do func(*job)) Summary {
	w.Helper()
	j := w.start()
	do(j)
	return j.end()
}

func (j *job) end() Summary {
	j.Helper()
	j.must(j.journal.Close())
	summary, err := j.Collect(j.name, Meta{Ended: time.Now()})
	j.must(err)
	return summary
}

// sofar collects from a job that goes on.
func (j *job) sofar() Summary {
	j.Helper()
	summary, err := j.Collect(j.name, Meta{})
	j.must(err)
	return summary
}

// awaitOutcome waits until the journal has noted the outcome for a name so many times.
func (j *job) awaitOutcome(name string, times int) {
	j.Helper()
	j.eventually("a stamp", func() bool {
		log, _ := os.ReadFile(filepath.Join(j.dir, "journals", j.name, "active", "log.jsonl"))
		return strings.Count(string(log), `"op":"stamp","path":"`+j.path(name)+`"`) >= times
	})
}

func (j *job) announce(op fence.ChangeOp, name string) string {
	if j.refusal = j.journal.Changing(fence.Change{Op: op, Path: j.path(name)}); j.refusal != nil {
		return "" // on which every call fails
	}
	return j.path(name)
}

func (j *job) open(name string, flag int) (*os.File, error) {
	op := fence.Write
	if _, err := os.Lstat(j.path(name)); err != nil {
		op = fence.Create
	} else if flag&os.O_TRUNC != 0 {
		op = fence.Truncate
	} else if flag&os.O_APPEND != 0 {
		op = fence.Append
	}
	return os.OpenFile(j.announce(op, name), flag|os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o644)
}

func (j *job) writeWith(flag int, name, content string) {
	if f, err := j.open(name, flag); err == nil {
		_, err = f.WriteString(content)
		j.must(errors.Join(err, f.Close()))
	}
}

func (j *job) write(name, content string)  { j.writeWith(os.O_TRUNC, name, content) }
func (j *job) append(name, content string) { j.writeWith(os.O_APPEND, name, content) }
func (j *job) remove(name string)          { _ = os.Remove(j.announce(fence.Remove, name)) }
func (j *job) mkdir(name string)           { _ = os.Mkdir(j.announce(fence.Create, name), 0o755) }
func (j *job) symlink(target, name string) { _ = os.Symlink(target, j.announce(fence.Create, name)) }

func (j *job) chmod(name string, mode os.FileMode) { _ = os.Chmod(j.announce(fence.Attr, name), mode) }

func (j *job) rename(from, to string) {
	if j.refusal = j.journal.Changing(fence.Change{Op: fence.Rename, Path: j.path(from), To: j.path(to)}); j.refusal == nil {
		_ = syscall.Rename(j.path(from), j.path(to))
	}
}

func (j *job) link(from, to string) {
	if j.refusal = j.journal.Changing(fence.Change{Op: fence.Create, Path: j.path(to), To: j.path(from)}); j.refusal == nil {
		_ = os.Link(j.path(from), j.path(to))
	}
}

func (j *job) removeTree(name string) {
	if info, err := os.Lstat(j.path(name)); err == nil && info.IsDir() {
		entries, _ := os.ReadDir(j.path(name))
		for _, entry := range entries {
			j.removeTree(filepath.Join(name, entry.Name()))
		}
	}
	j.remove(name)
}

func notes(s Summary) string { return strings.Join(s.Notes(), "\n") }

// stored returns all the content in the store, and what it takes up with each inode counted once.
func (w *world) stored() (content string, size int64) {
	var all strings.Builder
	seen := map[uint64]bool{}
	_ = filepath.Walk(w.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() && !seen[inode(info)] {
			seen[inode(info)] = true
			data, _ := os.ReadFile(path)
			all.Write(data)
		}
		return nil
	})
	return all.String(), int64(all.Len())
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

func (w *world) plan(c *span) *restore.Plan {
	w.Helper()
	plan, err := restore.New(c.Change, c.dir, nil, w.coverage, w.laterThan(c))
	w.must(err)
	w.must(w.checkPlan(c, plan, w.laterThan(c)))
	return plan
}

// checkpointed runs a command that has a checkpoint and no broker.
func (w *world) checkpointed(cwd string, named []string, do func(*job)) Summary {
	w.Helper()
	j := w.unseen()
	w.checkpoint(j.name, cwd, named)
	do(j)
	return j.end()
}

func (w *world) checkpoint(name, cwd string, named []string) policy.Reach {
	reach, _, err := w.Checkpoint(context.Background(), name, checkpoint.Request{Folders: []string{cwd}, Paths: named})
	w.must(err)
	return reach
}
