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
		Agents: []string{"/run/user/UID/gcr/ssh", "/run/user/UID/keyring/ssh", "/run/user/UID/ssh-agent.socket", "/run/user/UID/openssh_agent"},
		Opener: "xdg-open", PackageInstall: "sudo apt install",
	}
}
