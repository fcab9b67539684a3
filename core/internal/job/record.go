// Package job is the on-disk record of a command or a terminal session: a
// folder that the core creates, the launcher fills, and any server may read.
//
//	job.json      what it is: [Meta]
//	launch.json   how to start it: [Launch]; the launcher removes it
//	events.jsonl  what has happened to it, one [Event] a line
//	output        what it printed: a [Spool]
//	stderr        its standard error, when that is kept apart
//	control       a FIFO that the launcher holds open for as long as it lives
//	ledger.json   what servers have told of it: [Ledger]
//
// No fenced process can reach the folder, so all of it can be trusted.
package job

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/journal"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

// Version is the record's format.
const Version = 1

// The files of a record.
const (
	metaFile    = "job.json"
	launchFile  = "launch.json"
	controlFile = "control"
	ledgerFile  = "ledger.json"
	EventsFile  = "events.jsonl"
	OutputFile  = "output"
	StderrFile  = "stderr"
)

// Meta describes a job. It never changes.
type Meta struct {
	Version  int       `json:"v"`
	Name     string    `json:"name"`
	Terminal bool      `json:"terminal,omitempty"` // a session, which outlives the server
	Call     string    `json:"call"`               // the audit id of the call that started it
	Tool     string    `json:"tool"`
	Command  string    `json:"command,omitempty"` // its first line, masked
	Why      string    `json:"why,omitempty"`     // masked
	Dir      string    `json:"dir"`
	Created  time.Time `json:"created"`
	Deadline time.Time `json:"deadline,omitzero"`

	// Fence is the fingerprint of the settings that confine it. Without one,
	// Unsandboxed gives the reason.
	Fence       string `json:"fence,omitempty"`
	Unsandboxed string `json:"unsandboxed,omitempty"`

	// Checkpoint names its checkpoint in the undo store, if it has one. Reach is
	// what that lets a fenced job change.
	Checkpoint string       `json:"checkpoint,omitempty"`
	Reach      policy.Reach `json:"reach,omitzero"`
}

// Launch is what the launcher needs to start a job. It may hold secrets, so it
// stays on disk only until the launcher has read it.
type Launch struct {
	Version int `json:"v,omitempty"`
	Confinement
	// Command is empty for a launcher that is started ahead of its command, and
	// reads that from its input.
	Command
}

// Confinement is the part of a [Launch] that many commands share, and that a
// launcher can act on before it has one.
type Confinement struct {
	// Plan is the fence. Without one the job runs unconfined.
	Plan *fence.Plan `json:"plan,omitempty"`
	// Undo, if set, has the changes that the fence sees saved for undo.
	Undo journal.Settings `json:"undo,omitzero"`
	// Git, if set, gives the job a relay for git.
	Git *Git `json:"git,omitempty"`
}

// Command is what a job runs, and how.
type Command struct {
	Argv  []string `json:"argv,omitempty"`
	Dir   string   `json:"dir,omitempty"`
	Stdin string   `json:"stdin,omitempty"`
	// Env is the environment of a job that has no plan.
	Env []string `json:"env,omitempty"`
	// Label names the job's changes in undo's history.
	Label record.Label `json:"label,omitzero"`

	Timeout     time.Duration `json:"timeout_ns,omitempty"`
	SplitStderr bool          `json:"split_stderr,omitempty"`

	// Terminal gives the job a terminal, and Shell then runs on it after Argv.
	// Either of Argv and Shell may be empty.
	Terminal bool     `json:"terminal,omitempty"`
	Shell    []string `json:"shell,omitempty"`

	// Follow is the pid of a terminal's program that someone else started.
	// Nothing is run: Stdin, and then the launcher's own input, is its output.
	Follow int `json:"follow,omitempty"`
}

// A Record is the path of one job's folder.
type Record string

// ID is the job's name, a dot and a random part. Names are used again; ids never.
func (r Record) ID() string { return filepath.Base(string(r)) }

// Name is the job's [Meta.Name].
func (r Record) Name() string {
	name, _, _ := strings.Cut(r.ID(), ".")
	return name
}

// Path locates one of the record's files.
func (r Record) Path(file string) string { return filepath.Join(string(r), file) }

// Create makes the folder of a record in root, for a launcher to start on. With
// no name given, the job gets one of the form run-XXXX.
func Create(root, name string, launch Launch) (Record, error) {
	r, err := makeFolder(root, name)
	if err != nil {
		return "", err
	}
	launch.Version = Version
	err = errors.Join(
		writeJSON(r.Path(launchFile), launch),
		os.WriteFile(r.Path(EventsFile), nil, 0o600),
		os.WriteFile(r.Path(OutputFile), nil, 0o600),
		unix.Mkfifo(r.Path(controlFile), 0o600),
	)
	if err != nil {
		return "", errors.Join(err, r.Remove())
	}
	return r, nil
}

// Describe fills in meta's version and name, and stores it. Until then the folder
// holds no job that a server could find.
func (r Record) Describe(meta *Meta) error {
	meta.Version, meta.Name = Version, r.Name()
	return writeJSON(r.Path(metaFile), meta)
}

func makeFolder(root, name string) (Record, error) {
	others, err := List(root)
	if err == nil && len(others) == 0 {
		err = os.MkdirAll(root, 0o700)
	}
	if err != nil {
		return "", err
	}
	for taken := name == ""; taken; {
		name = "run-" + randomHex(2)
		taken = slices.ContainsFunc(others, func(r Record) bool { return r.Name() == name })
	}
	dir := filepath.Join(root, name+"."+randomHex(6))
	return Record(dir), os.Mkdir(dir, 0o700)
}

func randomHex(bytes int) string {
	random := make([]byte, bytes)
	rand.Read(random)
	return hex.EncodeToString(random)
}

// List gives the records in the folder root, which may be missing.
func List(root string) ([]Record, error) {
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var records []Record
	for _, entry := range entries {
		if entry.IsDir() {
			records = append(records, Record(filepath.Join(root, entry.Name())))
		}
	}
	return records, nil
}

// ErrNewer marks a record that a later release wrote.
var ErrNewer = errors.New("the job's record was written by a newer Paddock")

// Meta reads what the job is.
func (r Record) Meta() (Meta, error) {
	var meta Meta
	err := readJSON(r.Path(metaFile), &meta)
	if meta.Version > Version {
		err = ErrNewer
	}
	return meta, err
}

// Launch reads how to start the job.
func (r Record) Launch() (*Launch, error) {
	var launch Launch
	if err := readJSON(r.Path(launchFile), &launch); err != nil {
		return nil, err
	}
	if launch.Version != Version {
		return nil, fmt.Errorf("the job has version %d, but this launcher reads version %d", launch.Version, Version)
	}
	return &launch, nil
}

// Claim removes the [Launch]. Only one launcher can succeed, so a job never
// runs twice.
func (r Record) Claim() error { return os.Remove(r.Path(launchFile)) }

// Remove deletes the record. To its readers it goes all at once.
func (r Record) Remove() error {
	_ = os.Remove(r.Path(metaFile)) // RemoveAll reports what matters
	return os.RemoveAll(string(r))
}

func writeJSON(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return nil
}
