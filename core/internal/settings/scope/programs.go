package scope

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/sdk"
)

func homebrewFolders() []string {
	return []string{"/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin"}
}

// FindProgram returns a helper that is safe to run outside the fence. name is
// an absolute path, or is looked for on the server's own PATH and in Homebrew's
// folders. Whatever a fenced command could have written or redirected is skipped.
func (s *Scope) FindProgram(name string) (string, error) {
	if slices.Contains(platform.Current().StandIns, name) {
		name = filepath.Base(name)
	}
	var candidates []string
	switch {
	case filepath.IsAbs(name):
		candidates = []string{name}
	case name == "" || strings.Contains(name, "/"):
		return "", sdk.Errorf(sdk.InvalidArgument, "%q is neither a program's name nor an absolute path", name)
	default:
		for _, folder := range slices.Concat(filepath.SplitList(s.server.Get("PATH")), homebrewFolders()) {
			if filepath.IsAbs(folder) {
				candidates = append(candidates, filepath.Join(folder, name))
			}
		}
	}
	missing := sdk.Errorf(sdk.Unavailable, "the program %s is not installed", name)
	for _, path := range candidates {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			continue
		}
		if s.Commands.OutOfReach(path) {
			return path, nil
		}
		missing = sdk.Errorf(sdk.Unavailable, "%s is not used, because a fenced command could replace it", path).
			WithHint("install %s outside the writable folders, or add its folder to protected_paths", filepath.Base(name))
	}
	return "", missing
}
