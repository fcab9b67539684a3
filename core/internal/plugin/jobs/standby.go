package jobs

import (
	"io/fs"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

const (
	// standbyFor is how long a launcher waits for a command before it is discarded.
	standbyFor = 30 * time.Second
	// maxStandbys is enough for two projects, and for the commands that only read.
	maxStandbys = 3
	// firstStandbyDelay lets a server that was started for one call exit before any standby starts.
	firstStandbyDelay = 100 * time.Millisecond
)

// A standby is a launcher that was started ahead of its command. Starting one
// takes longer than a short command does, and commands come in runs.
type standby struct {
	*child
	confinement job.Confinement
	expiry      *time.Timer

	// The kernel ties the launcher's rights to these folders as they were at its
	// start, and not to their names.
	folders        []string
	foldersAtStart []fs.FileInfo
}

// launcherOf gives the launcher for a command: one that waits, if a new one
// would be no different.
func (r *Runner) launcherOf(c *command) (*child, error) {
	for _, s := range r.takeStandbys(confinedAs(c.launch.Confinement)) {
		if s.fresh() {
			return s.child, nil
		}
		s.discard()
	}
	return r.launch(c, c.launch.Confinement)
}

func confinedAs(confinement job.Confinement) func(*standby) bool {
	return func(s *standby) bool { return reflect.DeepEqual(s.confinement, confinement) }
}

func (s *standby) fresh() bool {
	select {
	case <-s.answered:
		return false // it has died
	default:
	}
	same := func(a, b fs.FileInfo) bool { return a == nil && b == nil || os.SameFile(a, b) }
	_, err := os.Stat(string(s.record))
	return err == nil && slices.EqualFunc(s.foldersAtStart, identify(s.folders), same)
}

// identify gives nil for a folder that is missing.
func identify(folders []string) []fs.FileInfo {
	infos := make([]fs.FileInfo, len(folders))
	for i, folder := range folders {
		infos[i], _ = os.Stat(folder)
	}
	return infos
}

// takeStandbys removes those that match, for the caller to use or discard.
func (r *Runner) takeStandbys(match func(*standby) bool) (taken []*standby) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.standbys = slices.DeleteFunc(r.standbys, func(s *standby) bool {
		if !match(s) {
			return false
		}
		s.expiry.Stop()
		taken = append(taken, s)
		return true
	})
	return taken
}

func (r *Runner) discardStandbys(match func(*standby) bool) {
	for _, s := range r.takeStandbys(match) {
		s.discard()
	}
}

// scheduleStandbys has launchers wait for the commands that are likely to follow c.
// A server's first command may be its only one, as with paddock call. It gets
// successors only where they save much, and if the server stays.
func (r *Runner) scheduleStandbys(c *command) {
	if c.launch.Plan == nil {
		return
	}
	start := func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.closed {
			r.background.Go(func() { r.startStandbys(c) })
		}
	}
	r.mu.Lock()
	r.commands++
	first := r.commands == 1
	r.mu.Unlock()
	if !first {
		start()
	} else if platform.Current().Fence.CompilesProfile {
		time.AfterFunc(firstStandbyDelay, start)
	}
}

// likelyAfter lists the confinements of the commands that may well follow c: its
// own and, where reach is limited, those of one that writes in its folder and of
// one that only reads. A wrong guess is never used.
func likelyAfter(c *command) []job.Confinement {
	own := c.launch.Plan.Paths.Reach
	own.New, own.Deleted = nil, nil // a project arrives or goes only once
	likely := []job.Confinement{withReach(c.launch.Confinement, own)}
	if len(own.Closed) == 0 {
		return likely
	}
	for _, saved := range []policy.Reach{c.recorder.undo.PredictReach(c.meta.Dir), {}} {
		likely = append(likely, withReach(c.launch.Confinement, c.launch.Plan.Paths.Limit(saved)))
	}
	return likely
}

func withReach(confinement job.Confinement, reach policy.Reach) job.Confinement {
	confinement.Plan = new(*confinement.Plan)
	confinement.Plan.Paths.Reach = reach
	return confinement
}

// startStandbys sees to it that a launcher waits for each command that is likely after c.
func (r *Runner) startStandbys(c *command) {
	r.preparing.Lock()
	defer r.preparing.Unlock()
	r.discardStandbys(func(s *standby) bool { // those under other settings
		return !reflect.DeepEqual(withReach(s.confinement, c.launch.Plan.Paths.Reach), c.launch.Confinement)
	})
	for _, confinement := range likelyAfter(c) {
		if r.renew(confinement) {
			continue
		}
		s := &standby{confinement: confinement}
		s.folders = slices.Concat(c.launch.Plan.Paths.Roots(), c.launch.Plan.Paths.Granted.Folders(), []string{c.launch.Undo.Store, c.launch.Plan.SocketRecord})
		s.foldersAtStart = identify(s.folders)
		// After a failure, the next command meets the same one, and reports it.
		if s.child, _ = r.launch(c, confinement); s.child != nil {
			r.install(s)
		}
	}
}

// renew gives the standby with this confinement, if there is one, its full time again.
func (r *Runner) renew(confinement job.Confinement) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.standbys, confinedAs(confinement))
	if i < 0 {
		return false
	}
	s := r.standbys[i]
	r.standbys = append(slices.Delete(r.standbys, i, i+1), s)
	return s.expiry.Reset(standbyFor)
}

func (r *Runner) install(s *standby) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		s.discard()
		return
	}
	s.expiry = time.AfterFunc(standbyFor, func() { r.discardStandbys(func(other *standby) bool { return other == s }) })
	if r.standbys = append(r.standbys, s); len(r.standbys) > maxStandbys {
		r.standbys[0].expiry.Stop()
		r.standbys[0].discard()
		r.standbys = slices.Delete(r.standbys, 0, 1)
	}
}
