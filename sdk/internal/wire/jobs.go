package wire

import "time"

// What an unsandboxed plugin may ask of the core about jobs and terminals.
const (
	OpStart       = "command.run"    // jobctl.Command -> jobctl.Outcome
	OpNewTerminal = "terminal.new"   // jobctl.Terminal -> jobctl.Pane
	OpCheckInput  = "terminal.input" // JobData -> Nothing
	OpJobs        = "job.list"       // a name -> []jobctl.Job
	OpWaitJob     = "job.wait"       // JobWait -> jobctl.Job
	OpReadOutput  = "job.output"     // jobctl.OutputRequest -> jobctl.Output
	OpJobNotes    = "job.notes"      // an id -> lines
	OpSetBookmark = "job.bookmark"   // JobData -> Nothing
	OpStopJob     = "job.stop"       // an id -> jobctl.Job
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
