//go:build linux

package rules

import (
	"errors"
	"io"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// isVetted reports whether a refusal is lifted for a text that passes [gitconfig.Vet].
func (r *Rules) isVetted(refusal *policy.Refusal) bool {
	return refusal != nil && gitconfig.KindOf(refusal.Path) != gitconfig.Other && r.withoutGit.Check(policy.Write, refusal.Path) == nil
}

// vet judges a new text for a file that git obeys, and reports a refusal.
func (r *Rules) vet(refusal *policy.Refusal, current, next string) bool {
	refused := "write"
	if max(len(current), len(next)) <= gitconfig.MaxSize {
		refused = gitconfig.Vet(refusal.Path, current, next, r.plan.GitTemplate)
	}
	if refused != "" {
		r.report(refused, refusal.Path, refusal.Rule)
	}
	return refused == ""
}

// checkWrite decides an open for writing.
func (r *Rules) checkWrite(op broker.Op, f broker.File) error {
	if f.Path == "" {
		return nil
	}
	refusal := r.paths.Check(policy.Write, f.Path)
	if r.isVetted(refusal) && f.Is(unix.S_IFREG) && r.mayPass(op, f) {
		return &broker.Draft{Max: gitconfig.MaxSize, Accept: func(current, next string) bool { return r.vet(refusal, current, next) }}
	}
	return r.decide(policy.Write, f, refusal)
}

// mayPass tells the writes that git and the copying of a repository make. A draft that
// is turned down cannot fail its writer, so the others are refused at once. No
// protection rests on this.
func (r *Rules) mayPass(op broker.Op, f broker.File) bool {
	program, kind := programOf(f.Caller), gitconfig.KindOf(f.Path)
	switch {
	case program == "git", program == "git-lfs":
		return true
	case slices.Contains([]string{"sh", "bash", "zsh", "dash"}, program):
		return false
	case kind == gitconfig.Pointer:
		return op&broker.Create != 0 || f.Stat.Size == 0
	case kind == gitconfig.Hook && (!isCopier(program) || !gitconfig.IsLFSHookName(path.Base(f.Path))):
		return false
	}
	return r.projects.isNew(r.paths.Project(f.Path))
}

// replaceVetted serves the rename by which git replaces a repository's config. It puts
// a fresh copy of the text that it vetted in place, because the caller may still have
// the original open.
func (r *Rules) replaceVetted(m *broker.Move, lock broker.File, refusal *policy.Refusal) error {
	if err := r.check(policy.Write, lock); err != nil {
		return err
	}
	next, err := readVetted(lock)
	if err != nil {
		return err
	}
	current := ""
	old, err := m.Replaced()
	if err == nil {
		current, err = readVetted(old)
	}
	if err != nil && !errors.Is(err, unix.ENOENT) {
		return err
	}
	if !r.vet(refusal, current, next) {
		return unix.EACCES
	}
	return m.ByCopy(lock, next)
}

func readVetted(held broker.File) (string, error) {
	if !held.Is(unix.S_IFREG) {
		return "", unix.EACCES
	}
	f, err := held.Open()
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, gitconfig.MaxSize+1))
	return string(text), err
}

// isLeftover reports whether a file that git obeys can be removed with no harm: a config,
// a worktree's commondir, or the empty .git with which package managers mark a folder.
func (r *Rules) isLeftover(f broker.File, refusal *policy.Refusal) bool {
	kind := gitconfig.KindOf(f.Path)
	return r.isVetted(refusal) && kind != gitconfig.Hook && (kind != gitconfig.Pointer || f.Stat.Size == 0)
}

// linkProbeTarget is where the link leads by which git learns whether a new repository can have
// links. In a submodule's git folder, that is a name which is guarded like any other.
const linkProbeTarget = "testing"

// isLinkProbe tells that link's name. Refused it, git would check out each link as a plain file.
func (r *Rules) isLinkProbe(name string) bool {
	if base := path.Base(name); len(base) != len("tXXXXXX") || base[0] != 't' {
		return false
	}
	class, _ := r.paths.Classify(name)
	return class == policy.Leading && r.withoutGit.Check(policy.Link, name) == nil
}

// isCheckout reports whether it is git that has been refused a change to its work tree, and notes that.
func (r *Rules) isCheckout(f broker.File, refusal *policy.Refusal) bool {
	if refusal.Rule.Key != policy.KeyProtectedWrites || r.withoutGit.Check(refusal.Op, f.Path) == nil || programOf(f.Caller) != "git" {
		return false
	}
	r.halfDone.Store(f.Caller, true)
	return true
}

// stopHalfDone ends such a git when it comes to replace its index, by when it has met each file that it
// is refused. It would exit with 0, and the next commit would take a stale file for the user's own edit.
func (r *Rules) stopHalfDone(m *broker.Move) bool {
	if _, refused := r.halfDone.LoadAndDelete(m.From.Caller); !refused || programOf(m.From.Caller) != "git" {
		return false
	}
	_ = unix.Kill(m.From.Caller, unix.SIGTERM) // on which it removes its locks
	return true
}
