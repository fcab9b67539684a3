package walk

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/plugins/files/internal/ignore"
)

const (
	ignoreFile    = ".gitignore"
	excludeFile   = ".git/info/exclude"
	maxIgnoreFile = 4 << 20
)

// rulesIn returns the rules for a folder with the given entries. A repository
// owes nothing to the rules of the folders around it.
func (w *Walker) rulesIn(dir string, entries []fs.DirEntry, rules *ignore.Rules) *ignore.Rules {
	own := false
	for _, e := range entries {
		switch e.Name() {
		case ".git":
			if rules = new(ignore.Rules).With(dir, w.GlobalIgnore); e.IsDir() {
				rules = rules.With(dir, w.readInside(filepath.Join(dir, excludeFile)))
			}
		case ignoreFile:
			own = e.Type().IsRegular()
		}
	}
	if own {
		rules = rules.With(dir, w.readInside(filepath.Join(dir, ignoreFile)))
	}
	return rules
}

// readInside returns an ignore file, or nothing if it cannot be read, as git does.
func (w *Walker) readInside(path string) string {
	if w.Tree.Denied(path) || !isFile(path) {
		return ""
	}
	f, err := w.Tree.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	content, _ := io.ReadAll(io.LimitReader(f, maxIgnoreFile))
	return string(content)
}

func (w *Walker) readOutside(path string) string {
	if !isFile(path) {
		return ""
	}
	content, _ := w.Outside(path)
	return string(content)
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() <= maxIgnoreFile
}

// inherited returns the rules that reach Root from the repository that holds it.
// There are none if they ignore Root itself: whoever names it wants to see it.
func (w *Walker) inherited() *ignore.Rules {
	if w.IncludeIgnored || w.Outside == nil {
		return nil
	}
	chain := []string{w.Root}
	for dir := w.Root; !isRepository(dir); chain = append(chain, dir) {
		if dir == "/" {
			return nil
		}
		dir = filepath.Dir(dir)
	}
	slices.Reverse(chain)
	var rules *ignore.Rules
	for i, dir := range chain[:len(chain)-1] {
		if i == 0 {
			rules = rules.With(dir, w.GlobalIgnore).With(dir, w.readOutside(filepath.Join(dir, excludeFile)))
		}
		rules = rules.With(dir, w.readOutside(filepath.Join(dir, ignoreFile)))
		if rules.Ignored(chain[i+1], true) {
			return nil
		}
	}
	return rules
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}
