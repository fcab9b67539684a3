package host

import (
	"context"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// Commands answers sdk.Call.Run.
type Commands interface {
	Run(context.Context, sdk.Command) (sdk.Outcome, error)
}

// ServeCommands lets the plugin ask c.
func (s *Services) ServeCommands(c Commands) { handle(s, wire.OpRun, c.Run) }

// JobControl answers the functions of package jobctl.
type JobControl interface {
	Start(context.Context, jobctl.Command) (jobctl.Outcome, error)
	NewTerminal(context.Context, jobctl.Terminal) (jobctl.Pane, error)
	CheckInput(ctx context.Context, id, input string) error
	Jobs(ctx context.Context, name string) ([]jobctl.Job, error)
	WaitJob(ctx context.Context, id string, revision int64, limit time.Duration) (jobctl.Job, error)
	ReadOutput(context.Context, jobctl.OutputRequest) (jobctl.Output, error)
	JobNotes(ctx context.Context, id string) ([]string, error)
	SetBookmark(ctx context.Context, id string, bookmark []byte) error
	StopJob(ctx context.Context, id string) (jobctl.Job, error)
	ForgetJob(ctx context.Context, id string) error
}

// ServeJobControl lets the plugin ask c.
func (s *Services) ServeJobControl(c JobControl) {
	handle(s, wire.OpStart, c.Start)
	handle(s, wire.OpNewTerminal, c.NewTerminal)
	handle(s, wire.OpCheckInput, yesOrNo(func(ctx context.Context, r wire.JobData) error {
		return c.CheckInput(ctx, r.ID, string(r.Data))
	}))
	handle(s, wire.OpJobs, c.Jobs)
	handle(s, wire.OpWaitJob, func(ctx context.Context, r wire.JobWait) (jobctl.Job, error) {
		return c.WaitJob(ctx, r.ID, r.Revision, r.Limit)
	})
	handle(s, wire.OpReadOutput, c.ReadOutput)
	handle(s, wire.OpJobNotes, c.JobNotes)
	handle(s, wire.OpSetBookmark, yesOrNo(func(ctx context.Context, r wire.JobData) error {
		return c.SetBookmark(ctx, r.ID, r.Data)
	}))
	handle(s, wire.OpStopJob, c.StopJob)
	handle(s, wire.OpForgetJob, yesOrNo(c.ForgetJob))
}
