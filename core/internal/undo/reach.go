package undo

import (
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/checkpoint"
)

// PredictReach guesses the reach that [Store.Checkpoint] would give a command in dir.
func (s *Store) PredictReach(dir string) policy.Reach {
	return s.checkpoints().PredictReach(checkpoint.Request{Folders: []string{dir}})
}
