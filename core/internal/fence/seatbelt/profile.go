// Package seatbelt is the fence on macOS: it turns a plan into a Seatbelt
// profile, and starts programs that /usr/bin/sandbox-exec confines to it. It is
// portable, so that all but the kernel's part can be tested anywhere.
//
// A profile starts from "allow default", because the list of services that
// ordinary programs need changes with every release. Among the rules for one
// operation the last match wins, but a rule that names an operation beats a
// wildcard's wherever it stands. So the file rules use only wildcards, from
// general to specific, and file operations are otherwise named only to deny
// them. The exceptions are file-read-metadata and file-link.
//
// sandbox-exec compiles the profile for every command, so each list of paths is
// written once, and globs share a few regexes.
package seatbelt

import (
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// A Profile is Seatbelt source, with the NAME=value parameters that it reads.
type Profile struct {
	Text   string
	Params []string
}

// A Start is what the profile must know about one command.
type Start struct {
	// Programs are the real paths of the executables that lead up to the
	// command, and then its own. Under NoPrograms nothing else can start.
	Programs []string
	// Terminal is the device of the command's own terminal, if it has one.
	Terminal string
}

type generator struct {
	writer
	speller
	plan  *fence.Plan
	start Start

	// What earlier sections have defined for later ones.
	roots                       []filter // alternatives
	notInCaches, notInCheckouts []filter // conditions
	notNew, notDeleted          []filter // conditions
	settings                    settingsFilters
}

// Generate writes the profile for plan. It does no I/O.
func Generate(plan *fence.Plan, start Start) Profile { return generate(plan, start).profile() }

func generate(plan *fence.Plan, start Start) *writer {
	g := &generator{plan: plan, start: start}
	g.folds = slices.Contains(plan.Guards, fence.GuardAnyCase)
	g.begin()
	g.grants()
	g.network()
	g.socketGrants()
	g.defineSettings()
	g.restrictions()
	g.socketExceptions()
	g.settingsWrites()
	g.patterns()
	g.reach()
	g.moves()
	g.reserved()
	g.terminals()
	g.programs()
	for _, guard := range plan.Guards {
		g.guard(guard)
	}
	return &g.writer
}

// terminals opens the command's own and those that it makes, but not the user's others.
func (g *generator) terminals() {
	g.section("Terminals")
	const both = "file-read* file-write*"
	ptys := regex("^/dev/ttys[0-9]+$", "terminals")
	g.deny(both, ptys)
	g.allow(both, literal("/dev/ptmx"), literal("/dev/tty"), allOf(ptys, form("extension", "com.apple.sandbox.pty")))
	if g.start.Terminal != "" {
		g.allow(both, literal(g.start.Terminal))
	}
}

func (g *generator) programs() {
	g.section("Programs")
	if g.plan.NoPrograms {
		g.always("deny", "process-fork process-exec")
		g.allow("process-exec", each(literal, g.start.Programs...)...)
		return
	}
	// These only stop the plain way. The guards close the services behind them.
	g.deny("process-exec", each(literal,
		"/usr/bin/open", "/usr/bin/osascript", "/usr/bin/automator", "/usr/bin/shortcuts", "/usr/bin/security",
		"/usr/bin/tccutil", "/usr/bin/pbcopy", "/usr/bin/pbpaste", "/usr/bin/defaults",
		"/usr/sbin/screencapture", "/bin/launchctl",
	)...)
}

// guard writes rules whose names some releases do not know. One unknown name
// makes a profile fail to compile, which is why these are optional.
func (g *generator) guard(guard fence.Guard) {
	g.section(string(guard))
	onlyInside := func(operation string) {
		g.always("deny", operation)
		g.allow(operation, form("target self"), form("target same-sandbox"))
	}
	switch guard {
	case fence.GuardKeychain:
		// trustd stays open: without it, Go programs cannot verify a certificate.
		g.deny("mach-lookup", each(service, "com.apple.SecurityServer", "com.apple.securityd.xpc", "com.apple.secd")...)
	case fence.GuardClipboard:
		g.deny("mach-lookup", service("com.apple.pasteboard.1"))
	case fence.GuardAppleEvents:
		g.always("deny", "appleevent-send")
		g.deny("mach-lookup", each(service, "com.apple.coreservices.appleevents", "com.apple.siri.VoiceShortcuts.xpc")...)
	case fence.GuardOpen:
		g.always("deny", "lsopen")
	case fence.GuardSignals:
		onlyInside("signal")
	case fence.GuardLaunchd:
		g.always("deny", "job-creation")
		// These register login items and agents, which launchd then starts outside.
		g.deny("mach-lookup", append(
			each(service, "com.apple.xpc.smd", "com.apple.xpc.loginitemregisterd", "com.apple.coreservices.sharedfilelistd.xpc"),
			form("global-name-prefix", "com.apple.backgroundtaskmanagement"))...)
	case fence.GuardPreferences:
		g.always("deny", "user-preference-write")
	case fence.GuardMounts:
		g.always("deny", "file-mount file-unmount")
		g.deny("mach-lookup", each(service, "com.apple.DiskArbitration.diskarbitrationd", "com.apple.NetAuthAgent", "com.apple.NetAuthSysAgent")...)
	case fence.GuardFcntl:
		g.deny("system-fcntl", form("fcntl-command 80 110")) // F_MAKECOMPRESSED, F_TRANSFEREXTENTS
	case fence.GuardTyping:
		g.deny("file-ioctl", form("ioctl-command 2147578994")) // TIOCSTI, whose name 13 and 14 lack
	case fence.GuardProcessInfo:
		onlyInside("process-info*")
		g.deny("sysctl-read", form("sysctl-name-prefix", "kern.procargs"))
	case fence.GuardDebugging:
		onlyInside("mach-priv-task-port")
	case fence.GuardClones:
		// clonefile asks about a folder, and then copies all that is in it.
		g.deny("file-clone", form("vnode-type DIRECTORY"))
	case fence.GuardCloneErrno:
		// bun copies a package file by file after EXDEV, and gives up after EPERM. The
		// rule is a guard of its own so that, if it does not compile, the plain one stays.
		if slices.Contains(g.plan.Guards, fence.GuardClones) {
			g.deny("file-clone", form("with errno EXDEV"), form("vnode-type DIRECTORY"))
		}
	case fence.GuardOwnerOnly: // its rule is among the credentials, which grants must follow
	case fence.GuardAnyCase:
		g.anyCase()
	}
}
