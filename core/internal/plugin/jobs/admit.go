package jobs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
	"github.com/paddock-mcp/paddock/core/internal/policy/near"
	"github.com/paddock-mcp/paddock/core/internal/printable"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/sdk"
)

// maxCommand bounds a line, or a program's arguments together. Linux takes
// 128 KB in one argument.
const maxCommand = 100 << 10

// A command has passed the rules, and has yet to get a record and start.
type command struct {
	meta     job.Meta
	launch   job.Launch
	launcher []string
	recorder recorder
	text     string   // as a person would write it
	notes    []string // for the first reply about it
}

// admit judges a command, and decides how it is to run. A terminal may have no command.
func (s *Service) admit(ctx context.Context, cmd sdk.Command, terminal bool) (*command, error) {
	if err := checkText(cmd, terminal); err != nil {
		return nil, err
	}
	unsandboxed, err := s.whyUnsandboxed()
	if err != nil {
		return nil, err
	}
	dir, notes, err := s.folder(cmd.Dir)
	if err != nil {
		return nil, err
	}

	if len(cmd.Argv) > 0 && strings.HasPrefix(cmd.Argv[0], "~/") { // no shell will expand it
		cmd.Argv = slices.Concat([]string{s.call.Abs(cmd.Argv[0])}, cmd.Argv[1:])
	}

	c := &command{
		meta:     job.Meta{Terminal: terminal, Call: s.call.ID, Tool: s.call.Tool, Why: s.call.Audit.Mask(s.call.Why), Dir: dir, Unsandboxed: unsandboxed},
		launch:   job.Launch{Command: job.Command{Argv: cmd.Argv, Dir: dir, Stdin: cmd.Stdin, SplitStderr: cmd.SplitStderr, Terminal: terminal}},
		launcher: s.launcherArgs(), recorder: s.recorder(), notes: notes,
	}
	rules := s.scope.Rules().WithStdin(cmd.Stdin)
	targets := func() (none cmdrules.Targets) { return none }
	switch {
	case len(cmd.Argv) > 0:
		c.text, targets = strings.Join(cmd.Argv, " "), func() cmdrules.Targets { return rules.TargetsArgv(cmd.Argv, dir) }
		s.call.LearnSecretsNear(rules.PlacesArgv(cmd.Argv, dir)...)
		err = s.enforce(ctx, rules.JudgeArgv(cmd.Argv, dir))
	case cmd.Line != "":
		c.text, targets = cmd.Line, func() cmdrules.Targets { return rules.Targets(cmd.Line, dir) }
		s.call.LearnSecretsNear(rules.Places(cmd.Line, dir)...)
		err = s.enforce(ctx, rules.Judge(cmd.Line, dir))
	default:
		err = s.call.Approve(ctx)
	}
	if err != nil {
		return nil, err
	}
	c.text = s.call.Audit.Mask(c.text)
	c.meta.Command = summary(c.text)
	targets = sync.OnceValue(targets)
	if s.needsCheckpoint(c.meta) {
		if err := s.checkpoint(ctx, c, targets(), cmd.WillChange); err != nil {
			return nil, err
		}
	}
	if !platform.Current().Fence.SeesChanges && unsandboxed == "" {
		c.meta.Reach.New, c.meta.Reach.Deleted = s.scope.Commands.WholeProjects(targets().Named, targets().Removed)
	}
	definitions := s.confine(ctx, c)
	if cmd.Line != "" {
		called := rules.Calls(cmd.Line)
		code := definitions.Code(called)
		if !terminal {
			code = append(login.EditorGuards(called), code...)
		}
		c.launch.Argv = forLine(s.call.Config.Commands.Shell, cmd.Line, code)
	}
	return c, nil
}

func checkText(cmd sdk.Command, mayBeEmpty bool) error {
	text := cmd.Line + strings.Join(cmd.Argv, " ")
	switch {
	case cmd.Line != "" && len(cmd.Argv) > 0:
		return sdk.Errorf(sdk.InvalidArgument, "a command is a line or a program with arguments, not both")
	case strings.TrimSpace(text) == "" && !mayBeEmpty, len(cmd.Argv) > 0 && cmd.Argv[0] == "":
		return sdk.Errorf(sdk.InvalidArgument, "command is empty")
	case len(text) > maxCommand:
		return sdk.Errorf(sdk.TooLarge, "command has %d bytes, and the most is 100 KB", len(text)).
			WithHint("write it to a script with write_file and run that, or pass data as stdin")
	case strings.Contains(text, "\x00"):
		return sdk.Errorf(sdk.InvalidArgument, "command holds a NUL character, which no program can be given").
			WithHint(`write it as printf '\0', or pass the data as stdin`)
	}
	return nil
}

// whyUnsandboxed is empty for a command that will be fenced.
func (s *Service) whyUnsandboxed() (string, error) {
	switch {
	case !s.scope.Proof.OK && (s.call.Config.Fence.OnFail != config.OnFailUnsandboxed || s.readOnly):
		return "", dispatch.Refusal(`on_fail = "refuse"`, "no command runs, because the fence is not working: %s", s.scope.Proof.Reason).
			WithHint("the user can run `paddock doctor`, which gives the cause and the fix")
	case s.call.Outside:
		return "outside_sandbox: " + summary(strings.Join(strings.Fields(s.call.Audit.Mask(s.call.Why)), " ")), nil
	case !s.scope.Proof.OK:
		return `the fence is not working, and on_fail = "unsandboxed"`, nil
	}
	return "", nil
}

