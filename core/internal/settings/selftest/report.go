package selftest

import (
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// A Report is the result of the self-test.
type Report struct {
	// OK says that the fence holds, and commands may run in it.
	OK bool `json:"ok"`
	// Reason names the first check that failed, and how.
	Reason string  `json:"reason,omitempty"`
	Checks []Check `json:"checks"`
	// Features describes the kernel's mechanisms and the fallbacks in use.
	Features []string `json:"features,omitempty"`
	// Guards are macOS's optional guards in force, DroppedGuards those that this
	// release of it rejected, and ExceptedGuards those that the settings leave out.
	Guards         []fence.Guard `json:"guards,omitempty"`
	DroppedGuards  []fence.Guard `json:"dropped_guards,omitempty"`
	ExceptedGuards []fence.Guard `json:"excepted_guards,omitempty"`
	// Took is how long each step of the proof lasted.
	Took Timings `json:"-"`
}

// Timings are those of choosing the guards, of capturing the login environment,
// and of the checks.
type Timings struct{ Guards, Login, Checks time.Duration }

// A Check is one claim about the fence, and whether it was proved.
type Check struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Skipped marks a claim that was neither proved nor disproved. It does not
	// fail the test, so OK is set too; Detail says why.
	Skipped bool `json:"skipped,omitempty"`
	// Detail says what went wrong.
	Detail string `json:"detail,omitempty"`
	// Fix tells the user what to do about a failure.
	Fix string `json:"fix,omitempty"`
}

// Failed is the report of a test that stopped at its first check.
func Failed(name string, cause error, fix string) Report {
	return conclude([]Check{{Name: name, Detail: cause.Error(), Fix: fix}})
}

func conclude(checks []Check) Report {
	for _, c := range checks {
		if !c.OK {
			return Report{Reason: `the check "` + c.Name + `" failed: ` + c.Detail, Checks: checks}
		}
	}
	return Report{OK: true, Checks: checks}
}
