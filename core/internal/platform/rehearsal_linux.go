//go:build rehearsal

package platform

import (
	"os"
	"path/filepath"

	"github.com/paddock-mcp/paddock/core/internal/fence/seatbelt"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// builtFor gives the rehearsal: macOS's decisions on Linux, enforced by the
// stand-in sandbox-exec that lies beside the programs.
func builtFor() Platform {
	self, _ := os.Executable() // without it the self-test fails
	p := MacOS(seatbelt.Backend(filepath.Join(filepath.Dir(self), "sandbox-exec"), func() string {
		return "a rehearsal of macOS on Linux, with a stand-in for Seatbelt that is no security boundary"
	}))
	p.Name = "macOS (rehearsal)"
	// What Linux itself needs in order to run programs.
	p.Places = p.Places.On(policy.LinuxPlaces())
	p.Fence.DropsRoot, p.Fence.BarredPrograms = true, nil
	p.Programs = []string{"sandbox-exec"}
	p.Locale = "C.UTF-8"
	p.StandIns = []string{"/usr/bin/open", "/usr/bin/osascript", "/usr/bin/caffeinate", "/usr/bin/pmset"}
	return p
}
