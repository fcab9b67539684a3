package fence

import (
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/printable"
)

// Access is a widening of the fence, in the terms of request_access.
type Access struct {
	// Read and Write are real paths: see [policy.Granted].
	Read  []string `json:"read,omitempty"`
	Write []string `json:"write,omitempty"`
	// Env are the names of hidden variables.
	Env []string `json:"env,omitempty"`
	// Connect are hosts, and the real paths of unix sockets.
	Connect []string `json:"connect,omitempty"`
}

// With returns all that either holds, sorted.
func (a Access) With(b Access) Access {
	union := func(x, y []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(x, y)))) }
	return Access{union(a.Read, b.Read), union(a.Write, b.Write), union(a.Env, b.Env), union(a.Connect, b.Connect)}
}

// Len counts the items.
func (a Access) Len() int { return len(a.Read) + len(a.Write) + len(a.Env) + len(a.Connect) }

// Contains reports whether every item of b is in a.
func (a Access) Contains(b Access) bool { return a.With(b).Len() == a.With(a).Len() }

// Lines shows the items to a person, one to a line.
func (a Access) Lines() (lines []string) {
	add := func(verb string, items []string) {
		for _, item := range items {
			lines = append(lines, verb+": "+printable.Line(item))
		}
	}
	add("read", a.Read)
	add("write", a.Write)
	add("env", a.Env)
	add("connect", a.Connect)
	return lines
}

// String gives the lines as one.
func (a Access) String() string { return strings.Join(a.Lines(), ", ") }
