package jobs

import (
	"io/fs"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
)

// standbyFor is how long a launcher waits for a command before it is discarded.
const standbyFor = 30 * time.Second

// A standby is a launcher that was started ahead of its command. Starting one
// takes longer than a short command does, and commands come in runs.
type standby struct {
	*child
	confinement job.Confinement
	expiry      *time.Timer

	// The kernel ties the launcher's rights to these folders as they were at its
	// start, and not to their names.
	folders []string
	then    []fs.FileInfo
}

// launcherOf gives the launcher for a command: the one that waits, if a new one
// would be no different.
func (r *Runner) launcherOf(c *command) (*child, error) {
	if c.launch.Plan != nil {
		if s := r.takeStandby(nil); s != nil {
			if s.fits(c) {
				return s.child, nil
			}
			s.discard()
		}
	}
	return r.launch(c)
}

func (s *standby) fits(c *command) bool {
	select {
	case <-s.answered:
		return false // it has died
	default:
	}
	same := func(a, b fs.FileInfo) bool { return a == nil && b == nil || os.SameFile(a, b) }
	_, err := os.Stat(string(s.record))
	return err == nil && reflect.DeepEqual(s.confinement, c.launch.Confinement) &&
		slices.EqualFunc(s.then, identify(s.folders), same)
}

// identify gives nil for a folder that is missing.
func identify(folders []string) []fs.FileInfo {
	infos := make([]fs.FileInfo, len(folders))
	for i, folder := range folders {
		infos[i], _ = os.Stat(folder)
	}
	return infos
}

// takeStandby removes the standby, for the caller to use or discard. If only is
// not nil, it takes no other.
func (r *Runner) takeStandby(only *standby) *standby {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.standby
	if s == nil || only != nil && s != only {
		return nil
	}
	r.standby = nil
	s.expiry.Stop()
	return s
}

// prepareStandby starts a launcher for the next command like c. A server's first
// command may be its only one, as with paddock call, and so gets no successor.
func (r *Runner) prepareStandby(c *command) {
	if c.launch.Plan == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.commands++; r.commands == 1 || r.standby != nil || r.preparing || r.closed {
		return
	}
	r.preparing = true
	r.background.Go(func() {
		s := &standby{confinement: c.launch.Confinement}
		s.folders = slices.Concat(c.launch.Plan.Paths.Roots(), []string{c.launch.Undo.Store, c.launch.Plan.SocketRecord})
		s.then = identify(s.folders)
		s.child, _ = r.launch(c) // the next command meets the same failure, and reports it
		r.install(s)
	})
}

func (r *Runner) install(s *standby) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.preparing = false
	switch {
	case s.child == nil:
	case r.closed:
		s.discard()
	default:
		r.standby = s
		s.expiry = time.AfterFunc(standbyFor, func() {
			if r.takeStandby(s) != nil {
				s.discard()
			}
		})
	}
}
