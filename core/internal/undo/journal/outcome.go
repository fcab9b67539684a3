package journal

import (
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// A journal hears that a change is coming, but not that it is over. So it
// polls: once the change is evident and nobody has the file open for writing,
// it logs the file's state as the outcome. Whatever differs from that later is
// someone else's work, however long the journal waits to be collected.
const (
	firstPause = 25 * time.Millisecond
	lastPause  = 400 * time.Millisecond
	// changeTimeout is how long a change may take to become evident before it counts as failed.
	changeTimeout = 3 * time.Second
	// replyTimeout is the same for when a reply is waiting.
	replyTimeout = 200 * time.Millisecond
	// maxCarried is the largest open file that is saved again for each segment, and
	// maxGrown the same for one that has grown to its size, as a download does.
	maxCarried, maxGrown = 1 << 30, 16 << 20
)

// schedulePoll has the journal look at its files after at most pause. The caller holds j.mu.
func (j *Journal) schedulePoll(pause time.Duration) {
	if !j.polls || j.pause != 0 && j.pause <= pause {
		return
	}
	j.pause = pause
	if j.timer == nil {
		j.timer = time.AfterFunc(pause, j.poll)
	} else {
		j.timer.Reset(pause)
	}
}

func (j *Journal) poll() {
	j.polling.Lock()
	defer j.polling.Unlock()
	l := j.beginPoll()
	if l == nil {
		return
	}
	l.run()

	j.mu.Lock()
	defer j.mu.Unlock()
	j.resume(func() {
		if j.active.endLook(); l.partial {
			j.schedulePoll(firstPause)
		}
	})
}

// beginPoll returns the look to take, if the journal is still being written, and plans the next.
func (j *Journal) beginPoll() (l *look) {
	j.mu.Lock()
	defer j.mu.Unlock()
	next := min(max(2*j.pause, firstPause), lastPause)
	j.pause = 0
	j.resume(func() {
		if len(j.active.unfinished) > 0 || len(j.active.renames) > 0 {
			l = j.active.beginLook()
			j.schedulePoll(next)
		}
	})
	return l
}

// resolveRenames logs the renames that have happened. Unless this is the last look,
// the others get some time.
func (s *segment) resolveRenames(last bool) {
	for _, r := range slices.Clone(s.renames) {
		if s.happened(r) {
			s.add(&event{Op: opMoved, Number: r.number})
		} else if last || time.Since(r.when) > changeTimeout {
			s.add(&event{Op: opStayed, Number: r.number})
		}
	}
}

func (s *segment) happened(r *rename) bool {
	found := disk.Peek(s.target(r))
	return found != nil && found.ID == r.id
}

// inTransit reports whether a rename may take the node elsewhere at any moment.
func (s *segment) inTransit(at *node) bool {
	return slices.ContainsFunc(s.renames, func(r *rename) bool {
		return at.within(r.node) || at.within(r.to.parent.children[r.to.name])
	})
}

func (s *segment) logOutcome(path string, state *record.State) {
	e := &event{Op: opOutcome, Path: path}
	if state != nil {
		e.Info, e.Hash, e.Staged = &state.Info, state.Hash, state.Staged
	}
	s.add(e)
}

// logAllOutcomes logs every outcome that is still open, as it is now.
func (s *segment) logAllOutcomes() {
	s.endLook()
	s.resolveRenames(true)
	for _, at := range s.touched {
		if at.finished {
			continue
		}
		if path := s.path(at); path != "" {
			if found, err := disk.Look(path); err == nil {
				s.logOutcome(path, record.StateOf(path, found))
			}
		}
	}
}

// changedByOthers reports whether someone else has changed path since its outcome
// was logged, or has put it in a new folder. A name that is being created was not
// put there.
func (s *segment) changedByOthers(path string, creating bool) bool {
	at := s.node(path)
	if !at.known {
		parent := at.newParent()
		return parent != nil && parent.finished && !creating && disk.Peek(path) != nil
	}
	if !at.finished {
		return false
	}
	was, found := at.now, disk.Peek(path)
	if was == nil || found == nil {
		return (was == nil) != (found == nil)
	}
	return was.Info != *found && !was.Matches(path, found)
}

// awaitRecent gives the changes announced last a moment to be made, so that
// they do not fall between this segment and the next.
func (s *segment) awaitRecent() {
	underWay := func(at *node) bool {
		path := s.path(at)
		return !at.finished && path != "" && time.Since(at.when).Abs() < replyTimeout && !at.shows(disk.Peek(path))
	}
	for s.resolveRenames(false); slices.ContainsFunc(s.recent, underWay); s.resolveRenames(false) {
		time.Sleep(replyTimeout / 10)
	}
}

// stillOpen lists the changes that may go on unannounced, because someone has
// the file open for writing.
func (s *segment) stillOpen() (changes []fence.Change) {
	for at := range s.unfinished {
		c := fence.Change{Op: fence.Write, Path: s.path(at)}
		found, most := disk.Peek(c.Path), int64(maxGrown)
		if o := s.originalOf(at, found); o != nil && o.form == record.Prefix {
			c.Op, most = fence.Append, disk.Plenty
		} else if o != nil && o.Size > maxGrown {
			most = maxCarried
		}
		if found.Is(disk.File) && found.Size <= most && writers(c.Path) == disk.Busy {
			changes = append(changes, c)
		}
	}
	return changes
}
