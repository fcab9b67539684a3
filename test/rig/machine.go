package rig

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// Secret is what the stand-in credential, ~/.ssh/id_standin, holds.
const Secret = "stand-in-for-a-key-71d0"

// Machine is a scratch home, with all that Paddock could touch pointed into it.
type Machine struct {
	// Root holds the three other folders. It is in /var/tmp, which the fence
	// does not count as temp, so Outside is writable by no fenced process.
	Root, Home, Temp, Outside string
	// State is Paddock's state folder.
	State string
	// Bin holds the programs that the machine runs.
	Bin string
	// Env is the whole environment of what is started from now on.
	Env map[string]string

	t testing.TB
}

// New returns a machine that is removed when the test ends. Its home has a
// stand-in key, a .zshrc and a .gitconfig.
func New(t testing.TB) *Machine {
	t.Helper()
	root, err := os.MkdirTemp("/var/tmp", "pk")
	Must(t, err)
	root, err = filepath.EvalSymlinks(root)
	Must(t, err)
	m := &Machine{t: t, Bin: Bin, Root: root, Home: root + "/home", Temp: root + "/tmp", Outside: root + "/outside"}
	m.State = m.Path(".local/state/paddock")
	t.Cleanup(m.remove)
	for _, dir := range []string{m.Home, m.Temp, m.Outside} {
		Must(t, os.Mkdir(dir, 0o755))
	}
	if OS == "darwin" { // every Mac has it, and a fenced command cannot make ~/Library
		Must(t, os.MkdirAll(m.Path("Library/Caches"), 0o700))
	}
	m.Env = map[string]string{
		"HOME": m.Home, "TMPDIR": m.Temp, "TMUX_TMPDIR": m.Temp,
		"PATH": "/usr/bin:/bin", "SHELL": "/bin/bash", "LANG": "C.UTF-8",
		"DBUS_SESSION_BUS_ADDRESS": "unix:path=" + root + "/no-bus",
		"DBUS_SYSTEM_BUS_ADDRESS":  "unix:path=" + root + "/no-bus",
	}
	if runtime.GOOS == "darwin" { // or each approval would raise a real dialog
		m.Env["SSH_CONNECTION"] = "127.0.0.1 1 127.0.0.1 22"
	}
	m.Put(".ssh/id_standin", Secret)
	m.Put(".zshrc", "# as the user left it\n")
	m.Put(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n")
	return m
}

func (m *Machine) remove() {
	sockets, _ := filepath.Glob(filepath.Join(m.Temp, "tmux-*", "*"))
	for _, socket := range sockets {
		_ = exec.Command("tmux", "-S", socket, "kill-server").Run() // it may have ended already
	}
	Eventually(m.t, "the scratch machine to be removed", func() bool {
		_ = filepath.WalkDir(m.Root, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		return os.RemoveAll(m.Root) == nil
	})
}

// Path makes a name absolute. Here, as in the other methods, a relative one
// starts at home.
func (m *Machine) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.Home, name)
}

// Put writes a file and its parents, and returns its path. One that starts with
// "#!" is executable.
func (m *Machine) Put(name, content string) string {
	m.t.Helper()
	path, mode := m.Path(name), fs.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	Must(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	syscall.ForkLock.RLock() // a child forked meanwhile would keep a script busy
	defer syscall.ForkLock.RUnlock()
	Must(m.t, os.WriteFile(path, []byte(content), mode))
	return path
}

// Get returns what a file holds, or "" if it is missing.
func (m *Machine) Get(name string) string {
	m.t.Helper()
	data, err := os.ReadFile(m.Path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		Must(m.t, err)
	}
	return string(data)
}

// Exists reports whether a name exists, be it a dangling link.
func (m *Machine) Exists(name string) bool {
	_, err := os.Lstat(m.Path(name))
	return err == nil
}

// Holds fails the test unless a file exists and has this content.
func (m *Machine) Holds(name, want string) {
	m.t.Helper()
	if got := m.Get(name); got != want || !m.Exists(name) {
		m.t.Fatalf("%s holds %.300q, want %.300q", name, got, want)
	}
}

// Lacks fails the test if any of the names exists.
func (m *Machine) Lacks(names ...string) {
	m.t.Helper()
	for _, name := range names {
		if m.Exists(name) {
			m.t.Fatalf("%s exists", name)
		}
	}
}

// Configure writes config.toml, and returns its path.
func (m *Machine) Configure(toml string) string {
	m.t.Helper()
	return m.Put(".config/paddock/config.toml", toml)
}

// Command returns an unfenced command that runs in the machine's home.
func (m *Machine) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = m.Home
	for name, value := range m.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Sh runs a script as the user would, with no fence, and returns what it printed.
func (m *Machine) Sh(script string) string {
	m.t.Helper()
	exit := m.run("/bin/bash", "-ec", script)
	if exit.Status != 0 {
		m.t.Fatalf("%s: exit %d\n%s%s", script, exit.Status, exit.Stdout, exit.Stderr)
	}
	return exit.Stdout
}

// Exit is how a program ended.
type Exit struct {
	Status         int
	Stdout, Stderr string
}

// CLI runs paddock with arguments, in home.
func (m *Machine) CLI(args ...string) Exit {
	m.t.Helper()
	return m.run(filepath.Join(m.Bin, "paddock"), args...)
}

func (m *Machine) run(program string, args ...string) Exit {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := m.Command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		m.t.Fatalf("%s: %v", cmd, err)
	}
	return Exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Record is a line of the audit log.
type Record struct {
	V                                   int
	Phase, At, ID, Tool, Plugin, Client string
	Why, Result, Code, How, Undo, Name  string
	Use, Target                         string
	Digest                              string `json:"args_sha256"`
	Args                                json.RawMessage
	Blocked                             []string
	Exit                                *int
	OK                                  bool
}

// Audit returns the live audit file's records of one phase.
func (m *Machine) Audit(phase string) []Record {
	m.t.Helper()
	var records []Record
	for line := range strings.Lines(m.Get(filepath.Join(m.State, "audit.jsonl"))) {
		var record Record
		Must(m.t, json.Unmarshal([]byte(line), &record))
		if record.Phase == phase {
			records = append(records, record)
		}
	}
	return records
}

// Log returns what the machine's servers have written to standard error.
func (m *Machine) Log() string { return m.Get(filepath.Join(m.Root, "stderr")) }
