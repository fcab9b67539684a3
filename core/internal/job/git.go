package job

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// GitRelayMode is the argument with which paddock serves one connection to a job's relay for git.
	GitRelayMode = "__git"
	// GitSocketVariable tells a job where that relay listens.
	GitSocketVariable = "PADDOCK_GIT"

	gitSocketPrefix = "git."
)

// Git is what a job's relay for git needs, besides the job's plan. No fenced process had a
// hand in it, but for the few variables that scope names.
type Git struct {
	// Program is paddock, and Env the environment that it and the user's helpers get.
	Program string   `json:"program"`
	Env     []string `json:"env"`
	// SocketRoot holds the job's socket, which only the job may reach.
	SocketRoot string `json:"socket_root"`
	// Credentials says that the user's may be used.
	Credentials bool `json:"credentials,omitempty"`

	StateDir string `json:"state_dir"`
	LogMaxMB int    `json:"log_max_mb"`
	LogKeep  int    `json:"log_keep"`
	// PromptFor is how long a prompt on the desktop may wait; with zero there is none.
	// Dialogs is the program that shows it, where it takes one.
	PromptFor time.Duration `json:"prompt_ns,omitempty"`
	Dialogs   string        `json:"dialogs,omitempty"`
}

// Socket is where the relay of a record's job listens.
func (g *Git) Socket(r Record) string {
	return filepath.Join(g.SocketRoot, gitSocketPrefix+strings.TrimPrefix(r.ID(), r.Name()+"."))
}

// Sweep removes the sockets that killed processes have left, of jobs that are not among the records.
func (g *Git) Sweep(records []Record) {
	entries, _ := os.ReadDir(g.SocketRoot)
	for _, entry := range entries {
		path := filepath.Join(g.SocketRoot, entry.Name())
		info, err := entry.Info()
		if err != nil || !strings.HasPrefix(entry.Name(), gitSocketPrefix) || time.Since(info.ModTime()) < time.Minute ||
			slices.ContainsFunc(records, func(r Record) bool { return g.Socket(r) == path }) {
			continue
		}
		// It may belong to another state folder.
		if conn, err := net.Dial("unix", path); err == nil {
			_ = conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path)
		}
	}
}
