package record

import (
	"io/fs"
	"path/filepath"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// searchBudget is how many files are looked at to find hard links, which
// nothing but a search can find.
const searchBudget = 5000

// JoinTwins notes, for each replaced or removed name of a file with several
// hard links, another name to link it to again. It looks among the entries,
// then near them on disk, wherever eligible allows. A name found on disk gets
// an entry of its own if altered says that the call wrote to that file.
func (d *Draft) JoinTwins(eligible func(path string) bool, altered func(disk.ID) bool) {
	names := map[disk.ID]string{} // the name that the others join
	for _, e := range d.Entries {
		if e.Before != nil && e.Before.Shared() && e.After != nil && e.After.SameFile(&e.Before.Info) {
			names[e.Before.ID] = e.Before.Path
		}
	}
	wanted := map[disk.ID]*State{}
	for _, e := range d.Entries {
		if parted(e) && names[e.Before.ID] == "" {
			wanted[e.Before.ID] = e.Before
		}
	}
	for _, found := range d.search(wanted, eligible) {
		before := *wanted[found.ID]
		before.Path = d.formerPath(found.Path)
		// Undo writes to a name that the call never used only if it is surely that file.
		if altered(found.ID) && before.Born != 0 {
			d.Add(Entry{Before: &before, After: Stamp(found.Path, found.Info)}, "")
		} else if found.Size != before.Size || found.MTime != before.MTime {
			continue
		}
		names[found.ID] = before.Path
	}
	for i, e := range d.Entries {
		if !parted(e) {
			continue
		}
		if e.Twin = names[e.Before.ID]; e.Twin == "" {
			names[e.Before.ID] = e.Before.Path
		} else if e.Before.Size <= MaxHashed {
			e.Before.Hash = disk.HashPath(filepath.Join(d.Dir, e.Before.Blob))
		}
		d.Entries[i] = e
	}
}

// parted reports whether the entry's name no longer leads to the shared file that it did.
func parted(e Entry) bool {
	return e.Before != nil && e.Before.Shared() && e.Before.Blob != "" && (e.After == nil || !e.After.SameFile(&e.Before.Info))
}

// search finds one name for each wanted file that the change left alone,
// going outwards from where its lost name was.
func (d *Draft) search(wanted map[disk.ID]*State, eligible func(string) bool) (found []disk.Child) {
	if len(wanted) == 0 {
		return nil
	}
	passed, met, budget := map[string]bool{}, map[disk.ID]bool{}, searchBudget
	for _, e := range d.Entries {
		if e.After.Is(disk.File) {
			passed[e.After.Path] = true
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
	for _, e := range d.Entries {
		if !parted(e) || wanted[e.Before.ID] == nil {
			continue
		}
		for dir := range Parents(e.Before.Path) {
			if met[e.Before.ID] || !eligible(dir) || disk.Walk(dir, visit) != nil {
				break
			}
		}
	}
	return found
}

// formerPath returns the path that an untouched file had before its folders moved.
func (d *Draft) formerPath(path string) string {
	for dir := range Parents(path) {
		for _, e := range d.Entries {
			if e.Moved && e.Before.Kind == disk.Dir && e.After.Path == dir {
				return e.Before.Path + path[len(dir):]
			}
		}
	}
	return path
}
