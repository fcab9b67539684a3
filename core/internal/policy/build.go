package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Inputs are the settings and facts that a [Spec] is made from. Paths are
// absolute or start with "~"; empty ones are ignored.
type Inputs struct {
	Places Places
	// VetsGit becomes [Spec].VetsGit.
	VetsGit bool

	Home string
	UID  int
	// Env holds NAME=value pairs: the server's, then the login shell's. Where a
	// name comes twice, the places that both values give are guarded.
	Env []string

	// The lists under [fence]. In DenyPaths and ProtectedPaths, "*" and "?"
	// are wildcards.
	Writable, DenyPaths, ProtectedPaths, ProtectedWrites, ExceptPaths []string

	// Temp adds to /tmp, /dev/shm and $TMPDIR: the per-user folders of macOS.
	Temp []string
	// LoginPath holds the folders of the login shell's PATH.
	LoginPath []string
	// Own are the config file, state folder and socket folder in use. They are denied.
	Own []string
	// Programs are Paddock's, its plugins' and tmux. They are protected.
	Programs []string
	// Loaded are the files that the login shell and git read at their start, whether
	// they exist or not, and git's hooks folder. "*" and "?" are wildcards.
	Loaded []string
	// GitStage is the folder in temp where git makes what a fence that does not vet it
	// would refuse in place. It counts as a cache.
	GitStage string
	// Made and Copies become the fields of [Settings].
	Made, Copies string
	// Jail is the folder given to --dir. It replaces Writable, together with
	// the user's cache folder. See also [Spec.Jailed].
	Jail string
}

// Build resolves the built-in lists and the user's into the rules for
// commands. It reads the disk, to follow links.
func Build(in Inputs) Spec {
	b := builder{Inputs: in, links: links{}, spec: Spec{VetsGit: in.VetsGit}}
	b.addRoots()
	b.addCaches()
	b.addCheckouts()
	b.addDenied()
	b.addProtected()
	b.addPatterns()
	b.addSettings()
	return b.spec
}

// IdleExceptions lists the items of ExceptPaths that lift nothing. They are no
// error, since one config may serve several systems and releases.
func IdleExceptions(in Inputs) []string {
	if len(in.ExceptPaths) == 0 {
		return nil
	}
	b := builder{Inputs: in}
	b.addRoots()
	liftable := slices.Concat(builtinDenied(b.Places), builtinProtected(b.Places), b.pathFolders())
	for _, p := range builtinPatterns() {
		liftable = append(liftable, p.Name)
	}
	return slices.DeleteFunc(slices.Clone(in.ExceptPaths), func(except string) bool {
		return slices.ContainsFunc(liftable, func(item string) bool { return b.names(except, item) }) || liftsSettings(in, except)
	})
}

type builder struct {
	Inputs
	links
	spec Spec
}

func (b *builder) addRoots() {
	writable := b.Writable
	if b.Jail != "" {
		writable = slices.Concat([]string{b.Jail}, b.locations("~/.cache"), list(b.Places.userCaches))
	}
	b.spec.Writable = b.pin(writable)
	b.spec.Bounds = Rule{KeyWritable, "only temp"}
	if b.Jail != "" {
		b.spec.Bounds = Rule{KeyJail, b.Jail}
	} else if len(writable) > 0 {
		var names []string
		for _, root := range writable {
			names = append(names, b.abbreviate(root))
		}
		b.spec.Bounds.Entry = "only " + strings.Join(names, ", ") + " and temp"
	}

	temp := slices.Concat([]string{"/tmp"}, b.Temp, list(b.Places.temp))
	b.spec.Temp = b.pin(append(temp, slices.DeleteFunc(b.values("TMPDIR"), b.holdsHome)...))
}

func (b *builder) addCaches() {
	for _, item := range builtinCaches(b.Places) {
		b.spec.Caches = appendNew(b.spec.Caches, b.pin(slices.DeleteFunc(b.locations(item), b.holdsHome))...)
	}
	b.spec.ToolState = b.inHome(builtinToolState(b.Places))
}

func (b *builder) addCheckouts() {
	if b.VetsGit {
		return
	}
	b.spec.Checkouts = []Entry{{Path: "/", Glob: checkoutsAnywhere}}
	if stage := b.pin([]string{b.GitStage}); len(stage) > 0 {
		b.spec.Caches = appendNew(b.spec.Caches, stage...)
	}
	for _, temp := range b.spec.Temp {
		for _, glob := range list(checkoutsInTemp) {
			b.spec.Checkouts = append(b.spec.Checkouts, Entry{Path: temp, Glob: glob})
		}
	}
}

