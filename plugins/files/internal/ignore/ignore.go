// Package ignore reads .gitignore files the way git does.
package ignore

import (
	"slices"
	"strings"
)

// Rules are the patterns in force in one folder: those of its own file, then
// those of the folders above. They are immutable, and nil ignores nothing.
type Rules struct {
	parent   *Rules
	dir      string // with a final slash
	patterns []pattern
}

type pattern struct {
	glob     string
	negated  bool
	dirOnly  bool
	anchored bool   // matched against the path from dir, not just the name
	suffix   string // what any match ends with, to rule most names out cheaply
}

// With returns r overridden by the content of an ignore file that applies in dir.
func (r *Rules) With(dir, content string) *Rules {
	var patterns []pattern
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		if p, ok := parse(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")); ok {
			patterns = append(patterns, p)
		}
	}
	if len(patterns) == 0 {
		return r
	}
	return &Rules{parent: r, dir: strings.TrimSuffix(dir, "/") + "/", patterns: patterns}
}

func parse(line string) (p pattern, ok bool) {
	if strings.HasPrefix(line, "#") {
		return p, false
	}
	trimmed := strings.TrimRight(line, " ")
	if escapes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); escapes%2 == 1 && trimmed != line {
		trimmed += " "
	}
	line, p.negated = strings.CutPrefix(trimmed, "!")
	line, p.dirOnly = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	p.glob = strings.TrimPrefix(line, "/")
	p.suffix = p.glob[strings.LastIndexAny(p.glob, `*?]\/`)+1:]
	return p, p.glob != ""
}

// Ignored reports whether the rules exclude path, which must lie below the folder
// of each of them. It does not look at the folders between: git never enters an
// excluded one, and neither should the caller.
func (r *Rules) Ignored(path string, isDir bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; r != nil; r = r.parent {
		for _, p := range slices.Backward(r.patterns) {
			if p.dirOnly && !isDir || !strings.HasSuffix(name, p.suffix) {
				continue
			}
			subject := name
			if p.anchored {
				subject = path[len(r.dir):]
			}
			if match(p.glob, subject) {
				return !p.negated
			}
		}
	}
	return false
}
