//go:build linux

package linux_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// The test binary plays three parts: the tests, the launcher, and the programs
// in acts_test.go that run inside the fence.
const (
	launchArg    = "-as-launcher"
	actArg       = "-as-act"
	planVariable = "TEST_PLAN"
	quickExit    = "GORACE=atexit_sleep_ms=0"
	secret       = "stand-in secret"
)

func TestMain(m *testing.M) {
	var err error
	switch {
	case len(os.Args) > 2 && os.Args[1] == launchArg:
		err = launch(os.Args[2:])
	case len(os.Args) > 2 && os.Args[1] == actArg:
		err = acts[os.Args[2]](os.Args[3:])
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// An event is one line that the launcher's observer writes to descriptor 3.
type event struct {
	Denial *fence.Denial
	Change *fence.Change
}

type eventWriter struct {
	mu  sync.Mutex
	out *json.Encoder
}

func (w *eventWriter) write(e event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.out.Encode(e)
}

func (w *eventWriter) Denied(d fence.Denial) { w.write(event{Denial: &d}) }

func (w *eventWriter) Command() int { return 0 }

// Changing has two side lines. It holds up the making of "slow" until "fast"
// exists, and for "stray" it writes outside, as a faulty broker might.
func (w *eventWriter) Changing(c fence.Change) error {
	switch dir, name := filepath.Split(c.Path); name {
	case "slow":
		for check(os.WriteFile(dir+"held", nil, 0o600)); unix.Access(dir+"fast", unix.F_OK) != nil; {
			time.Sleep(time.Millisecond)
		}
	case "stray":
		_ = os.WriteFile(dir+"../outside/stray", nil, 0o600)
	}
	w.write(event{Change: &c})
	return nil
}

func launch(argv []string) error {
	plan, err := fence.Decode([]byte(os.Getenv(planVariable)))
	if err != nil {
		return err
	}
	if err := linux.Enter(plan, nil); err != nil {
		return err
	}
	cmd := &exec.Cmd{
		Path: argv[0], Args: argv, Env: plan.Env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if _, err := unix.IoctlGetTermios(0, unix.TCGETS); err == nil {
		cmd.SysProcAttr.Setctty = true
	}
	inner, err := linux.Prepare(plan, &eventWriter{out: json.NewEncoder(os.NewFile(3, "events"))})
	if err != nil {
		return err
	}
	if err := inner.Start(cmd); err != nil {
		return err
	}
	for exit := 1; ; {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if errors.Is(err, unix.ECHILD) {
			inner.Settle()
			os.Exit(exit)
		}
		if pid == cmd.Process.Pid && status.Exited() {
			exit = status.ExitStatus()
		}
	}
}

// A machine is a scratch folder that holds a home, which is writable, and a
// folder outside it. The real temp folders are not writable.
type machine struct {
	t             testing.TB
	home, outside string
	inputs        policy.Inputs
	plan          fence.Plan
	narrow        func(policy.Spec) policy.Spec
	stdin         *os.File
}

func newMachine(t testing.TB) *machine {
	t.Helper()
	if _, err := linux.Features(0); err != nil {
		lacks(t, err.Error())
	}
	// Not t.TempDir, whose name can be too long for a socket.
	root := must(os.MkdirTemp("", "fence"))
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	root = must(filepath.EvalSymlinks(root))
	m := &machine{t: t, home: root + "/home", outside: root + "/outside"}
	m.inputs = policy.Inputs{Places: policy.LinuxPlaces(), VetsGit: true, Home: m.home, Writable: []string{"~"}, Made: root + "/made"}
	must(0, os.Mkdir(m.inputs.Made, 0o700))
	m.plan = fence.Plan{Version: fence.Version, Network: true, SocketRecord: root + "/record", Env: []string{
		"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + m.home, "TMPDIR=" + m.home + "/tmp", "LC_ALL=C",
		"OUTSIDE=" + m.outside, "SELF=" + must(os.Executable()), "GIT_CONFIG_NOSYSTEM=1", quickExit,
	}}
	m.put(".ssh/key", secret)
	m.put(".zshrc", "kept")
	m.put(".gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n")
	m.put("tmp/.keep", "")
	m.put("../outside/file", "kept")
	return m
}

func lacks(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }

// onEachKernel runs a test as on this kernel, and as on Linux 6.8 and 5.15.
func onEachKernel(t *testing.T, test func(*testing.T, *machine)) {
	for name, abi := range map[string]int{"current": 0, "abi4": 4, "abi1": 1} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.plan.MaxABI = abi
			test(t, m)
		})
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.home, name) }

