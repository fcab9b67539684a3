package journal

import (
	"os"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

const (
	// lookBudget bounds how long a look can hold up a change that has to wait for it.
	lookBudget = 20 * time.Millisecond
	// maxSubjects is more than a look gets to in that time.
	maxSubjects = 1024
)

// A look finds out which of a segment's changes are over. It reads the disk with the
// journal unlocked, so the job goes on meanwhile. Only a change that could
// outdate its findings waits for it, and has them logged first.
type look struct {
	subjects map[*node]*subject
	done     chan struct{}
	partial  bool // it did not get to every file
}

// A subject is one file that is looked at.
type subject struct {
	announcement
	path    string
	overdue bool

	use     disk.Use // Idle once the change is over
	outcome *record.State
}

// beginLook chooses the files whose changes may be over. The caller must run the look.
func (s *segment) beginLook() *look {
	s.endLook()
	s.resolveRenames(false)
	l := &look{subjects: map[*node]*subject{}, done: make(chan struct{})}
	for at := range s.unfinished {
		if l.partial = len(l.subjects) == maxSubjects; l.partial {
			break
		}
		if age := time.Since(at.when); age >= firstPause/2 && !s.inTransit(at) {
			l.subjects[at] = &subject{announcement: at.announcement, path: s.path(at), overdue: age >= changeTimeout, use: disk.Busy}
		}
	}
	s.look = l
	return l
}

func (l *look) run() {
	defer close(l.done)
	start := time.Now()
	for _, f := range l.subjects {
		if time.Since(start) > lookBudget {
			l.partial = true
			return
		}
		f.use, f.outcome = f.inspect()
	}
}

func (f *subject) inspect() (disk.Use, *record.State) {
	if f.path == "" {
		return disk.Unknown, nil
	}
	found, err := disk.Look(f.path)
	switch {
	case err == nil && !f.overdue && !f.shows(found):
		return disk.Busy, nil
	case err == nil && !found.Is(disk.File):
		return disk.Idle, record.StateOf(f.path, found)
	}
	file, _, err := disk.Open(f.path, os.O_RDONLY)
	if err != nil {
		return disk.Unknown, nil
	}
	defer file.Close()
	if use := disk.Writers(file); use != disk.Idle {
		return use, nil
	}
	info, err := disk.Stat(file) // the writer may have finished only since the file was opened
	if err != nil {
		return disk.Busy, nil
	}
	return disk.Idle, record.StateOfOpen(file, info)
}

// outdatedBy reports whether doing this to the node, which holds found, could change
// a file that is being looked at, or its path.
func (l *look) outdatedBy(at *node, found *disk.Info, does effect) bool {
	return l != nil && (l.subjects[at] != nil || found.HasOtherLinks() || found.Is(disk.Dir) && (does == moved || does == exported))
}

// endLook waits for the look, if there is one, and logs what it found. A file is left
// for the end if there is no telling who has it open.
func (s *segment) endLook() {
	l := s.look
	if l == nil {
		return
	}
	<-l.done
	s.look = nil
	for at, f := range l.subjects {
		switch {
		case f.use == disk.Idle && !s.awaitsChange(f.outcome):
			s.logOutcome(f.path, f.outcome)
		case f.use == disk.Unknown:
			delete(s.unfinished, at)
		}
	}
}

// awaitsChange reports whether a file is about to change under another of its names.
func (s *segment) awaitsChange(file *record.State) bool {
	if !file.Is(disk.File) {
		return false
	}
	a, announced := s.altering[file.ID]
	return announced && !a.shows(&file.Info) && time.Since(a.when) < changeTimeout
}
