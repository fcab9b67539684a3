package confine

import (
	"os/exec"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/seatbelt"
)

// Enter does nothing: sandboxes cannot nest on macOS, so the launcher stays outside.
func Enter(*fence.Plan, []string) error { return nil }

func backEnd(plan *fence.Plan, _ fence.Observer) (Starter, error) {
	return func(cmd *exec.Cmd) error {
		if err := seatbelt.Wrap(cmd, plan, seatbelt.SandboxExec); err != nil {
			return err
		}
		if err := seatbelt.SealDescriptors(); err != nil {
			return err
		}
		return cmd.Start()
	}, nil
}
