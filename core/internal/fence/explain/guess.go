package explain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// maxLines bounds the complaints that are looked into.
const maxLines = 50

const privacyHint = "macOS's privacy rules probably guard that folder, not the fence; the user can allow paddock in System Settings, at " +
	"x-apple.systempreferences:com.apple.preference.security?Privacy_FilesAndFolders"

// guess stands in for the broker on macOS, where a refusal is only an EPERM. It
// holds the paths in each such complaint against the rules.
func guess(c Command) (denials []fence.Denial, hints []string) {
	g := guesser{plan: c.Plan, paths: policy.Compile(c.Plan.Paths), dir: c.Dir}
	looked := 0
	for line := range strings.Lines(c.Output) {
		lower := strings.ToLower(line)
		if !containsAny(lower, "operation not permitted", "eperm") {
			continue
		}
		if looked++; looked > maxLines {
			break
		}
		if containsAny(" "+lower, " kill:", ":kill:", " pkill:", " killall:", " kill eperm") {
			denials = append(denials, fence.Denial{Op: "signal", Target: "a process", Rule: policy.Rule{Key: fence.RuleSignals}})
			continue
		}
		names := g.pathsIn(line)
		if d, ok := g.firstDenial(names, lower); ok {
			denials = append(denials, d)
		} else if slices.ContainsFunc(names, g.isPrivate) {
			hints = appendNew(hints, privacyHint)
		}
	}
	return denials, hints
}

type guesser struct {
	plan  *fence.Plan
	paths *policy.Paths
	dir   string
}

// pathsIn lists what could be a path in a complaint, likeliest first: quoted
// text, then the parts between colons, then single words.
func (g guesser) pathsIn(line string) (names []string) {
	line = strings.TrimSpace(line[:min(len(line), 4096)])
	var texts []string
	for _, quote := range []string{"'", `"`} {
		for i, part := range strings.Split(strings.NewReplacer("‘", "'", "’", "'").Replace(line), quote) {
			if i%2 == 1 {
				texts = append(texts, part)
			}
		}
	}
	parts := strings.Split(line, ": ")
	if len(parts) > 2 && !strings.Contains(parts[0], " /") {
		parts = parts[1:] // the program's own name
	}
	for _, part := range parts {
		switch start := strings.Index(part, " /"); {
		case start >= 0 && part[0] != '/':
			texts = append(texts, part[start+1:]) // "open /a b/c"
		case strings.ContainsAny(part, "/.") || exists(filepath.Join(g.dir, part)):
			texts = append(texts, part)
		}
	}
	for word := range strings.FieldsSeq(strings.Join(parts, " ")) {
		if word = strings.Trim(word, `'"‘’:,()[]`); strings.Contains(word, "/") || strings.HasPrefix(word, ".") {
			texts = append(texts, strings.TrimPrefix(word, "unix://"))
		}
	}
	return g.plausible(texts)
}

// plausible resolves the texts that can be paths. Prose has spaces too, so a
// name with one must lead somewhere real, and its words are then no paths.
func (g guesser) plausible(texts []string) (names []string) {
	var fragments []string
	for _, text := range texts {
		name := g.resolve(text)
		switch {
		case slices.Contains(fragments, text):
			continue
		case !strings.Contains(text, " "):
		case exists(name):
			fragments = append(fragments, strings.Fields(text)...)
		case exists(filepath.Dir(name)) && !containsAny(text, "'", `"`, " to "):
			words := strings.Fields(filepath.Dir(text))
			fragments = append(fragments, words[:max(0, len(words)-1)]...)
		default:
			continue
		}
		names = appendNew(names, name)
	}
	return names
}

func (g guesser) resolve(text string) string {
	switch {
	case strings.HasPrefix(text, "~/"):
		text = g.plan.Home + text[1:]
	case text == "" || (!filepath.IsAbs(text) && g.dir == ""):
		return ""
	case !filepath.IsAbs(text):
		text = g.dir + "/" + text
	}
	resolved, _ := policy.Resolve(text) // a loop of links gives ""
	return resolved
}

func (g guesser) firstDenial(names []string, line string) (fence.Denial, bool) {
	op := policy.Write
	switch {
	case containsAny(line, "rename", "mv:"):
		op = policy.Rename
	case containsAny(line, "mkdir"):
		op = policy.Mkdir
	case containsAny(" "+line, " rm:", "/rm:", "rmdir", "unlink"):
		op = policy.Remove
	}
	for _, name := range names {
		info, err := os.Stat(name)
		if err == nil && info.Mode().Type() == os.ModeSocket {
			return fence.Denial{Op: "connect", Target: name, Rule: policy.Rule{Key: fence.RuleAllowSockets, Entry: fence.NotListed}}, true
		}
		switch class, rule := g.paths.Classify(name); {
		case class == policy.Denied && op == policy.Write && err == nil:
			return fence.Denial{Op: string(policy.Read), Target: name, Rule: rule}, true
		case class == policy.Free, class < policy.ReadOnly && op == policy.Write && err == nil:
			// Nothing stops this one from being listed or written.
		case class == policy.ReadOnly && rule == g.plan.Paths.Bounds && op == policy.Write && (g.isPrivate(name) || isProgram(info)):
			// It is outside the roots, but a privacy rule or a refused exec is likelier.
		default:
			return fence.Denial{Op: string(op), Target: name, Rule: rule}, true
		}
	}
	return fence.Denial{}, false
}

// isPrivate reports whether macOS asks for the user's consent before any
// program touches the path.
func (g guesser) isPrivate(name string) bool {
	folders := []string{
		"Desktop", "Documents", "Downloads", "Pictures/Photos Library.photoslibrary", ".Trash",
		"Library/CloudStorage", "Library/Mobile Documents", "Library/Mail", "Library/Messages",
		"Library/Containers", "Library/Group Containers",
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		return policy.Within(name, filepath.Join(g.plan.Home, folder))
	})
}

func isProgram(info os.FileInfo) bool {
	return info != nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
