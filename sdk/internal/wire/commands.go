package wire

import "time"

// What an unsandboxed plugin may ask of the core about commands.
const (
	OpRun         = "command.run"    // sdk.Command -> sdk.Outcome
	OpNewTerminal = "terminal.new"   // sdk.Terminal -> sdk.Pane
	OpCheckInput  = "terminal.input" // JobData -> Nothing
	OpJobs        = "job.list"       // a name -> []sdk.Job
	OpWaitJob     = "job.wait"       // JobWait -> sdk.Job
	OpReadOutput  = "job.output"     // sdk.OutputRequest -> sdk.Output
	OpJobNotes    = "job.notes"      // an id -> lines
	OpSetBookmark = "job.bookmark"   // JobData -> Nothing
	OpStopJob     = "job.stop"       // an id -> sdk.Job
	OpForgetJob   = "job.forget"     // an id -> Nothing
)

// JobData is some bytes meant for one job.
type JobData struct {
	ID   string `json:"id"`
	Data []byte `json:"data"`
}

// JobWait asks for a job once it has passed a revision, or after a time.
type JobWait struct {
	ID       string        `json:"id"`
	Revision int64         `json:"revision"`
	Limit    time.Duration `json:"limit_ns"`
}
