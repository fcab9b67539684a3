package scope

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/settings/login"
)

// withDetours leads programs round a setting that they would otherwise have to change
// in order to do ordinary work.
func (m machine) withDetours(env login.Env) login.Env {
	// pyenv's pip fails after an install if it cannot rewrite the shims, which are on PATH.
	if strings.Contains(env.Get("PATH"), "pyenv/shims") {
		env = env.With(`BASH_FUNC_pyenv-rehash%%=() { PYENV_REHASH_TIMEOUT=1 command pyenv-rehash "$@" || :; }`)
	}
	// LibreOffice writes its profile, which holds macros, even to convert a file.
	for _, profile := range []string{".config/libreoffice", "Library/Application Support/LibreOffice"} {
		if _, err := os.Lstat(filepath.Join(m.Config.Home, profile)); err == nil && env.Get("UserInstallation") == "" {
			cache := cmp.Or(m.server.Absolute("XDG_CACHE_HOME"), filepath.Join(m.Config.Home, ".cache"))
			env = env.With("UserInstallation=" + (&url.URL{Scheme: "file", Path: filepath.Join(cache, "paddock-libreoffice")}).String())
		}
	}
	return env
}
