package jobs

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// Tail copies the output of the command's job with that name to w, until the job
// or ctx ends. It reports whether there is such a job; a session is not one.
func Tail(ctx context.Context, w io.Writer, stateDir, name string) (found bool, err error) {
	const earlier = 16 << 10
	snapshots, _ := loadAll(stateDir, name) // an unreadable folder holds no job
	if snapshots = slices.DeleteFunc(snapshots, func(snap *snapshot) bool { return snap.meta.Terminal }); len(snapshots) == 0 {
		return false, nil
	}
	snap := snapshots[0]
	var changes notifier
	defer changes.close()
	subscription := changes.subscribe(snap.record.Path(job.EventsFile), snap.record.Path(job.OutputFile))
	// A fenced command must not get to command the user's terminal.
	controls := regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|[^\P{Cc}\t\n\r]`)

	for offset := max(0, snap.size-earlier); ctx.Err() == nil; {
		switch {
		case offset < snap.size:
			out, err := snap.readOutput(jobctl.OutputRequest{Offset: offset, Limit: maxRead})
			if err == nil {
				_, err = w.Write(controls.ReplaceAll(out.Data, nil))
			}
			if err != nil || len(out.Data) == 0 {
				return true, err
			}
			offset = out.Offset + int64(len(out.Data))
		case snap.state.Over():
			_, err := fmt.Fprintf(w, "[paddock: exit %d]\n", snap.status())
			return true, err
		case subscription.wait(ctx, time.Hour) == nil:
			if snap, err = load(snap.record); err != nil {
				return true, errGone(name, err)
			}
		}
	}
	return true, nil
}
