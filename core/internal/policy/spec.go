// Package policy decides what a fenced process may do to a path. It is the one
// source for both kernels' fences, for the file tools and for the explanations.
//
// [Build] turns settings into a [Spec], which is plain data. [Compile] turns a
// Spec into [Paths], which answers questions about real paths: absolute, clean
// and free of links.
package policy

import (
	"path"
	"slices"
)

// The config keys, and the built-in rules, that a [Rule] can name.
const (
	KeyWritable        = "writable"
	KeyDenyPaths       = "deny_paths"
	KeyProtectedPaths  = "protected_paths"
	KeyProtectedWrites = "protected_writes"
	KeySettings        = "settings"
	KeyCredential      = "credential"
	KeyJail            = "--dir"
	KeyAccess          = "access"
	KeyWillChange      = "will_change"
	KeyReadOnly        = "read-only tool"
)

// Rule names the setting behind a refusal.
type Rule struct {
	Key   string `json:"key"`
	Entry string `json:"entry,omitempty"`
}

// String gives the form used in notes: "protected_paths: ~/.zshrc".
func (r Rule) String() string {
	if r.Entry == "" {
		return r.Key
	}
	return r.Key + ": " + r.Entry
}

// Entry covers a path and everything below it, in any letter case and Unicode
// form. One item of a list gives several entries when links or variables put
// it in several places.
type Entry struct {
	// Name is the item as the user spells it: "~/.zshrc".
	Name string `json:"n"`
	// Path is absolute and literal.
	Path string `json:"p"`
	// Glob, when set, narrows the entry to its matches below Path. Each of its
	// components is "**" (any number of folders) or in the syntax of [path.Match].
	Glob string `json:"g,omitempty"`
}

// Pattern is an item of protected_writes.
type Pattern struct {
	Entry
	// Itself limits the pattern to the matching name; what is below stays free.
	Itself bool `json:"itself,omitempty"`
	// SkipPackages lifts the pattern where its match lies inside a package folder.
	SkipPackages bool `json:"skip,omitempty"`
	// Git marks git's own patterns. See [Spec].Checkouts.
	Git bool `json:"git,omitempty"`
}

// Spec is a complete, resolved set of path rules. The zero value allows every
// read and no write.
//
// Restrictions (Denied, Protected, Patterns, Pinned) ignore letter case and
// Unicode form; grants (the rest) are exact. No parent of a restriction can be
// renamed or replaced.
type Spec struct {
	// Writable and Temp are the only trees that can be changed, besides Private.
	Writable []string `json:"writable,omitempty"`
	Temp     []string `json:"temp,omitempty"`
	// Readable, when not empty, are the only trees that can be read, besides
	// Private and Programs.
	Readable []string `json:"readable,omitempty"`
	// Bounds is the rule to cite for a path outside Writable or Readable.
	Bounds Rule `json:"bounds"`

	// Denied is never read or written.
	Denied []Entry `json:"denied,omitempty"`
	// Protected and Patterns are never written.
	Protected []Entry   `json:"protected,omitempty"`
	Patterns  []Pattern `json:"patterns,omitempty"`
	// Pinned are the roots, the caches and the links that lead to them. Their
	// contents are free, but a link put in their place would redirect a grant.
	Pinned []string `json:"pinned,omitempty"`

	// Private trees are readable and writable although Denied covers them.
	Private []string `json:"private,omitempty"`
	// Programs are files that stay readable although Denied covers them.
	Programs []string `json:"programs,omitempty"`

	// Granted is what a person has opened in spite of the rules above.
	Granted Granted `json:"granted,omitzero"`

	// Caches, and folders with one of the [PackageNames], are package folders.
	Caches []string `json:"caches,omitempty"`
	// VetsGit says that the fence inspects git's config as it is written. New
	// repositories can then be made and removed.
	VetsGit bool `json:"vets_git,omitempty"`
	// Checkouts are where package managers clone their git dependencies, besides
	// Caches. Only a fence that does not vet git has any, and it lifts git's own
	// patterns in both.
	Checkouts []Entry `json:"checkouts,omitempty"`

	// ToolState is what tools rewrite as they work, besides Caches.
	ToolState []string `json:"tool_state,omitempty"`
	// Settings holds the rules that need no list.
	Settings Settings `json:"settings,omitzero"`
	// Reach narrows Writable for one command.
	Reach Reach `json:"reach,omitzero"`
}

