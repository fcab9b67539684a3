package relay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// change does what a fence that vets git would let a command do itself.
func (r *relay) change(changes []wire.Change) error {
	if r.plan.Paths.VetsGit {
		return errors.New("this fence makes such changes itself")
	}
	spec := r.plan.Paths
	spec.VetsGit = true
	vetting := policy.Compile(spec)
	for _, c := range changes {
		if !filepath.IsAbs(c.Path) || filepath.Clean(c.Path) != c.Path {
			return fmt.Errorf("%q is no real path", c.Path)
		}
		if err := r.changeOne(vetting, c); err != nil {
			return err
		}
	}
	return nil
}

func (r *relay) changeOne(vetting *policy.Paths, c wire.Change) error {
	op := policy.Write
	switch {
	case c.Mode.IsDir() && c.Remove:
		op = policy.Rmdir
	case c.Mode.IsDir():
		op = policy.Mkdir
	case c.Remove:
		op = policy.Remove
	}
	refusal, kind := vetting.Check(op, c.Path), gitconfig.KindOf(c.Path)
	switch other := vetting.WithoutGit().Check(op, c.Path); {
	case other != nil:
		return r.deniedCheckout(other)
	case vetting.Project(c.Path) == "": // what the fence can do needs no help
		return fmt.Errorf("%s is no file of git's", c.Path)
	case refusal != nil && (c.Mode.IsDir() || kind == gitconfig.Other):
		return r.denied(fence.DenialOf(refusal))
	}
	folder, err := disk.OpenDir(filepath.Dir(c.Path)) // it follows no link, so this is the path that was judged
	if err != nil {
		return err
	}
	defer folder.Close()
	dir, name := int(folder.Fd()), filepath.Base(c.Path)
	switch op {
	case policy.Mkdir:
		return unix.Mkdirat(dir, name, 0o777)
	case policy.Rmdir:
		return unix.Unlinkat(dir, name, unix.AT_REMOVEDIR)
	}

	current, err := readAt(dir, name)
	if err != nil || current != string(c.Was) {
		return errors.Join(err, fmt.Errorf("%s was changed meanwhile; run the command again", c.Path))
	}
	if refusal != nil && (!c.Remove || kind == gitconfig.Hook) {
		was, text := current, string(c.Text)
		if c.Remove { // only a hook that could be made again
			was, text = "", current
		}
		if refused := gitconfig.Vet(c.Path, was, text, r.plan.GitTemplate); refused != "" {
			return r.denied(fence.Denial{Op: refused, Target: c.Path, Rule: refusal.Rule})
		}
	}
	if c.Remove {
		return unix.Unlinkat(dir, name, 0)
	}
	// In place, since the fence could reach a file under any other name.
	file, err := openAt(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC, c.Mode)
	if err != nil {
		return err
	}
	_, err = file.Write(c.Text)
	return errors.Join(err, file.Close())
}

func openAt(dir int, name string, flags int, mode fs.FileMode) (*os.File, error) {
	fd, err := unix.Openat(dir, name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, uint32(mode.Perm()))
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

// readAt gives "" for a missing file.
func readAt(dir int, name string) (string, error) {
	file, err := openAt(dir, name, unix.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, gitconfig.MaxSize))
	return string(text), err
}

// noteRefused records those of git's complaints that a rule explains. If there are any, git has failed.
func (r *relay) noteRefused(paths []string) (reply wire.Reply) {
	const most = 20
	rules := policy.Compile(r.plan.Paths)
	for _, path := range paths[:min(len(paths), most)] {
		if refusal := rules.Check(policy.Write, policy.Real(path)); refusal != nil {
			reply.Status, _ = 1, r.deniedCheckout(refusal)
		}
	}
	return reply
}

// deniedCheckout records the refusal of a change to a work tree.
func (r *relay) deniedCheckout(refusal *policy.Refusal) error {
	d := fence.DenialOf(refusal)
	d.Checkout = refusal.Rule.Key == policy.KeyProtectedWrites
	return r.denied(d)
}
