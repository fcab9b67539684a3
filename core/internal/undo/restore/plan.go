// Package restore takes a recorded change back, all or nothing.
//
// A change names each file twice: by its path before and its path after. To
// undo it, what is there now is taken out, deepest first, and what was there is
// put in, shallowest first. That order suits any mix of renames and edits.
package restore

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/scope"
)

// A Conflict is later work that stands in the way.
type Conflict struct {
	Path string
	// Reason completes a sentence that starts with the path.
	Reason string
	// Causes are the paths that the later work changed.
	Causes []string
}

// Later tells what the changes stored after the one being undone have done.
type Later interface {
	// Made reports whether one of them put a file at path.
	Made(path string) bool
	// Removed reports whether one of them is why nothing is at path.
	Removed(path string) bool
}

// A Plan is what undoing a change would do to the disk as it is now.
type Plan struct {
	// Conflicts and Refusal, if there are any, forbid the plan.
	Conflicts []Conflict
	Refusal   *policy.Refusal
	// Unmatched are the chosen paths that are no part of the change.
	Unmatched []string
	// Staying are the new folders that remain, for the sake of left-out files in them.
	Staying []string
	// ObjectsLeft are the git folders that keep the objects which the change added.
	ObjectsLeft []string
	// Rewritten are the files that Apply found to have been written after their deletion.
	Rewritten []string

	scope *scope.Scope
	later Later
	blobs string // the folder of the change
	items []*item
	// folders finds the item of a folder by its path before the change.
	folders map[string]*item
	// links holds the most hard links that the change left each file with.
	links map[disk.ID]uint64
	// vacated holds the present paths that the plan empties.
	vacated map[string]bool
}

type status int

const (
	unchosen status = iota
	undecided
	pending
	done // already as it was
	blocked
)

// An item is a file change and what the plan does about it.
type item struct {
	record.FileChange
	status status
	// found is what the plan saw at After's path.
	found *disk.Info
	// dest is where Before goes. It is Before's path, unless a folder above stays moved.
	dest string
	// inPlace says that the content is written into the present file, which has other links.
	inPlace bool
	// prepared is the copy of the blob, and tempPath the name that a moving file waits under.
	prepared, tempPath string
}

// keeps reports whether the present file is the one that ends up at dest.
func (it *item) keeps() bool { return it.Survives() || it.inPlace }

// wroteThroughLinks reports whether the change wrote to a file with several hard
// links, and found is still that file, or one that an undo put in its place.
func (it *item) wroteThroughLinks() bool {
	return it.Before != nil && !it.Survives() && it.Before.HasOtherLinks() && it.After.HasOtherLinks() && it.found.HasOtherLinks() &&
		it.Before.SameFile(&it.After.Info) && (it.found.SameFile(&it.After.Info) || it.found.MTime == it.After.MTime)
}

// leaves reports whether After's name is given up.
func (it *item) leaves() bool { return it.After != nil && (it.Moved || !it.keeps()) }

// New plans to undo the parts of a change at or below the chosen paths, or all of it if there are none.
// Blobs is the change's folder in the store.
func New(c *record.Change, blobs string, chosen []string, covered *scope.Scope, later Later) (*Plan, error) {
	p := &Plan{
		scope: covered, later: later, blobs: blobs,
		folders: map[string]*item{}, links: map[disk.ID]uint64{}, vacated: map[string]bool{},
	}
	for _, fc := range c.FileChanges {
		it := &item{FileChange: fc}
		if p.items = append(p.items, it); fc.Before.Is(disk.Dir) {
			p.folders[fc.Before.Path] = it
		}
		if fc.After.Is(disk.File) {
			p.links[fc.After.ID] = max(p.links[fc.After.ID], fc.After.Links)
		}
	}
	p.choose(chosen)
	repositories := p.findRepositories(c.Gaps)
	if p.adjustForGit(repositories); len(p.Conflicts) > 0 {
		return p, nil
	}
	for _, it := range p.withStatus(undecided, nil) {
		if it.Before != nil {
			it.dest = p.destination(it.Before.Path)
		}
		if p.Refusal = p.checkRules(it); p.Refusal != nil {
			return p, nil
		}
	}
	for _, it := range slices.Backward(p.withStatus(undecided, byPresentPath)) {
		if err := p.checkPresent(it); err != nil {
			return nil, err
		}
	}
	for _, it := range p.sorted(byDestination) {
		if err := p.checkDestination(it); err != nil {
			return nil, err
		}
	}
	if len(p.Conflicts) == 0 {
		p.checkRepositories(repositories)
	}
	slices.SortFunc(p.Conflicts, func(a, b Conflict) int { return cmp.Compare(a.Path, b.Path) })
	return p, nil
}

