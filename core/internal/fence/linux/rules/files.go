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
		return r.check(policy.Mkdir, f.Path)
	case op&broker.Create != 0 && f.Is(unix.S_IFLNK):
		return r.check(policy.Link, f.Path)
	case op&(broker.Create|broker.Truncate) != 0:
		return r.check(policy.Write, f.Path)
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

// check returns nil if op may be done to a real path.
func (r *Rules) check(op policy.Op, name string) error {
	if name == "" { // what has no path can only be the caller's own
		return nil
	}
	if op != policy.Read && op != policy.Remove && isStaging(name) {
		return unix.EACCES
	}
	if refusal := r.paths.Check(op, name); refusal != nil {
		return r.refuse(refusal)
	}
	return nil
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
	case f.Stat.Size == 0 && r.isGitMarker(f.Path):
		return r.openGitMarker(op, f.Path)
	}
	return r.check(policy.Write, f.Path)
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
		return r.check(policy.Rmdir, f.Path)
	case f.Is(unix.S_IFLNK): // a link can be removed only where one can be made
		if refusal := r.paths.Check(policy.Link, f.Path); refusal != nil {
			refusal.Op = policy.Remove
			return r.refuse(refusal)
		}
		return nil
	case f.Stat.Size == 0 && r.isGitMarker(f.Path):
		return nil
	}
	return r.check(policy.Remove, f.Path)
}

// checkAttr also keeps the folders above denied and protected paths open to
// their owner. Were one closed, the next command's rules could not follow the
// links in it, or to it, and would leave their targets unguarded.
func (r *Rules) checkAttr(op broker.Op, f broker.File) error {
	const searchable = unix.S_IRUSR | unix.S_IXUSR
	if f.Own {
		return nil
	}
	if err := r.check(policy.Attr, f.Path); err != nil {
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
