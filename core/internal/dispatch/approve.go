package dispatch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/approval"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/sdk"
)

// Approve returns nil if a person has approved this call, and otherwise the
// failure that says how they can. Leaving the fence is a reason that it adds itself,
// and with no reason the call passes. The approval is bound to the reasons too, which
// must hold whatever the arguments leave open, such as a line typed in pieces.
// Once a call has one, it is not asked again.
func (c *Call) Approve(ctx context.Context, reasons ...string) error {
	if c.Outside && c.Config.Fence.OutsideSandbox != config.OutsideAllow {
		reasons = append([]string{`it would run outside the fence (outside_sandbox = "ask")`}, reasons...)
	}
	c.approving.Lock()
	defer c.approving.Unlock()
	if c.approved || len(reasons) == 0 {
		return nil
	}
	reason := strings.Join(reasons, ", and ")
	_, err := c.ask(ctx, approval.Request{Call: c.digest() + " " + reason, Reason: reason}, c.describe())
	c.approved = err == nil
	return err
}

// Grants lists the grants that are in force for this server.
func (c *Call) Grants() []approval.Grant { return c.settings.Grants() }

// Grant returns a grant that holds the access, which the scope must offer. Unless
// there is one already, a person must give it.
func (c *Call) Grant(ctx context.Context, access fence.Access, length time.Duration) (approval.Grant, error) {
	if grant, ok := c.existingGrant(access, length); ok {
		return grant, nil
	}
	var id string
	if c.Config.Fence.OutsideSandbox != config.OutsideAllow {
		reason := fmt.Sprintf("it would widen the fence for %.0f min", length.Minutes())
		request := approval.Request{Call: fmt.Sprintf("%q %s", access.Lines(), reason), Reason: reason, Access: access}
		var err error
		if id, err = c.ask(ctx, request, c.describeAccess(access)); err != nil {
			return approval.Grant{}, err
		}
		if grant, ok := c.existingGrant(access, length); ok { // the answer was "always"
			return grant, nil
		}
	}
	grant, err := c.settings.Give(id, access, c.Why, length)
	if err != nil {
		return grant, sdk.Errorf(sdk.Unavailable, "cannot store the grant: %v", err)
	}
	return grant, nil
}

// existingGrant finds a grant of the access that has most of this time left.
func (c *Call) existingGrant(access fence.Access, length time.Duration) (approval.Grant, bool) {
	for _, grant := range c.Grants() {
		if grant.Access.Contains(access) && (grant.Standing() || time.Until(grant.Expires) > length/2) {
			return grant, true
		}
	}
	return approval.Grant{}, false
}

// describeAccess shows a person the access, and what it opens that its lines do not say.
func (c *Call) describeAccess(access fence.Access) []string {
	lines := access.Lines()
	if slices.ContainsFunc(access.Read, isFolder) {
		lines = append(lines, "to read a folder opens the credentials in it")
	}
	if !c.Config.Fence.Network && slices.ContainsFunc(access.Connect, func(target string) bool { return !filepath.IsAbs(target) }) {
		lines = append(lines, "this opens loopback too")
	}
	return lines
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// ask gets a person's approval of a request that lines describe: one that they
// have given already, or one from a prompt. It returns the request's id, if it
// was stored.
func (c *Call) ask(ctx context.Context, request approval.Request, lines []string) (id string, err error) {
	store := approval.Open(c.Config.StateDir)
	if id, ok := store.Take(request.Call); ok {
		return id, nil
	}
	if answered, err := c.askClient(ctx, "approval", request.Reason, lines); answered {
		return "", err
	}
	request.Tool, request.What, request.Why = c.Tool, c.withWhy(lines), c.Why
	if request, err = store.Request(request); err != nil {
		return "", sdk.Errorf(sdk.Unavailable, "cannot store the request for approval: %v", err)
	}
	problem, alternative := "a person must approve this call", ""
	if store.Denied(request) {
		problem = "the user has just denied this call, and is not prompted again"
	} else {
		if c.askDesktop(ctx, store, request, lines) {
			alternative = "; or, as the prompt on their desktop went unanswered, tell them to look for it and repeat the call to show it again"
		}
		if err := ctx.Err(); err != nil { // an approval is kept for a call that can use it
			return "", err
		}
		if store.Denied(request) {
			return "", declined("approval")
		}
	}
	if _, ok := store.Take(request.Call); ok || slices.ContainsFunc(c.Grants(), func(g approval.Grant) bool { return g.ID == request.ID }) {
		return request.ID, nil
	}
	// A call like this one may have used up the request meanwhile.
	if request, err = store.Request(request); err == nil && c.redeemed { // nothing ran, and the same call is to be repeated
		err = store.Restore(c.token, c.digest())
	}
	if err != nil {
		return "", sdk.Errorf(sdk.Unavailable, "cannot store the request for approval: %v", err)
	}
	if request.Access.Len() > 0 {
		request.Reason += " (" + strings.Join(lines, ", ") + ")"
	}
	return "", sdk.Errorf(sdk.ApprovalRequired, "%s: %s", problem, request.Reason).
		WithHint("ask the user to run `paddock approve %s` in their own terminal, then repeat the same call within ten minutes%s", request.ID, alternative)
}

func declined(rule string) error {
	return Refusal(rule, "the user declined").WithHint("do without it, or ask the user what they want instead")
}
