package host

import (
	"context"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Commands answers the command, terminal and job methods of sdk.Call.
type Commands interface {
	Run(context.Context, sdk.Command) (sdk.Outcome, error)
	NewTerminal(context.Context, sdk.Terminal) (sdk.Pane, error)
	CheckInput(ctx context.Context, id, input string) error
	Jobs(ctx context.Context, name string) ([]sdk.Job, error)
	WaitJob(ctx context.Context, id string, revision int64, limit time.Duration) (sdk.Job, error)
	ReadOutput(context.Context, sdk.OutputRequest) (sdk.Output, error)
	JobNotes(ctx context.Context, id string) ([]string, error)
	SetBookmark(ctx context.Context, id string, bookmark []byte) error
	StopJob(ctx context.Context, id string) (sdk.Job, error)
	ForgetJob(ctx context.Context, id string) error
}

// ServeCommands lets the plugin ask c.
func (s *Services) ServeCommands(c Commands) {
	handle(s, wire.OpRun, c.Run)
	handle(s, wire.OpNewTerminal, c.NewTerminal)
	handle(s, wire.OpCheckInput, yesOrNo(func(ctx context.Context, r wire.JobData) error {
		return c.CheckInput(ctx, r.ID, string(r.Data))
	}))
	handle(s, wire.OpJobs, c.Jobs)
	handle(s, wire.OpWaitJob, func(ctx context.Context, r wire.JobWait) (sdk.Job, error) {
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
