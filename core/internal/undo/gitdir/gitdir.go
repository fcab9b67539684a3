// Package gitdir reads as much of a git folder as undo needs to leave it sound.
// A git folder is a work tree's .git, a bare repository or a submodule's folder;
// a linked work tree's folder counts as part of its repository's.
//
// It never runs git, whose configuration a fenced command may have written. The
// layout is that of gitrepository-layout(5).
package gitdir

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// maxRead bounds what is read of one file or object.
const maxRead = 256 << 20

// Is reports whether dir is a git folder, given a way to tell which paths exist.
func Is(dir string, exists func(path string) bool) bool {
	return exists(dir+"/HEAD") && exists(dir+"/objects") && exists(dir+"/refs")
}

var (
	objectPath = regexp.MustCompile(`^objects(/[0-9a-f]{2}(/[0-9a-f]+)?|/pack(/[^/]+\.(pack|idx|rev|bitmap|promisor|mtimes))?|/info(/alternates)?)?$|^lfs(/objects(/.*)?)?$`)
	cachePath  = regexp.MustCompile(`^objects/(info/(packs|commit-graph.*)|pack/multi-pack-index.*)$`)
)

// HoldsObjects reports whether name, a path relative to a git folder, is an
// object of git or LFS, a pack of objects, or a way to them.
func HoldsObjects(name string) bool { return objectPath.MatchString(name) && !IsCache(name) }

// IsCache reports whether name, a path relative to a git folder, only speeds up
// finding objects. Git does well without such a file, but not with a stale one.
func IsCache(name string) bool { return cachePath.MatchString(name) }

// Pointer returns the path named by the file at path, whose content is at
// source: a work tree's .git file, or the gitdir file that points back to one.
func Pointer(path, source string) string {
	target := strings.TrimSpace(strings.TrimPrefix(string(read(source)), "gitdir:"))
	if target == "" {
		return ""
	}
	return from(filepath.Dir(path), target)
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// read returns the content of the regular file at path, or nil.
func read(path string) []byte {
	if path == "" {
		return nil
	}
	f, _, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, maxRead))
	return data
}
