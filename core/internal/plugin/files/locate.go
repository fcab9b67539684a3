package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/policy/near"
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
func (s *Service) locate(path string, how reading) (place, error) {
	at, err := s.find(path, how)
	if _, worded := errors.AsType[*sdk.Error](err); err != nil && !worded {
		// Even an error would tell something of a denied folder.
		if refusal := s.call.Scope.Files.Check(policy.Read, filepath.Clean(s.call.Abs(path))); refusal != nil {
			return place{}, s.judge(place{}, refusal)
		}
	}
	return at, err
}

func (s *Service) find(path string, how reading) (place, error) {
	switch {
	case s.grant == config.AccessNone:
		return place{}, dispatch.Refusal(`access = "none"`, "this plugin may not use the user's files")
	case path == "" || strings.ContainsRune(path, 0):
		return place{}, sdk.Errorf(sdk.InvalidArgument, "the path %q is empty or holds a NUL", path)
	}
	asked := s.call.Abs(path)
	at := place{shown: asked}
	if how&nearName != 0 {
		at.shown = near.Existing(asked)
	} else {
		dir, name := filepath.Split(asked)
		at.shown = strings.TrimSuffix(near.Existing(dir), "/") + "/" + name
	}
	if at.shown != asked {
		at.note = near.Note(asked, at.shown)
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

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