// holdsHome tells a stray value, such as TMPDIR=/, that would grant too much.
func (b *builder) holdsHome(dir string) bool { return Within(b.real(b.Home), b.real(dir)) }

// pin returns the real paths of folders that grant something, and keeps them
// and the links to them in place.
func (b *builder) pin(dirs []string) (reals []string) {
	for _, dir := range dirs {
		if dir = b.expand(dir); !filepath.IsAbs(dir) {
			continue
		}
		forms, err := b.spellings(dir)
		if err != nil {
			continue
		}
		last := forms[len(forms)-1]
		reals = appendNew(reals, last)
		if info, err := os.Stat(last); err == nil && !info.IsDir() {
			forms = forms[:len(forms)-1]
		}
		b.spec.Pinned = appendNew(b.spec.Pinned, forms...)
	}
	return reals
}

func (b *builder) addDenied() {
	b.spec.Denied = appendNew(nil, slices.Concat(b.builtin(b.kept(builtinDenied(b.Places))...), b.reservedDenied())...)
}

func (b *builder) reservedDenied() []Entry {
	return slices.Concat(
		b.builtin(defaultConfigDir, defaultStateDir),
		b.literal(append([]string{"/tmp/paddock-" + strconv.Itoa(b.UID)}, b.Own...)...),
		b.users(b.DenyPaths),
	)
}

func (b *builder) reservedProtected() []Entry {
	var folders []string
	for _, dir := range append(b.values("TMUX_TMPDIR"), "/tmp") {
		folders = append(folders, filepath.Join(dir, "tmux-"+strconv.Itoa(b.UID)))
	}
	return slices.Concat(b.builtin(installDir), b.literal(slices.Concat(folders, b.Programs)...), b.users(b.ProtectedPaths))
}

func (b *builder) addProtected() {
	b.spec.Protected = appendNew(nil, slices.Concat(
		b.builtin(b.kept(builtinProtected(b.Places))...),
		b.literal(b.kept(b.pathFolders())...),
		b.reservedProtected(),
	)...)
	denied := Compile(Spec{Denied: b.spec.Denied})
	for _, program := range realsOf(b.Programs...) {
		if info, err := os.Stat(program); err == nil && !info.IsDir() && denied.Check(Read, program) != nil {
			b.spec.Programs = append(b.spec.Programs, program)
		}
	}
}

// pathFolders lists the folders of the login PATH that lie in a root.
func (b *builder) pathFolders() (onPath []string) {
	roots := b.spec.Roots()
	for _, dir := range b.LoginPath {
		forms, _ := b.spellings(dir)
		// A root that is itself on PATH is still meant to be written.
		if filepath.IsAbs(dir) && !slices.Contains(roots, b.real(dir)) &&
			slices.ContainsFunc(forms, func(form string) bool { return withinAny(form, roots) }) {
			onPath = append(onPath, b.abbreviate(filepath.Clean(dir)))
		}
	}
	return onPath
}

func (b *builder) addPatterns() {
	b.spec.Patterns = slices.DeleteFunc(builtinPatterns(), func(p Pattern) bool { return b.lifted(p.Name) })
	b.spec.Patterns = appendNew(b.spec.Patterns, b.userPatterns()...)
}

