package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// maxLinks is the number of links that Linux follows in one path.
const maxLinks = 40

// Resolve returns the real path that the absolute path abs names, or would
// name once created. It follows dangling links too, and applies ".." after
// the link before it, as the kernel does.
func Resolve(abs string) (string, error) { return links(nil).resolve(abs) }

// Real is [Resolve] for settings, where a loop of links is left as it is.
func Real(abs string) string { return links(nil).real(abs) }

// links remembers the target of each path that has been looked at, or "" for one that is
// no link. It serves one who resolves many paths at one moment. Nil remembers nothing.
type links map[string]string

func (l links) target(name string) string {
	target, known := l[name]
	if !known {
		if target, _ = os.Readlink(name); l != nil {
			l[name] = target
		}
	}
	return target
}

func (l links) resolve(abs string) (string, error) {
	forms, err := l.spellings(abs)
	if err != nil {
		return "", err
	}
	return forms[len(forms)-1], nil
}

func (l links) real(abs string) string {
	if resolved, err := l.resolve(abs); err == nil {
		return resolved
	}
	return filepath.Clean(abs)
}

// spellings returns abs as it reads at each link on the way, then its real
// path. Each form is real up to that link, so guarding it guards the link.
func (l links) spellings(abs string) (forms []string, err error) {
	done, rest := "/", abs
	for rest != "" {
		var part string
		if part, rest, _ = strings.Cut(rest, "/"); part == "" {
			continue
		}
		next := filepath.Join(done, part)
		target := l.target(next)
		if target == "" {
			if done = next; runtime.GOOS == "darwin" {
				if done, err = unalias(next, dataVolume); err != nil {
					return forms, &fs.PathError{Op: "resolve", Path: abs, Err: err}
				}
			}
			continue
		}
		if forms = append(forms, filepath.Join(next, rest)); len(forms) > maxLinks {
			return forms, &fs.PathError{Op: "resolve", Path: abs, Err: syscall.ELOOP}
		}
		if filepath.IsAbs(target) {
			done = "/"
		}
		rest = target + "/" + rest
	}
	return append(forms, done), nil
}

// realsOf resolves the paths that are absolute, and drops the rest.
func realsOf(names ...string) []string {
	var all []string
	for _, name := range names {
		if filepath.IsAbs(name) {
			all = appendNew(all, Real(name))
		}
	}
	return all
}

// OutOfReach reports whether the fence keeps in place every folder and link on
// the way to path, and the file at its end.
func (p *Paths) OutOfReach(path string) bool {
	dir, rest := "/", path
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(dir, part)
		if p.Check(Remove, next) == nil {
			return false
		}
		target, err := os.Readlink(next)
		if err != nil {
			dir = next
			continue
		}
		if links++; links > maxLinks {
			return false
		}
		if filepath.IsAbs(target) {
			dir = "/"
		}
		rest = target + "/" + rest
	}
	return p.Check(Write, dir) != nil
}
