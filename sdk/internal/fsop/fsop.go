// Package fsop changes files on behalf of sdk.Call.Apply, once the core has
// judged the paths, locked them and saved what undo needs.
package fsop

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Kind is what an [Op] does.
type Kind string

// The kinds, with the meanings of sdk's constants.
const (
	Create    Kind = "create"
	Overwrite Kind = "overwrite"
	Append    Kind = "append"
	Remove    Kind = "remove"
	Rename    Kind = "rename"
	Mkdir     Kind = "mkdir"
)

// Op is an sdk.Change whose paths are real.
type Op struct {
	Kind     Kind
	Path     string
	To       string
	Data     []byte
	Perm     fs.FileMode
	MakeDirs bool
	Was      []byte
}

// The failures that no errno stands for. They come inside an *fs.PathError.
var (
	ErrChanged    = errors.New("it was changed by someone else meanwhile")
	ErrNotRegular = errors.New("it is not a regular file")
	ErrUnverified = errors.New("the change was made, but is not there when read back")
)

// Apply performs ops in order. Temporary files lie beside the ops' paths, and
// their names start with tempPrefix.
func Apply(ops []Op, tempPrefix string) error {
	for _, op := range ops {
		if err := op.apply(tempPrefix); err != nil {
			return err
		}
	}
	return nil
}

func (op Op) apply(tempPrefix string) error {
	if op.Was != nil {
		if now, err := os.ReadFile(op.Path); err != nil || !bytes.Equal(now, op.Was) {
			return &fs.PathError{Op: "write", Path: op.Path, Err: ErrChanged}
		}
	}
	if op.MakeDirs {
		dir := filepath.Dir(op.Path)
		if op.Kind == Rename {
			dir = filepath.Dir(op.To)
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	switch op.Kind {
	case Create:
		return write(op.Path, os.O_EXCL, op.Data)
	case Append:
		return write(op.Path, os.O_APPEND, op.Data)
	case Remove:
		return os.RemoveAll(op.Path)
	case Rename:
		return os.Rename(op.Path, op.To)
	case Mkdir:
		return os.MkdirAll(op.Path, 0o777)
	}
	temp := filepath.Join(filepath.Dir(op.Path), tempPrefix)
	if err := write(temp, os.O_EXCL, op.Data); err != nil {
		return err
	}
	return os.Rename(temp, op.Path)
}

func write(path string, flag int, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
