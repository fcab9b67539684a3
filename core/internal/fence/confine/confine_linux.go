package confine

import (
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

func backEnd(plan *fence.Plan, obs fence.Observer) (Starter, error) {
	inner, err := linux.Prepare(plan, obs)
	if err != nil {
		return nil, err
	}
	return inner.Start, nil
}
