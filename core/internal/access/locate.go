package access

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/sdk"
)

// place is where a path from the model leads.
type place struct {
	shown string // absolute, for messages
	real  string // what is judged, and used
	note  string // says that a near name was taken
}

// reading says how the last name of a path is read.
type reading int

const (
	followLink reading = 1 << iota // a link stands for its target
	nearName                       // a missing name may stand for a near one
)

// locate is find, with errors that are fit for the model.
func (f *Files) locate(path string, how reading) (place, error) {
	at, err := f.find(path, how)
	if _, worded := errors.AsType[*sdk.Error](err); err != nil && !worded {
		// Even an error would tell something of a denied folder.
		if refusal := f.rules.Check(policy.Read, filepath.Clean(f.call.Abs(path))); refusal != nil {
			return place{}, f.judge(place{}, refusal)
		}
	}
	return at, err
}

func (f *Files) find(path string, how reading) (place, error) {
	switch {
	case f.grant == config.AccessNone:
		return place{}, dispatch.Refusal(`access = "none"`, "this plugin may not use the user's files")
	case path == "" || strings.ContainsRune(path, 0):
		return place{}, sdk.Errorf(sdk.InvalidArgument, "the path %q is empty or holds a NUL", path)
	}
	asked := f.call.Abs(path)
	at := place{shown: asked}
	if how&nearName != 0 {
		at.shown = nearest(asked)
	} else {
		dir, name := filepath.Split(asked)
		at.shown = strings.TrimSuffix(nearest(dir), "/") + "/" + name
	}
	if at.shown != asked {
		at.note = fmt.Sprintf("[paddock: read %+q as %s, which differs only in its kind of space or Unicode form]", asked, at.shown)
	}

	dir, name := filepath.Split(strings.TrimRight(at.shown, "/"))
	if name == "" || name == "." || name == ".." {
		dir, name = at.shown, ""
	}
	parent, err := policy.Resolve(dir)
	at.real = filepath.Join(parent, name)
	if at.shown != filepath.Clean(at.shown) {
		at.shown = at.real // a last name that is a link stays, since a plugin may go on to remove it
	}
	if err == nil && how&followLink != 0 {
		at.real, err = policy.Resolve(at.real)
	}
	return at, err
}

// nearest replaces each missing name in path with the one existing name, if there
// is exactly one, that differs from it only in kind of space or in Unicode form.
// macOS puts a narrow space in the names of screenshots, which nobody types.
func nearest(path string) string {
	if !strings.ContainsFunc(path, mayVary) || !missing(path) {
		return path
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	dir = strings.TrimSuffix(nearest(dir), "/") + "/"
	if !strings.ContainsFunc(name, mayVary) || !missing(dir+name) {
		return dir + name
	}
	entries, _ := os.ReadDir(dir) // an unreadable folder offers no name
	var near []string
	for _, entry := range entries {
		if plain(entry.Name()) == plain(name) {
			near = append(near, entry.Name())
		}
	}
	if len(near) == 1 {
		name = near[0]
	}
	return dir + name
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
