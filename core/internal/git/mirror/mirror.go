// Package mirror lets git write aside what a fence that cannot vet would refuse it, and then
// publishes the outcome. The relay vets and writes the files that git obeys; all else is moved
// from inside the fence. So nothing here needs to be trusted.
package mirror

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
)

// Prefix starts the name of a mirror that lies in the git folder itself.
const Prefix = "paddock-mirror-"

// A Mirror stands in for a git folder. It has copies of the files that git obeys, and links
// to the rest, so objects, refs and the index are changed in place.
type Mirror struct {
	Dir, real string
	// entries are what it began with, by relative path.
	entries map[string]entry
}

type entry struct {
	kind fs.FileMode // a folder, a link or neither
	text []byte      // of a copy
}

// New fills the folder dir with a mirror of gitDir. Of its folders, worktrees and those in
// deep are mirrored in turn.
func New(dir, gitDir string, deep ...string) (*Mirror, error) {
	m := &Mirror{Dir: dir, real: gitDir, entries: map[string]entry{}}
	return m, m.fill(".", append(deep, "worktrees"))
}

func (m *Mirror) fill(folder string, deep []string) error {
	children, err := os.ReadDir(filepath.Join(m.real, folder))
	if err == nil {
		err = os.MkdirAll(filepath.Join(m.Dir, folder), 0o777)
	}
	isGitFolder := slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == "HEAD" })
	for _, child := range children {
		name := filepath.Join(folder, child.Name())
		source, aside := filepath.Join(m.real, name), filepath.Join(m.Dir, name)
		switch {
		case err != nil:
			return err
		case strings.HasPrefix(name, Prefix):
		case child.IsDir() && (!isGitFolder || slices.Contains(deep, child.Name())):
			m.entries[name] = entry{kind: fs.ModeDir}
			err = m.fill(name, deep)
		case child.Type().IsRegular() && isCopied(source):
			err = m.copy(name, child)
		default:
			m.entries[name] = entry{kind: fs.ModeSymlink}
			err = os.Symlink(source, aside)
		}
	}
	return err
}

// isCopied also tells HEAD, which git reads as a ref if it is a link, and a worktree's gitdir.
func isCopied(name string) bool {
	return gitconfig.KindOf(name) != gitconfig.Other || filepath.Base(name) == "HEAD" || filepath.Base(name) == "gitdir"
}

func (m *Mirror) copy(name string, file fs.DirEntry) error {
	text, err := os.ReadFile(filepath.Join(m.real, name))
	info, infoErr := file.Info()
	if err = errors.Join(err, infoErr); err != nil {
		return err
	}
	if filepath.Base(name) == "gitdir" && !filepath.IsAbs(string(text)) { // or git would prune the worktree
		text = []byte(filepath.Join(m.real, filepath.Dir(name), string(text)))
	}
	m.entries[name] = entry{text: text}
	return os.WriteFile(filepath.Join(m.Dir, name), text, info.Mode().Perm())
}

// Publish gives the real folder what has changed in the mirror.
func (m *Mirror) Publish() error {
	var moves []move
	err := filepath.WalkDir(m.Dir, func(aside string, now fs.DirEntry, err error) error {
		name, _ := filepath.Rel(m.Dir, aside)
		was, known := m.entries[name]
		if err != nil || name == "." || known && now.Type() == was.kind && (was.kind != 0 || holds(aside, was.text)) {
			return err
		}
		if moves = append(moves, move{aside, filepath.Join(m.real, name), was.text}); now.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	var gone []string
	for name := range m.entries {
		if _, err := os.Lstat(filepath.Join(m.Dir, name)); errors.Is(err, fs.ErrNotExist) && exists(filepath.Join(m.Dir, filepath.Dir(name))) {
			gone = append(gone, filepath.Join(m.real, name))
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(place(moves), remove(gone))
}

func holds(name string, text []byte) bool {
	now, err := os.ReadFile(name)
	return err == nil && bytes.Equal(now, text)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
