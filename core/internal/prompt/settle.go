package prompt

import (
	"context"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/approval"
)

// lookEvery is how often a waiting prompt looks for an answer from elsewhere.
const lookEvery = 100 * time.Millisecond

// Means are what [Settle] needs of its caller.
type Means struct {
	// Find is as for [Open].
	Find func(name string) (string, error)
	// Waiting, if set, is called once there is a desktop to wait for.
	Waiting func()
}

// Settle prompts the person for a stored request that lines describe, and stores what they
// answer. It returns when the request has been answered there or anywhere else, when ctx ends,
// and at once if there is no desktop. It reports whether the person was prompted.
func Settle(ctx context.Context, store *approval.Store, request approval.Request, lines []string, means Means) (prompted bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	desktop, err := Open(ctx, means.Find)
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

	if means.Waiting != nil {
		means.Waiting()
	}
	release, err := store.AwaitTurn(ctx)
	if err != nil {
		return false
	}
	defer release()
	if !store.Waits(request.ID) { // the prompt before this one was for the same request
		return true
	}
	// If the answer cannot be stored, the request stays unanswered.
	switch desktop.Ask(ctx, Question{
		ID: request.ID, Tool: request.Tool, Reason: request.Reason, Lines: lines, Why: request.Why, Always: request.Access.Len() > 0,
	}) {
	case Allow:
		_, _ = store.Approve(request.ID)
	case Always:
		_, _ = store.Always(request.ID)
	case Deny:
		_, _ = store.Deny(request.ID)
	case Unanswered:
	}
	return true
}
