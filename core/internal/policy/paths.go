package policy

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Class is what the rules make of a path, from least to most restricted.
type Class int

const (
	// Free paths take any change.
	Free Class = iota
	// Leading paths match the start of a pattern, as .claude does. A regular
	// file there is free. A folder can be made and removed but not moved, and
	// a link cannot be put there.
	Leading
	// ToolFolder paths are where a tool has made a folder of its own in a settings
	// place, or may. They can only be folders, which [Paths.CheckRename] lets move.
	ToolFolder
	// Pinned paths are the parents of restricted ones. They can only be
	// folders, and cannot be moved.
	Pinned
	// GitConfig is a repository's config, where the fence vets it. It can be
	// removed, but only the fence itself writes it.
	GitConfig
	// ReadOnly paths take no change.
	ReadOnly
	// Denied paths are neither read nor changed.
	Denied
)

// Op is something done to a path. Its value is the verb used in notes.
type Op string

// The operations that [Paths.Check] judges.
const (
	Read   Op = "read"
	Write  Op = "write"  // create a regular file, or change its content
	Mkdir  Op = "mkdir"  // create a folder
	Link   Op = "link"   // create a symbolic link, or be either end of a hard one
	Attr   Op = "change" // change mode, owner, times or extended attributes
	Remove Op = "remove" // remove a file, or a folder whose contents are judged separately
	Rmdir  Op = "rmdir"  // remove a folder only if it is empty
	Rename Op = "rename" // be either end of a move, whatever is moved
)

// Allows reports whether op may be done to a path of this class.
func (c Class) Allows(op Op) bool {
	switch c {
	case Free:
		return true
	case Leading:
		return op != Link && op != Rename
	case ToolFolder, Pinned:
		return op == Read || op == Mkdir || op == Rmdir || op == Attr
	case GitConfig:
		return op == Read || op == Remove || op == Attr
	case ReadOnly:
		return op == Read
	default:
		return false
	}
}

// Refusal is a forbidden operation and the rule that forbids it.
type Refusal struct {
	Op   Op
	Path string
	Rule Rule
}

// Error gives "write /home/ada/.zshrc (protected_paths: ~/.zshrc)".
func (r *Refusal) Error() string {
	return string(r.Op) + " " + r.Path + " (" + r.Rule.String() + ")"
}

// Paths answers questions about real paths. It is safe for concurrent use.
type Paths struct {
	spec                        Spec
	roots                       []string
	denied, protected, patterns []matcher
	checkouts                   []matcher
	pinned                      []string
	grants                      *grants
	settings                    *settings
	isNew                       func(dir string) bool
}

// Compile prepares spec for use. It does no I/O.
func Compile(spec Spec) *Paths {
	p := &Paths{
		spec:      spec,
		isNew:     func(dir string) bool { return withinAny(dir, spec.Reach.New) },
		roots:     spec.Roots(),
		grants:    compileGrants(spec),
		settings:  compileSettings(spec),
		denied:    make([]matcher, len(spec.Denied)),
		protected: make([]matcher, len(spec.Protected)),
		patterns:  make([]matcher, len(spec.Patterns)),
	}
	if p.spec.Bounds.Key == "" {
		p.spec.Bounds.Key = KeyWritable
	}
	for i, e := range spec.Denied {
		p.denied[i] = newMatcher(KeyDenyPaths, e)
	}
	for i, e := range spec.Protected {
		p.protected[i] = newMatcher(KeyProtectedPaths, e)
	}
	for i, e := range spec.Patterns {
		p.patterns[i] = newMatcher(KeyProtectedWrites, e.Entry)
		p.patterns[i].itself, p.patterns[i].skipPackages, p.patterns[i].git = e.Itself, e.SkipPackages, e.Git
	}
	for _, e := range spec.Checkouts {
		p.checkouts = append(p.checkouts, newMatcher("", e))
	}
	for _, dir := range slices.Concat(spec.Pinned, spec.Private) {
		p.pinned = append(p.pinned, Fold(dir))
	}
	return p
}

// Spec returns the rules that p was compiled from.
func (p *Paths) Spec() Spec { return p.spec }

// verdict keeps the strictest class seen, and the first rule that gave it.
type verdict struct {
	class Class
	rule  Rule
}

func (v *verdict) raise(class Class, rule Rule) {
	if class > v.class {
		v.class, v.rule = class, rule
	}
}

