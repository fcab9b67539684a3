package record

import (
	"io/fs"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// searchBudget is how many files are looked at to find hard links, which
// nothing but a search can find.
const searchBudget = 5000

// FindOtherLinks notes, for each replaced or removed name of a file with several
// hard links, another name to link it to again. It looks in the change,
// then nearby on disk, wherever eligible allows. A name found on disk gets
// a file change of its own if altered says that the call wrote to that file.
func (b *Builder) FindOtherLinks(eligible func(path string) bool, altered func(disk.ID) bool) {
	names := map[disk.ID]string{} // the name that the others join
	for _, fc := range b.FileChanges {
		if fc.Before != nil && fc.Before.HasOtherLinks() && fc.After != nil && fc.After.SameFile(&fc.Before.Info) {
			names[fc.Before.ID] = fc.Before.Path
		} else if fc.OtherLink != "" { // known already
			names[fc.Before.ID] = fc.OtherLink
		}
	}
	wanted := map[disk.ID]*State{}
	var lost []*State
	for _, fc := range b.FileChanges {
		if lostLink(fc) && names[fc.Before.ID] == "" {
			wanted[fc.Before.ID], lost = fc.Before, append(lost, fc.Before)
		}
	}
	for _, found := range b.search(lost, eligible) {
		before := *wanted[found.ID]
		before.Path = b.formerPath(found.Path)
		// Undo writes to a name that the call never used only if it is surely that file.
		if altered(found.ID) && before.Born != 0 {
			b.Add(FileChange{Before: &before, After: StateOf(found.Path, found.Info)}, "")
		} else if found.Size != before.Size || found.MTime != before.MTime {
			continue
		}
		names[found.ID] = before.Path
	}
	for i, fc := range b.FileChanges {
		if !lostLink(fc) {
			continue
		}
		if fc.OtherLink = names[fc.Before.ID]; fc.OtherLink == "" {
			names[fc.Before.ID] = fc.Before.Path
		} else if fc.Before.Size <= MaxHashed {
			fc.Before.Hash = fc.Before.SavedHash(b.Dir)
		}
		b.FileChanges[i] = fc
	}
}

// lostLink reports whether fc's name no longer leads to the hard-linked file that it did.
func lostLink(fc FileChange) bool {
	return fc.Before != nil && fc.Before.HasOtherLinks() && fc.Before.Blob != "" && (fc.After == nil || !fc.After.SameFile(&fc.Before.Info))
}

// FindLink looks for a name of a file that the change left alone, and gives its
// path after the change and before, or "".
func (b *Builder) FindLink(file *State, eligible func(path string) bool) (path, former string) {
	if found := b.search([]*State{file}, eligible); len(found) > 0 && file.Born != 0 {
		return found[0].Path, b.formerPath(found[0].Path)
	}
	return "", ""
}

// search finds one name for each of the files that the change left alone, going
// outwards from the path in its state.
func (b *Builder) search(files []*State, eligible func(string) bool) (found []disk.Child) {
	if len(files) == 0 {
		return nil
	}
	wanted := map[disk.ID]*State{}
	for _, file := range files {
		wanted[file.ID] = file
	}
	passed, met, budget := map[string]bool{}, map[disk.ID]bool{}, searchBudget
	for _, fc := range b.FileChanges {
		if fc.After.Is(disk.File) {
			passed[fc.After.Path] = true
		}
	}
	visit := func(path string, info *disk.Info, err error) error {
		if budget--; budget < 0 || len(found) == len(wanted) {
			return fs.SkipAll
		}
		if err != nil || passed[path] || !eligible(path) {
			return fs.SkipDir
		}
		passed[path] = true
		if info.Kind == disk.File && wanted[info.ID] != nil && wanted[info.ID].SameFile(info) && !met[info.ID] {
			met[info.ID] = true
			found = append(found, disk.Child{Path: path, Info: info})
		}
		return nil
	}
	for _, file := range files {
		for dir := range Parents(file.Path) {
			if met[file.ID] || !eligible(dir) || disk.Walk(dir, visit) != nil {
				break
			}
		}
	}
	return found
}

// formerPath returns the path that an untouched file had before its folders moved.
func (b *Builder) formerPath(path string) string {
	for dir := range Parents(path) {
		for _, fc := range b.FileChanges {
			if fc.Moved && fc.Before.Kind == disk.Dir && fc.After.Path == dir {
				return fc.Before.Path + path[len(dir):]
			}
		}
	}
	return path
}
