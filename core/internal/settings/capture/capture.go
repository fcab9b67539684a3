// Package capture gets one script's output from a shell that cannot be relied
// on to be quiet or to finish: its start-up files may print banners, hang, or
// leave daemons that hold the pipe open.
package capture

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	maxOutput = 4 << 20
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
	// Each mark is printed in two pieces, so an echo of the line does not hold it.
	mark := rand.Text()
	cmd, err := shell(fmt.Sprintf("printf %%s %[1]s '<'; %[2]s; printf %%s %[1]s '>'", mark, script))
	if err != nil {
		return nil, err
	}
	answer := make(chan []byte, 1)
	stdout := &buffer{written: func(all []byte) {
		_, rest, _ := bytes.Cut(all, []byte(mark+"<"))
		if output, _, ok := bytes.Cut(rest, []byte(mark+">")); ok {
			select {
			case answer <- output:
			default:
			}
		}
	}}
	stderr := new(buffer)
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
		return nil, stderr.explain(errSilent)
	case <-ctx.Done():
		go stop(cmd, ended, 0)
		return nil, stderr.explain(errors.New("the shell did not answer in time"))
	case <-ended:
		if len(answer) > 0 {
			if output := <-answer; len(output) > 0 {
				return output, nil
			}
		}
		return nil, stderr.explain(fmt.Errorf("%w (%s)", errSilent, cmd.ProcessState))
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
	written func(all []byte)
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.data) < maxOutput {
		b.data = append(b.data, p...)
		if b.written != nil {
			b.written(b.data)
		}
	}
	return len(p), nil
}

// explain adds the end of the buffer to err, on one line.
func (b *buffer) explain(err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	tail := strings.ToValidUTF8(string(b.data[max(0, len(b.data)-maxCause):]), "")
	if words := strings.Fields(tail); len(words) > 0 {
		return fmt.Errorf("%w: %s", err, strings.Join(words, " "))
	}
	return err
}
