package mirror

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
)

// A move puts a file or a folder in its real place. was is what a file there holds.
type move struct {
	from, to string
	was      []byte
}

// Place moves a work tree that git has made aside to dir, which is missing or has none of its
// files. The folders above from must be git's to use too.
func Place(from, dir string) error {
	// Each .git travels apart, so that what is in it is vetted.
	var apart []move
	err := filepath.WalkDir(from, func(name string, found fs.DirEntry, err error) error {
		if err != nil || found.Name() != ".git" {
			return err
		}
		m := move{from: from + ".git" + strconv.Itoa(len(apart)), to: dir + name[len(from):]}
		if apart = append(apart, m); found.IsDir() {
			err = fs.SkipDir
		}
		if failure := os.Rename(name, m.from); failure != nil {
			return failure
		}
		return err
	})
	if err != nil {
		return err
	}
	isNew := !exists(dir)
	if err = os.MkdirAll(filepath.Dir(dir), 0o777); err == nil {
		err = place([]move{{from: from, to: dir}})
	}
	if err == nil {
		err = place(apart)
	}
	if err != nil && isNew {
		_ = os.Rename(dir, from+".failed") // if it stays, undo can take it back
	}
	return err
}

// place goes down one level of folders at a time, with one request to the relay for each.
func place(moves []move) error {
	for len(moves) > 0 {
		var changes []wire.Change
		var below []move
		for _, m := range moves {
			children, err := m.try()
			if errors.Is(err, fs.ErrPermission) {
				var change wire.Change
				change, err = changeOf(m.from)
				change.Path, change.Was, change.Text = m.to, m.was, change.Was
				changes = append(changes, change)
			}
			if err != nil {
				return err
			}
			for _, child := range children {
				below = append(below, move{from: filepath.Join(m.from, child.Name()), to: filepath.Join(m.to, child.Name())})
			}
		}
		if err := wire.Make(changes); err != nil {
			return err
		}
		moves = below
	}
	return nil
}

// try makes the move from inside the fence. If a folder cannot go whole, it makes a new one,
// and returns what has yet to go into it.
func (m move) try() ([]fs.DirEntry, error) {
	info, err := os.Lstat(m.from)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		if err = os.Rename(m.from, m.to); errors.Is(err, syscall.EXDEV) {
			err = copyFile(m.from, m.to, info.Mode())
		}
		return nil, err
	}
	children, err := os.ReadDir(m.from)
	if err != nil || !mayHoldObeyed(m.to) && !exists(m.to) && os.Rename(m.from, m.to) == nil {
		return nil, err
	}
	if exists(m.to) {
		return children, nil
	}
	return children, os.Mkdir(m.to, info.Mode().Perm())
}

// mayHoldObeyed reports whether a folder is a .git, or one of those in it that hold more of what git obeys.
func mayHoldObeyed(dir string) bool {
	for ; dir != "/"; dir = filepath.Dir(dir) {
		switch filepath.Base(dir) {
		case ".git":
			return true
		case "objects", "refs", "logs", "lfs", "info":
			return false
		}
	}
	return false
}

func copyFile(from, to string, mode fs.FileMode) error {
	if mode.Type() == fs.ModeSymlink {
		target, err := os.Readlink(from)
		return errors.Join(err, os.Symlink(target, to))
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// changeOf describes what is at a path.
func changeOf(name string) (wire.Change, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return wire.Change{}, err
	}
	change := wire.Change{Path: name, Mode: info.Mode()}
	switch {
	case info.Mode().IsRegular() && info.Size() <= gitconfig.MaxSize:
		change.Was, err = os.ReadFile(name)
	case !info.IsDir():
		err = &fs.PathError{Op: "publish", Path: name, Err: syscall.EPERM}
	}
	return change, err
}

// remove deletes files, and folders with all that is in them.
func remove(names []string) error {
	var all []string
	for _, name := range names {
		_ = filepath.WalkDir(name, func(name string, _ fs.DirEntry, err error) error {
			if err == nil { // what cannot be listed is reported with its folder
				all = append(all, name)
			}
			return nil
		})
	}
	var changes []wire.Change
	for _, name := range slices.Backward(all) {
		if os.Remove(name) != nil {
			change, err := changeOf(name)
			if change.Remove = true; err != nil {
				return err
			}
			changes = append(changes, change)
		}
	}
	return wire.Make(changes)
}
