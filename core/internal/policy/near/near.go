// Package near finds the name that was meant by one which differs from it only
// in kind of space or in Unicode form. macOS puts a narrow space in the names of
// screenshots, which nobody types.
package near

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Among returns the candidate that is near name if there is exactly one, and
// otherwise name.
func Among(candidates iter.Seq[string], name string) string {
	var found []string
	wanted := plain(name)
	for candidate := range candidates {
		if plain(candidate) == wanted {
			found = append(found, candidate)
		}
	}
	if len(found) != 1 {
		return name
	}
	return found[0]
}

// Existing replaces each missing name in an absolute path with the one existing
// name that is near it, if there is exactly one.
func Existing(path string) string {
	if !strings.ContainsFunc(path, mayVary) || !missing(path) {
		return path
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	dir = strings.TrimSuffix(Existing(dir), "/") + "/"
	if !strings.ContainsFunc(name, mayVary) || !missing(dir+name) {
		return dir + name
	}
	entries, _ := os.ReadDir(dir) // an unreadable folder offers no name
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return dir + Among(slices.Values(names), name)
}

// Note is the line of a reply which says that one path was read as another.
func Note(asked, found string) string {
	return fmt.Sprintf("[paddock: read %+q as %s, which differs only in its kind of space or Unicode form]", asked, found)
}

func mayVary(r rune) bool { return r == ' ' || r > unicode.MaxASCII }

func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, norm.NFC.String(name))
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
