//go:build linux

package rules

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// CheckFile puts the broker's operation in the terms of the path policy.
func (r *Rules) CheckFile(op broker.Op, f broker.File) error {
	switch {
	case op&(broker.Read|broker.Write) != 0:
		return r.checkOpen(op, f)
	case op&broker.Create != 0 && f.Is(unix.S_IFDIR):
		return r.check(policy.Mkdir, f)
	case op&broker.Create != 0 && f.Is(unix.S_IFLNK):
		if f.Target == linkProbeTarget && r.isLinkProbe(f.Path) {
			return nil
		}
		return r.check(policy.Link, f)
	case op&(broker.Create|broker.Truncate) != 0:
		return r.check(policy.Write, f)
	case op == broker.CreateUnnamed: // it counts as lying in its folder
		if refusal := r.paths.Check(policy.Write, path.Join(f.Path, "#0")); refusal != nil {
			refusal.Path = f.Path
			return r.refuse(refusal)
		}
		return nil
	case op == broker.Remove:
		return r.checkRemove(f)
	case op == broker.Connect:
		return r.checkConnect(f)
	case op&(broker.Chmod|broker.Chown|broker.SetTimes|broker.SetXattr|broker.SetACL) != 0:
		return r.checkAttr(op, f)
	}
	return unix.EACCES
}

// check returns nil if op may be done to a file.
func (r *Rules) check(op policy.Op, f broker.File) error {
	if f.Path == "" { // what has no path can only be the caller's own
		return nil
	}
	return r.decide(op, f, r.paths.Check(op, f.Path))
}

// decide is check, given the path policy's answer.
func (r *Rules) decide(op policy.Op, f broker.File, refusal *policy.Refusal) error {
	removes := op == policy.Remove || op == policy.Rmdir
	switch {
	case op != policy.Read && op != policy.Remove && isStaging(f.Path):
		return unix.EACCES
	case refusal == nil, removes && r.goesWithProject(op, f), op == policy.Remove && r.isLeftover(f, refusal):
		return nil
	case r.isCheckout(f, refusal):
		r.observer.Denied(fence.Denial{Op: string(op), Target: f.Path, Rule: refusal.Rule, Checkout: true})
		return unix.EACCES
	default:
		return r.refuse(refusal)
	}
}

// goesWithProject reports whether a removal is a part of deleting a project whole.
func (r *Rules) goesWithProject(op policy.Op, f broker.File) bool {
	project := r.paths.Project(f.Path)
	return project != "" && r.paths.CheckRemoveWith(op, f.Path, project) == nil && isBeingDeleted(project, f.Caller)
}

// isStaging tells the names that only the broker may make or change.
func isStaging(name string) bool {
	return strings.HasPrefix(policy.Fold(path.Base(name)), broker.StagingPrefix)
}

func (r *Rules) checkOpen(op broker.Op, f broker.File) error {
	switch {
	case f.Is(unix.S_IFCHR), f.Is(unix.S_IFBLK):
		return r.checkDevice(f)
	case op == broker.Read:
		return r.checkRead(f)
	}
	return r.checkWrite(op, f)
}

// Devices lists the devices, and folders of them, that can be opened. The rest
// are closed even to reading: a disk holds every secret, and a console shows them.
func Devices() []string {
	devices := []string{
		"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx", "/dev/pts",
		// For computing on a GPU.
		"/dev/kfd", "/dev/dxg", "/dev/nvidiactl", "/dev/nvidia-uvm",
	}
	for i := range 8 {
		devices = append(devices, "/dev/nvidia"+strconv.Itoa(i), "/dev/dri/renderD"+strconv.Itoa(128+i))
	}
	return devices
}

func (r *Rules) checkDevice(f broker.File) error {
	switch {
	case f.Own, f.Path == os.DevNull, slices.Contains(Devices(), f.Path):
		return nil
	case f.Path == "/dev/tty": // the caller's terminal is one of the user's, so it is told that it has none
		return unix.ENXIO
	}
	r.report("open", f.Path, policy.Rule{Key: fence.RuleDevices})
	return unix.EACCES
}

func (r *Rules) checkRemove(f broker.File) error {
	switch {
	case f.Is(unix.S_IFDIR):
		return r.check(policy.Rmdir, f)
	case f.Is(unix.S_IFLNK): // a link can be removed only where one can be made
		if refusal := r.paths.Check(policy.Link, f.Path); refusal != nil && !r.isLinkProbe(f.Path) && !r.goesWithProject(policy.Remove, f) {
			refusal.Op = policy.Remove
			return r.refuse(refusal)
		}
		return nil
	}
	return r.check(policy.Remove, f)
}

// checkAttr also keeps the folders above denied and protected paths open to
// their owner. Were one closed, the next command's rules could not follow the
// links in it, or to it, and would leave their targets unguarded.
func (r *Rules) checkAttr(op broker.Op, f broker.File) error {
	const searchable = unix.S_IRUSR | unix.S_IXUSR
	if f.Own {
		return nil
	}
	if err := r.check(policy.Attr, f); err != nil {
		return err
	}
	mayClose := op == broker.SetACL || op == broker.Chmod && f.NewMode&searchable != searchable
	if !mayClose || !f.Is(unix.S_IFDIR) {
		return nil
	}
	switch class, rule := r.paths.Classify(f.Path); {
	case class != policy.Pinned || rule.Key == policy.KeyProtectedWrites:
		return nil
	case op == broker.SetACL:
		return unix.EOPNOTSUPP // programs then use chmod
	default:
		return r.refuse(&policy.Refusal{Op: policy.Attr, Path: f.Path, Rule: rule})
	}
}
