package selftest

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
)

// WorkingGuards returns the optional guards that are not excepted, that this
// release of macOS knows, and under which a shell still runs a pipeline, signals its
// child and starts a Go program. As a rule one start finds that they all work.
func WorkingGuards(ctx context.Context, subject Subject) []fence.Guard {
	script := "/bin/sleep 5 & kill $! && echo '[]' | " + launcher.Quote(subject.Launcher, "probe", "/dev/stdin")
	return chooseGuards(without(subject.Backend.Guards, subject.Excepted), func(guards []fence.Guard) bool {
		plan := subject.Plan
		plan.Guards = guards
		output, err := subject.run(ctx, plan, script)
		return err == nil && strings.TrimSpace(string(output)) == "[]"
	})
}

// Dropped returns the guards that were wanted, and that the plan lacks.
func (s Subject) Dropped() []fence.Guard {
	return without(s.Backend.Guards, slices.Concat(s.Plan.Guards, s.Excepted))
}

func without(guards, unwanted []fence.Guard) []fence.Guard {
	return slices.DeleteFunc(slices.Clone(guards), func(g fence.Guard) bool { return slices.Contains(unwanted, g) })
}

func chooseGuards(all []fence.Guard, works func([]fence.Guard) bool) []fence.Guard {
	if len(all) == 0 || works(all) {
		return all
	}
	if !works(nil) {
		return all // the guards are not at fault, and the self-test will say what is
	}
	alone := make([]bool, len(all))
	var wg sync.WaitGroup
	for i := range all {
		wg.Go(func() { alone[i] = works(all[i : i+1]) })
	}
	wg.Wait()
	var candidates []fence.Guard
	for i, guard := range all {
		if alone[i] {
			candidates = append(candidates, guard)
		}
	}
	if works(candidates) {
		return candidates
	}
	// Some of them clash. The earlier ones matter more.
	var kept []fence.Guard
	for _, guard := range candidates {
		if with := append(slices.Clip(kept), guard); works(with) {
			kept = with
		}
	}
	return kept
}
