package doctor

import (
	"os/exec"

	"github.com/paddock-mcp/paddock/core/internal/install/client"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
)

// checkClients looks at Paddock's entry in each client that has a config, and
// in the default one.
func checkClients(home string) (checks []selftest.Check) {
	for _, c := range client.All(home, platform.Current().AppSettings) {
		check := selftest.Check{Name: c.Title, Fix: "paddock install --client " + c.Name}
		file, err := c.Read()
		if err != nil {
			check.Detail = err.Error()
		} else if entry, found := file.Entry(); !found {
			if file.Original == nil && c.Name != client.Desktop {
				continue
			}
			check.OK, check.Skipped, check.Detail = true, true, "no entry for Paddock"
		} else if _, err := exec.LookPath(entry.Command); err != nil {
			check.Detail = "its entry cannot start: " + err.Error()
		} else {
			check.OK, check.Detail, check.Fix = true, "starts "+entry.Command, ""
		}
		checks = append(checks, check)
	}
	return checks
}
