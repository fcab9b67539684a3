package launcher

import (
	"os/exec"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/proxy"
	"github.com/paddock-mcp/paddock/core/internal/platform"
)

// enterFence confines the launcher itself, as far as the back end does. own are
// the folders that it writes and its program may not.
func enterFence(plan *fence.Plan, own []string) error {
	if err := plan.Validate(); err != nil {
		return err
	}
	return platform.Current().Fence.Enter(plan, own)
}

// prepareFence starts the plan's proxy, if it has one, and readies the back end.
// It follows enterFence.
func prepareFence(plan *fence.Plan, known fence.ProgramInfo, observer fence.Observer) (fence.Starter, error) {
	var proxyEnv []string
	if plan.Proxied() {
		p, err := proxy.Start(plan.AllowHosts, observer.Denied)
		if err != nil {
			return nil, err
		}
		proxyEnv = p.Env()
	}
	start, err := platform.Current().Fence.Prepare(plan, known, observer)
	if err != nil {
		return nil, err
	}
	return func(cmd *exec.Cmd) error {
		cmd.Env = append(slices.Clip(cmd.Env), proxyEnv...) // of two values, os/exec keeps the later
		return start(cmd)
	}, nil
}
