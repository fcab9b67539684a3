package undo

import (
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/checkpoint"
)

// Foresee guesses the reach that [Store.Checkpoint] would give a command in dir.
func (s *Store) Foresee(dir string) policy.Reach {
	return s.checkpoints().Foresee(checkpoint.Request{Folders: []string{dir}})
}
