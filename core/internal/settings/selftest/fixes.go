package selftest

import (
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// What `paddock doctor` tells the user about a check that failed.
const (
	reinstall = "Install Paddock again (make build, then paddock install), so that paddock and paddock-fence match"

	fixStage    = "Make /var/tmp or $TMPDIR, and state_dir, writable for your user. Leave one of the first two out of the [fence] lists, and free some disk space."
	fixLeak     = reinstall + ". If it still fails, this system does not enforce the rule: report it, with the output of paddock doctor --report."
	fixTooTight = "Narrow any glob in deny_paths, protected_paths or protected_writes that matches ordinary files."
	fixTemp     = "Point TMPDIR at a folder that you own, on a local disk."
	fixState    = "Keep state_dir on a local disk that your user can write. " + fixLeak
	fixRegex    = "If it stands for an entry of your own [fence] lists, write that more simply. Otherwise report it, with the output of paddock doctor --report."
	fixNetwork  = "Let your firewall pass connections to 127.0.0.1. " + fixLeak
)

// startFix picks the fix for a launcher that could not run a shell.
func startFix(backend fence.Capabilities, err error) string {
	known := append([]fence.Symptom{
		{Clues: []string{"fork/exec"}, Advice: reinstall + " and lie in one folder."},
		{Clues: []string{"in time"}, Advice: "Call reload_config when the machine is less busy. If it happens again, look for security software that holds up new programs."},
	}, backend.StartFaults...)
	for _, fault := range known {
		if fault.ShowsIn(strings.ToLower(err.Error())) {
			return fault.Advice
		}
	}
	return reinstall + ", and check that commands.shell names a working bash or zsh."
}
