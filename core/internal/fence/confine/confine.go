// Package confine puts a process in the fence with this system's back end.
//
// The launcher calls Enter, which confines the launcher itself where the system
// allows it, and then [Prepare]. Each system's file defines Enter and backEnd.
package confine

import (
	"os/exec"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/proxy"
)

// A Starter starts one program.
type Starter func(*exec.Cmd) error

// Prepare does all that can be done before the program is known. The program
// gets the plan's environment, unless it has its own. The launcher must stay for
// as long as any of its descendants runs, since it holds their proxy and, on
// Linux, performs their file operations.
func Prepare(plan *fence.Plan, obs fence.Observer) (Starter, error) {
	if err := plan.Validate(); err != nil {
		return nil, err
	}
	var proxyEnv []string
	if plan.Proxied() {
		p, err := proxy.Start(plan.AllowHosts, obs.Denied)
		if err != nil {
			return nil, err
		}
		proxyEnv = p.Env()
	}
	start, err := backEnd(plan, obs)
	if err != nil {
		return nil, err
	}
	return func(cmd *exec.Cmd) error {
		if cmd.Env == nil {
			// Never nil, which would hand down the launcher's own environment.
			cmd.Env = append([]string{}, plan.Env...)
		}
		cmd.Env = append(slices.Clip(cmd.Env), proxyEnv...) // of two values, os/exec keeps the later
		return start(cmd)
	}, nil
}
