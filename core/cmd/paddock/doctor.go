package main

import (
	"context"
	"encoding/json"
	"os"

	"github.com/paddock-mcp/paddock/core/internal/doctor"
)

type doctorCmd struct {
	JSON   bool `name:"json" help:"Print the report as JSON." xor:"form"`
	Report bool `help:"Print a block for a bug report, with no private path or value." xor:"form"`
}

func (c *doctorCmd) Run(ctx context.Context, f *flags) error {
	core, err := f.start()
	if err != nil && c.Report { // the error quotes paths and the config
		doctor.WriteUnstarted(os.Stdout)
		return exitStatus(1)
	} else if err != nil {
		return err
	}
	defer core.Close()
	sc, err := core.Scope(ctx)
	if err != nil {
		return err
	}
	report := doctor.Examine(sc, core.Plugins.All())
	switch {
	case c.JSON:
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	case c.Report:
		report.WritePublic(ctx, os.Stdout)
	default:
		report.Write(os.Stdout)
	}
	if err == nil && !report.OK {
		return exitStatus(1)
	}
	return err
}
