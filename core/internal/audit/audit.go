// Package audit writes and reads the log of every call: audit.jsonl in the state folder, one JSON
// object a line, shared by any number of processes.
package audit

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/secret/mask"
)

// Version is the "v" of each record.
const Version = 1

// Limits on what a caller's text may add to a record, in bytes.
const (
	maxName    = 200
	maxSummary = 2000
	maxBlocked = 50 // entries
)

// Phase is the kind of a record.
type Phase string

// The phases.
const (
	PhaseStart    Phase = "start"
	PhaseEnd      Phase = "end"
	PhaseJob      Phase = "job"
	PhaseGit      Phase = "git"
	PhaseSelfTest Phase = "selftest"
)

// Result is how a call ended.
type Result string

// The results.
const (
	OK      Result = "ok"
	Refused Result = "refused"
	Error   Result = "error"
)

// How says where a call's work was done.
type How string

// The places.
const (
	Fenced      How = "fenced"
	Unsandboxed How = "unsandboxed"
	Core        How = "core"
)

// Start describes a call before anything has happened. Its text is masked and bounded here.
type Start struct {
	ID, Tool, Plugin, Client, Why string
	// Dir is where the call's relative paths start.
	Dir string
	// Args is as the client sent it, valid or not.
	Args json.RawMessage
}

// End describes how the call with the same ID went.
type End struct {
	ID, Tool string
	Result   Result
	// Code is a failure's code.
	Code    string
	Elapsed time.Duration
	How     How
	// Blocked lists what the fence or a rule stopped.
	Blocked []string
	// Undo is the id of the call's changes.
	Undo string
	// Exit is a command's status, if one finished.
	Exit *int
}

// Log appends records. It holds no file open, so it is cheap to make and needs no closing.
// It is safe for concurrent use.
type Log struct {
	file       appender
	digestOnly bool
	secrets    *mask.Masker
}

// Open returns the log in stateDir. The folder and the file are made by the first record.
func Open(stateDir string, cfg config.Audit, secrets *mask.Masker) *Log {
	return &Log{
		file:       appender{dir: stateDir, maxSize: int64(cfg.MaxMB) << 20, keep: cfg.Keep},
		digestOnly: cfg.Arguments == config.ArgumentsDigest,
		secrets:    secrets,
	}
}

// NewID returns an id for a call, unique across processes.
func NewID() string {
	var id [8]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// Start records a call. If it fails, the call must not run.
func (l *Log) Start(s Start) error {
	args := parseArgs(s.Args)
	record := struct {
		header
		Tool   string `json:"tool"`
		Plugin string `json:"plugin"`
		Client string `json:"client"`
		Why    string `json:"why"`
		Dir    string `json:"dir,omitempty"`
		Digest string `json:"args_sha256"`
		Args   any    `json:"args,omitempty"`
	}{
		header: newHeader(PhaseStart, s.ID),
		Tool:   l.excerpt(s.Tool, maxName),
		Plugin: s.Plugin,
		Client: l.excerpt(s.Client, maxName),
		Why:    l.excerpt(s.Why, maxSummary),
		Dir:    s.Dir,
		Digest: digest(args),
	}
	if !l.digestOnly {
		record.Args = l.redact(args)
	}
	return l.write(record)
}

// End records the outcome of a call.
func (l *Log) End(e End) error {
	blocked := []string{}
	for _, entry := range e.Blocked[:min(len(e.Blocked), maxBlocked)] {
		blocked = append(blocked, l.excerpt(entry, maxSummary))
	}
	if more := len(e.Blocked) - maxBlocked; more > 0 {
		blocked = append(blocked, fmt.Sprintf("and %d more", more))
	}
	return l.write(struct {
		header
		Tool    string   `json:"tool"`
		Result  Result   `json:"result"`
		Code    string   `json:"code"`
		MS      int64    `json:"ms"`
		How     How      `json:"how"`
		Blocked []string `json:"blocked"`
		Undo    string   `json:"undo"`
		Exit    *int     `json:"exit,omitempty"`
	}{newHeader(PhaseEnd, e.ID), l.excerpt(e.Tool, maxName), e.Result, e.Code, e.Elapsed.Milliseconds(), e.How, blocked, e.Undo, e.Exit})
}

// Job records the end of a job or session that outlived the call with that id.
func (l *Log) Job(id, name string, exit int) error {
	return l.write(struct {
		header
		Name string `json:"name"`
		Exit int    `json:"exit"`
	}{newHeader(PhaseJob, id), name, exit})
}

// Git is one use of the user's git credentials, by the job of the call with that ID.
type Git struct {
	ID, Job string
	// Use is "fetch", "push", "force push", "lfs" or "sign", and Target the remote or what was signed.
	Use, Target string
	Result      Result
}

// Git records a use before it is made.
func (l *Log) Git(g Git) error {
	return l.write(struct {
		header
		Name   string `json:"name"`
		Use    string `json:"use"`
		Target string `json:"target"`
		Result Result `json:"result"`
	}{newHeader(PhaseGit, g.ID), g.Job, g.Use, l.excerpt(g.Target, maxSummary), g.Result})
}

// SelfTest records whether the fence holds, and if not, why.
func (l *Log) SelfTest(ok bool, reason string) error {
	return l.write(struct {
		header
		OK     bool   `json:"ok"`
		Reason string `json:"reason"`
	}{newHeader(PhaseSelfTest, ""), ok, l.excerpt(reason, maxSummary)})
}

type header struct {
	V     int    `json:"v"`
	Phase Phase  `json:"phase"`
	At    string `json:"at"`
	ID    string `json:"id"`
}

func newHeader(phase Phase, id string) header {
	if id == "" {
		id = NewID()
	}
	return header{Version, phase, time.Now().UTC().Format("2006-01-02T15:04:05.000Z07:00"), id}
}

func (l *Log) write(record any) error {
	if err := l.file.append(append(encode(record), '\n')); err != nil {
		return fmt.Errorf("cannot write the audit log: %w", err)
	}
	return nil
}

// encode is json.Marshal for values that always encode, with <, > and & left readable.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
