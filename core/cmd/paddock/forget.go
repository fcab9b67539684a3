package main

import (
	"context"
	"fmt"

	"github.com/paddock-mcp/paddock/core/internal/undo"
)

type forgetCmd struct {
	ID string `arg:"" help:"The change, as paddock history shows it."`
}

func (c *forgetCmd) Run(ctx context.Context, f *flags) error {
	core, err := f.start()
	if err != nil {
		return err
	}
	defer core.Close()
	sc, err := core.Scope(ctx)
	if err != nil {
		return err
	}
	freed, err := undo.Open(sc.Config, sc.Files).Forget(c.ID)
	if err != nil {
		return err
	}
	fmt.Printf("Change %s can no longer be undone; %d MB were freed.\n", c.ID, freed>>20)
	return nil
}
