package setup

import "github.com/paddock-mcp/paddock/core/internal/fence/linux"

func features() []string {
	features, _ := linux.Features(0) // the self-test reports the same error
	return features
}
