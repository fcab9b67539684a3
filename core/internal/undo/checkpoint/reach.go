package checkpoint

import "github.com/paddock-mcp/paddock/core/internal/policy"

// PredictReach returns the reach that a checkpoint would give now, if it could save
// every file. It saves nothing, so no command may run on its word.
func (mgr *Manager) PredictReach(request Request) policy.Reach {
	roots := mgr.roots(request)
	return mgr.saved(&manifest{Trees: mgr.emptyTrees(request, roots)}, roots).Reach
}
