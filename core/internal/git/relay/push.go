package relay

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/approval"
	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/git/push"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/printable"
	"github.com/paddock-mcp/paddock/core/internal/prompt"
)

// judgePush returns "" if the updates may go to the remote, and otherwise the reason for git to show.
func (r *relay) judgePush(ctx context.Context, remote string, updates []push.Update) string {
	if len(updates) == 0 {
		return ""
	}
	proof := r.askProof(ctx, updates)
	if proof.Error != "" {
		return printable.Line(proof.Error)
	}
	discarding := push.Discarding(updates, proof.Commits)
	if len(discarding) == 0 {
		return ""
	}
	reason, result := r.askPerson(ctx, remote, discarding), audit.OK
	if reason != "" {
		result = audit.Refused
	}
	if err := r.log("force push", remote, result); err != nil {
		return err.Error()
	}
	return reason
}

func (r *relay) askProof(ctx context.Context, updates []push.Update) wire.Proof {
	r.asking.Lock()
	defer r.asking.Unlock()
	_ = r.conn.Encode(wire.Reply{Pushing: updates}) // if the stand-in has gone, ctx ends
	select {
	case proof := <-r.proofs:
		return proof
	case <-ctx.Done():
		return wire.Proof{Error: "git has ended"}
	}
}

// askPerson gets the approval of exactly these updates: one that has been given, or one from a prompt.
func (r *relay) askPerson(ctx context.Context, remote string, updates []push.Update) (refusal string) {
	lines := []string{"git push to " + remote}
	for _, u := range updates {
		if u.Deletes() {
			lines = append(lines, fmt.Sprintf("delete %s, which is at %.12s", u.Ref, u.Old))
		} else {
			lines = append(lines, fmt.Sprintf("move %s from %.12s to %.12s", u.Ref, u.Old, u.New))
		}
	}
	store := approval.Open(r.StateDir)
	request := approval.Request{
		Call: fmt.Sprintf("git push %q %q", remote, updates), Tool: r.meta.Tool, What: strings.Join(lines, "\n"), Why: r.meta.Why,
		Reason: "it would discard commits on the remote",
	}
	if _, approved := store.Take(request.Call); approved {
		return ""
	}
	request, err := store.Request(request)
	if err != nil {
		return "the request for approval cannot be stored"
	}
	if r.PromptFor > 0 && !store.Denied(request) {
		ctx, cancel := context.WithTimeout(ctx, r.PromptFor)
		defer cancel()
		prompt.Settle(ctx, store, request, lines, prompt.Means{Find: func(string) (string, error) { return exec.LookPath(r.Dialogs) }})
		if store.Denied(request) {
			r.note("the user declined the push to %s, which would discard commits there", remote)
			return "the user declined"
		}
		if _, approved := store.Take(request.Call); approved {
			return ""
		}
	}
	r.note("the push to %s would discard commits there, so a person must approve it: ask the user to run `paddock approve %s` "+
		"in their own terminal, then push again within ten minutes", remote, request.ID)
	return "it would discard commits, and waits for `paddock approve " + request.ID + "`"
}
