package confine

import (
	"os/exec"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux"
)

// Enter confines the launcher itself to the plan's roots and the folders in
// own. It may start the launcher again, and does nothing the second time.
func Enter(plan *fence.Plan, own []string) error {
	if err := plan.Validate(); err != nil {
		return err
	}
	return linux.Enter(plan, own)
}

// Start starts cmd in the fence. The launcher must stay for as long as any
// descendant of cmd runs, since it performs their file operations.
func Start(plan *fence.Plan, cmd *exec.Cmd, obs fence.Observer) error {
	if err := prepare(plan, cmd, obs); err != nil {
		return err
	}
	return linux.Start(plan, cmd, obs)
}
