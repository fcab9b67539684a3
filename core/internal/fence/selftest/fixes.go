package selftest

import "strings"

// What `paddock doctor` tells the user about a check that failed.
const (
	reinstall = "Install Paddock again (make build, then paddock install), so that paddock and paddock-fence match"

	fixStage    = "Make /var/tmp or $TMPDIR, and state_dir, writable for your user. Leave one of the first two out of the [fence] lists, and free some disk space."
	fixLeak     = reinstall + ". If it still fails, this system does not enforce the rule: report it, with the output of paddock doctor --json."
	fixTooTight = "Narrow any glob in deny_paths, protected_paths or protected_writes that matches ordinary files."
	fixTemp     = "Point TMPDIR at a folder that you own, on a local disk."
	fixState    = "Keep state_dir on a local disk that your user can write. " + fixLeak
	fixNetwork  = "Let your firewall pass connections to 127.0.0.1. " + fixLeak
)

// startFix picks the fix for a launcher that could not run a shell.
func startFix(goos string, err error) string {
	has := func(s string) bool { return strings.Contains(strings.ToLower(err.Error()), s) }
	switch {
	case has("fork/exec"):
		return reinstall + " and lie in one folder."
	case has("sandbox_apply"):
		return "Paddock is itself running in a sandbox, and macOS sandboxes cannot nest. Start it from the client or from a plain terminal."
	case has("sandbox-exec"):
		return "This release of macOS rejected the profile. Look for odd characters in the [fence] paths; otherwise report it, with the output of paddock doctor --json."
	case has("in time"):
		return "Call reload_config when the machine is less busy. If it happens again, look for security software that holds up new programs."
	case goos == "linux" && has("landlock"):
		return "Use Linux 5.15 or later with Landlock on: add landlock to the kernel's lsm= parameter. In a container, allow the landlock system calls."
	case goos == "linux" && (has("yama") || has("ptrace_scope")):
		return "Set the sysctl kernel.yama.ptrace_scope to 0 or 1."
	case goos == "linux" && has("container"):
		return "Give the container the SYS_PTRACE capability, or a seccomp profile that allows the call."
	case goos == "linux" && has("seccomp"):
		return "Start Paddock outside other sandboxes, its own included, on Linux 5.15 or later. On WSL2, turn mirrored networking off."
	}
	return reinstall + ", and check that commands.shell names a working bash or zsh."
}
