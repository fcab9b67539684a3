package doctor

import (
	"fmt"

	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
	"github.com/paddock-mcp/paddock/core/internal/undo"
)

// CheckUndo reports whether changes can be saved, and within what limits.
func CheckUndo(sc *scope.Scope) selftest.Check {
	limits := sc.Config.Undo
	if !limits.Enabled {
		return selftest.Check{Name: "undo", OK: true, Skipped: true, Detail: "off"}
	}
	if err := undo.Open(sc.Config, sc.Files).Check(); err != nil {
		return selftest.Check{
			Name: "undo", Detail: fmt.Sprintf("NOT working, so changes in the fence are refused (%v)", err),
			Fix: "make that a folder that you can write, or move it away",
		}
	}
	size := "while the disk has room"
	if limits.MaxMB > 0 {
		size = fmt.Sprintf("up to %d MB", limits.MaxMB)
	}
	return selftest.Check{Name: "undo", OK: true, Detail: fmt.Sprintf("on, for %d days and %s", limits.KeepDays, size)}
}
