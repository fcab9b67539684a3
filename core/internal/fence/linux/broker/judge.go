//go:build linux

package broker

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// reservedPrefix starts the names that only the broker can make or change. It
// stages a file under one when the caller must not be able to swap it.
const reservedPrefix = ".paddock-fence-"

func reserved(name string) bool {
	return strings.HasPrefix(policy.Fold(path.Base(name)), reservedPrefix)
}

// judge returns nil if op may be done to a real path. Handlers answer EEXIST
// and ENOENT first, so that mkdir -p and rm -f are not refused.
func (c *call) judge(op policy.Op, name string) error {
	if name == "" { // what has no path can only be the caller's own
		return nil
	}
	if op != policy.Read && op != policy.Remove && reserved(name) {
		return unix.EACCES
	}
	if r := c.paths.Check(op, name); r != nil {
		return c.refuse(r)
	}
	return nil
}

func (c *call) refuse(r *policy.Refusal) error {
	if worthNoting(r) {
		c.report(string(r.Op), r.Path, r.Rule)
	}
	return unix.EACCES
}

// worthNoting leaves out the refusals that explain nothing: of what programs
// try in passing and do without, and of what would fail outside the fence too.
func worthNoting(r *policy.Refusal) bool {
	switch {
	case policy.Within(r.Path, "/proc"), policy.Within(r.Path, "/dev/pts"), strings.Contains(r.Path, "/__pycache__"):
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
