package dispatch

import (
	"context"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/approval"
	"github.com/paddock-mcp/paddock/core/internal/prompt"
)

// lookEvery is how often a waiting call looks for an answer from elsewhere.
const lookEvery = 100 * time.Millisecond

// askDesktop prompts the person on their desktop, and stores what they answer. It
// returns when the request has been answered there or anywhere else, when the
// call's time is up, and at once if prompts are off or there is no desktop. It reports
// whether the person was prompted.
func (c *Call) askDesktop(ctx context.Context, store *approval.Store, request approval.Request, lines []string) (prompted bool) {
	if !c.Config.Prompt || c.Config.Elicitation {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, c.Limits().Wait)
	defer cancel()
	sc, err := c.settings.CallScope(ctx) // the call may have none yet
	if err != nil {
		return false
	}
	desktop, err := prompt.Open(ctx, sc.FindProgram)
	if err != nil {
		return false
	}
	defer desktop.Close()
	go func() {
		defer cancel()
		for store.Waits(request.ID) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(lookEvery):
			}
		}
	}()

	c.Progress("waiting for the user's answer on the desktop")
	release, err := store.AwaitTurn(ctx)
	if err != nil {
		return false
	}
	defer release()
	if !store.Waits(request.ID) { // the prompt before this one was for the same request
		return true
	}
	// If the answer cannot be stored, the request stays unanswered.
	switch desktop.Ask(ctx, prompt.Question{
		ID: request.ID, Tool: c.Tool, Reason: request.Reason, Lines: lines, Why: c.Why, Always: request.Access.Len() > 0,
	}) {
	case prompt.Allow:
		_, _ = store.Approve(request.ID)
	case prompt.Always:
		_, _ = store.Always(request.ID)
	case prompt.Deny:
		_, _ = store.Deny(request.ID)
	case prompt.Unanswered:
	}
	return true
}
