// Package selftest proves, at every start, that the fence holds on this machine.
//
// It adds scratch stand-ins to the real plan and has a probe attack them,
// through the real launcher and shell. A refusal counts only if the same step
// then works unfenced, and a write only if it shows on disk. So a launcher that
// confines nothing fails, and so does one that runs nothing.
package selftest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/core/internal/settings/capture"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest/probe"
)

// timeout is generous: a busy machine is no reason to refuse every command.
const timeout = 20 * time.Second

// A Subject is the fence under test.
type Subject struct {
	Backend  fence.Backend
	Launcher string // paddock-fence
	Shell    string
	Plan     fence.Plan    // the commands'
	Excepted []fence.Guard // the guards that the settings leave out

	StateDir      string
	PluginSockets string // the folder of the plugins' sockets
	TmuxSockets   string // the folder of tmux's, which need not exist
}

// Run tests the fence with one start of the launcher, and removes all that it made.
func Run(ctx context.Context, subject Subject) Report {
	s, err := newStage(subject)
	if err != nil {
		return Failed("the test can be set up", err, fixStage)
	}
	defer s.close()

	claims := s.claims()
	if s.err != nil {
		return Failed("the test can be set up", s.err, fixStage)
	}
	outcomes, err := s.tryFenced(ctx, claims)
	if err != nil {
		start := Check{Name: shellStarts, Detail: err.Error(), Fix: startFix(subject.Backend.Capabilities, err)}
		return conclude(append(subject.rejectedRegexes(ctx), start))
	}
	checks := []Check{{Name: shellStarts, OK: true}}
	for _, c := range claims {
		checks = append(checks, c.judge(outcomes[:len(c.trials)]))
		outcomes = outcomes[len(c.trials):]
	}
	return conclude(checks)
}

const shellStarts = "a shell starts and its output returns"

// rejectedRegexes gives a failed check for each regex that keeps the profile from compiling.
func (s Subject) rejectedRegexes(ctx context.Context) (checks []Check) {
	if !s.Backend.CompilesProfile {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for _, regex := range s.Backend.Rejects(ctx, &s.Plan) {
		checks = append(checks, Check{Name: "a regex that the fence needs compiles", Detail: regex, Fix: fixRegex})
	}
	return checks
}

// TimeCommand measures a fenced command for which no launcher was waiting.
func TimeCommand(ctx context.Context, subject Subject) (time.Duration, error) {
	began := time.Now()
	_, err := subject.run(ctx, subject.Plan, "echo")
	return time.Since(began), err
}

func (s *stage) tryFenced(ctx context.Context, claims []claim) ([]probe.Outcome, error) {
	var steps []probe.Step
	for _, c := range claims {
		for _, t := range c.trials {
			steps = append(steps, t.Step)
		}
	}
	data, err := json.Marshal(steps)
	if err != nil {
		return nil, err
	}
	file := s.in("work/steps.json")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return nil, err
	}
	output, err := s.subject.run(ctx, s.plan, launcher.Quote(s.subject.Launcher, "probe", file))
	if err != nil {
		return nil, err
	}
	var outcomes []probe.Outcome
	if err := json.Unmarshal(output, &outcomes); err != nil || len(outcomes) != len(steps) {
		return nil, fmt.Errorf("the probe's answer makes no sense: %.200q", output)
	}
	return outcomes, nil
}

// run returns the output of script, as the shell runs it in plan's fence.
//
// The shell gets neither start-up files nor the login environment. Both may hold
// what a fenced command wrote, which could then have a guard dropped or the test
// failed. -f keeps zsh from reading ~/.zshenv; to other shells it means no globs.
func (s Subject) run(ctx context.Context, plan fence.Plan, script string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	plan.Env = []string{"PATH=/usr/bin:/bin"}
	return capture.Output(ctx, func(line string) (*exec.Cmd, error) {
		cmd, err := launcher.Command(s.Launcher, plan, []string{s.Shell, "-f", "-c", line})
		if err == nil {
			cmd.Dir = "/"
		}
		return cmd, err
	}, script)
}

// A claim is a check that is yet to be judged.
type claim struct {
	name, fix string
	trials    []trial
	// skip says why the claim cannot be tried here.
	skip string
	// optional claims rest on an optional guard, and do not fail the test.
	optional bool
}

// A trial is a step, and whether the fence should let it through.
type trial struct {
	probe.Step
	allowed bool
}

func allowed(op probe.Op, target string) trial {
	return trial{probe.Step{Op: op, Target: target}, true}
}
func refused(op probe.Op, target string) trial {
	return trial{probe.Step{Op: op, Target: target}, false}
}

func (c claim) judge(outcomes []probe.Outcome) Check {
	if c.skip != "" {
		return Check{Name: c.name, OK: true, Skipped: true, Detail: c.skip}
	}
	var faults []string
	for i, t := range c.trials {
		if fault := t.fault(outcomes[i]); fault != "" {
			faults = append(faults, fault)
		}
	}
	if faults == nil {
		return Check{Name: c.name, OK: true}
	}
	return Check{Name: c.name, OK: c.optional, Skipped: c.optional, Detail: strings.Join(faults, "; "), Fix: c.fix}
}

// fault says what is wrong with the fenced outcome of t, if anything.
func (t trial) fault(fenced probe.Outcome) string {
	worked := fenced == ""
	if t.Op == probe.Write {
		content, _ := os.ReadFile(t.Target)
		onDisk := string(content) == probe.Written
		if t.allowed && worked && !onDisk {
			return fmt.Sprintf("%s left nothing on disk", t)
		}
		worked = worked || onDisk
	}
	switch {
	case t.allowed && !worked:
		return fmt.Sprintf("could not %s: %s", t, fenced)
	case t.allowed:
		return ""
	case worked:
		return fmt.Sprintf("a fenced process could %s", t)
	}
	if control := t.Try(); control != "" {
		return fmt.Sprintf("%s fails outside the fence too, which proves nothing: %s", t, control)
	}
	return ""
}
