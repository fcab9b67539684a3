// Package relay is the side of git that stays outside the fence. It holds the user's
// credentials, and does for a fenced git the few things that need them or that the fence
// cannot vet: reach a remote, sign a commit, and write a file that git obeys.
//
// Each connection from a stand-in gets a process of its own. All that comes over it is
// hostile. It may name a remote and choose among the user's own settings, but no program,
// option or variable is taken from it, and no git runs here in a repository.
package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/printable"
	"github.com/paddock-mcp/paddock/core/internal/secret/mask"
)

// A relay serves one connection of one job.
type relay struct {
	job.Git
	plan *fence.Plan
	// paths are the rules for any command: where this one may not write, the next may.
	paths  *policy.Paths
	record job.Record
	meta   job.Meta
	events *job.Log

	conn *wire.Conn
	// proofs are all that a stand-in sends after its request. asking is held for each.
	proofs chan wire.Proof
	asking sync.Mutex
}

// Main is the body of a process that [launcher.ServeGit] has started.
func Main(record job.Record) error {
	var confinement job.Confinement
	if err := json.NewDecoder(os.Stdin).Decode(&confinement); err != nil {
		return err
	}
	conn, request, files, err := wire.Receive(os.NewFile(3, "connection"))
	if err != nil {
		return err
	}
	r := &relay{Git: *confinement.Git, plan: confinement.Plan, record: record, conn: conn, proofs: make(chan wire.Proof, 1)}
	spec := r.plan.Paths
	spec.Reach = policy.Reach{}
	r.paths = policy.Compile(spec)

	// Whatever is under way ends when the stand-in does.
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		for {
			var proof wire.Proof
			if conn.Decode(&proof) != nil {
				return
			}
			select {
			case r.proofs <- proof:
			default: // more than was asked for
				return
			}
		}
	}()
	reply, err := r.serve(ctx, request, files)
	if err != nil {
		reply.Error = printable.Line(err.Error())
	}
	return conn.Encode(reply)
}

func (r *relay) serve(ctx context.Context, request wire.Request, files []*os.File) (none wire.Reply, err error) {
	if r.meta, err = r.record.Meta(); err != nil {
		return none, err
	}
	if r.events, err = r.record.OpenLog(); err != nil {
		return none, err
	}
	if len(request.Changes) > 0 {
		return none, r.change(request.Changes)
	}
	if len(request.Refused) > 0 {
		return r.noteRefused(request.Refused), nil
	}
	u, err := r.user()
	switch {
	case err != nil:
		return none, err
	case request.SSH != nil && len(files) == 3:
		return r.serveSSH(ctx, u, *request.SSH, files[0], files[1], files[2])
	case request.Web:
		return none, r.serveWeb(ctx, u)
	case request.Sign != nil:
		return r.sign(ctx, u, *request.Sign)
	}
	return none, errors.New("the request asks for nothing")
}

// log records a use of the user's credentials. If that fails, they must not be used.
func (r *relay) log(use, target string, result audit.Result) error {
	log := audit.Open(r.StateDir, config.Audit{MaxMB: r.LogMaxMB, Keep: r.LogKeep}, mask.New(r.plan.Home))
	return log.Git(audit.Git{ID: r.meta.Call, Job: r.meta.Name, Use: use, Target: target, Result: result})
}

// denied tells the job's record of a refusal, and returns it as an error.
func (r *relay) denied(d fence.Denial) error {
	_ = r.events.Add(job.Event{Kind: job.Denied, Denial: &d}) // the refusal stands, explained or not
	return errors.New("blocked " + d.String())
}

// note adds a line to the header of the next reply about the job.
func (r *relay) note(format string, args ...any) {
	_ = r.events.Add(job.Event{Kind: job.Noted, Note: printable.Line(fmt.Sprintf(format, args...))}) // git's own message remains
}
