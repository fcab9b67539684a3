package client

import (
	"path/filepath"
	"slices"
	"strings"
)

// DesktopRunning reports whether Claude desktop is running. It rewrites its
// config as it goes, and would drop an edit. Claude Code's process, "claude", is
// not it.
func DesktopRunning() bool {
	return slices.ContainsFunc(programs(), func(program string) bool {
		name := filepath.Base(program)
		return name == "Claude" || name == "claude-desktop" || name == "electron" && strings.Contains(program, "/claude-desktop/")
	})
}
