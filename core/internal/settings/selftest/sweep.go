package selftest

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	rootPrefix = "paddock-"
	idPrefix   = "selftest-"
	idLength   = 10
	// abandoned is far longer than any test takes.
	abandoned = time.Hour
)

// clear removes the stage at root, and the names that it put in real folders.
// The root goes last, as it is how a later test finds the rest.
func (s Subject) clear(root string) {
	id := strings.TrimPrefix(filepath.Base(root), rootPrefix)
	for _, beside := range [][2]string{
		{s.StateDir, ""}, {s.StateDir, "-new"}, {s.TmuxSockets, "t"}, {s.PluginSockets, "p"},
		{os.TempDir(), "-temp"}, {"/tmp", "-temp"},
	} {
		_ = os.Remove(filepath.Join(beside[0], id+beside[1])) // most were never made
	}
	_ = os.RemoveAll(root)
}

// sweep clears the stages in parent that this user's servers left when they
// ended in the middle of a test.
func (s Subject) sweep(parent string) {
	entries, _ := os.ReadDir(parent) // the next test may have better luck
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), rootPrefix+idPrefix); !ok || len(rest) != idLength || !entry.IsDir() {
			continue
		}
		info, err := entry.Info()
		if err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() && time.Since(info.ModTime()) > abandoned {
			s.clear(filepath.Join(parent, entry.Name()))
		}
	}
}
