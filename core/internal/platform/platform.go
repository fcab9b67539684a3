// Package platform holds all that the core must know of an operating system, as
// one value. [Current] is the only place where a system is chosen.
package platform

import (
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// A Platform is an operating system's fence, places and helpers.
type Platform struct {
	// Name is how people call the system.
	Name   string
	Fence  fence.Backend
	Places policy.Places

	// AdoptsOrphans says that a launcher can become the parent of its program's
	// orphans. Otherwise it knows them by a mark in their environment.
	AdoptsOrphans bool

	// Shell is the name of the default shell.
	Shell string
	// SystemPath holds the folders of the system's programs, which the short
	// PATH of a desktop app leaves out.
	SystemPath []string
	// Locale is the LANG that a terminal sets and a desktop app does not, if any.
	Locale string
	// UserTemp gives the user's own temp folders, given $TMPDIR. The first is the
	// TMPDIR that a terminal would have.
	UserTemp func(tmpdir string) []string
	// AppSettings is the folder, below home, of desktop apps' settings. If it is
	// empty, they follow XDG_CONFIG_HOME.
	AppSettings string
	// Agents are globs for the socket of the desktop's ssh agent, in which UID is the user's number.
	Agents []string
	// Opener is the program that shows a file or a URL.
	Opener string
	// Dialogs is the program that runs AppleScript. Where there is none, the person
	// is asked by a notification.
	Dialogs string
	// PackageInstall is the command that installs a package, less its name.
	PackageInstall string

	// Only the rehearsal has these. StandIns are system programs that are looked
	// for by name, on PATH, and Programs lie beside Paddock's own.
	StandIns, Programs []string
}

// Current returns the platform that this program was built for.
func Current() *Platform {
	choose.Do(func() { current = builtFor() })
	return &current
}

var (
	choose  sync.Once
	current Platform
)

func unixPath() []string { return []string{"/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"} }
