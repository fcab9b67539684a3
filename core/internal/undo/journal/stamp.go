package journal

import (
	"os"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// A journal hears that a change is coming, but not that it is over. So it
// looks: once the change is evident and nobody has the file open for writing,
// it stamps the file with its state. Whatever differs from the stamp later is
// someone else's work, however long the journal waits to be taken.
const (
	firstPause = 25 * time.Millisecond
	lastPause  = 400 * time.Millisecond
	// patience is how long a change may take to become evident before it counts as failed.
	patience = 3 * time.Second
	// briefPatience is the same for when a reply is waiting.
	briefPatience = 200 * time.Millisecond
	// stampsAtOnce bounds how long stamping holds up the job's next change.
	stampsAtOnce = 20 * time.Millisecond
	// maxCarried is the largest open file that is saved again for each segment.
	maxCarried = 16 << 20
)

// wake has the journal look at its files after at most pause. The caller holds j.mu.
func (j *Journal) wake(pause time.Duration) {
	if !j.watch || j.pause != 0 && j.pause <= pause {
		return
	}
	j.pause = pause
	if j.timer == nil {
		j.timer = time.AfterFunc(pause, j.tick)
	} else {
		j.timer.Reset(pause)
	}
}

func (j *Journal) tick() {
	j.mu.Lock()
	defer j.mu.Unlock()
	next := min(max(2*j.pause, firstPause), lastPause)
	if j.pause = 0; j.closed {
		return
	}
	j.resume(func() {
		if !j.active.stampFinished() {
			next = firstPause
		}
		if len(j.active.unstamped) > 0 {
			j.wake(next)
		}
	})
}

// settle enters the renames that have happened. Unless this is the last look,
// the others get some time.
func (s *segment) settle(last bool) {
	for _, r := range slices.Clone(s.renames) {
		if s.happened(r) {
			s.add(&event{Op: opMoved, Number: r.number})
		} else if last || time.Since(r.when) > patience {
			s.add(&event{Op: opStayed, Number: r.number})
		}
	}
}

func (s *segment) happened(r *rename) bool {
	found := look(s.target(r))
	return found != nil && found.ID == r.id
}

// look treats what cannot be reached as absent.
func look(path string) *disk.Info {
	if path == "" {
		return nil
	}
	info, _ := disk.Look(path)
	return info
}

// stampFinished stamps the slots whose change is over, and reports whether it got to them all.
func (s *segment) stampFinished() bool {
	s.settle(false)
	start := time.Now()
	for at := range s.unstamped {
		if time.Since(start) > stampsAtOnce {
			return false
		}
		path, age := s.path(at), start.Sub(at.when)
		if path == "" {
			delete(s.unstamped, at)
			continue
		}
		if age < firstPause/2 || s.inTransit(at) {
			continue
		}
		s.stampIfFinished(at, path, age >= patience)
	}
	return true
}

func (s *segment) stampIfFinished(at *slot, path string, overdue bool) {
	found, err := disk.Look(path)
	switch {
	case err == nil && !overdue && !at.shows(found):
	case err == nil && !found.Is(disk.File):
		s.stamp(path, record.Stamp(path, found))
	default:
		s.stampIfClosed(at, path)
	}
}

// stampIfClosed leaves a file for the end if there is no telling who has it open.
func (s *segment) stampIfClosed(at *slot, path string) {
	f, _, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		delete(s.unstamped, at)
		return
	}
	defer f.Close()
	switch disk.Writers(f) {
	case disk.Idle:
		// The writer may have finished only since the file was opened.
		if info, err := disk.Stat(f); err == nil {
			s.stamp(path, record.StampOpen(f, info))
		}
	case disk.Unknown:
		delete(s.unstamped, at)
	}
}

// inTransit reports whether a rename may take the slot elsewhere at any moment.
func (s *segment) inTransit(at *slot) bool {
	return slices.ContainsFunc(s.renames, func(r *rename) bool {
		return at.within(r.slot) || at.within(r.to.parent.children[r.to.name])
	})
}

func (s *segment) stamp(path string, state *record.State) {
	e := &event{Op: opStamp, Path: path}
	if state != nil {
		e.Info, e.Hash, e.Staged = &state.Info, state.Hash, state.Staged
	}
	s.add(e)
}

// stampAll takes every open change as over.
func (s *segment) stampAll() {
	s.settle(true)
	for _, at := range s.touched {
		if at.stamped {
			continue
		}
		if path := s.path(at); path != "" {
			if found, err := disk.Look(path); err == nil {
				s.stamp(path, record.Stamp(path, found))
			}
		}
	}
}

// disturbed reports whether someone else has changed path since it was stamped, or
// has put it in a new folder. A name that is being created was not put there.
func (s *segment) disturbed(path string, creating bool) bool {
	at := s.slot(path)
	if !at.known {
		parent := at.newParent()
		return parent != nil && parent.stamped && !creating && look(path) != nil
	}
	if !at.stamped {
		return false
	}
	was, found := at.now, look(path)
	if was == nil || found == nil {
		return (was == nil) != (found == nil)
	}
	return was.Info != *found && !was.Matches(path, found)
}

// awaitRecent gives the changes announced last a moment to be made, so that
// they do not fall between this segment and the next.
func (s *segment) awaitRecent() {
	underWay := func(at *slot) bool {
		path := s.path(at)
		return !at.stamped && path != "" && time.Since(at.when).Abs() < briefPatience && !at.shows(look(path))
	}
	for s.settle(false); slices.ContainsFunc(s.recent, underWay); s.settle(false) {
		time.Sleep(briefPatience / 10)
	}
}

// stillOpen lists the small files that someone has open for writing.
func (s *segment) stillOpen() (paths []string) {
	for at := range s.unstamped {
		path := s.path(at)
		if found := look(path); found.Is(disk.File) && found.Size <= maxCarried && writers(path) == disk.Busy {
			paths = append(paths, path)
		}
	}
	return paths
}
