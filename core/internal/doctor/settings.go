package doctor

import (
	"fmt"
	"io"

	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
)

// WriteSettings prints the settings that have no effect, if there are any.
func WriteSettings(w io.Writer, sc *scope.Scope) {
	if checks := checkExceptions(sc); len(checks) > 0 {
		fmt.Fprintln(w, "settings:")
		writeChecks(w, checks)
	}
}

// checkExceptions reports each exception that lifts nothing. It is not a
// failure, since it may be meant for another system or release.
func checkExceptions(sc *scope.Scope) (checks []selftest.Check) {
	cfg := sc.Config
	report := func(key string, idle []string, fix string) {
		for _, item := range idle {
			checks = append(checks, selftest.Check{
				Name: key, OK: true, Skipped: true, Detail: fmt.Sprintf("%q lifts nothing here", item),
				Fix: "unless it is for another machine, " + fix,
			})
		}
	}
	report("fence.except_paths", sc.UnusedExceptPaths,
		"name a whole built-in entry, as list_rules spells it; Paddock's own files cannot be lifted")
	report("commands.except_programs", cmdrules.IdleExceptions(cfg.Commands.Settings),
		"name one of the built-in deny_programs that list_rules shows, or a keyring's program")
	return checks
}