// FileChanges returns those that the plan takes back.
func (p *Plan) FileChanges() (changes []record.FileChange) {
	for _, it := range p.withStatus(pending, nil) {
		changes = append(changes, it.FileChange)
	}
	return changes
}

// Displaced returns what the files that the plan removes or overwrites would cost to save.
func (p *Plan) Displaced() (cost int64) {
	for _, it := range p.withStatus(pending, nil) {
		if it.After != nil && !it.Survives() {
			cost += record.Cost(it.After.Size)
		}
	}
	return cost
}

// A key gives the path to order an item by, or "" to leave it out.
type key func(*item) string

func byDestination(it *item) string { return it.dest }

func byPresentPath(it *item) string {
	if it.After == nil {
		return ""
	}
	return it.After.Path
}

// sorted returns items so that folders come before their contents.
func (p *Plan) sorted(by key) []*item {
	items := slices.Clone(p.items)
	if by != nil {
		items = slices.DeleteFunc(items, func(it *item) bool { return by(it) == "" })
		slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(by(a), by(b)) })
	}
	return items
}

func (p *Plan) withStatus(s status, by key) []*item {
	return slices.DeleteFunc(p.sorted(by), func(it *item) bool { return it.status != s })
}

// choose marks the items at or below the paths, under either of their names,
// and the removed folders that those need in order to return.
func (p *Plan) choose(paths []string) {
	if len(paths) == 0 {
		for _, it := range p.items {
			it.status = undecided
		}
		return
	}
	matched := map[string]bool{}
	for _, path := range paths {
		matched[path] = false
	}
	for p.chooseBelow(matched) {
	}
	for _, path := range slices.Sorted(maps.Keys(matched)) {
		if !matched[path] {
			p.Unmatched = append(p.Unmatched, path)
		}
	}
	for _, it := range p.withStatus(undecided, nil) {
		if it.Before == nil {
			continue
		}
		for dir := range record.Parents(it.Before.Path) {
			if folder := p.folders[dir]; folder != nil && !folder.Survives() {
				folder.status = undecided
			}
		}
	}
}

// chooseBelow reports whether it added paths: the other name of a chosen folder that moved.
func (p *Plan) chooseBelow(matched map[string]bool) (more bool) {
	for _, it := range p.items {
		for _, side := range it.Sides() {
			for path := range record.Parents(side.Path + "/") {
				if _, ok := matched[path]; ok {
					matched[path], it.status = true, undecided
				}
			}
		}
		if it.status == undecided && it.Moved && it.Before.Kind == disk.Dir {
			more = more || !matched[it.Before.Path] || !matched[it.After.Path]
			matched[it.Before.Path], matched[it.After.Path] = true, true
		}
	}
	return more
}

// destination turns a path from before the change into one for after the undo.
func (p *Plan) destination(path string) string {
	for dir := range record.Parents(path) {
		if folder := p.folders[dir]; folder != nil && folder.status == unchosen {
			return folder.After.Path + path[len(dir):]
		} else if folder != nil {
			return p.destination(dir) + path[len(dir):]
		}
	}
	return path
}

// present returns where a path from before the change is now, or "" if its
// folder has yet to be made.
func (p *Plan) present(path string) string {
	for dir := range record.Parents(path) {
		switch folder := p.folders[dir]; {
		case folder == nil:
			continue
		case folder.status == done:
			return p.present(dir) + path[len(dir):]
		case folder.Survives():
			return folder.After.Path + path[len(dir):]
		default:
			return ""
		}
	}
	return path
}

