//go:build linux

package broker

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// FuzzWalk holds the walker to the kernel: for any path through a maze of
// links, both reach the same file or give the same error.
func FuzzWalk(f *testing.F) {
	root := f.TempDir()
	links := map[string]string{
		"r": "d/e", "a": root + "/d", "l": "d/f", "x": "missing", "o": "o", "s": "d/", "t": "d/f/", "u": "r/..", "d/e/b": "../../l", "c": ".",
	}
	err := errors.Join(os.MkdirAll(root+"/d/e", 0o700), os.WriteFile(root+"/d/f", nil, 0o600))
	for name, target := range links {
		err = errors.Join(err, os.Symlink(target, filepath.Join(root, name)))
	}
	dir, openErr := unix.Open(root, unix.O_PATH, 0)
	proc, procErr := openProcfs()
	if err := errors.Join(err, openErr, procErr); err != nil {
		f.Fatal(err)
	}
	for _, name := range []string{
		"d/f", "r/b", "r/../f", "a//e/", "l/", "l/.", "x", "x/", "o/f", "s/f", "t", "u/e/b", "r/", "r/b/..",
		strings.Repeat("c/", maxLinks) + "d", strings.Repeat("c/", maxLinks+1) + "d",
	} {
		f.Add(name, true)
		f.Add(name, false)
	}
	f.Fuzz(func(t *testing.T, name string, follow bool) {
		if name == "" || name[0] == '/' || len(name) > 1000 || strings.Count(name, "..") > 2 {
			t.Skip("this could leave the maze")
		}
		c := &call{Broker: &Broker{proc: proc}, request: request{tid: uint32(os.Getpid())}, worker: new(worker)}
		defer c.release()
		flags := noFollow
		if follow {
			flags = 0
		}
		var want unix.Stat_t
		wantErr := unix.Fstatat(dir, name, &want, flags)
		got, err := c.findFile(dir, name, follow)
		if !errors.Is(err, wantErr) || got.Stat.Ino != want.Ino {
			t.Fatalf("%q: got inode %d (%v), want %d (%v)", name, got.Stat.Ino, err, want.Ino, wantErr)
		}
		if err == nil && (unix.Lstat(got.Path, &want) != nil || want.Ino != got.Stat.Ino) {
			t.Fatalf("%q: %s is not its real path", name, got.Path)
		}
	})
}