// weigh counts one entry, whose matches have the class covered.
func (v *verdict) weigh(r relation, covered Class, rule Rule) {
	switch r {
	case exact, below:
		v.raise(covered, rule)
	case above:
		v.raise(Pinned, rule)
	case leads:
		v.raise(Leading, rule)
	}
}

// Classify returns a path's class and, unless it is [Free], the rule behind it.
func (p *Paths) Classify(name string) (Class, Rule) {
	v := p.lift(name, p.settingsVerdict(name))
	if v.class < GitConfig && p.spec.Reach.Closes(name) {
		return ReadOnly, p.spec.Reach.rule(name)
	}
	if slices.Contains(p.spec.Reach.Parents(), name) {
		v.raise(Pinned, Rule{KeyUndo, "it holds what could not be saved"})
	}
	return v.class, v.rule
}

// settingsVerdict weighs every rule, and no grant.
func (p *Paths) settingsVerdict(name string) verdict {
	folded := Fold(name)
	v := p.readVerdict(name, folded)
	if v.class == Denied {
		return v
	}
	if !withinAny(name, p.spec.Private) {
		for i := range p.protected {
			m := &p.protected[i]
			v.weigh(m.relate(folded), ReadOnly, m.rule)
		}
	}
	if !withinAny(name, p.roots) {
		v.raise(ReadOnly, p.spec.Bounds)
	}
	p.weighPatterns(&v, name, folded)
	p.weighSettings(&v, name, folded)
	if slices.ContainsFunc(p.pinned, func(dir string) bool { return Within(dir, folded) }) {
		v.raise(Pinned, Rule{KeyProtectedPaths, "the roots and caches stay in place"})
	}
	return v
}

// readVerdict weighs only the rules that can forbid a read.
func (p *Paths) readVerdict(name, folded string) verdict { return p.heldVerdict(name, folded, "") }

// heldVerdict is readVerdict, for [Paths.CheckHeld].
func (p *Paths) heldVerdict(name, folded, held string) (v verdict) {
	if withinAny(name, p.spec.Private) {
		return v
	}
	if copies := p.spec.Settings.Copies; slices.Contains(p.spec.Programs, name) || copies != "" && Within(name, copies) {
		return verdict{ReadOnly, Rule{KeyProtectedPaths, name}}
	}
	for i := range p.denied {
		m := &p.denied[i]
		v.weigh(m.relate(folded), Denied, m.rule)
	}
	if len(p.spec.Readable) > 0 && !withinAny(name, p.spec.Readable) {
		v.raise(Denied, p.spec.Bounds)
	}
	if v.class < Denied {
		if why := p.settings.credential(name, folded, held); why != "" {
			v.raise(Denied, Rule{KeyCredential, why})
		}
	}
	return v
}

func (p *Paths) weighPatterns(v *verdict, name, folded string) {
	outer := folded // the part of the path where every pattern applies
	if root := p.packageRoot(name); root != "" {
		outer = Fold(root)
	}
	inCheckout := len(p.checkouts) > 0 && withinAny(name, p.spec.Caches) ||
		slices.ContainsFunc(p.checkouts, func(m matcher) bool { return m.relate(folded) >= exact })
	for i := range p.patterns {
		m := &p.patterns[i]
		if m.git && inCheckout {
			continue
		}
		subject := folded
		if m.skipPackages {
			subject = outer
		}
		r := m.relate(subject)
		if r == apart || (m.itself && r == below) || (r < exact && len(subject) < len(folded)) {
			continue
		}
		if m.skipPackages && p.isNew(m.holder(name)) {
			continue
		}
		v.weigh(r, p.coveredClass(m, r, folded), m.rule)
	}
}

// coveredClass is the class of a pattern's matches. Where git's config is
// vetted, it makes room for what git init writes.
func (p *Paths) coveredClass(m *matcher, r relation, folded string) Class {
	if !p.spec.VetsGit {
		return ReadOnly
	}
	switch m.rule.Entry {
	case gitFolder:
		return Pinned
	case gitConfig:
		if r == exact {
			return GitConfig
		}
	case gitHooks:
		dir := path.Dir(folded)
		if path.Ext(folded) == ".sample" && m.relate(dir) == exact {
			return Leading
		}
		if r == exact && m.relate(dir) < exact {
			return Pinned
		}
	}
	return ReadOnly
}

