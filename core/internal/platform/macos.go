package platform

import (
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// MacOS returns macOS with the given fence. It builds on every system, so that
// its decisions can be tested there.
func MacOS(backend fence.Backend) Platform {
	return Platform{
		Name: "macOS", Fence: backend, Places: policy.MacPlaces(),
		Shell: "zsh", SystemPath: append([]string{"/opt/homebrew/bin"}, unixPath()...),
		Locale: "en_US.UTF-8", UserTemp: macTemp, AppSettings: "Library/Application Support",
		Agents: []string{"/private/tmp/com.apple.launchd.*/Listeners", "/private/var/run/com.apple.launchd.*/Listeners"},
		Opener: "/usr/bin/open", Dialogs: "/usr/bin/osascript", PackageInstall: "brew install",
	}
}

// macTemp gives the per-user temp and cache folders, which are the siblings
// T and C. Apple's tools use them whatever TMPDIR says.
func macTemp(tmpdir string) []string {
	isPerUser := func(dir string) bool {
		ok, _ := filepath.Match("/var/folders/*/*/T", strings.TrimPrefix(filepath.Clean(dir), "/private"))
		return ok
	}
	if !isPerUser(tmpdir) {
		out, _ := exec.Command("/usr/bin/getconf", "DARWIN_USER_TEMP_DIR").Output()
		if tmpdir = strings.TrimSpace(string(out)); !isPerUser(tmpdir) {
			return nil
		}
	}
	// Scripts for macOS count on the slash that ends TMPDIR.
	return []string{filepath.Clean(tmpdir) + "/", filepath.Join(tmpdir, "../C")}
}
