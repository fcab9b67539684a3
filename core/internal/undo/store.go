// Package undo keeps what calls changed, shows it, and takes it back.
//
// These terms hold here and in the packages below:
//
//   - The store is a folder that every server and launcher shares. Nothing about
//     it is kept in memory.
//   - A change is all that one call did to the user's files. It has an id, and is
//     undone as a unit. Its record lists a file change for each file, link or folder.
//   - A state describes one file at one time. A file change has one for before and
//     one for after.
//   - A blob is a file's saved content, kept beside the record. An object is a blob
//     or a piece of one that several changes share, named by its hash. In package
//     gitdir, an object is one of git's.
//   - A gap is something that changed and could not be saved. In the fence, that
//     takes a person's consent.
//   - A path is covered if undo looks after it: temp and package folders are not.
//   - A journal records a change as it happens. Each operation is announced to it
//     first, so that it can save what is at stake, and it logs the outcome afterwards.
//     It is split into segments, each of which becomes one change.
//   - A checkpoint serves where nothing is announced. It copies the likely places
//     before a command, lists them in a manifest, and compares afterwards.
//   - To collect is to turn a job's journal or checkpoint into stored changes. A
//     receipt is what a reply says of one of those.
//   - An intent marks a call of several steps as under way. If the call is cut
//     short, what it has done is taken back.
//   - A sweep collects what nobody asked for, and drops what is too old or too much.
package undo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/checkpoint"
	"github.com/paddock-mcp/paddock/core/internal/undo/coverage"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/journal"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/room"
	"github.com/paddock-mcp/paddock/sdk"
)

// The store's own folders. Journals and checkpoints name theirs.
const (
	changesFolder = room.Changes
	objectsFolder = room.Objects
	scratchFolder = room.Scratch
)

// Store is the undo store under one set of settings. It is safe for concurrent use.
type Store struct {
	dir      string
	enabled  bool
	maxBytes int64
	maxAge   time.Duration
	home     string
	jail     string
	coverage *coverage.Coverage
	cache    *cache // see [Store.Cached]
}

// Open returns the store in cfg's state folder. It creates nothing.
func Open(cfg *config.Config, paths *policy.Paths) *Store {
	home := policy.Real(cfg.Home)
	return &Store{
		dir:      filepath.Join(policy.Real(cfg.StateDir), "undo"),
		enabled:  cfg.Undo.Enabled,
		maxBytes: cmp.Or(int64(cfg.Undo.MaxMB)<<20, disk.Plenty),
		maxAge:   time.Duration(cfg.Undo.KeepDays) * 24 * time.Hour,
		home:     home,
		jail:     cfg.Jail,
		coverage: coverage.New(paths, home),
	}
}

// Meta describes the call or job that a change belongs to.
type Meta struct {
	Tool string
	// Summary and Why are shown in the history. The store masks their secrets and shortens them.
	Summary, Why string
	// Ended is when a job ended. It is zero while any of its processes may still run.
	Ended time.Time

	undid *record.Reversal
}

func (m Meta) label() record.Label {
	line, _, _ := strings.Cut(strings.TrimSpace(m.Summary), "\n")
	return record.Label{Tool: m.Tool, Summary: brief(line, 120), Why: brief(strings.Join(strings.Fields(m.Why), " "), 300), Undid: m.undid}
}

func brief(line string, most int) string {
	masked := []rune(audit.Mask(line[:min(len(line), 4096)]))
	if len(masked) > most {
		masked = append(masked[:most], '…')
	}
	return string(masked)
}

// Settings returns what a job's launcher needs to keep a journal. Unless the store
// is broken, its folder then exists, for the launcher to be granted.
func (s *Store) Settings(meta Meta) journal.Settings {
	if !s.enabled {
		return journal.Settings{}
	}
	return s.settingsIf(s.ready(), meta)
}

// settingsIf returns the settings of a store that is broken if err says so.
func (s *Store) settingsIf(err error, meta Meta) journal.Settings {
	settings := s.settings(meta.label())
	if err != nil {
		settings.Broken = err.Error()
	}
	return settings
}

// Check reports why nothing can be stored, if that is so. It changes nothing.
func (s *Store) Check() error {
	for _, folder := range []string{"", journal.Folder, checkpoint.Manifests, changesFolder, objectsFolder, scratchFolder, room.CheckpointCopies} {
		// With the dot, a file in a folder's place is ENOTDIR.
		dir := filepath.Join(s.dir, folder)
		err := unix.Access(dir+"/.", unix.R_OK|unix.W_OK|unix.X_OK)
		for errors.Is(err, unix.ENOENT) && folder == "" && dir != "/" {
			dir = filepath.Dir(dir)
			err = unix.Access(dir+"/.", unix.W_OK|unix.X_OK)
		}
		if disk.IgnoreMissing(err) != nil {
			return fmt.Errorf("the undo store is broken at %s: %s", show(dir), err.Error())
		}
	}
	return nil
}

// ready is [Store.Check] that also makes the store.
func (s *Store) ready() error {
	if err := s.Check(); err != nil {
		return err
	}
	_ = os.MkdirAll(filepath.Join(s.dir, journal.Folder), 0o700) // on a full disk, the journal makes room first
	_, err := os.Stat(s.dir)
	return err
}

