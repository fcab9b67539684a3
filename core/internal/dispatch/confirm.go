package dispatch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/paddock-mcp/paddock/core/internal/approval"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/sdk"
)

// Question asks the user whether a call may go ahead.
type Question struct {
	// Call stands for everything that decides what the call does. An answer
	// holds only for the same Call and Text.
	Call string
	Text string
}

// Answer is what became of a [Question].
type Answer int

// The answers. After Unanswered, the call needs a token or an approval as if
// the client could not ask.
const (
	Unanswered Answer = iota
	Yes
	No
)

func (c *Call) checkOutside() error {
	if c.Config.Fence.OutsideSandbox == config.OutsideDeny {
		return Refusal(c.Config.OutsideRule(), "nothing may leave the fence").WithHint("do it inside the fence, or leave it to the user")
	}
	if c.Why == "" {
		return sdk.Errorf(sdk.InvalidArgument, "why is required with outside_sandbox").
			WithHint("say what the user asked for that cannot be done inside the fence")
	}
	return nil
}

// confirm lets a destructive call through under the standard profile.
func (c *Call) confirm(ctx context.Context) error {
	const rule = `profile = "standard"`
	store := approval.Open(c.Config.StateDir)
	if c.redeemed = c.token != "" && store.Redeem(c.token, c.digest()); c.redeemed {
		return nil
	}
	if answered, err := c.askClient(ctx, rule, "it may overwrite or delete ("+rule+")", c.describe()); answered {
		return err
	}
	token, err := store.Issue(c.digest())
	if err != nil {
		return sdk.Errorf(sdk.Unavailable, "cannot store a confirmation token: %v", err)
	}
	problem := c.Tool + " needs confirming"
	if c.token != "" {
		problem = "that token is used, expired or for another call"
	}
	return sdk.Errorf(sdk.ConfirmationRequired, "%s (%s)", problem, rule).
		WithHint("tell the user what it will do; if they agree, repeat the same call within five minutes with confirm_token=%s", token)
}

// askClient prompts in the client, where that is switched on and possible.
func (c *Call) askClient(ctx context.Context, rule, reason string, lines []string) (answered bool, refusal error) {
	if !c.Config.Elicitation || c.request.Ask == nil {
		return false, nil
	}
	text := fmt.Sprintf("Allow %s? Paddock asks because %s.\n\n%s", c.Tool, reason, c.withWhy(lines))
	if cut(text, maxReply, maxReply) != text { // a part of a call is not worth an answer
		return false, nil
	}
	// Some clients declare prompts and never show them. The rest of the call's
	// time is for its work.
	ctx, cancel := context.WithTimeout(ctx, c.Limits().Wait*2/3)
	defer cancel()
	switch c.request.Ask(ctx, Question{Call: c.digest(), Text: text}) {
	case Yes:
		return true, nil
	case No:
		return true, declined(rule)
	default:
		return false, nil
	}
}

// digest binds a token or an approval to the call. The arguments are in their coerced form, so
// "5" and 5 are the same call.
func (c *Call) digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %t %s", c.Tool, c.Dir, c.Outside, c.Arguments))
	return hex.EncodeToString(sum[:])
}
