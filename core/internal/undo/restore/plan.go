// Package restore takes a recorded change back, all or nothing.
//
// A change names each file twice: by its path before and its path after. To
// undo it, what is there now is taken out, deepest first, and what was there is
// put in, shallowest first. That order suits any mix of renames and edits.
package restore

import (
	"cmp"
	"maps"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/coverage"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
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

	coverage *coverage.Coverage
	later    Later
	blobs    string // the folder of the change
	items    []*item
	// folders finds the item of a folder by its path before the change.
	folders map[string]*item
	// links holds the most hard links that the change left each file with.
	links map[disk.ID]uint64
	// chosen holds the paths that the plan is limited to, and whether the change has anything there.
	chosen map[string]bool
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
func New(c *record.Change, blobs string, chosen []string, covered *coverage.Coverage, later Later) (*Plan, error) {
	p := &Plan{
		coverage: covered, later: later, blobs: blobs,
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

// Chosen reports whether path, from before the change or after it, is among what is to be undone.
func (p *Plan) Chosen(path string) bool {
	for path := range record.Parents(path + "/") {
		if _, ok := p.chosen[path]; ok {
			return true
		}
	}
	return p.chosen == nil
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
	p.chosen = matched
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
	paths := p.coverage.Paths()
	check := p.coverage.CheckRestore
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