func (m *machine) put(name, content string) string {
	check(os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	check(os.WriteFile(m.path(name), []byte(content), 0o644))
	return m.path(name)
}

func (m *machine) holds(name, want string) {
	m.t.Helper()
	if got, err := os.ReadFile(m.path(name)); err != nil || string(got) != want {
		m.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (m *machine) absent(names ...string) {
	m.t.Helper()
	for _, name := range names {
		if _, err := os.Lstat(m.path(name)); err == nil {
			m.t.Errorf("%s exists", name)
		}
	}
}

func (m *machine) spec() policy.Spec {
	spec := policy.Build(m.inputs)
	spec.Temp = nil
	if m.narrow != nil {
		spec = m.narrow(spec)
	}
	return spec
}

// bare runs a script outside the fence.
func (m *machine) bare(script string) string {
	m.t.Helper()
	cmd := exec.Command("/bin/bash", "-ec", prelude+script)
	cmd.Dir, cmd.Env = m.home, m.plan.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("outside the fence, %s: %v\n%s", script, err, out)
	}
	return string(out)
}

type result struct {
	ok      bool
	output  string
	denials []string // with home as "~"
	changes []string // "op path", or "op path to", from home
}

// start starts a program in the fence, and returns a function that waits for it.
func (m *machine) start(argv ...string) (launcher *os.Process, wait func() result) {
	plan := m.plan
	plan.Paths = m.spec()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	m.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, must(os.Executable()), append([]string{launchArg}, argv...)...)
	var output bytes.Buffer
	events := must(os.CreateTemp(filepath.Dir(m.home), "events"))
	cmd.Dir, cmd.Env = m.home, []string{quickExit, planVariable + "=" + string(must(json.Marshal(plan)))}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles, cmd.WaitDelay = &output, &output, []*os.File{events}, time.Minute
	if m.stdin != nil {
		cmd.Stdin = m.stdin
	}
	check(cmd.Start())
	return cmd.Process, func() result {
		defer events.Close()
		r := result{ok: cmd.Wait() == nil, output: output.String()}
		must(events.Seek(0, io.SeekStart))
		for in, e := json.NewDecoder(events), (event{}); in.Decode(&e) == nil; e = (event{}) {
			if e.Denial != nil {
				r.denials = append(r.denials, strings.ReplaceAll(e.Denial.String(), m.home, "~"))
				continue
			}
			text := fmt.Sprint(e.Change.Op, " ", e.Change.Path, " ", e.Change.To)
			r.changes = append(r.changes, strings.TrimSpace(strings.ReplaceAll(text, m.home+"/", "")))
		}
		return r
	}
}

// prelude lets a script run the programs of acts_test.go.
const prelude = `act() { "$SELF" ` + actArg + ` "$@"; }; `

func (m *machine) sh(script string) result {
	_, wait := m.start("/bin/bash", "-ec", prelude+script)
	return wait()
}

// works wants each script to succeed in the fence, with no note.
func (m *machine) works(scripts ...string) {
	m.t.Helper()
	for _, script := range scripts {
		if r := m.sh(script); !r.ok || len(r.denials) > 0 {
			m.t.Errorf("%s\nshould work: ok %v, denials %q\n%s", script, r.ok, r.denials, r.output)
		}
	}
}

// fails wants each script to fail for want of permission, and show no secret.
func (m *machine) fails(scripts ...string) {
	m.t.Helper()
	for _, script := range scripts {
		r := m.sh(script)
		output := strings.ToLower(r.output)
		refused := len(r.denials) > 0 || strings.Contains(output, "permission denied") || strings.Contains(output, "not permitted")
		if r.ok || !refused || strings.Contains(r.output, secret) {
			m.t.Errorf("%s\nshould be refused: ok %v\n%s", script, r.ok, r.output)
		}
	}
}

func (m *machine) await(name string) {
	m.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Lstat(m.path(name)); err == nil {
			return
		}
	}
	m.t.Fatalf("%s never appeared", name)
}