// folder checks where a command is to run, and gives its absolute path, with a
// note if that is a near name.
func (s *Service) folder(name string) (dir string, notes []string, err error) {
	asked := s.call.Abs(name)
	dir = near.Existing(asked)
	resolved, err := policy.Resolve(dir)
	if err != nil {
		return "", nil, sdk.Errorf(sdk.AsError(err).Code, "cwd %s: %v", asked, err)
	}
	if refusal := s.scope.Commands.Check(policy.Read, resolved); refusal != nil {
		s.call.NoteBlocked(refusal.Error())
		return "", nil, dispatch.Refusal(refusal.Rule.String(), "no command runs in %s", resolved).WithHint("choose another cwd; %s", s.scope.Advisor().ForTool(fence.DenialOf(refusal)))
	}
	if dir != asked {
		notes = []string{printable.Line(near.Note(asked, dir))}
	}
	if dir != filepath.Clean(dir) {
		dir = resolved // it holds ".."
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, unix.ENOTDIR):
		return "", nil, sdk.Errorf(sdk.NotFound, "cwd %s does not exist", dir).WithHint("make it with mkdir, or choose another")
	case err != nil:
		return "", nil, err
	case !info.IsDir():
		return "", nil, sdk.Errorf(sdk.InvalidArgument, "cwd %s is not a folder", dir).WithHint("give the folder that holds it")
	}
	if err := unix.Access(dir, unix.X_OK); err != nil {
		return "", nil, &fs.PathError{Op: "entering cwd", Path: dir, Err: err}
	}
	return dir, notes, nil
}

// enforce carries out the command rules' verdict, and gets what approval the call needs.
func (s *Service) enforce(ctx context.Context, v cmdrules.Verdict) error {
	switch v.Decision {
	case cmdrules.Allow:
		return s.call.Approve(ctx)
	case cmdrules.Ask:
		return s.call.Approve(ctx, v.String())
	default:
		s.call.NoteBlocked(v.String())
		refusal := dispatch.Refusal(v.Rule, "%s", v.Reason)
		if refusal.Hint = v.Hint; v.Denied != nil {
			refusal.Hint = s.scope.Advisor().ForTool(fence.DenialOf(v.Denied))
		}
		return refusal
	}
}

// confine gives a command its fence and its environment, and returns the
// definitions that go with that.
func (s *Service) confine(ctx context.Context, c *command) login.Definitions {
	environment := func(env login.Env) login.Env {
		if c.meta.Terminal {
			return env
		}
		return env.WithoutEditor()
	}
	if c.meta.Unsandboxed != "" {
		// The scope's were captured inside the fence, and must not steer anything outside.
		state := login.Unfenced(ctx, s.call.Config.Commands.Shell, s.call.Config.Home)
		c.launch.Env = environment(state.Env)
		return state.Definitions
	}
	plan := s.planFor(c.meta)
	plan.Env = environment(plan.Env)
	c.launch.Plan, c.launch.Git, c.meta.Fence = &plan, s.scope.Git, s.scope.Fingerprint
	if platform.Current().Fence.SeesChanges {
		c.launch.Undo = c.recorder.undo.Settings(undo.Meta{Tool: c.meta.Tool, Summary: c.meta.Command, Why: c.meta.Why})
		c.launch.Label, c.launch.Undo.Label = c.launch.Undo.Label, record.Label{}
	}
	return s.scope.Definitions
}

// launcherArgs gives the launcher's program, and any words that precede its mode.
func (s *Service) launcherArgs() []string {
	if self, err := os.Executable(); err == nil && !s.scope.Proof.OK {
		return []string{self, spareLauncher}
	}
	return []string{s.scope.Launcher}
}

// register describes the command in its record, which is the last step before it starts.
func (s *Service) register(ctx context.Context, c *command, record job.Record) error {
	c.meta.Created = time.Now()
	if c.launch.Timeout > 0 {
		c.meta.Deadline = c.meta.Created.Add(c.launch.Timeout)
	}
	if err := record.Describe(&c.meta); err != nil {
		return errNoRecord(err)
	}
	s.runner.schedulePruning(c.recorder, c.meta.Terminal)
	if c.launch.Follow == 0 {
		s.announce(c.meta, c.text)
	}
	return ctx.Err()
}

func errNoRecord(err error) error {
	return sdk.Errorf(sdk.Unavailable, "nothing ran, because the job's record cannot be made: %v", err).
		WithHint("the user can free some space, or mend the state folder")
}

// announce tells the audit record and the log, which clients keep, that a job is
// given a command. The text must be masked.
func (s *Service) announce(meta job.Meta, text string) {
	const most = 2000
	s.call.NoteHow(how(meta.Unsandboxed))
	text = strings.ToValidUTF8(text[:min(len(text), most)], "")
	s.runner.log.Info(s.call.Tool, "job", meta.Name, "how", how(meta.Unsandboxed), "command", strings.ReplaceAll(text, "\n", " ⏎ "))
}

// how gives the audit log's word for a job with this reason to be unsandboxed, or none.
func how(unsandboxed string) audit.How {
	if unsandboxed != "" {
		return audit.Unsandboxed
	}
	return audit.Fenced
}

// summary is the first line of text, cut to 200 characters.
func summary(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	runes := []rune(line[:min(len(line), 1000)])
	return string(runes[:min(len(runes), 200)])
}
