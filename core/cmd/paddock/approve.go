package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/approval"
)

type pendingCmd struct{}

func (pendingCmd) Run(f *flags) error {
	cfg, err := f.load()
	if err != nil {
		return err
	}
	store := approval.Open(cfg.StateDir)
	requests, err := store.Pending()
	if err != nil {
		return err
	}
	standing, err := store.Standing()
	if err != nil {
		return err
	}
	for _, request := range requests {
		fmt.Println(request)
	}
	if len(requests) == 0 {
		fmt.Println("nothing waits for approval")
	} else {
		fmt.Println("Answer with `paddock approve ID` or `paddock deny ID`.")
	}
	if slices.ContainsFunc(requests, func(r approval.Request) bool { return r.Access.Len() > 0 }) {
		fmt.Println("`paddock approve ID --always` grants access for good.")
	}
	if len(standing) > 0 {
		fmt.Println("\nStanding grants, which `paddock deny ID` ends:")
	}
	for _, grant := range standing {
		fmt.Println(grant)
	}
	return nil
}

type approveCmd struct {
	ID     string `arg:"" help:"The request, as paddock pending shows it."`
	Always bool   `help:"Grant the access to every server, until paddock deny ends it."`
}

func (c *approveCmd) Run(f *flags) error {
	cfg, err := f.load()
	if err != nil {
		return err
	}
	store := approval.Open(cfg.StateDir)
	if c.Always {
		return answer(store.Always, c.ID, "Granted for good; `paddock deny "+c.ID+"` ends it.")
	}
	return answer(store.Approve, c.ID, "Approved: the same call can now run once, within ten minutes.")
}

type denyCmd struct {
	ID string `arg:"" help:"The request or the grant, as paddock pending shows it."`
}

func (c *denyCmd) Run(f *flags) error {
	cfg, err := f.load()
	if err != nil {
		return err
	}
	store := approval.Open(cfg.StateDir)
	grant, err := store.Revoke(c.ID)
	if errors.Is(err, approval.ErrUnknown) {
		return answer(store.Deny, c.ID, "Denied.")
	} else if err != nil {
		return err
	}
	fmt.Print(grant, "\nEnded. A job or session that started under it keeps the access until it is stopped.\n")
	return nil
}

// answer records a person's decision, and shows them what it was about.
func answer(decide func(id string) (approval.Request, error), id, outcome string) error {
	request, err := decide(id)
	if errors.Is(err, approval.ErrUnknown) {
		return fmt.Errorf("%w; `paddock pending` lists those that wait", err)
	} else if err != nil {
		return err
	}
	fmt.Print(request, outcome, "\n")
	return nil
}