func (b *builder) userPatterns() (all []Pattern) {
	for _, item := range b.ProtectedWrites {
		for _, glob := range expandBraces(strings.ReplaceAll(item, "[!", "[^")) {
			glob = strings.TrimSuffix(strings.TrimRight(glob, "/"), "/**")
			if glob == "" {
				continue
			}
			if glob[0] != '/' && glob[0] != '~' {
				glob = "/**/" + strings.TrimPrefix(filepath.Clean(glob), "**/")
			}
			base, rest := splitGlob(glob, `*?[\`)
			for _, e := range b.entries(item, b.expand(base), rest) {
				all = appendNew(all, Pattern{Entry: e})
			}
		}
	}
	return all
}

func (b *builder) kept(items []string) []string { return slices.DeleteFunc(items, b.lifted) }

// lifted reports whether except_paths names the built-in item.
func (b *builder) lifted(item string) bool {
	return slices.ContainsFunc(b.ExceptPaths, func(except string) bool { return b.names(except, item) })
}

func (b *builder) names(except, item string) bool {
	bare := func(s string) string { return strings.TrimPrefix(strings.TrimRight(b.expand(s), "/"), "**/") }
	return bare(except) == bare(item)
}

// builtin gives the entries for built-in items, wherever variables move them.
func (b *builder) builtin(items ...string) (all []Entry) {
	for _, item := range items {
		base, glob := splitGlob(item, "*")
		all = append(all, b.withTargets(b.entries(item, b.expand(base), glob))...)
		for _, m := range moves() {
			rest, ok := strings.CutPrefix(item, m.prefix)
			if !ok {
				continue
			}
			base, glob := splitGlob("/"+m.keep+rest, "*")
			for _, dir := range b.values(m.variable) {
				if moved := filepath.Join(dir, base); glob != "" || !b.holdsHome(moved) {
					all = append(all, b.withTargets(b.entries(item, moved, glob))...)
				}
			}
		}
	}
	return all
}

// locations lists where a built-in item without wildcards may be.
func (b *builder) locations(item string) []string {
	all := []string{b.expand(item)}
	for _, m := range moves() {
		if rest, ok := strings.CutPrefix(item, m.prefix); ok {
			for _, dir := range b.values(m.variable) {
				all = appendNew(all, filepath.Join(dir, m.keep+rest))
			}
		}
	}
	return all
}

func (b *builder) literal(names ...string) (all []Entry) {
	for _, name := range names {
		all = append(all, b.entries(b.abbreviate(name), b.expand(name), "")...)
	}
	return all
}

func (b *builder) users(items []string) (all []Entry) {
	literally := strings.NewReplacer(`\`, `\\`, `[`, `\[`)
	for _, item := range items {
		name := b.abbreviate(item)
		base, glob := splitGlob(strings.TrimSuffix(name, "/**"), "*?")
		all = append(all, b.withTargets(b.entries(name, b.expand(base), literally.Replace(glob)))...)
	}
	return all
}

// entries gives one entry for the real path of base and one for each link on the way.
func (b *builder) entries(name, base, glob string) (all []Entry) {
	if !filepath.IsAbs(base) {
		return nil
	}
	forms, _ := b.spellings(base) // a loop of links still gives the links
	for _, form := range forms {
		all = appendNew(all, Entry{name, form, glob})
	}
	return all
}

// maxTargets bounds the entries that the links in one folder can add.
const maxTargets = 32

// withTargets adds the files that links directly in an entry's folder lead
// to, which is how dotfile managers lay things out.
func (b *builder) withTargets(all []Entry) []Entry {
	if len(all) == 0 {
		return nil
	}
	e := all[len(all)-1]
	if b.Places.Private(b.real(b.Home), e.Path) {
		return all
	}
	children, _ := os.ReadDir(e.Path)
	for _, child := range children {
		if child.Type() != fs.ModeSymlink || len(all) > maxTargets {
			continue
		}
		if e.Glob != "" && !matchName(Fold(e.Glob), Fold(child.Name())) {
			continue
		}
		link := filepath.Join(e.Path, child.Name())
		// A glob's match is the entry itself, so a folder counts there too.
		if info, err := os.Stat(link); err == nil && (info.Mode().IsRegular() || e.Glob != "" && info.IsDir()) {
			all = append(all, b.entries(e.Name, link, "")[1:]...)
		}
	}
	return all
}

// splitGlob cuts name before its first component that holds one of wildcards.
func splitGlob(name, wildcards string) (base, glob string) {
	i := strings.IndexAny(name, wildcards)
	if i < 0 {
		return name, ""
	}
	cut := strings.LastIndexByte(name[:i], '/') + 1
	return name[:cut], strings.TrimRight(name[cut:], "/")
}

// values lists the absolute paths that Env gives for a variable.
func (b *builder) values(variable string) (all []string) {
	for _, pair := range b.Env {
		if name, value, _ := strings.Cut(pair, "="); name == variable && filepath.IsAbs(value) {
			all = appendNew(all, filepath.Clean(value))
		}
	}
	return all
}

func (b *builder) expand(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return filepath.Join(b.Home, name[1:])
	}
	return name
}

func (b *builder) abbreviate(name string) string { return abbreviate(filepath.Clean(b.Home), name) }

func abbreviate(home, name string) string {
	if home != "/" && Within(name, home) {
		return "~" + name[len(home):]
	}
	return name
}
