package feed

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	// maxCalls is how many of the latest calls are kept.
	maxCalls = 25_000
	// maxSubject is in characters.
	maxSubject = 2000
)

// An Outcome is how a call ended, in a person's terms.
type Outcome string

// The outcomes.
const (
	Running Outcome = "running"
	Done    Outcome = "done"
	// Failed is also a command that ended with a status other than 0.
	Failed  Outcome = "failed"
	Refused Outcome = "refused"
	// Asked is a call that did not run, because it needed a person's yes.
	Asked Outcome = "asked"
	// Job is a command that was still running when its call ended.
	Job Outcome = "job"
	// Stopped is a job or session that a signal ended.
	Stopped Outcome = "stopped"
	// Unknown is a call whose end was never logged, as when its server was killed.
	Unknown Outcome = "unknown"
)

// A Call is what the log says of one call. Its text is masked, and not to be trusted.
type Call struct {
	Tool   string `json:"tool"`
	Client string `json:"client"`
	Why    string `json:"why,omitempty"`
	// Subject is the command, or the paths. Arguments has the rest too.
	Subject   string   `json:"subject,omitempty"`
	Arguments string   `json:"arguments,omitempty"`
	Outcome   Outcome  `json:"outcome"`
	Code      string   `json:"code,omitempty"`
	Exit      *int     `json:"exit,omitempty"`
	MS        int64    `json:"ms"`
	Blocked   []string `json:"blocked,omitempty"`
	// Git lists its uses of the user's git credentials, each once.
	Git []string `json:"git,omitempty"`
	// Unfenced marks a command that ran outside the fence.
	Unfenced bool `json:"unfenced,omitempty"`

	id, key, undoID string
	at              time.Time
	// paths are what the arguments name, and folders those known to be folders. They are absolute.
	paths, folders []string
	terminal       bool // the tool is one for commands
	jobEnded       bool
}

func (c *Call) troubled() bool {
	return len(c.Blocked) > 0 || c.Outcome == Failed || c.Outcome == Refused || c.Outcome == Unknown
}

// calls follows the log.
type calls struct {
	cfg    *config.Config
	home   string
	reader *audit.Reader
	list   []*Call // oldest first
	byID   map[string]*Call
}

func newCalls(cfg *config.Config) calls {
	return calls{cfg: cfg, home: policy.Real(cfg.Home), byID: map[string]*Call{}}
}

func (cs *calls) catchUp(now time.Time) error {
	if cs.reader == nil {
		records, reader, err := audit.Tail(cs.cfg.StateDir, 2*maxCalls)
		if err != nil {
			return err
		}
		cs.reader = reader
		for _, r := range records {
			cs.add(r)
		}
	}
	err := cs.reader.Read(cs.add)
	extra := max(len(cs.list)-maxCalls, 0)
	for _, call := range cs.list[:extra] {
		delete(cs.byID, call.id)
	}
	cs.list = slices.Delete(cs.list, 0, extra)

	longest := cs.cfg.WaitMax() + time.Duration(cs.cfg.Commands.TimeoutMaxSec)*time.Second + time.Minute
	for _, call := range cs.list {
		if (call.Outcome == Running || call.Outcome == Job) && now.Sub(call.at) > longest {
			call.Outcome = Unknown
		}
	}
	return err
}

func (cs *calls) add(r audit.Record) {
	switch call := cs.byID[r.ID]; {
	case r.Phase == audit.PhaseStart:
		cs.start(r)
	case call == nil:
	case r.Phase == audit.PhaseEnd:
		call.end(r)
	case r.Phase == audit.PhaseJob:
		call.endJob(r)
	case r.Phase == audit.PhaseGit && r.Result == audit.OK && !slices.Contains(call.Git, r.Use+" "+r.Target):
		call.Git = append(slices.Clip(call.Git), r.Use+" "+r.Target)
	}
}

// arguments are those that say what a call is about. One of another type is left empty.
type arguments struct {
	Command, Query, Pattern, Target, Name, Text string
	Path, From, To, Output, Cwd                 string
	Args, Paths, Read, Write, Env, Connect      []string
	Files                                       []struct{ Path string }
	DryRun                                      bool `json:"dry_run"`
}

func (cs *calls) start(r audit.Record) {
	var args arguments
	_ = json.Unmarshal(r.Args, &args) // a call is logged however wrong it is
	if r.Client == PageClient && (r.Tool == "history" || args.DryRun) {
		return // the person was only looking
	}
	call := &Call{
		Tool: r.Tool, Client: r.Client, Why: r.Why, Arguments: shorten(r.Arguments()), Outcome: Running,
		id: r.ID, key: keyOf(r.At, r.ID), at: r.At, terminal: config.FindBuiltin(r.Plugin).Terminal,
	}
	named := slices.Concat([]string{args.Path, args.From, args.To, args.Output}, args.Paths, args.Read, args.Write)
	for _, file := range args.Files {
		named = append(named, file.Path)
	}
	named = slices.DeleteFunc(named, func(path string) bool { return path == "" })

	dir := cmp.Or(r.Dir, cs.cfg.DefaultCwd)
	for _, path := range named {
		path = cs.absolute(path, dir)
		call.paths, call.folders = append(call.paths, path), append(call.folders, filepath.Dir(path))
	}
	if args.Cwd != "" || args.Command != "" {
		cwd := cs.absolute(args.Cwd, dir)
		call.paths, call.folders = append(call.paths, cwd), append(call.folders, cwd)
	}
	about := slices.Concat([]string{args.Command}, args.Args, []string{args.Text, args.Query, args.Pattern, args.Target}, named, args.Env, args.Connect)
	call.Subject = shorten(cmp.Or(strings.Join(slices.DeleteFunc(about, func(s string) bool { return s == "" }), "  "), args.Name))
	cs.list, cs.byID[r.ID] = append(cs.list, call), call
}

// absolute spells a path as undo does, as far as that can be told without the disk.
func (cs *calls) absolute(path, dir string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(cs.home, path[1:])
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if policy.Within(path, cs.cfg.Home) {
		return filepath.Join(cs.home, path[len(cs.cfg.Home):])
	}
	return filepath.Clean(path)
}

func (c *Call) end(r audit.Record) {
	c.Code, c.MS, c.Blocked, c.undoID = r.Code, r.MS, r.Blocked, r.Undo
	c.Unfenced = c.terminal && r.How == audit.Unsandboxed && r.Result != audit.Refused
	switch {
	case r.Code == string(sdk.ApprovalRequired) || r.Code == string(sdk.ConfirmationRequired):
		c.Outcome = Asked
	case r.Result == audit.Refused:
		c.Outcome = Refused
	case r.Result != audit.OK:
		c.Outcome = Failed
	case c.jobEnded:
	case r.Exit == nil && c.Tool == "run":
		c.Outcome = Job
	default:
		c.exited(r.Exit)
	}
}

// endJob may come before end.
func (c *Call) endJob(r audit.Record) {
	const bySignal = 128
	c.jobEnded = true
	if c.exited(r.Exit); r.Exit != nil && *r.Exit > bySignal {
		c.Outcome = Stopped
	}
}

func (c *Call) exited(status *int) {
	if c.Exit, c.Outcome = status, Done; status != nil && *status != 0 {
		c.Outcome = Failed
	}
}

func shorten(text string) string {
	if len(text) <= maxSubject {
		return text
	}
	if runes := []rune(text); len(runes) > maxSubject {
		return string(runes[:maxSubject]) + "…"
	}
	return text
}
