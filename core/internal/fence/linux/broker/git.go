//go:build linux

package broker

import (
	"errors"
	"io"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// isGitMarker reports whether an empty file named .git may be at the path.
// With text in it, it would point git at another repository.
func (c *call) isGitMarker(name string) bool {
	if path.Base(name) != ".git" {
		return false
	}
	class, rule := c.paths.Classify(name)
	return class == policy.Pinned && rule.Key == policy.KeyProtectedWrites
}

// markerFlags makes an open of a git marker read-only. Package managers only
// want it to exist; anyone else is about to fail, and is told why.
func (c *call) markerFlags(name string, flags int) int {
	if writes(flags) && !c.paths.InPackageFolder(name) {
		_ = c.judge(policy.Write, name)
	}
	return flags &^ (unix.O_ACCMODE | unix.O_TRUNC)
}

// maxConfig is far above any real config's size.
const maxConfig = 4 << 20

// publishConfig serves the rename by which git replaces a repository's config.
// It publishes a fresh copy of the text that it vetted, because the caller may
// still have the original open.
func (c *call) publishConfig(lock node, from, to slot, flags uint, rule policy.Rule) error {
	if err := c.judge(policy.Write, from.path); err != nil {
		return err
	}
	next, err := c.readConfig(lock)
	if err != nil {
		return err
	}
	current := ""
	n, err := c.find(to.dir, to.name, false)
	if err == nil {
		current, err = c.readConfig(n)
	}
	if err != nil && !errors.Is(err, unix.ENOENT) {
		return err
	}
	if setting, err := gitconfig.Vet(current, next); err != nil {
		c.report("write", to.path, rule)
		return unix.EACCES
	} else if setting != nil {
		c.report("set "+setting.Key+" in", to.path, rule)
		return unix.EACCES
	}
	op := fence.Write
	if to.vacant() == nil {
		op = fence.Create
	}
	if err := errors.Join(c.change(fence.Remove, from.path, ""), c.change(op, to.path, "")); err != nil {
		return err
	}
	return replace(from, to, flags, func(staged string) error {
		unix.Umask(0)
		fd, err := unix.Openat(to.dir, staged, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, lock.stat.Mode&0o777)
		if err != nil {
			return err
		}
		f := os.NewFile(uintptr(fd), staged)
		_, err = f.WriteString(next)
		return errors.Join(err, f.Close())
	})
}

func (c *call) readConfig(n node) (string, error) {
	if !n.is(unix.S_IFREG) {
		return "", unix.EACCES
	}
	fd, err := c.proc.reopen(n.fd, unix.O_RDONLY)
	if err != nil {
		return "", err
	}
	f := os.NewFile(uintptr(fd), n.path)
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxConfig+1))
	if len(text) > maxConfig {
		return "", unix.EFBIG
	}
	return string(text), err
}