// PackageNames are the names that make a package folder at any depth.
func PackageNames() []string { return []string{"node_modules", "site-packages"} }

// Jailed confines reads and writes to dir, as --dir does for the file tools.
func (s Spec) Jailed(dir string) Spec {
	dir = Real(dir)
	s.Writable, s.Readable, s.Temp = []string{dir}, []string{dir}, nil
	s.Settings.Copies = ""
	s.Bounds = Rule{KeyJail, dir}
	return s
}

// ReadOnly leaves only temp and the caches writable.
func (s Spec) ReadOnly() Spec {
	s.Protected = slices.Clone(s.Protected)
	for _, root := range s.Writable {
		if withinAny(root, s.Temp) {
			s.Protected = append(s.Protected, Entry{Name: root, Path: root})
		}
	}
	s.Writable = slices.DeleteFunc(slices.Clone(s.Caches), func(cache string) bool { return !withinAny(cache, s.Writable) })
	s.Bounds, s.Granted.Write = Rule{KeyReadOnly, "only temp and caches"}, nil
	return s
}

// PluginGrant is what one plugin may do beyond running.
type PluginGrant struct {
	Read, Write bool
	Program     string
	// Private are its own folders: for its socket and its cache.
	Private []string
	Places  Places
}

// ForPlugin narrows the rules of the file tools to a plugin's grant. A plugin
// can always read its program and the system's own files.
func (s Spec) ForPlugin(g PluginGrant) Spec {
	switch {
	case g.Write:
		s.Granted.Staging = len(s.Granted.Write) > 0
	case g.Read:
		s.Writable, s.Temp, s.Bounds = nil, nil, Rule{KeyAccess, "read"}
		s.Granted.Write = nil
	default:
		s.Writable, s.Temp, s.Bounds = nil, nil, Rule{KeyAccess, "none"}
		s.Readable, s.Granted, s.Settings.Copies = systemRoots(g.Places), Granted{}, ""
	}
	if len(s.Readable) > 0 {
		s.Readable = union(s.Readable, systemRoots(g.Places))
	}
	s.Private = union(s.Private, realsOf(g.Private...))
	s.Programs = union(s.Programs, realsOf(g.Program))
	return s
}

// Roots lists every tree that can be changed with no grant.
func (s Spec) Roots() []string { return union(s.Writable, s.Temp, s.Private) }

// Parents lists the folders in the roots that cannot be renamed or replaced,
// sorted. Those that match only the start of a glob are not among them.
func (s Spec) Parents() []string {
	starts := slices.Concat(s.Pinned, s.Settings.anchors())
	add := func(e Entry) {
		if e.Glob == "" {
			starts = append(starts, path.Dir(e.Path))
		} else {
			starts = append(starts, e.Path)
		}
	}
	for _, e := range slices.Concat(s.Denied, s.Granted.Reserved.Protected) {
		add(e)
	}
	for _, e := range s.Protected {
		if granted := nearest(e.Path, s.Granted.Write); granted != "" {
			e = Entry{Path: granted}
		}
		add(e)
	}
	for _, p := range s.Patterns {
		add(p.Entry)
	}
	var parents []string
	roots := append(s.Roots(), s.Granted.Write...)
	for _, dir := range starts {
		for ; dir != "/" && withinAny(dir, roots); dir = path.Dir(dir) {
			parents = append(parents, dir)
		}
	}
	slices.Sort(parents)
	return slices.Compact(parents)
}

// Lists are the items in force, spelled as except_paths takes them.
type Lists struct {
	DenyPaths, ProtectedPaths, ProtectedWrites []string
}

// Lists names the items behind the entries, each once.
func (s Spec) Lists() Lists {
	var l Lists
	for _, e := range s.Denied {
		l.DenyPaths = appendNew(l.DenyPaths, e.Name)
	}
	for _, e := range s.Protected {
		l.ProtectedPaths = appendNew(l.ProtectedPaths, e.Name)
	}
	for _, p := range s.Patterns {
		l.ProtectedWrites = appendNew(l.ProtectedWrites, p.Name)
	}
	return l
}

// Within reports whether the clean path name is root or lies below it.
func Within(name, root string) bool {
	// The rules ask this of every entry, and the slash turns most away.
	n := len(root)
	return (len(name) == n || len(name) > n && (name[n] == '/' || root == "/")) && name[:n] == root
}

func withinAny(name string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return Within(name, root) })
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func union(lists ...[]string) []string { return appendNew(nil, slices.Concat(lists...)...) }
