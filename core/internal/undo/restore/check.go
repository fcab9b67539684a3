package restore

import (
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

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
		it.inPlace = it.wroteThroughLinks() && p.coverage.Writable(path) && p.coverage.Writable(it.dest)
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
	return !p.coverage.Covers(path) || name == ".DS_Store" || name == "__pycache__" || slices.Contains(p.Staying, path)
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
