package seatbelt

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// SandboxExec is the system's launcher. It confines itself and then executes
// its command, so the pid stays.
const SandboxExec = "/usr/bin/sandbox-exec"

// A waiter is a process that enters the sandbox, and there becomes the program
// that it is sent. It runs [Wait], and ends if its socket closes first.
//
// So the profile is compiled before the program is known, and the program's
// environment applies only inside. That matters because the C library obeys
// variables that name files to write, and any user can list arguments.
type waiter struct {
	cmd    *exec.Cmd
	socket *os.File
}

// prepare starts a waiter under the plan's profile, in a session of its own.
func prepare(sandboxExec string, plan *fence.Plan, known fence.ProgramInfo) (fence.Starter, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var start Start
	if plan.NoPrograms {
		for _, program := range []string{self, known.Program} {
			if program, err = filepath.EvalSymlinks(program); err != nil {
				return nil, err
			}
			start.Programs = append(start.Programs, program)
		}
	}
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "waiter"), os.NewFile(uintptr(ends[1]), "launcher")
	defer theirs.Close()

	// What sandbox-exec has to say comes on the socket too.
	cmd := &exec.Cmd{
		Path: sandboxExec, Env: []string{}, Stderr: theirs, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if known.Terminal != nil {
		start.Terminal, cmd.Stdin, cmd.SysProcAttr.Setctty = known.Terminal.Name(), known.Terminal, true
	}
	cmd.Args = append(append([]string{sandboxExec}, Generate(plan, start).options()...), self, WaitMode)
	if err = sealDescriptors(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return waiter{cmd, ours}.become, nil
}

// options gives the arguments of sandbox-exec that come before the command.
func (p Profile) options() []string {
	options := []string{"-p", p.Text}
	for _, param := range p.Params {
		options = append(options, "-D"+param)
	}
	return append(options, "--")
}

// become is the waiter's [fence.Starter].
func (w waiter) become(cmd *exec.Cmd) error {
	defer w.socket.Close()
	answers := bufio.NewReader(w.socket)
	if said, err := answers.ReadString(inside); err != nil {
		return fmt.Errorf("sandbox-exec failed (%w): %s", cmp.Or(w.cmd.Wait(), err), strings.TrimSpace(said))
	}
	err := w.send(cmd)
	if err == nil {
		var f failure
		if err = json.NewDecoder(answers).Decode(&f); errors.Is(err, io.EOF) { // the exec closed the socket
			cmd.Process = w.cmd.Process
			return nil
		} else if err == nil {
			err = &fs.PathError{Op: f.Op, Path: f.Path, Err: f.Errno}
		}
	}
	_ = w.cmd.Process.Kill() // as a rule it has ended
	_ = w.cmd.Wait()
	return err
}

// send passes cmd's descriptors, and then its order.
func (w waiter) send(cmd *exec.Cmd) error {
	streams := []any{cmd.Stdin, cmd.Stdout, cmd.Stderr}
	for _, extra := range cmd.ExtraFiles {
		streams = append(streams, extra)
	}
	var fds []int
	for _, stream := range streams {
		file, ok := stream.(*os.File)
		if !ok || len(streams) > maxFiles {
			return errors.New("a fenced program takes three files as its streams, and at most one more")
		}
		fds = append(fds, int(file.Fd()))
	}
	if err := unix.Sendmsg(int(w.socket.Fd()), []byte{0}, unix.UnixRights(fds...), nil, 0); err != nil {
		return fmt.Errorf("the process that waited in the sandbox has gone: %w", err)
	}
	return json.NewEncoder(w.socket).Encode(order{Path: cmd.Path, Args: cmd.Args, Env: cmd.Environ(), Dir: cmd.Dir})
}
