package checkpoint

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/undo/coverage"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// maxListers is how many folders are listed at once. More only contend in the kernel.
const maxListers = 4

// list describes a tree as it is now, without what undo leaves out or must not read.
func (mgr *Manager) list(ctx context.Context, t tree) (tree, error) {
	root, empty := t.Root, tree{Root: t.Root, Top: t.Top, Apart: t.Apart}
	info, err := disk.Look(root)
	if info == nil {
		return empty, err
	}
	l := &lister{
		coverage: mgr.Coverage, guarded: mgr.Coverage.Paths().MayHoldDenied(root), tree: empty,
		helpers: make(chan struct{}, min(maxListers, runtime.GOMAXPROCS(0))-1),
	}
	l.add(ctx, []disk.Child{{Path: root, Info: info}})
	l.running.Wait()
	return l.tree, ctx.Err()
}

type lister struct {
	coverage *coverage.Coverage
	guarded  bool // something in the tree may be denied
	helpers  chan struct{}
	running  sync.WaitGroup

	mu   sync.Mutex
	tree tree
}

func (l *lister) add(ctx context.Context, children []disk.Child) {
	var packages []string
	children = slices.DeleteFunc(children, func(c disk.Child) bool {
		// At the top of home, other programs are always changing their own settings.
		if l.tree.Top && (!l.tree.holds(c.Path) || !l.coverage.Restorable(c.Path)) {
			return true
		}
		covered := l.coverage.Covers(c.Path)
		if !covered && l.coverage.IsPackageFolder(c.Path) {
			packages = append(packages, c.Path)
		}
		return !covered || l.guarded && !l.coverage.Readable(c.Path)
	})
	l.mu.Lock()
	l.tree.Packages = append(l.tree.Packages, packages...)
	for _, child := range children {
		l.tree.Files = append(l.tree.Files, file{Path: child.Path, Info: *child.Info})
	}
	l.mu.Unlock()
	for _, child := range children {
		if child.Kind != disk.Dir || ctx.Err() != nil {
			continue
		}
		select {
		case l.helpers <- struct{}{}:
			l.running.Go(func() {
				l.descend(ctx, child)
				<-l.helpers
			})
		default:
			l.descend(ctx, child)
		}
	}
}

// descend does not list a folder that is only in a cloud, as that would download it.
func (l *lister) descend(ctx context.Context, folder disk.Child) {
	if !folder.Remote {
		if children, err := disk.List(folder.Path); err == nil {
			l.add(ctx, children)
			return
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tree.Unlisted = append(l.tree.Unlisted, folder.Path)
}
