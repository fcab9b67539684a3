package sdk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// MaxReadFile is the size of the largest file that [Call.ReadFile] reads.
const MaxReadFile = 128 << 20

// PathInfo is a path that Paddock has judged. It need not exist.
type PathInfo struct {
	// Path is absolute, and is the one to show in messages.
	Path string `json:"path"`
	// Real is Path with its links resolved.
	Real string `json:"real"`
	// Redacted is set for a file that holds a secret, and so cannot be read. It is the
	// path of a copy with placeholders, which [Call.Open] gives in the file's place.
	Redacted string `json:"redacted,omitempty"`
	// Writable reports whether a sandboxed command could change it.
	Writable bool `json:"writable,omitempty"`
}

// Resolve makes a path from the model absolute, and fails with [Refused] if it
// may not be read. "~" is the user's home, and a relative path starts at
// [Call.Dir]. A missing name that differs from one existing name only in its
// kind of space or its Unicode form stands for that name, and Paddock says so
// in the reply. Every method that takes a path does all this itself.
func (c *Call) Resolve(ctx context.Context, path string) (PathInfo, error) {
	return wire.Ask[PathInfo](ctx, c, wire.OpResolve, path)
}

// Open opens a regular file for reading. The file's name is [PathInfo].Path.
// Anything else fails at once: a folder with [InvalidArgument], and a FIFO or a
// device with [Unsupported].
func (c *Call) Open(ctx context.Context, path string) (*os.File, error) {
	info, err := c.Resolve(ctx, path)
	if err != nil {
		return nil, err
	}
	// Opening a device can have effects of its own, so look first.
	if stat, err := os.Stat(info.Real); err == nil && !stat.Mode().IsRegular() {
		return nil, notRegular(info.Path, stat.IsDir())
	}
	return openRegular(cmp.Or(info.Redacted, info.Real), info.Path)
}

// ReadFile returns all of a file that [Call.Open] would open. One larger than
// [MaxReadFile] is [TooLarge].
func (c *Call) ReadFile(ctx context.Context, path string) ([]byte, error) {
	f, err := c.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	stat, err := f.Stat()
	if err != nil {
		return nil, AsError(err)
	}
	if stat.Size() <= MaxReadFile {
		data := bytes.NewBuffer(make([]byte, 0, stat.Size()+bytes.MinRead))
		if _, err := data.ReadFrom(io.LimitReader(f, MaxReadFile+1)); err != nil {
			return nil, AsError(err)
		}
		if data.Len() <= MaxReadFile {
			return data.Bytes(), nil
		}
	}
	return nil, Errorf(TooLarge, "%s is larger than %d MB", f.Name(), MaxReadFile>>20)
}

// Tree is a folder that has been judged as a whole, so that a search can read
// thousands of its files without asking about each. List its folders with
// package os, and do not follow links.
type Tree struct {
	// Root is the folder's real path.
	Root string
	// GitIgnore is the content of git's global ignore file.
	GitIgnore string

	denied, private map[string]bool
}

// OpenTree judges a folder, or a single file, for a walk.
func (c *Call) OpenTree(ctx context.Context, path string) (*Tree, error) {
	reply, err := wire.Ask[wire.Tree](ctx, c, wire.OpTree, path)
	if err != nil {
		return nil, err
	}
	t := &Tree{Root: reply.Root, GitIgnore: reply.GitIgnore, denied: map[string]bool{}, private: map[string]bool{}}
	for _, private := range reply.Private {
		t.private[private] = true
	}
	for _, denied := range reply.Denied {
		t.denied[denied] = true
	}
	return t, nil
}

// Denied reports whether a walk must skip the entry at path, which starts with
// Root, and everything below it.
func (t *Tree) Denied(path string) bool { return t.denied[path] }

// Private reports whether entering the entry at path would raise one of macOS's
// privacy dialogs. A walk should name it at most.
func (t *Tree) Private(path string) bool { return t.private[path] }

// Open opens a regular file that a walk has found. It follows no final link.
func (t *Tree) Open(path string) (*os.File, error) {
	if t.Denied(path) {
		return nil, Errorf(Refused, "%s may not be read (deny_paths)", path)
	}
	return openRegular(path, path)
}

// openRegular opens the file at a real path, and calls it name.
func openRegular(path, name string) (*os.File, error) {
	// With O_NOFOLLOW, Linux's fence leaves the open to the kernel, which is
	// fast but knows only the names that existed when the plugin started.
	// Without it, the broker decides.
	fd, err := openForReading(path, syscall.O_NOFOLLOW)
	if errors.Is(err, syscall.EACCES) {
		fd, err = openForReading(path, 0)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Errorf(NotFound, "%s does not exist", name)
	} else if err != nil {
		return nil, AsError(&fs.PathError{Op: "open", Path: name, Err: err})
	}
	var stat syscall.Stat_t
	if err := syscall.Fstat(fd, &stat); err != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
		_ = syscall.Close(fd)
		return nil, notRegular(name, stat.Mode&syscall.S_IFMT == syscall.S_IFDIR)
	}
	return os.NewFile(uintptr(fd), name), nil
}

// openForReading does not wait for a FIFO's writer.
func openForReading(path string, flags int) (int, error) {
	for {
		fd, err := syscall.Open(path, flags|syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY|syscall.O_CLOEXEC, 0)
		if !errors.Is(err, syscall.EINTR) {
			return fd, err
		}
	}
}

func notRegular(name string, folder bool) error {
	if folder {
		return Errorf(InvalidArgument, "%s is a folder", name).WithHint("list_dir shows what it holds")
	}
	return Errorf(Unsupported, "%s is not a regular file", name)
}