// Check returns nil when op may be done to the path.
func (p *Paths) Check(op Op, name string) *Refusal {
	var v verdict
	if op == Read {
		v = p.readVerdict(name, Fold(name))
	} else {
		v.class, v.rule = p.Classify(name)
	}
	if v.class.Allows(op) || op == Read && p.grants.opens(name) || p.goesWithProject(op, name) {
		return nil
	}
	return &Refusal{op, name, v.rule}
}

// CheckRename returns nil when from may be moved to to. It looks at the disk
// where the answer depends on what is moved.
func (p *Paths) CheckRename(from, to string) *Refusal {
	op := Rename
	info, err := os.Lstat(from)
	if err == nil && info.Mode().IsRegular() {
		op = Write
	}
	folder := err == nil && info.IsDir()
	for _, name := range []string{from, to} {
		if class, rule := p.Classify(name); !class.Allows(op) && (!folder || class != ToolFolder) {
			return &Refusal{Rename, name, rule}
		}
	}
	if folder {
		if r := p.CheckCarried(from); r != nil {
			return r
		}
	}
	if p.InPackageFolder(from) == p.InPackageFolder(to) {
		return nil
	}
	return p.checkContents(from, to)
}

// checkContents finds a path below from whose class a move to to would change.
func (p *Paths) checkContents(from, to string) (refusal *Refusal) {
	_ = filepath.WalkDir(from, func(name string, _ fs.DirEntry, err error) error {
		moved := to + name[len(from):]
		was, oldRule := p.Classify(name)
		will, newRule := p.Classify(moved)
		switch {
		case err != nil && name != from:
			refusal = &Refusal{Rename, name, Rule{KeyProtectedWrites, "an unreadable folder may hold a match"}}
		case was > will && name != from:
			refusal = &Refusal{Rename, name, oldRule}
		case was < will && name != from:
			refusal = &Refusal{Rename, moved, newRule}
		default:
			return nil
		}
		return fs.SkipAll
	})
	return refusal
}

// IsRoot reports whether the path is a writable root or a temp folder.
func (p *Paths) IsRoot(name string) bool { return slices.Contains(p.roots, name) }

// IsTemp reports whether the path is in temp. A writable root that lies inside
// temp holds the user's work, and does not count.
func (p *Paths) IsTemp(name string) bool {
	return len(nearest(name, p.spec.Temp)) > len(nearest(name, p.spec.Writable))
}

func nearest(name string, roots []string) (best string) {
	for _, root := range roots {
		if len(root) > len(best) && Within(name, root) {
			best = root
		}
	}
	return best
}

// InPackageFolder reports whether the path is, or is in, a folder that a
// package manager fills.
func (p *Paths) InPackageFolder(name string) bool { return p.packageRoot(name) != "" }

// packageRoot returns the outermost package folder that holds the path, or "".
func (p *Paths) packageRoot(name string) (root string) {
	end := 0
	for part := range strings.SplitSeq(name, "/") {
		end += len(part)
		if slices.Contains(PackageNames(), part) {
			root = name[:end]
			break
		}
		end++
	}
	for _, cache := range p.spec.Caches {
		if Within(name, cache) && (root == "" || len(cache) < len(root)) {
			root = cache
		}
	}
	return root
}

// DeniedUnder lists the existing paths at or below root that deny_paths
// covers, without their contents, and the other credentials there.
func (p *Paths) DeniedUnder(root string) []string {
	var found []string
	var visit func(name string, folder bool)
	visit = func(name string, folder bool) {
		switch r := p.denies(name); {
		case r >= exact && !p.grants.opens(name):
			found = append(found, name)
		case r != apart && folder:
			entries, _ := os.ReadDir(name) // what cannot be listed cannot be searched either
			for _, e := range entries {
				visit(filepath.Join(name, e.Name()), e.IsDir())
			}
		}
	}
	if _, err := os.Lstat(root); err == nil {
		visit(root, true)
	}
	for _, refusal := range p.CredentialsUnder(root) {
		found = append(found, refusal.Path)
	}
	return found
}

// MayHoldDenied reports whether the path, or something below it, could be covered
// by deny_paths or be a credential.
func (p *Paths) MayHoldDenied(name string) bool {
	return p.denies(name) != apart || p.holdsSettings(name)
}

func (p *Paths) denies(name string) relation {
	folded, strongest := Fold(name), apart
	for i := range p.denied {
		strongest = max(strongest, p.denied[i].relate(folded))
	}
	return strongest
}
