//go:build linux

package rules

import (
	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// CheckLink allows a hard link between two places that could both be written.
func (r *Rules) CheckLink(f broker.File, to string) error {
	// Two callers try a link first and have another way: git copies from a
	// read-only repository, and libgit2 renames its config.
	if class, rule := r.paths.Classify(f.Path); class == policy.ReadOnly && rule == r.paths.Spec().Bounds {
		return unix.EXDEV
	}
	if class, _ := r.paths.Classify(to); class == policy.GitConfig || f.Is(unix.S_IFDIR) {
		return unix.EPERM
	}
	return r.checkNewName(policy.Link, f, to)
}

// checkNewName decides whether a held file may get another name. A regular file
// may be wherever one could be written.
func (r *Rules) checkNewName(op policy.Op, f broker.File, to string) error {
	needed := op
	if f.Is(unix.S_IFREG) {
		needed = policy.Write
	}
	for _, name := range []string{f.Path, to} {
		if isStaging(name) {
			return unix.EACCES
		}
		if refusal := r.paths.Check(needed, name); refusal != nil {
			refusal.Op = op
			return r.refuse(refusal)
		}
	}
	return nil
}

// Rename upholds the package's invariant. The kernel moves whatever is under a
// name at that moment, so it is only asked to where a folder, with anything in
// it, would be fine too. Elsewhere the one file that was judged is moved.
func (r *Rules) Rename(m *broker.Move) error {
	from, isFolder := m.From.Path, m.From.Is(unix.S_IFDIR)
	if isStaging(from) || isStaging(m.To) || r.stopHalfDone(m) {
		return unix.EACCES
	}
	fromClass, _ := r.paths.Classify(from)
	toClass, _ := r.paths.Classify(m.To)
	if isFolder && (fromClass == policy.ToolFolder || toClass == policy.ToolFolder) {
		return r.moveToolFolder(m)
	}
	if fromClass != policy.Free || toClass != policy.Free {
		return r.moveOneFile(m)
	}
	if refusal := r.checkCarried(m); refusal != nil {
		return r.refuse(refusal)
	}

	// Fewer patterns apply in a package folder. EXDEV makes mv copy file by
	// file, and each is then judged.
	leaves, enters := r.paths.InPackageFolder(from), r.paths.InPackageFolder(m.To)
	switch {
	case leaves == enters:
	case m.Exchange:
		return unix.EXDEV
	case !isFolder && leaves:
		return r.moveOneFile(m)
	case isFolder && (leaves || r.paths.CheckRename(from, m.To) != nil):
		return unix.EXDEV
	}
	return m.ByRename()
}

// moveOneFile holds what is under the old name, and moves just that.
func (r *Rules) moveOneFile(m *broker.Move) error {
	source, err := m.Source()
	if err != nil {
		return err
	}
	if refusal := r.paths.Check(policy.Write, m.To); r.isVetted(refusal) && source.Is(unix.S_IFREG) && !m.Exchange {
		return r.replaceVetted(m, source, refusal)
	}
	if err := r.checkNewName(policy.Rename, source, m.To); err != nil {
		return err
	}
	if old, err := m.Replaced(); err == nil && old.Is(unix.S_IFLNK) && !m.Exchange { // replacing a link removes it
		if err := r.check(policy.Rename, old); err != nil {
			return err
		}
	}
	return m.ByLink(source)
}
