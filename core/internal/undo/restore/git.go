package restore

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/gitdir"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// A git folder needs more care than other files, because its files name each
// other: putting one back as it was can break another that has not changed.

// A repository is a git folder in which the change did something.
type repository struct {
	root  string
	items []*item
	// made and removed say that the change did so to the folder as a whole.
	made, removed bool
	// unsaved says that the change has a gap in it.
	unsaved bool
}

func (r *repository) name(path string) string { return path[len(r.root)+1:] }

// findRepositories groups the items by the innermost git folder that holds them.
func (p *Plan) findRepositories(gaps []record.Gap) (found []*repository) {
	made, removed := map[string]bool{}, map[string]bool{}
	for _, it := range p.items {
		if it.Before == nil {
			made[it.Path()] = true
		} else if it.After == nil {
			removed[it.Path()] = true
		}
	}
	for _, gap := range gaps {
		removed[gap.Path] = !disk.Exists(gap.Path)
	}
	byFolder := map[string]*repository{}
	holder := func(path string) *repository {
		for dir := range record.Parents(path) {
			r, known := byFolder[dir]
			if !known && gitdir.Is(dir, func(path string) bool { return made[path] || removed[path] || disk.Exists(path) }) {
				r = &repository{root: dir, made: made[dir+"/HEAD"] && made[dir+"/objects"], removed: removed[dir+"/objects"]}
				found = append(found, r)
			}
			if byFolder[dir] = r; r != nil {
				return r
			}
		}
		return nil
	}
	for _, it := range p.items {
		if r := holder(it.Path()); r != nil {
			r.items = append(r.items, it)
		}
	}
	for _, gap := range gaps {
		if r := holder(gap.Path); r != nil {
			r.unsaved = true
		}
	}
	return found
}

// adjustForGit decides what becomes of each repository's objects, and sees that
// its other files are chosen all together or not at all.
func (p *Plan) adjustForGit(repositories []*repository) {
	isChosen := func(it *item) bool { return it.status != unchosen }
	for _, r := range repositories {
		switch {
		case !slices.ContainsFunc(r.items, isChosen):
		case slices.ContainsFunc(r.items, func(it *item) bool { return !isChosen(it) }):
			p.Conflicts = append(p.Conflicts, Conflict{Path: r.root, Reason: "is a git folder, which is undone as a whole or not at all"})
		case r.made && slices.ContainsFunc(repositories, func(other *repository) bool { return other.removed && other.unsaved }):
			p.Conflicts = append(p.Conflicts, Conflict{Path: r.root, Reason: "may be the only whole copy of a repository that was not saved in full"})
		case r.made:
			p.removeLeftObjects(r)
		case !r.removed:
			p.leaveObjects(r)
		}
	}
}

// leaveObjects keeps the objects that the change added, since later work may
// name them, in this repository or another. Caches are never put back.
func (p *Plan) leaveObjects(r *repository) {
	for _, it := range r.items {
		switch name := r.name(it.Path()); {
		case gitdir.HoldsObjects(name) && it.After != nil && (it.Before == nil || it.Moved):
			it.status = done
			if !slices.Contains(p.ObjectsLeft, r.root) {
				p.ObjectsLeft = append(p.ObjectsLeft, r.root)
			}
		case !gitdir.IsCache(name) || it.Survives():
		case it.Before != nil && it.After.Is(disk.File) && it.After.Matches(it.Path(), disk.Peek(it.Path())):
			it.FileChange = record.FileChange{After: it.After} // the change may have spoilt it
		default:
			it.status = done
		}
	}
}

// removeLeftObjects lets a repository that goes take along its caches, and the
// objects that undoing later changes has left in it.
func (p *Plan) removeLeftObjects(r *repository) {
	own := map[string]bool{}
	for _, it := range r.items {
		if own[it.Path()] = !gitdir.IsCache(r.name(it.Path())); !own[it.Path()] {
			it.status = done
		}
	}
	for _, folder := range []string{"/objects", "/lfs"} {
		_ = disk.Walk(r.root+folder, func(path string, info *disk.Info, err error) error { // what it misses is a conflict
			if name := r.name(path); err == nil && !own[path] && (gitdir.IsCache(name) || gitdir.HoldsObjects(name) && p.later.Made(path)) {
				p.items = append(p.items, &item{FileChange: record.FileChange{After: record.StateOf(path, info)}, status: undecided})
			}
			return nil
		})
	}
}

// checkRepositories turns the damage that the plan would do to git into conflicts.
func (p *Plan) checkRepositories(repositories []*repository) {
	files := p.outcome()
	for _, r := range repositories {
		if r.made || r.removed || p.present(r.root+"/HEAD") != r.root+"/HEAD" {
			continue // it goes, returns or moves as a whole
		}
		undo := gitdir.Undo{Root: r.root, Files: files, Vanished: map[string]string{}}
		for _, it := range r.items {
			if it.After != nil {
				undo.Since = max(undo.Since, it.After.MTime)
			}
			if it.status == pending {
				for _, side := range it.Sides() {
					undo.Changed = append(undo.Changed, side.Path)
				}
			} else if it.status == done && it.Before == nil && !disk.Exists(it.Path()) {
				undo.Vanished[it.Path()] = it.After.Hash
			}
		}
		undo.Changed = slices.Compact(undo.Changed)
		for _, fault := range undo.Faults() {
			p.Conflicts = append(p.Conflicts, Conflict(fault))
		}
	}
	for _, it := range p.items {
		p.checkPointer(it, files)
	}
}

// checkPointer sees that a submodule or a linked work tree keeps the git folder
// that its .git file points to. One that pointed nowhere before may return so.
func (p *Plan) checkPointer(it *item, files *outcome) {
	path := it.Path()
	if it.status == pending && it.Before == nil && filepath.Base(path) == "gitdir" {
		path = gitdir.Pointer(path, path) // the work tree may be no part of the change
	}
	if filepath.Base(path) != ".git" {
		return
	}
	target := gitdir.Pointer(path, files.Source(path))
	if target == "" || files.Source(target) != "" {
		return
	}
	_, restored := files.restored[path]
	if p.vacated[target] || restored && (p.folders[target] != nil || p.later.Removed(target)) {
		p.Conflicts = append(p.Conflicts, Conflict{path, "would be left without its git folder, " + target, []string{target}})
	}
}

// An outcome is the file system as a plan would leave it.
type outcome struct {
	plan *Plan
	// restored gives where the content of each returning path is now.
	restored map[string]string
}

func (p *Plan) outcome() *outcome {
	o := &outcome{p, map[string]string{}}
	for _, it := range p.withStatus(pending, byDestination) {
		if it.Survives() {
			o.restored[it.dest] = it.After.Path
		} else {
			o.restored[it.dest] = filepath.Join(p.blobs, it.Before.Blob) // for a folder, some folder
		}
	}
	return o
}

// Source implements [gitdir.Files].
func (o *outcome) Source(path string) string {
	if source, ok := o.restored[path]; ok {
		return source
	}
	if path = o.plan.present(path); path != "" && !o.plan.vacated[path] && disk.Exists(path) {
		return path
	}
	return ""
}

// List implements [gitdir.Files].
func (o *outcome) List(dir string) []string {
	paths := map[string]bool{}
	children, _ := disk.List(cmp.Or(o.Source(dir), dir)) // a missing folder holds nothing
	for _, child := range children {
		if path := filepath.Join(dir, filepath.Base(child.Path)); o.Source(path) != "" {
			paths[path] = true
		}
	}
	for path := range o.restored {
		if filepath.Dir(path) == dir {
			paths[path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}
