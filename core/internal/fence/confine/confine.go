// Package confine puts a process in the fence with this system's back end.
//
// The launcher calls Enter, which confines the launcher itself where the system
// allows it, and then Start. Each system's file defines the two.
package confine

import (
	"os/exec"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/proxy"
)

// prepare is the part of Start that is the same everywhere. It gives cmd the
// plan's environment, unless cmd has its own, and starts the proxy if the plan
// needs one. The proxy serves until the launcher exits.
func prepare(plan *fence.Plan, cmd *exec.Cmd, obs fence.Observer) error {
	if err := plan.Validate(); err != nil {
		return err
	}
	if cmd.Env == nil {
		// Never nil, which would hand down the launcher's own environment.
		cmd.Env = append([]string{}, plan.Env...)
	}
	if !plan.Proxied() {
		return nil
	}
	p, err := proxy.Start(plan.AllowHosts, obs.Denied)
	if err != nil {
		return err
	}
	cmd.Env = slices.Concat(cmd.Env, p.Env()) // of two values, os/exec keeps the later
	return nil
}
