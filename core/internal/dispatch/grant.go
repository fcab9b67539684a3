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
		rule := `outside_sandbox = "deny"`
		if c.Config.Jail != "" {
			rule = "--dir"
		}
		return Refusal(rule, "nothing may leave the fence").WithHint("do it inside the fence, or leave it to the user")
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
	grants := approval.Open(c.Config.StateDir)
	if c.redeemed = c.token != "" && grants.Redeem(c.token, c.digest()); c.redeemed {
		return nil
	}
	if answered, err := c.askUser(ctx, rule, "it may overwrite or delete ("+rule+")"); answered {
		return err
	}
	token, err := grants.Issue(c.digest())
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

// Approve returns nil if a person has approved this call, and otherwise the
// failure that says how they can. The approval is bound to reason too, which
// must hold whatever the arguments leave open, such as a line typed in pieces.
// Once a call has one, it is not asked again.
func (c *Call) Approve(ctx context.Context, reason string) error {
	c.approving.Lock()
	defer c.approving.Unlock()
	grants, subject := approval.Open(c.Config.StateDir), c.digest()+" "+reason
	if c.approved = c.approved || grants.Take(subject); c.approved {
		return nil
	}
	if answered, err := c.askUser(ctx, "approval", reason); answered {
		c.approved = err == nil
		return err
	}
	id, err := grants.Request(subject, c.Tool, c.describe(), reason)
	if err == nil && c.redeemed { // nothing ran, and the same call is to be repeated
		err = grants.Restore(c.token, c.digest())
	}
	if err != nil {
		return sdk.Errorf(sdk.Unavailable, "cannot store the request for approval: %v", err)
	}
	return sdk.Errorf(sdk.ApprovalRequired, "a person must approve this call: %s", reason).
		WithHint("ask the user to run `paddock approve %s` in their own terminal, then repeat the same call within ten minutes", id)
}

// askUser prompts in the client, where that is switched on and possible.
func (c *Call) askUser(ctx context.Context, rule, reason string) (answered bool, refusal error) {
	if !c.Config.Elicitation || c.request.Ask == nil {
		return false, nil
	}
	text := fmt.Sprintf("Allow %s? Paddock asks because %s.\n\n%s", c.Tool, reason, c.describe())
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
		return true, Refusal(rule, "the user declined")
	default:
		return false, nil
	}
}

// digest binds a grant to the call. The arguments are in their coerced form, so
// "5" and 5 are the same call.
func (c *Call) digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %t %s", c.Tool, c.Dir, c.Outside, c.Arguments))
	return hex.EncodeToString(sum[:])
}
