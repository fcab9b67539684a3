package policy

import (
	"os"
	"path"
	"slices"
	"strings"
)

// Granted is what a person has opened beyond the settings. Its paths are real
// ones, each with all that is below it, and are never resolved again.
type Granted struct {
	// Read paths can be read, credentials included.
	Read []string `json:"read,omitempty"`
	// Write paths can be changed. One that is itself a denied file is opened to
	// reading too, but what is denied below a folder stays so. Patterns hold below
	// it as well, unless it is among [Spec.GrantedPatterns].
	Write []string `json:"write,omitempty"`
	// Staging opens the file tools' temporary names beside each Write path.
	Staging bool `json:"staging,omitempty"`
	// Reserved holds whatever the rest says.
	Reserved Reserved `json:"reserved,omitzero"`
}

// StagingPrefix starts the names of the file tools' temporary files.
const StagingPrefix = ".paddock-"

// Reserved are the rules that no grant lifts: those that guard Paddock itself,
// and the user's own. Each is also in the [Spec]'s list of the same name.
type Reserved struct {
	Denied    []Entry   `json:"denied,omitempty"`
	Protected []Entry   `json:"protected,omitempty"`
	Patterns  []Pattern `json:"patterns,omitempty"`
}

// Spec gives the rules that hold where everything is granted.
func (r Reserved) Spec() Spec {
	return Spec{Writable: []string{"/"}, Denied: r.Denied, Protected: r.Protected, Patterns: r.Patterns}
}

// Reserve resolves the reserved rules. It reads the disk, to follow links.
func Reserve(in Inputs) Reserved {
	b := builder{Inputs: in}
	return Reserved{Denied: b.reservedDenied(), Protected: b.reservedProtected(), Patterns: b.userPatterns()}
}

// GrantedPatterns lists the Write paths in which patterns are lifted: those that
// a built-in one guards. To grant .git/hooks opens the hooks, and to grant the
// project does not.
func (s Spec) GrantedPatterns() []string {
	if len(s.Granted.Write) == 0 {
		return nil
	}
	builtin := Compile(Spec{Writable: []string{"/"}, Patterns: slices.DeleteFunc(slices.Clone(s.Patterns), func(p Pattern) bool {
		return slices.Contains(s.Granted.Reserved.Patterns, p)
	})})
	return slices.DeleteFunc(slices.Clone(s.Granted.Write), func(name string) bool {
		class, _ := builtin.Classify(name)
		return class == Free
	})
}

// Folders lists what a kernel that grants only existing folders must open, so
// that each Write path can be made and replaced. It reads the disk.
func (g Granted) Folders() (folders []string) {
	for _, name := range g.Write {
		for ; name != "/"; name = path.Dir(name) {
			if info, err := os.Lstat(name); err == nil && info.IsDir() {
				break
			}
		}
		folders = appendNew(folders, name)
	}
	return folders
}

// grants is a compiled [Granted].
type grants struct {
	Granted
	reserved *Paths
	patterns []string
}

// compileGrants returns nil if nothing is granted.
func compileGrants(spec Spec) *grants {
	if len(spec.Granted.Read)+len(spec.Granted.Write) == 0 {
		return nil
	}
	reserved := spec.Granted.Reserved.Spec()
	reserved.Pinned, reserved.Private, reserved.Programs = spec.Pinned, spec.Private, spec.Programs
	return &grants{Granted: spec.Granted, reserved: Compile(reserved), patterns: spec.GrantedPatterns()}
}

// opens reports whether a grant lets the path be read, whatever denies it.
func (g *grants) opens(name string) bool {
	return g != nil && (withinAny(name, g.Read) || slices.Contains(g.Write, name) || g.stages(name)) &&
		g.reserved.Check(Read, name) == nil
}

// stages reports whether the path is, or is in, a temporary name beside a Write path.
func (g *grants) stages(name string) bool {
	return g.Staging && slices.ContainsFunc(g.Write, func(granted string) bool {
		return strings.HasPrefix(name, path.Join(path.Dir(granted), StagingPrefix))
	})
}

// lift gives a path's verdict under the grants, from that of the settings alone.
func (p *Paths) lift(name string, settings verdict) (v verdict) {
	g, folded := p.grants, Fold(name)
	switch {
	case g == nil, settings.class == Free, settings.class == Denied && !g.opens(name):
		return settings
	case g.stages(name):
		v.raise(g.reserved.Classify(name))
		return v
	case !withinAny(name, g.Write):
		return verdict{min(settings.class, ReadOnly), settings.rule}
	}
	v.raise(g.reserved.Classify(name))
	if !withinAny(name, g.Read) {
		denied := p.readVerdict(name, folded)
		if denied.class == Denied {
			denied.class = Leading // if it is a folder, to move it would uncover its contents
		}
		v.raise(denied.class, denied.rule)
	}
	if !withinAny(name, g.patterns) {
		p.weighPatterns(&v, name, folded)
	}
	return v
}
