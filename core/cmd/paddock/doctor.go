package main

import (
	"context"
	"encoding/json"
	"os"

	"github.com/paddock-mcp/paddock/core/internal/doctor"
)

type doctorCmd struct {
	JSON bool `name:"json" help:"Print the report as JSON."`
}

func (c *doctorCmd) Run(ctx context.Context, f *flags) error {
	core, err := f.start()
	if err != nil {
		return err
	}
	defer core.Close()
	sc, err := core.Scope(ctx)
	if err != nil {
		return err
	}
	report := doctor.Examine(sc, core.Plugins.All())
	if c.JSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	} else {
		report.Write(os.Stdout)
	}
	if err == nil && !report.OK {
		return exitStatus(1)
	}
	return err
}
