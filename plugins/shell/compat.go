package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/display"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// The tools in this file serve prompts and scripts that were written for other
// shell servers. Their results keep those servers' shapes, and hold the output
// as it was printed.

// remarks are the notes of run's header, which those shapes have no place for.
type remarks struct {
	Notes header `json:"notes,omitempty"`
}

type shellRunArgs struct {
	Command string  `json:"command" jsonschema:"The command line"`
	Cwd     string  `json:"cwd,omitempty" jsonschema:"Folder to run in"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"Seconds until it is killed"`
}

type shellRunResult struct {
	OK          bool    `json:"ok"`
	ExitCode    *int    `json:"exit_code"`
	Stdout      string  `json:"stdout"`
	Stderr      string  `json:"stderr"`
	Cwd         string  `json:"cwd"`
	Command     string  `json:"command"`
	Truncated   bool    `json:"truncated"`
	DurationSec float64 `json:"duration_sec"`
	Error       string  `json:"error,omitempty"`
	remarks
}

func shellRun(ctx context.Context, c *sdk.Call, in shellRunArgs) (sdk.Result, error) {
	timeout := clamp(c, in.Timeout, c.Limits().CommandTimeout)
	done, err := runToEnd(ctx, c, sdk.Command{Line: in.Command, Dir: in.Cwd, Timeout: timeout, SplitStderr: true})
	if err != nil {
		return rejection(in.Command, err)
	}
	result := shellRunResult{
		OK: done.Exit != nil && *done.Exit == 0, ExitCode: done.Exit, Stdout: done.stdout, Stderr: done.stderr,
		Cwd: done.Dir, Command: in.Command, Truncated: done.truncated, DurationSec: math.Round(done.Elapsed.Seconds()*1000) / 1000,
		remarks: done.remarks,
	}
	if done.timedOut() {
		result.Error = "timed out after " + inSeconds(timeout) + "s"
	}
	return sdk.ResultOf(result)
}

type runCommandArgs struct {
	Command   string  `json:"command" jsonschema:"The command line"`
	Cwd       string  `json:"cwd,omitempty" jsonschema:"Folder to run in"`
	TimeoutMs float64 `json:"timeoutMs,omitempty" jsonschema:"Milliseconds until it is killed"`
}

type runCommandResult struct {
	Command  string `json:"command"`
	ExitCode *int   `json:"exitCode"`
	TimedOut bool   `json:"timedOut"`
	Output   string `json:"output"`
	remarks
}

func runCommand(ctx context.Context, c *sdk.Call, in runCommandArgs) (sdk.Result, error) {
	timeout := clamp(c, in.TimeoutMs/1000, c.Limits().CommandTimeout)
	done, err := runToEnd(ctx, c, sdk.Command{Line: in.Command, Dir: in.Cwd, Timeout: timeout})
	if err != nil {
		return rejection(in.Command, err)
	}
	return sdk.ResultOf(runCommandResult{Command: in.Command, ExitCode: done.Exit, TimedOut: done.timedOut(), Output: done.stdout, remarks: done.remarks})
}

type executeCommandArgs struct {
	Command string   `json:"command" jsonschema:"The program's name or path"`
	Args    []string `json:"args,omitempty" jsonschema:"Its arguments"`
	Cwd     string   `json:"cwd,omitempty" jsonschema:"Folder to run in"`
	Stdin   string   `json:"stdin,omitempty" jsonschema:"Text for its input"`
}

type executeCommandResult struct {
	Stdout     string `json:"stdout"`
	Stderr     string `json:"stderr"`
	ExitCode   *int   `json:"exitCode"`
	TimedOut   bool   `json:"timedOut"`
	Truncated  bool   `json:"truncated"`
	DurationMs int64  `json:"durationMs"`
	remarks
}

func executeCommand(ctx context.Context, c *sdk.Call, in executeCommandArgs) (sdk.Result, error) {
	done, err := runToEnd(ctx, c, sdk.Command{
		Argv: append([]string{in.Command}, in.Args...), Dir: in.Cwd, Stdin: in.Stdin,
		Timeout: c.Limits().CommandTimeout, SplitStderr: true,
	})
	if err != nil {
		return rejection(in.Command, err)
	}
	return sdk.ResultOf(executeCommandResult{
		Stdout: done.stdout, Stderr: done.stderr, ExitCode: done.Exit,
		TimedOut: done.timedOut(), Truncated: done.truncated, DurationMs: done.Elapsed.Milliseconds(), remarks: done.remarks,
	})
}

// rejection gives a refusal as JSON. Other failures keep their usual form.
func rejection(command string, err error) (sdk.Result, error) {
	if !errors.Is(err, sdk.Refused) {
		return sdk.Result{}, err
	}
	result, err := sdk.ResultOf(struct {
		OK      bool   `json:"ok"`
		Error   string `json:"error"`
		Command string `json:"command"`
	}{false, "rejected by policy: " + err.Error(), command})
	result.Failure = sdk.Refused
	return result, err
}

// finished is a command that has run to its end.
type finished struct {
	jobctl.Job
	remarks
	stdout, stderr string
	truncated      bool
}

func (f finished) timedOut() bool { return f.TimedOut && f.Exit == nil }

func runToEnd(ctx context.Context, c *sdk.Call, cmd sdk.Command) (finished, error) {
	outcome, err := runCounting(ctx, c, jobctl.Command{Command: cmd})
	if err != nil {
		return finished{}, err
	}
	done := finished{Job: outcome.Job, remarks: remarks{outcome.Notes}}
	done.Notes.noteWhatRemains(done.Job, c.Limits().Patient)
	// Both streams and the command must fit in the reply, where they are escaped
	// a second time. That at most doubles them.
	share := max(1000, (mostBytes/2-jsonSize(cmd.Line))/2)
	limit := min(c.Limits().MaxOutputChars, share)
	tail := func(raw []byte, size int64, stderr bool) (string, error) {
		from := int64(0)
		if !outcome.Whole {
			from = max(0, size-int64(utf8.UTFMax*(limit+1)))
			out, err := jobctl.ReadOutput(ctx, c, jobctl.OutputRequest{ID: done.ID, Stderr: stderr, Offset: from, Limit: int(size - from)})
			if err != nil {
				return "", err
			}
			raw = out.Data
		}
		text := strings.ToValidUTF8(string(raw), "\uFFFD")
		kept := display.Last(text, limit)
		for n := limit * 3 / 4; jsonSize(kept) > share; n = n * 3 / 4 {
			kept = display.Last(text, n)
		}
		if from > 0 || len(kept) < len(text) {
			done.truncated = true
			return fmt.Sprintf("...[truncated, kept last %d chars]\n%s", utf8.RuneCountInString(kept), kept), nil
		}
		return text, nil
	}
	if done.stdout, err = tail(outcome.Output, done.Size, false); err == nil {
		done.stderr, err = tail(outcome.Stderr, done.StderrSize, true)
	}
	return done, err
}
