//go:build linux

package linux

import "github.com/paddock-mcp/paddock/core/internal/fence"

// Backend returns the fence on Linux.
func Backend() fence.Backend {
	settle := func() {}
	return fence.Backend{
		Capabilities: Capabilities(),
		Enter:        Enter,
		Prepare: func(plan *fence.Plan, _ fence.ProgramInfo, observer fence.Observer) (fence.Starter, error) {
			inner, err := Prepare(plan, observer)
			if err != nil {
				return nil, err
			}
			settle = inner.Settle
			return inner.Start, nil
		},
		Settle: func() { settle() },
		Features: func() []string {
			features, _ := Features(0) // the self-test reports the same error
			return features
		},
	}
}
