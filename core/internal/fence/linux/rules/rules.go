//go:build linux

// Package rules is Paddock's policy for the Linux broker: it answers the
// broker's questions from a plan, and reports to the plan's observer.
//
// One invariant makes this safe with no lock, even between the brokers of
// different commands: no fenced call changes the class of an existing file. A
// descriptor that was judged stays as judged, wherever it is moved. The
// exceptions are a folder that enters a package folder during another call, and
// one that the command has made, which can shed or gain only the patterns that
// are lifted there. A file that a
// command has written may also become a credential, but never ceases to be one.
package rules

import (
	"errors"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// Rules is the [broker.Policy] of one fenced process tree.
type Rules struct {
	plan  *fence.Plan
	paths *policy.Paths
	// withoutGit is what holds for a file of git's once its text has been vetted.
	withoutGit *policy.Paths
	halfDone   sync.Map // the ids of the gits that have been refused a file
	projects   projects
	observer   fence.Observer
	started    atomic.Bool // the first program has been let through
}

// New returns the rules of a plan, whose compiled paths are given.
func New(plan *fence.Plan, paths *policy.Paths, observer fence.Observer) *Rules {
	r := &Rules{plan: plan, projects: projects{command: observer.Command}, observer: observer}
	r.paths = paths.WithNew(func(dir string) bool { return !plan.NoPrograms && r.projects.isNew(dir) }) // a plugin serves many calls
	r.withoutGit = r.paths.WithoutGit()
	return r
}

// Changing asks the observer, which explains its own refusals.
func (r *Rules) Changing(op broker.Op, name, to string) error {
	change := fence.Change{Op: fence.Attr, Path: name, To: to}
	switch op {
	case broker.Create:
		change.Op = fence.Create
	case broker.Write:
		change.Op = fence.Write
	case broker.Append:
		change.Op = fence.Append
	case broker.Truncate:
		change.Op = fence.Truncate
	case broker.Remove:
		change.Op = fence.Remove
	case broker.Rename:
		change.Op = fence.Rename
	}
	if r.observer.Changing(change) != nil {
		return unix.EACCES
	}
	return nil
}

// CheckProcess keeps a command to its own processes. The filter sends an exec
// only for a plan with NoPrograms.
func (r *Rules) CheckProcess(op broker.Op, target broker.Target) error {
	switch {
	case op == broker.Exec && !r.started.CompareAndSwap(false, true):
		r.report("start", "a program", policy.Rule{Key: policy.KeyAccess, Entry: "no programs"})
		return unix.EACCES
	case op == broker.Serve:
		r.report("run", programOf(target.ID), policy.Rule{Key: fence.RuleExecuteOnly})
	case target.Inside:
		return nil
	case op == broker.Signal:
		r.report("signal", "process "+strconv.Itoa(target.ID), policy.Rule{Key: fence.RuleSignals})
	}
	return unix.EPERM
}

// report tells the observer of a denial each time. Only the observer knows
// where one of a session's commands ends, and so what is a repeat.
func (r *Rules) report(op, target string, rule policy.Rule) {
	r.observer.Denied(fence.Denial{Op: op, Target: target, Rule: rule})
}

// refuse reports a refusal of a path, and returns the error for the caller.
func (r *Rules) refuse(refusal *policy.Refusal) error {
	if worthReporting(refusal) {
		r.report(string(refusal.Op), refusal.Path, refusal.Rule)
	}
	return unix.EACCES
}

// worthReporting leaves out the refusals that explain nothing: of what programs
// try in passing and do without, and of what would fail outside the fence too.
func worthReporting(r *policy.Refusal) bool {
	switch {
	case policy.Within(r.Path, "/proc"), policy.Within(r.Path, "/dev/pts"), strings.Contains(r.Path, "/__pycache__"):
		return false
	case r.Rule.Key != policy.KeyWritable && isHistory(r.Path):
		return false
	case r.Op == policy.Read || r.Rule.Key != policy.KeyWritable:
		return true
	}
	err := unix.Access(r.Path, unix.W_OK)
	if errors.Is(err, unix.ENOENT) || err != nil && r.Op != policy.Write {
		err = unix.Access(path.Dir(r.Path), unix.W_OK)
	}
	return err == nil
}
