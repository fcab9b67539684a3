package platform

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/seatbelt"
)

func builtFor() Platform {
	return MacOS(seatbelt.Backend(seatbelt.SandboxExec, func() string {
		release, _ := unix.Sysctl("kern.osproductversion") // it is only for people to read
		return strings.TrimSpace("Seatbelt on macOS " + release)
	}))
}