func (s *Store) settings(label record.Label) journal.Settings {
	return journal.Settings{Store: s.dir, MaxBytes: s.maxBytes, Home: s.home, Label: label}
}

// A Recording gathers the file operations of one call into one change.
type Recording struct {
	store   *Store
	name    string
	journal *journal.Journal // nil when undo is off
	used    atomic.Bool

	mu       sync.Mutex
	leftOut  []record.Gap // what is to be removed, and undo does not look after
	intent   *intent
	releases []func() // of the intent's locks
}

// Begin starts a recording. It stores nothing, nor does committing an empty one.
func (s *Store) Begin(meta Meta) *Recording {
	r := &Recording{store: s, name: "call-" + newID() + newID()}
	if s.enabled {
		r.journal = journal.NewForCall(r.name, s.settingsIf(s.Check(), meta), s.coverage)
	}
	return r
}

// Save keeps what undo needs before a batch of changes is made; the batch may
// still fail. If it cannot, none of them may be made.
func (r *Recording) Save(changes ...fence.Change) error {
	r.noteLeftOut(changes)
	if r.journal == nil {
		return nil
	}
	r.used.Store(true)
	err := r.journal.Batch(changes)
	unsaved, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	refusal := sdk.Errorf(sdk.TooLarge, "nothing was changed: %s cannot be saved for undo (%s)", show(unsaved.Path), unsaved.Err)
	if !errors.Is(err, room.ErrOverLimit) && !errors.Is(err, room.ErrDiskFull) && !errors.Is(err, unix.ENOSPC) {
		refusal.Code, refusal.Rule = sdk.Refused, policy.KeyUndo
	}
	return refusal.WithHint("%s", policy.UnsavedWay)
}

// noteLeftOut remembers the removals that will be for good. Whoever deletes with
// a file tool has been told that undo brings it back.
func (r *Recording) noteLeftOut(changes []fence.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range changes {
		switch {
		case c.Op != fence.Remove || !disk.Exists(c.Path):
		case r.journal == nil:
			r.leftOut = append(r.leftOut, record.Gap{Path: c.Path, Reason: "undo.enabled is false"})
		case !r.store.coverage.Covers(c.Path):
			r.leftOut = append(r.leftOut, record.Gap{Path: c.Path, Reason: "temp, caches and package folders are left out"})
		}
	}
}

// lost returns the removals noted by noteLeftOut that did happen.
func (r *Recording) lost() receipt {
	r.mu.Lock()
	defer r.mu.Unlock()
	return receiptOf(&record.Change{Gaps: slices.DeleteFunc(r.leftOut, func(g record.Gap) bool { return disk.Exists(g.Path) })})
}

func (r *Recording) changing(c fence.Change) {
	if r.journal != nil {
		r.used.Store(true)
		r.journal.Note(c)
	}
}

// Commit stores what did change. Call it once, whether or not the call
// succeeded. The summary is worth showing even when there is an error.
func (r *Recording) Commit() (Summary, error) {
	r.dropIntent()
	return r.collect()
}

func (r *Recording) collect() (summary Summary, err error) {
	if r.used.Load() {
		failure := r.journal.Close()
		summary, err = r.store.collect(r.name, Meta{Ended: time.Now()}, failure != nil)
		err = errors.Join(failure, err)
	}
	summary.add(r.lost())
	return summary, err
}

// Checkpoint saves what a job may change, where no broker will announce it.
// [Store.Collect] takes the same name. Calling it again for the same job adds to
// what is saved. notes are for the reply, and name what could not be.
func (s *Store) Checkpoint(ctx context.Context, name string, request checkpoint.Request) (reach policy.Reach, notes []string, err error) {
	if !s.enabled {
		return reach, nil, nil
	}
	if err := s.ready(); err != nil {
		return reach, nil, err
	}
	saved, err := s.checkpoints().Create(ctx, name, request)
	var unsaved Summary
	unsaved.add(receiptOf(&record.Change{Gaps: saved.Gaps}))
	return saved.Reach, unsaved.Notes(), err
}

func (s *Store) checkpoints() *checkpoint.Manager {
	return &checkpoint.Manager{Store: s.dir, MaxBytes: s.maxBytes, Coverage: s.coverage, Since: s.since}
}

func (s *Store) since(t time.Time) (later []*record.Change) {
	changes, _ := s.changes()
	for _, c := range changes {
		if !c.at.After(t) {
			continue
		}
		if change, err := record.Read(s.folder(c)); err == nil {
			later = append(later, change)
		}
	}
	return later
}

// newID starts with a letter, so that no client takes it for a number.
func newID() string {
	var id [4]byte
	rand.Read(id[:])
	id[0] = (0xa+id[0]%6)<<4 | id[0]>>4
	return hex.EncodeToString(id[:])
}

// scratch makes an empty folder in the store, which a sweep removes if its maker dies.
func (s *Store) scratch() (dir string, remove func(), err error) {
	dir = filepath.Join(s.dir, scratchFolder, newID())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", nil, err
	}
	release, err := disk.LockPath(dir)
	if err != nil {
		return "", nil, err
	}
	return dir, func() { os.RemoveAll(dir); release() }, nil
}
