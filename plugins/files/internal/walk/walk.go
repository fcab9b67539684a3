// Package walk lists a folder tree in path order, leaving out what a search
// should not see: .git, denied paths and, unless asked, what is ignored.
// It never follows a link.
package walk

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/paddock-mcp/paddock/plugins/files/internal/ignore"
)

// lookahead is how many of a folder's subfolders are read ahead of their turn.
const lookahead = 8

// A Tree gives access to the files below a folder.
type Tree interface {
	Denied(path string) bool
	Private(path string) bool
	Open(path string) (*os.File, error)
}

// An Entry is a file, folder or link found by a walk.
type Entry struct {
	fs.DirEntry
	Path string // absolute
	Rel  string // from the root
}

// A Walker walks one tree once.
type Walker struct {
	Tree           Tree
	Root           string // absolute, with no links
	Depth          int    // the levels to list; 0 is all
	IncludeIgnored bool
	ListGit        bool // take .git for an ordinary name
	// Enter, if set, says whether a folder may hold anything of interest.
	Enter func(rel string) bool
	// Outside, if set, reads the ignore files of a repository that begins above Root.
	Outside func(path string) ([]byte, error)
	// GlobalIgnore is the content of the user's ignore file for every repository.
	GlobalIgnore string

	// Skipped is complete once the walk has ended.
	Skipped Skipped
}

// Skipped counts what a walk or a search passed over.
type Skipped struct {
	Ignored, Denied, Private int
	Unreadable               int
	Err                      error // why the first unreadable one was
}

// Fail counts a file or folder that could not be read.
func (s *Skipped) Fail(err error) { s.Add(Skipped{Unreadable: 1, Err: err}) }

// Add counts other in.
func (s *Skipped) Add(other Skipped) {
	s.Ignored += other.Ignored
	s.Denied += other.Denied
	s.Private += other.Private
	s.Unreadable += other.Unreadable
	if s.Err == nil {
		s.Err = other.Err
	}
}

// All yields the entries sorted by path, a folder counting as its name and a
// slash. It stops early when ctx ends.
func (w *Walker) All(ctx context.Context) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		w.visit(ctx, w.read(w.Root, w.inherited()), 1, yield)
	}
}

// A listing is one folder's entries, filtered and sorted.
type listing struct {
	entries []Entry
	rules   *ignore.Rules
	skipped Skipped
}

func (w *Walker) visit(ctx context.Context, l listing, depth int, yield func(Entry) bool) bool {
	w.Skipped.Add(l.skipped)
	var folders []string
	for _, e := range l.entries {
		switch {
		case !e.IsDir() || depth == w.Depth || w.Enter != nil && !w.Enter(e.Rel):
		case w.Tree.Private(e.Path):
			w.Skipped.Private++
		default:
			folders = append(folders, e.Path)
		}
	}
	var ahead []chan listing // for folders[:len(ahead)]
	defer func() {
		for _, done := range ahead {
			<-done
		}
	}()
	for _, e := range l.entries {
		for len(ahead) < min(lookahead, len(folders)) {
			dir, done := folders[len(ahead)], make(chan listing, 1)
			ahead = append(ahead, done)
			go func() { done <- w.read(dir, l.rules) }()
		}
		if ctx.Err() != nil || !yield(e) {
			return false
		}
		if len(folders) > 0 && folders[0] == e.Path {
			next := <-ahead[0]
			folders, ahead = folders[1:], ahead[1:]
			if !w.visit(ctx, next, depth+1, yield) {
				return false
			}
		}
	}
	return true
}

func (w *Walker) read(dir string, rules *ignore.Rules) listing {
	l := listing{rules: rules}
	found, err := readDir(dir)
	if err != nil {
		l.skipped.Fail(err)
	}
	if !w.IncludeIgnored {
		l.rules = w.rulesIn(dir, found, rules)
	}
	prefix, relAt := strings.TrimSuffix(dir, "/")+"/", len(strings.TrimSuffix(w.Root, "/"))+1
	l.entries = make([]Entry, 0, len(found))
	for _, d := range found {
		switch path := prefix + d.Name(); {
		case d.Name() == ".git" && !w.ListGit:
		case w.Tree.Denied(path):
			l.skipped.Denied++
		case !d.IsDir() && w.Tree.Private(path):
			l.skipped.Private++
		case !w.IncludeIgnored && (d.IsDir() && d.Name() == "node_modules" || l.rules.Ignored(path, d.IsDir())):
			l.skipped.Ignored++
		default:
			l.entries = append(l.entries, Entry{DirEntry: d, Path: path, Rel: path[relAt:]})
		}
	}
	slices.SortFunc(l.entries, byPath)
	return l
}

// readDir is os.ReadDir without the sorting or the following of links.
func readDir(dir string) ([]fs.DirEntry, error) {
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW|syscall.O_CLOEXEC, 0)
	if errors.Is(err, syscall.EINTR) {
		return readDir(dir)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	f := os.NewFile(uintptr(fd), dir)
	defer f.Close()
	return f.ReadDir(-1)
}

// byPath orders siblings so that the paths of the whole walk come out sorted.
func byPath(a, b Entry) int {
	x, y := a.Name(), b.Name()
	if strings.HasPrefix(x, y) || strings.HasPrefix(y, x) {
		if a.IsDir() {
			x += "/"
		}
		if b.IsDir() {
			y += "/"
		}
	}
	return strings.Compare(x, y)
}
