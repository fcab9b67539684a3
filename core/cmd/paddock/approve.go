package main

import (
	"errors"
	"fmt"

	"github.com/paddock-mcp/paddock/core/internal/approval"
)

type pendingCmd struct{}

func (pendingCmd) Run(f *flags) error {
	cfg, err := f.load()
	if err != nil {
		return err
	}
	requests, err := approval.Open(cfg.StateDir).Pending()
	if err != nil {
		return err
	}
	if len(requests) == 0 {
		fmt.Println("nothing waits for approval")
		return nil
	}
	for _, request := range requests {
		fmt.Println(request)
	}
	fmt.Println("Answer with `paddock approve ID` or `paddock deny ID`.")
	return nil
}

type approveCmd struct {
	ID string `arg:"" help:"The request, as paddock pending shows it."`
}

func (c *approveCmd) Run(f *flags) error {
	if err := personOnly("approve"); err != nil {
		return err
	}
	return answer(f, c.ID, (*approval.Store).Approve, "Approved: the same call can now run once, within ten minutes.")
}

type denyCmd struct {
	ID string `arg:"" help:"The request, as paddock pending shows it."`
}

func (c *denyCmd) Run(f *flags) error { return answer(f, c.ID, (*approval.Store).Deny, "Denied.") }

// answer records a person's decision, and shows them what it was about.
func answer(f *flags, id string, decide func(*approval.Store, string) (approval.Request, error), outcome string) error {
	cfg, err := f.load()
	if err != nil {
		return err
	}
	request, err := decide(approval.Open(cfg.StateDir), id)
	if errors.Is(err, approval.ErrUnknown) {
		return fmt.Errorf("%w; `paddock pending` lists those that wait", err)
	} else if err != nil {
		return err
	}
	fmt.Print(request, outcome, "\n")
	return nil
}
