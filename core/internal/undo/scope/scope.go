// Package scope decides which paths undo looks after, and which it may write.
package scope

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
	".bash_history", ".zsh_history", ".zsh_sessions", ".bash_sessions", ".lesshst",
	".config/go/telemetry", "Library/Application Support/go/telemetry",
}

// Scope answers questions about real paths. It is safe for concurrent use.
type Scope struct {
	paths *policy.Paths
	home  string
	// lenient is the fence without its protected_writes patterns.
	lenient func() *policy.Paths
}

// New returns the scope under the given rules. Home is a real path.
func New(paths *policy.Paths, home string) *Scope {
	return &Scope{paths: paths, home: home, lenient: sync.OnceValue(func() *policy.Paths {
		spec := paths.Spec()
		spec.Patterns = nil
		return policy.Compile(spec)
	})}
}

// Paths returns the fence's rules.
func (s *Scope) Paths() *policy.Paths { return s.paths }

// Covers reports whether changes to path are recorded. Temp, caches and package
// folders are left out, but not a home or a writable root that lies inside one.
func (s *Scope) Covers(path string) bool {
	return !s.inTemp(path) && !s.inPackages(path) && !s.isNoise(path)
}

// IsPackageFolder reports whether path is a package folder or a cache, in a
// folder that is covered. That folder comes back without it.
func (s *Scope) IsPackageFolder(path string) bool {
	return s.inPackages(path) && s.Covers(filepath.Dir(path))
}

func (s *Scope) inTemp(path string) bool {
	if !s.paths.IsTemp(path) {
		return false
	}
	return !policy.Within(path, s.home) || slices.ContainsFunc(s.paths.Spec().Temp, func(temp string) bool {
		return len(temp) > len(s.home) && policy.Within(path, temp)
	})
}

func (s *Scope) inPackages(path string) bool {
	if !s.paths.InPackageFolder(path) {
		return false
	}
	spec := s.paths.Spec()
	return !slices.ContainsFunc(spec.Writable, func(root string) bool {
		return policy.Within(path, root) && s.paths.InPackageFolder(root) && !slices.Contains(spec.Caches, root)
	})
}

func (s *Scope) isNoise(path string) bool {
	rest, ok := strings.CutPrefix(path, s.home)
	return ok && rest != "" && rest[0] == '/' &&
		slices.ContainsFunc(noise[:], func(start string) bool { return strings.HasPrefix(rest[1:], start) })
}

// HoldsHome reports whether path is the home folder or one above it.
func (s *Scope) HoldsHome(path string) bool { return policy.Within(s.home, path) }

// Readable reports whether the bytes at path may enter the store, or be shown.
func (s *Scope) Readable(path string) bool { return s.paths.Check(policy.Read, path) == nil }

// Writable reports whether a fenced command may write the file at path.
func (s *Scope) Writable(path string) bool { return s.paths.Check(policy.Write, path) == nil }

// Restorable reports whether undo could put back the file at path, or files below it.
func (s *Scope) Restorable(path string) bool { return s.CheckRestore(policy.Attr, path) == nil }

// CheckRestore judges an operation that returns path to a state that it had
// itself. The fence's rules apply, but for protected_writes: nothing new can
// reach such a path this way, and a repository could not come back without it.
func (s *Scope) CheckRestore(op policy.Op, path string) *policy.Refusal {
	return s.lenient().Check(op, path)
}
