package checkpoint

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/gitdir"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// maxRoots is how many separate paths a command's fence should have to list.
const maxRoots = 64

// A Request says what to save. Its paths are absolute.
type Request struct {
	// Folders are where a command works. Each stands for the git work tree that
	// holds it, or else for itself. If there are any, the loose files and new
	// names at the top of home are saved too, but never home as a whole.
	Folders []string
	// Paths are files and folders, which need not exist.
	Paths []string
}

// Saved is what a checkpoint lets a command change.
type Saved struct {
	Reach policy.Reach
	// Gaps are the files that were asked for and could not be saved.
	Gaps []record.Gap
}

// roots returns the real paths that a request stands for, sorted.
func (mgr *Manager) roots(request Request) (roots []string) {
	named := slices.Clone(request.Paths)
	for _, folder := range request.Folders {
		named = append(named, mgr.workTree(policy.Real(folder))...)
	}
	for _, path := range named {
		// A command may remove a link as well as write through it.
		link := filepath.Join(policy.Real(filepath.Dir(filepath.Clean(path))), filepath.Base(path))
		for _, root := range []string{policy.Real(path), link} {
			if !mgr.Coverage.HoldsHome(root) && mgr.Coverage.Restorable(root) {
				roots = append(roots, firstMissing(root))
			}
		}
	}
	return mgr.widen(roots)
}

// workTree gives the git work tree that holds dir, or else dir. A linked work
// tree or a submodule keeps its repository elsewhere, which is then given too.
func (mgr *Manager) workTree(dir string) []string {
	for top := range record.Parents(filepath.Join(dir, ".git")) {
		if git := filepath.Join(top, ".git"); !mgr.Coverage.HoldsHome(top) && disk.Peek(git) != nil {
			own := cmp.Or(gitdir.Pointer(git, git), git)
			common := filepath.Join(own, "commondir")
			return []string{top, own, cmp.Or(gitdir.Pointer(common, common), own)}
		}
	}
	return []string{dir}
}

// firstMissing widens a path to the outermost folder that making it would make.
func firstMissing(path string) string {
	for dir := range record.Parents(path) {
		if info, err := disk.Look(dir); info != nil || err != nil {
			break
		}
		path = dir
	}
	return path
}

// widen sorts paths, and replaces the deepest by their folders while there are
// too many. It stops below home.
func (mgr *Manager) widen(paths []string) []string {
	depth := func(path string) int {
		if mgr.Coverage.HoldsHome(filepath.Dir(path)) {
			return 0
		}
		return strings.Count(path, "/")
	}
	for {
		slices.Sort(paths)
		if paths = slices.Compact(paths); len(paths) <= maxRoots {
			return paths
		}
		deepest := depth(slices.MaxFunc(paths, func(a, b string) int { return cmp.Compare(depth(a), depth(b)) }))
		if deepest == 0 {
			return paths
		}
		for i, path := range paths {
			if depth(path) == deepest {
				paths[i] = filepath.Dir(path)
			}
		}
	}
}

// emptyTrees returns the trees to list for a request, outer ones first.
func (mgr *Manager) emptyTrees(request Request, roots []string) (trees []tree) {
	home := mgr.Coverage.Home()
	if children, err := os.ReadDir(home); err == nil && len(request.Folders) > 0 && mgr.Coverage.Restorable(home) {
		top := tree{Root: home, Top: true}
		for _, child := range children {
			if child.IsDir() {
				top.Apart = append(top.Apart, filepath.Join(home, child.Name()))
			}
		}
		trees = append(trees, top)
	}
	for _, root := range roots {
		trees = append(trees, tree{Root: root})
	}
	return trees
}

// saved opens the roots and the top of home, and closes what has no copy.
func (mgr *Manager) saved(m *manifest, roots []string) Saved {
	s := Saved{Reach: policy.Reach{Open: roots}}
	for _, t := range m.Trees {
		if t.Top {
			s.Reach.Open, s.Reach.Closed = append(s.Reach.Open, t.Root), slices.Clone(t.Apart)
		}
		for _, dir := range t.Unlisted {
			s.Gaps = append(s.Gaps, record.Gap{Path: dir, Reason: "it cannot be listed"})
		}
		for _, f := range t.Files {
			if f.Unsaved != "" && mgr.Coverage.Restorable(f.Path) {
				s.Gaps = append(s.Gaps, record.Gap{Path: f.Path, Reason: f.Unsaved})
			}
		}
	}
	var unsaved []string
	for _, gap := range s.Gaps {
		if !mgr.Coverage.MayGoUnsaved(gap.Path) {
			unsaved = append(unsaved, gap.Path)
		}
	}
	closed := mgr.widen(slices.Clone(unsaved))
	s.Reach.Closed, s.Reach.Unsaved = append(s.Reach.Closed, closed...), closed
	// A root in a closed folder stays open only if it is saved whole.
	s.Reach.Open = slices.DeleteFunc(s.Reach.Open, func(root string) bool {
		return slices.ContainsFunc(closed, func(dir string) bool { return policy.Within(root, dir) }) &&
			slices.ContainsFunc(unsaved, func(path string) bool { return policy.Within(path, root) })
	})
	for _, granted := range mgr.Coverage.Paths().Spec().Granted.Write {
		if s.Reach.IsUnsaved(granted) {
			s.Reach.Open = append(s.Reach.Open, granted)
		}
	}
	return s
}
