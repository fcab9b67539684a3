package seatbelt

import (
	"context"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// Backend returns the fence on macOS. sandboxExec is the path of that program,
// and describe names the system that it belongs to.
func Backend(sandboxExec string, describe func() string) fence.Backend {
	return fence.Backend{
		Capabilities: Capabilities(),
		// Sandboxes cannot nest, so the launcher stays outside.
		Enter: func(*fence.Plan, []string) error { return nil },
		Prepare: func(plan *fence.Plan, known fence.ProgramInfo, _ fence.Observer) (fence.Starter, error) {
			return prepare(sandboxExec, plan, known)
		},
		Settle:      func() {},
		Features:    func() []string { return []string{describe()} },
		Rejects:     func(ctx context.Context, plan *fence.Plan) []string { return rejects(ctx, plan, sandboxExec) },
		ProfileSize: func(plan *fence.Plan) int { return len(Generate(plan, Start{}).Text) },
	}
}

// Capabilities are those of Seatbelt, which tells a process nothing but EPERM.
func Capabilities() fence.Capabilities {
	return fence.Capabilities{
		CompilesProfile: true,
		Guards:          fence.AllGuards(),
		// cargo's built-in git uses Secure Transport, which needs the Keychain's service. git itself does not.
		Workarounds:    map[fence.Guard][]string{fence.GuardKeychain: {"CARGO_NET_GIT_FETCH_WITH_CLI=true"}},
		BarredPrograms: []string{"/usr/bin/open", "/usr/bin/osascript"},
		Symptoms:       symptoms(),
		StartFaults: []fence.Symptom{{
			Clues:  []string{"sandbox_apply"},
			Advice: "Paddock is itself running in a sandbox, and macOS sandboxes cannot nest. Start it from the client or from a plain terminal.",
		}, {
			Clues:  []string{"sandbox-exec"},
			Advice: "This release of macOS rejected the profile. Look for odd characters in the [fence] paths; otherwise report it, with the output of paddock doctor --report.",
		}},
	}
}