// checkRules applies the fence's write rules. Only a name that returns to its own
// former state is excused from protected_writes.
func (p *Plan) checkRules(it *item) *policy.Refusal {
	paths := p.scope.Paths()
	check := p.scope.CheckRestore
	if it.Moved || it.Before != nil && it.dest != it.Before.Path {
		check = paths.Check
	}
	switch {
	case it.Survives() && it.Moved:
		return paths.CheckRename(it.After.Path, it.dest)
	case it.Survives():
		return check(policy.Attr, it.dest)
	}
	var refusal *policy.Refusal
	if it.After.Is(disk.Dir) {
		refusal = check(policy.Rmdir, it.After.Path)
	} else if it.After != nil {
		refusal = check(policy.Remove, it.After.Path)
	}
	if refusal != nil || it.Before == nil {
		return refusal
	}
	switch it.Before.Kind {
	case disk.Dir:
		return check(policy.Mkdir, it.dest)
	case disk.Symlink:
		return check(policy.Link, it.dest)
	default:
		return check(policy.Write, it.dest)
	}
}

func (p *Plan) block(it *item, path, reason string) {
	it.status = blocked
	p.conflict(path, reason)
}

func (p *Plan) conflict(path, reason string) {
	p.Conflicts = append(p.Conflicts, Conflict{path, reason, []string{path}})
}

// holds reports whether found, the file at path, is in the given state of the item.
func (it *item) holds(state *record.State, path string, found *disk.Info) bool {
	// A folder's mode is no part of the change unless the change set it.
	modeCounts := state.Kind != disk.Dir || it.Survives() && it.Before.Mode != it.After.Mode
	return state.Matches(path, found) && (!modeCounts || found.Mode == state.Mode)
}

// checkPresent makes an item pending if its file is as the change left it.
// The contents of a folder must be checked before the folder.
func (p *Plan) checkPresent(it *item) (err error) {
	path := it.After.Path
	if it.found, err = disk.Look(path); err != nil {
		return err
	}
	switch {
	case it.holds(it.After, path, it.found):
		it.status = pending
		it.inPlace = it.wroteThroughLinks() && p.scope.Writable(path) && p.scope.Writable(it.dest)
		if it.inPlace && it.found.Links > p.links[it.After.ID] {
			p.block(it, path, "has a new hard link, which would change with it")
		}
		if it.found.Kind == disk.Dir && !it.keeps() {
			err = p.checkEmptied(it)
		}
		p.vacated[path] = it.status == pending && it.leaves()
	case it.Before != nil:
		// checkDestination tells a conflict from a file that is back already.
	case it.found == nil:
		it.status = done
	default:
		p.block(it, path, "has changed since")
		p.vacated[path] = true // so that it is not reported again as a stranger
	}
	return err
}

// checkEmptied looks for what would remain in a folder that is to be removed.
func (p *Plan) checkEmptied(it *item) error {
	children, err := disk.List(it.After.Path)
	for _, child := range children {
		switch {
		case p.vacated[child.Path]:
		case it.Before == nil && p.ignorable(child.Path):
			it.status = done
		default:
			p.conflict(child.Path, "is in a folder that the undo would remove")
		}
	}
	if it.status == done {
		p.Staying = append(p.Staying, it.After.Path)
	}
	return err
}

// ignorable reports whether a file is nobody's later work, though it is no part of the change.
func (p *Plan) ignorable(path string) bool {
	name := filepath.Base(path)
	return !p.scope.Covers(path) || name == ".DS_Store" || name == "__pycache__" || slices.Contains(p.Staying, path)
}

// checkDestination sees whether Before's name is free. Folders must be checked before their contents.
func (p *Plan) checkDestination(it *item) error {
	if it.status != undecided && (it.status != pending || !it.Moved) {
		return nil
	}
	var occupant *disk.Info
	path := p.present(it.Before.Path)
	if path != "" && !p.vacated[path] {
		var err error
		if occupant, err = disk.Look(path); err != nil {
			return err
		}
	}
	changed := it.status == undecided && it.After != nil
	switch {
	case it.status == undecided && it.holds(it.Before, path, occupant):
		it.status = done
	case changed && it.found == nil:
		p.block(it, it.After.Path, "is gone")
	case changed:
		p.block(it, it.After.Path, "has changed since")
	case occupant != nil:
		p.block(it, path, "exists again")
	case path != "" && !disk.Peek(filepath.Dir(path)).Is(disk.Dir):
		p.block(it, path, "has lost its folder")
	default:
		it.status = pending
	}
	return nil
}
