package policy

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// The built-in patterns guard what a program obeys in a folder that the user has
// come to trust. So they make way for a project that arrives or goes as a whole.

// WithNew returns the rules for a fence that knows which folders the current call has
// made. In those, only git's patterns and the user's apply.
func (p *Paths) WithNew(isNew func(dir string) bool) *Paths {
	with := *p
	with.isNew = isNew
	return &with
}

// WithoutGit returns the rules less git's own patterns. What they alone refuse may
// be written once it has been vetted.
func (p *Paths) WithoutGit() *Paths {
	return p.without(func(m matcher) bool { return m.git })
}

// WithoutBuiltin returns the rules less all the built-in patterns.
func (p *Paths) WithoutBuiltin() *Paths {
	return p.without(matcher.isBuiltin)
}

func (p *Paths) without(drop func(matcher) bool) *Paths {
	less := *p
	less.patterns = slices.DeleteFunc(slices.Clone(p.patterns), drop)
	return &less
}

// Project gives the folder for whose sake a built-in pattern guards the path, or "":
// ~/app for ~/app/.envrc and ~/app/.git, and the latter for what is in it.
func (p *Paths) Project(name string) (project string) {
	folded := Fold(name)
	for _, m := range p.patterns {
		r := m.relate(folded)
		if !m.isBuiltin() || r == apart || m.itself && r == below {
			continue
		}
		holder := m.holder(name)
		if m.git && path.Dir(name) != holder {
			holder = path.Join(holder, ".git")
		}
		if project == "" || len(holder) < len(project) {
			project = holder
		}
	}
	return project
}

// CheckRemoveWith judges the removal of a path as a part of deleting the folder tree.
func (p *Paths) CheckRemoveWith(op Op, name, tree string) *Refusal {
	refusal := p.Check(op, name)
	if refusal != nil && Within(p.Project(name), tree) {
		return p.WithoutBuiltin().Check(op, name)
	}
	return refusal
}

// Deletable lists where a fence that does not vet git lets the built-in patterns' matches be
// removed: in [Reach].Deleted, and in temp, where scripts make repositories and clean them up.
func (s Spec) Deletable() []string {
	if s.VetsGit {
		return nil
	}
	return union(s.Reach.Deleted, slices.DeleteFunc(slices.Clone(s.Temp), func(temp string) bool {
		return slices.ContainsFunc(s.Writable, func(root string) bool { return Within(root, temp) })
	}))
}

func (p *Paths) goesWithProject(op Op, name string) bool {
	if op != Remove && op != Rmdir || !withinAny(name, p.spec.Deletable()) {
		return false
	}
	class, _ := p.WithoutBuiltin().Classify(name)
	return class.Allows(op)
}

func (m matcher) isBuiltin() bool { return m.git || m.skipPackages }

// holder gives the outermost folder from which a built-in pattern matches the path, or leads to a match.
func (m matcher) holder(name string) string {
	dir, rest := "/", strings.TrimPrefix(name, "/")
	for rest != "" && relateGlob(m.glob[1:], Fold(rest), false) == apart {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		dir = path.Join(dir, part)
	}
	return dir
}

// maxWhole bounds each list that [Paths.WholeProjects] gives.
const maxWhole = 16

// WholeProjects gives [Reach].New and [Reach].Deleted for a command that names some paths, and some
// for deletion. It reads the disk.
func (p *Paths) WholeProjects(named, removed []string) (made, deleted []string) {
	missing := func(name string) bool {
		_, err := os.Lstat(name)
		return errors.Is(err, fs.ErrNotExist)
	}
	isFree := func(name string) bool { // and so no part of a match itself
		class, _ := p.Classify(name)
		return class == Free
	}
	for _, name := range named {
		for name = Real(name); missing(path.Dir(name)); {
			name = path.Dir(name)
		}
		if missing(name) && isFree(name) && len(made) < maxWhole {
			made = appendNew(made, name)
		}
	}
	for _, name := range removed {
		name = path.Join(Real(path.Dir(name)), path.Base(name))
		info, err := os.Lstat(name)
		if (err != nil || info.IsDir()) && (isFree(name) || path.Base(name) == ".git" && isFree(path.Dir(name))) && len(deleted) < maxWhole {
			deleted = appendNew(deleted, name)
		}
	}
	return made, deleted
}
