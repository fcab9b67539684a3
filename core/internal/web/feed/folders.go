package feed

import (
	"cmp"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo"
)

const (
	// Folders are offered down to offeredDepth below the chosen one, the latest maxOffered of them.
	offeredDepth = 2
	maxOffered   = 40
)

// folderTest returns the test for [Query].Folder.
func (f *Feed) folderTest(folder string) func(Row) bool {
	if folder == "" {
		return func(Row) bool { return true }
	}
	touching := map[string]bool{}
	list, _ := f.changes.History(undo.Query{Limit: math.MaxInt, Path: folder}) // as in Page
	for _, change := range list.Entries {
		touching[change.ID] = true
	}
	inside := func(path string) bool { return policy.Within(path, folder) }
	return func(r Row) bool {
		return r.Change != nil && touching[r.Change.ID] || r.Call != nil && slices.ContainsFunc(r.Call.paths, inside)
	}
}

// folders lists, sorted, the chosen folder with those above it, and the ones below it in which
// something was done. With none chosen they start at home, or outside it at the root.
func (f *Feed) folders(rows []Row, chosen string) []string {
	offered, seen := map[string]bool{}, map[string]bool{}
	offer := func(dir string) {
		if seen[dir] || len(offered) >= maxOffered || chosen != "" && !policy.Within(dir, chosen) {
			return
		}
		seen[dir] = true
		base := cmp.Or(chosen, "/")
		if chosen == "" && policy.Within(dir, f.home) {
			base = f.home
		}
		names := strings.FieldsFunc(dir[len(base):], func(r rune) bool { return r == '/' })
		for _, name := range names[:min(len(names), offeredDepth)] {
			base = filepath.Join(base, name)
			offered[base] = true
		}
	}
	for _, row := range rows {
		if row.Change != nil {
			for _, path := range row.Change.Sample {
				offer(filepath.Dir(path))
			}
		}
		if row.Call != nil && row.Call.Outcome != Refused && row.Call.Outcome != Failed {
			for _, dir := range row.Call.folders {
				offer(dir)
			}
		}
	}
	for dir := chosen; filepath.IsAbs(dir) && dir != f.home && dir != "/"; dir = filepath.Dir(dir) {
		offered[dir] = true
	}
	return slices.Sorted(maps.Keys(offered))
}
