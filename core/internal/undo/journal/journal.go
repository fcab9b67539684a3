// Package journal saves what undo needs before each change to a file, and
// later turns that into a record. The launcher writes a job's journal while a
// server may collect it; either can be killed at any point.
//
// A journal is a folder of segments, each of which becomes one change. The
// folder's lock guards it. Its writer also holds the lock of a file in it for
// as long as it lives.
package journal

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/coverage"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/room"
)

// Folder is where in the store the journals are.
const Folder = "journals"

const (
	aliveName    = "alive"
	activeName   = "active"
	closedPrefix = "closed-"
	// logRoom is enough for the log of an ordinary change.
	logRoom = 256 << 10
)

// Settings tell a journal where and how much to save. The zero value saves nothing.
type Settings struct {
	// Store is the real path of the undo store, which the journal's process must be able to write.
	Store string `json:"store,omitempty"`
	// Broken, if set, says why the store cannot be used. Nothing is then saved.
	Broken string `json:"broken,omitempty"`
	// MaxBytes bounds what one change may keep.
	MaxBytes int64        `json:"max_bytes,omitempty"`
	Home     string       `json:"home,omitempty"`
	Label    record.Label `json:"label,omitzero"`
}

// Journal records the changes of one job or call. It is safe for concurrent use.
type Journal struct {
	settings Settings
	coverage *coverage.Coverage
	dir      string
	// polls makes the journal log each outcome soon after the operation, rather than at the end.
	polls bool

	digesting sync.WaitGroup
	polling   sync.Mutex // taken before mu

	mu          sync.Mutex
	folder      *os.File // open from the first change on
	unlockAlive func()   // lets go of the lock that shows the writer to be alive
	active      *segment
	room        room.Room
	spent       int64 // by the closed segments that nobody has collected yet
	timer       *time.Timer
	pause       time.Duration // until the timer fires, or 0 if it is not set
	closed      bool
	err         error // the first failure
}

// New returns the journal of the job whose record is in dir. Only the last name
// of dir matters: the journal itself is in the store. New does no I/O.
func New(dir string, settings Settings, paths *policy.Paths) *Journal {
	j := NewForCall(dir, settings, coverage.New(paths, settings.Home))
	j.polls = true
	return j
}

// NewForCall returns a journal for changes that are made at once, with nobody else's in between.
func NewForCall(name string, settings Settings, within *coverage.Coverage) *Journal {
	return &Journal{settings: settings, coverage: within, room: room.Room{Store: settings.Store}, dir: filepath.Join(settings.Store, Folder, filepath.Base(name))}
}

// Changing saves what undo needs, before the change is made. If it cannot, the
// change must not be made, and the error is a [*fs.PathError] with the file and the
// cause. For a hard link, the change is a [fence.Create] whose To is the existing name.
//
// It may serve a [fence.Truncate] by putting a new, empty file in the old one's place.
func (j *Journal) Changing(c fence.Change) error {
	return j.changing(&announcer{Journal: j, mayRefuse: true}, c)
}

// Note is [Journal.Changing] for a change that will be made in any case. What
// cannot be saved is named when the journal is collected.
func (j *Journal) Note(c fence.Change) { _ = j.changing(&announcer{Journal: j}, c) } // it refuses nothing

func (j *Journal) changing(a *announcer, c fence.Change) error {
	if j.settings.Store == "" || !j.covers(c.Path) && !j.covers(c.To) && !j.removesPackages(c) {
		return nil
	}
	return a.record([]fence.Change{c}, func() {
		j.active.resolveRenames(false)
		if j.active.size > maxLog ||
			j.covers(c.Path) && j.active.changedByOthers(c.Path, c.Op == fence.Create) || j.covers(c.To) && j.active.changedByOthers(c.To, false) {
			j.restart()
		}
		if j.active != nil {
			a.announce(c)
		}
	})
}

// record has add announce changes, and returns the refusal, if there is one.
func (a *announcer) record(changes []fence.Change, add func()) error {
	if err := a.write(add); err != nil && !a.refusesAll(changes, err) {
		a.fail(err)
	}
	return a.refusal
}

func (j *Journal) covers(path string) bool { return len(path) > 1 && j.coverage.Covers(path) }

func (j *Journal) removesPackages(c fence.Change) bool {
	return (c.Op == fence.Remove || c.Op == fence.Rename) && j.coverage.IsPackageFolder(c.Path)
}

// Close notes the outcome of the last changes. Call it when no more can come.
func (j *Journal) Close() error {
	j.digesting.Wait()
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.folder != nil && !j.closed {
		j.resume(func() { j.active.logAllOutcomes() })
		j.release()
	}
	j.closed = true
	return j.err
}

func (j *Journal) release() {
	if j.timer != nil {
		j.timer.Stop()
	}
	if j.unlockAlive != nil {
		j.unlockAlive()
	}
	j.drop()
	j.folder.Close()
}

