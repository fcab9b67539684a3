// Package coverage decides which paths undo looks after, and which it may write.
package coverage

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// noise lists what, relative to home, changes with almost any command and is
// nobody's work. Each item also stands for the names that start with it.
var noise = [...]string{
	".bash_history", ".zsh_history", ".zsh_sessions", ".bash_sessions", ".lesshst", ".DS_Store",
	".config/go/telemetry", "Library/Application Support/go/telemetry",
}

// Coverage answers questions about real paths. It is safe for concurrent use.
type Coverage struct {
	paths *policy.Paths
	home  string
	// lenient is the fence without its protected_writes patterns.
	lenient func() *policy.Paths
}

// New returns the coverage under the given rules. Home is a real path.
func New(paths *policy.Paths, home string) *Coverage {
	return &Coverage{paths: paths, home: home, lenient: sync.OnceValue(func() *policy.Paths {
		spec := paths.Spec()
		spec.Patterns = nil
		return policy.Compile(spec)
	})}
}

// Paths returns the fence's rules.
func (c *Coverage) Paths() *policy.Paths { return c.paths }

// Covers reports whether changes to path are recorded. Temp, caches and package
// folders are left out, but not a home or a writable root that lies inside one.
func (c *Coverage) Covers(path string) bool {
	return !c.inTemp(path) && !c.inPackages(path) && !c.isNoise(path)
}

// IsPackageFolder reports whether path is a package folder or a cache, in a
// folder that is covered. That folder comes back without it.
func (c *Coverage) IsPackageFolder(path string) bool {
	return c.inPackages(path) && c.Covers(filepath.Dir(path))
}

func (c *Coverage) inTemp(path string) bool {
	if !c.paths.IsTemp(path) {
		return false
	}
	return !policy.Within(path, c.home) || slices.ContainsFunc(c.paths.Spec().Temp, func(temp string) bool {
		return len(temp) > len(c.home) && policy.Within(path, temp)
	})
}

func (c *Coverage) inPackages(path string) bool {
	if !c.paths.InPackageFolder(path) {
		return false
	}
	spec := c.paths.Spec()
	return !slices.ContainsFunc(spec.Writable, func(root string) bool {
		return policy.Within(path, root) && c.paths.InPackageFolder(root) && !slices.Contains(spec.Caches, root)
	})
}

func (c *Coverage) isNoise(path string) bool {
	rest, ok := strings.CutPrefix(path, c.home)
	return ok && rest != "" && rest[0] == '/' &&
		slices.ContainsFunc(noise[:], func(start string) bool { return strings.HasPrefix(rest[1:], start) })
}

// Home returns the real path of the home folder.
func (c *Coverage) Home() string { return c.home }

// HoldsHome reports whether path is the home folder or one above it.
func (c *Coverage) HoldsHome(path string) bool { return policy.Within(c.home, path) }

// Readable reports whether the bytes at path may enter the store, or be shown.
func (c *Coverage) Readable(path string) bool { return c.paths.Check(policy.Read, path) == nil }

// Writable reports whether a fenced command may write the file at path.
func (c *Coverage) Writable(path string) bool { return c.paths.Check(policy.Write, path) == nil }

// MayGoUnsaved reports whether a person has agreed to changes at path, which then
// need not wait for undo.
func (c *Coverage) MayGoUnsaved(path string) bool {
	return slices.ContainsFunc(c.paths.Spec().Granted.Write, func(granted string) bool { return policy.Within(path, granted) })
}

// Restorable reports whether undo could put back the file at path, or files below it.
func (c *Coverage) Restorable(path string) bool { return c.CheckRestore(policy.Attr, path) == nil }

// CheckRestore judges an operation that returns path to a state that it had
// itself. The fence's rules apply, but for protected_writes: nothing new can
// reach such a path this way, and a repository could not come back without it.
func (c *Coverage) CheckRestore(op policy.Op, path string) *policy.Refusal {
	return c.lenient().Check(op, path)
}
