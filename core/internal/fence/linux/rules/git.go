//go:build linux

package rules

import (
	"errors"
	"io"
	"path"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// isGitMarker reports whether an empty file named .git may be at the path.
// With text in it, it would point git at another repository.
func (r *Rules) isGitMarker(name string) bool {
	if path.Base(name) != ".git" {
		return false
	}
	class, rule := r.paths.Classify(name)
	return class == policy.Pinned && rule.Key == policy.KeyProtectedWrites
}

// openGitMarker makes an open of a git marker read-only. Package managers only
// want it to exist; anyone else is about to fail, and is told why.
func (r *Rules) openGitMarker(op broker.Op, name string) error {
	if op&broker.Write != 0 && !r.paths.InPackageFolder(name) {
		_ = r.check(policy.Write, name) // for its report
	}
	return broker.ErrReadOnly
}

// maxConfig is far above any real config's size.
const maxConfig = 4 << 20

// replaceGitConfig serves the rename by which git replaces a repository's
// config. It puts a fresh copy of the text that it vetted in place, because the
// caller may still have the original open.
func (r *Rules) replaceGitConfig(m *broker.Move, lock broker.File, rule policy.Rule) error {
	if err := r.check(policy.Write, lock.Path); err != nil {
		return err
	}
	next, err := readConfig(lock)
	if err != nil {
		return err
	}
	current := ""
	old, err := m.Replaced()
	if err == nil {
		current, err = readConfig(old)
	}
	if err != nil && !errors.Is(err, unix.ENOENT) {
		return err
	}
	if setting, err := gitconfig.Vet(current, next); err != nil {
		r.report("write", m.To, rule)
		return unix.EACCES
	} else if setting != nil {
		r.report("set "+setting.Key+" in", m.To, rule)
		return unix.EACCES
	}
	return m.ByCopy(lock, next)
}

func readConfig(config broker.File) (string, error) {
	if !config.Is(unix.S_IFREG) {
		return "", unix.EACCES
	}
	f, err := config.Open()
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxConfig+1))
	if len(text) > maxConfig {
		return "", unix.EFBIG
	}
	return string(text), err
}