func (j *Journal) drop() {
	if j.active != nil {
		j.active.endLook()
		j.active.log.Close()
		j.active = nil
	}
}

// write calls add with the active segment ready and the journal locked.
func (j *Journal) write(add func()) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.closed:
		return os.ErrClosed
	case j.settings.Broken != "":
		return errors.New(j.settings.Broken)
	}
	if j.active == nil {
		j.room.MakeIfDiskFull(logRoom)
	}
	if err := j.lock(); err != nil {
		return err
	}
	defer disk.Unlock(j.folder)
	if err := j.attach(os.O_CREATE); err != nil {
		return err
	}
	if j.active.err == nil {
		add()
		j.schedulePoll(firstPause)
	}
	return j.flush()
}

// resume is write for what concerns only operations already announced. The caller holds j.mu.
func (j *Journal) resume(add func()) {
	if j.closed || j.lock() != nil {
		return
	}
	defer disk.Unlock(j.folder)
	if j.attach(0) == nil {
		add()
		_ = j.flush() // whoever collects the segment makes up for lost outcomes
	}
}

func (j *Journal) flush() error {
	if j.active == nil {
		return errors.New("the journal could not be continued")
	}
	return j.active.flush()
}

// lock takes the journal's lock, making the journal if this is its first change.
func (j *Journal) lock() error {
	if j.folder != nil {
		return disk.Lock(j.folder)
	}
	var err error
	// A server removes a journal that has no writer, which a new one briefly looks like.
	for range 5 {
		if err = j.create(); !errors.Is(err, os.ErrNotExist) {
			break
		}
	}
	return err
}

func (j *Journal) create() error {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	folder, err := os.Open(j.dir)
	if err != nil {
		return err
	}
	if err = disk.Lock(folder); err == nil {
		err = createIn(folder, aliveName)
	}
	if err == nil {
		j.unlockAlive, err = disk.LockPath(filepath.Join(j.dir, aliveName))
	}
	if err != nil {
		folder.Close()
		return err
	}
	j.folder = folder
	return nil
}

// createIn makes an empty file in an open folder, and fails if that folder has been removed.
func createIn(folder *os.File, name string) error {
	fd, err := unix.Openat(int(folder.Fd()), name, unix.O_CREAT|unix.O_RDONLY|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

// attach makes j.active the active segment, which a server may have collected or
// replaced since the lock was last held.
func (j *Journal) attach(flag int) (err error) {
	if j.active != nil && j.active.current(j.folder) {
		return nil
	}
	if j.active != nil {
		j.drop()
		j.spent, j.room = 0, room.Room{Store: j.settings.Store}
	}
	dir := filepath.Join(j.dir, activeName)
	if flag == os.O_CREATE {
		j.active, err = createSegment(dir, j.settings.Label)
	} else {
		j.active, err = openSegment(dir, 0)
	}
	return err
}

// fail notes that some changes go unrecorded. Its mark in the store is an empty
// file, which can often be made where nothing else can.
func (j *Journal) fail(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.err = cmp.Or(j.err, err)
	_ = os.WriteFile(failedMark(j.settings.Store, j.dir), nil, 0o600) // there is no other way left to tell
}

// ClearFailed reports whether the job has that mark, and removes it.
func ClearFailed(store, name string) bool { return unix.Unlink(failedMark(store, name)) == nil }

func failedMark(store, name string) string {
	return filepath.Join(store, Folder, filepath.Base(name)+".failed")
}

// restart begins a new segment, because someone else has changed a file of the
// active one. Undoing the new segment then gives back their work.
func (j *Journal) restart() {
	j.spent += j.active.saved + j.active.size
	if j.rotate(true) == nil {
		_ = j.attach(os.O_CREATE) // the flush that follows fails without a segment
	}
}

// rotate closes the active segment. If the job is still running, files that it
// has open go on changing unannounced, so the next segment starts with them.
func (j *Journal) rotate(running bool) error {
	s := j.active
	var open []fence.Change
	if running {
		s.awaitRecent()
		open = s.stillOpen()
	}
	s.logAllOutcomes()
	_ = s.flush() // whoever collects the segment makes up for lost outcomes
	j.drop()
	if err := j.markClosed(); err != nil || len(open) == 0 {
		return err
	}
	j.settings.Label = s.label
	if err := j.attach(os.O_CREATE); err != nil {
		return err
	}
	a := announcer{Journal: j}
	for _, c := range open {
		a.announce(c)
	}
	return j.flush()
}

// markClosed renames the active segment to a closed one, which no writer adds to.
func (j *Journal) markClosed() error {
	name := closedPrefix + strconv.FormatInt(time.Now().UnixNano(), 10)
	return os.Rename(filepath.Join(j.dir, activeName), filepath.Join(j.dir, name))
}
