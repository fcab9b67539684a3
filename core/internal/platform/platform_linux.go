//go:build !rehearsal

package platform

import (
	"github.com/paddock-mcp/paddock/core/internal/fence/linux"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

func builtFor() Platform {
	return Platform{
		Name: "Linux", Fence: linux.Backend(), Places: policy.LinuxPlaces(),
		AdoptsOrphans: true, Shell: "bash", SystemPath: unixPath(), UserTemp: func(string) []string { return nil },
		Opener: "xdg-open", PackageInstall: "sudo apt install",
	}
}
