package dispatch

import (
	"context"

	"github.com/paddock-mcp/paddock/core/internal/approval"
	"github.com/paddock-mcp/paddock/core/internal/prompt"
)

// askDesktop prompts the person for as long as the call may wait, unless prompts are off. It
// reports whether they were prompted.
func (c *Call) askDesktop(ctx context.Context, store *approval.Store, request approval.Request, lines []string) (prompted bool) {
	if !c.Config.PromptsOnDesktop() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, c.Limits().Wait)
	defer cancel()
	sc, err := c.settings.CallScope(ctx) // the call may have none yet
	return err == nil && prompt.Settle(ctx, store, request, lines, prompt.Means{
		Find: sc.FindProgram, Waiting: func() { c.Progress("waiting for the user's answer on the desktop") },
	})
}
