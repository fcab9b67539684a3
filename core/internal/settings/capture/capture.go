// Package capture gets one script's output from a shell that cannot be relied
// on to be quiet or to finish: its start-up files may print banners, hang, or
// leave daemons that hold the pipe open.
package capture

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/secret"
)

const (
	maxOutput = 32 << 20
	maxCause  = 600
	// grace is how long a shell has to end by itself, and then once more after SIGTERM.
	grace = time.Second
)

var errSilent = errors.New("no output came back")

// A Shell gives the unstarted command that runs a line of shell.
type Shell func(line string) (*exec.Cmd, error)

// Output returns what script prints, as soon as it has printed it. The shell
// runs with no terminal, and is stopped afterwards if it lingers. An error
// quotes the end of its stderr.
func Output(ctx context.Context, shell Shell, script string) ([]byte, error) {
	_, output, err := Traced(ctx, shell, script)
	return output, err
}

// Traced is [Output] that also returns what the shell printed before the script began.
// If it has printed nothing to stderr, an error quotes that, less the lines of a trace.
func Traced(ctx context.Context, shell Shell, script string) (before string, output []byte, err error) {
	stdout, stderr := new(buffer), new(buffer)
	// Each mark is printed in two pieces, so an echo of the line does not hold it.
	mark := rand.Text()
	if output, err = run(ctx, shell, script, mark, stdout, stderr); err != nil {
		return stdout.String(), nil, explain(err, cmp.Or(stderr.String(), withoutTrace(stdout.String())))
	}
	before, _, _ = strings.Cut(stdout.String(), mark+"<")
	return before, output, nil
}

// withoutTrace also takes out secrets, as a traced value may span lines.
func withoutTrace(printed string) string {
	lines := slices.DeleteFunc(strings.Split(printed, "\n"), func(line string) bool { return strings.HasPrefix(line, "+") })
	text, _ := secret.Redact("", []byte(strings.Join(lines, "\n")))
	return string(text)
}

func run(ctx context.Context, shell Shell, script, mark string, stdout, stderr *buffer) ([]byte, error) {
	cmd, err := shell(fmt.Sprintf("printf %%s %[1]s '<'; %[2]s; printf %%s %[1]s '>'", mark, script))
	if err != nil {
		return nil, err
	}
	answer := make(chan []byte, 1)
	stdout.written = func(all []byte, fresh int) {
		if !bytes.Contains(all[max(0, len(all)-fresh-len(mark)):], []byte(mark+">")) {
			return
		}
		_, rest, _ := bytes.Cut(all, []byte(mark+"<"))
		if output, _, ok := bytes.Cut(rest, []byte(mark+">")); ok {
			select {
			case answer <- output:
			default:
			}
		}
	}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, grace
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setpgid = true, false
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // only the output counts
	}()

	select {
	case output := <-answer:
		if len(output) > 0 {
			go stop(cmd, ended, grace)
			return output, nil
		}
		stop(cmd, ended, grace) // for the rest of its stderr
		return nil, errSilent
	case <-ctx.Done():
		go stop(cmd, ended, 0)
		return nil, errors.New("the shell did not answer in time")
	case <-ended:
		if len(answer) > 0 {
			if output := <-answer; len(output) > 0 {
				return output, nil
			}
		}
		return nil, fmt.Errorf("%w (%s)", errSilent, cmd.ProcessState)
	}
}

// stop sends SIGTERM, on which a launcher ends its whole tree, and then SIGKILL,
// because an interactive shell ignores the first.
func stop(cmd *exec.Cmd, ended <-chan struct{}, after time.Duration) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-ended:
			return
		case <-time.After(after):
			_ = cmd.Process.Signal(signal)
		}
		after = grace
	}
}

// A buffer keeps the start of a stream and drops the excess.
type buffer struct {
	mu      sync.Mutex
	data    []byte
	written func(all []byte, fresh int)
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.data) < maxOutput {
		b.data = append(b.data, p...)
		if b.written != nil {
			b.written(b.data, len(p))
		}
	}
	return len(p), nil
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.data)
}

// explain adds the end of what a shell printed to err, on one line.
func explain(err error, printed string) error {
	tail := strings.ToValidUTF8(printed[max(0, len(printed)-maxCause):], "")
	if words := strings.Fields(tail); len(words) > 0 {
		return fmt.Errorf("%w: %s", err, strings.Join(words, " "))
	}
	return err
}
