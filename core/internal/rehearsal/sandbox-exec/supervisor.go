//go:build linux

package main

import (
	"encoding/gob"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
)

// The program starts itself under these names. The first only starts the second
// and ends, so that the command has no child that it did not make.
const (
	detachName     = "sandbox-exec-detach"
	supervisorName = "sandbox-exec-supervisor"
)

// controlFD is the supervisor's end of a socket. A supervisorSetup comes on it,
// the supervisor answers, and then the seccomp listener comes.
const controlFD = 3

type supervisorSetup struct {
	Source   profileSource
	Mark     mark
	Killable bool // how the filter is installed
}

// startSupervisor returns the other end of a new supervisor's socket.
func startSupervisor() (*os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer theirs.Close()
	cmd, err := self(detachName, theirs)
	if err == nil {
		err = cmd.Run()
	}
	return ours, err
}

// self prepares to start this program with nothing of the command's: not its
// session, environment, folder or streams. So whoever watches the command's
// processes does not count it, and no pipe stays open for its sake.
func self(name string, control *os.File) (*exec.Cmd, error) {
	program, err := os.Executable()
	return &exec.Cmd{
		Path: program, Args: []string{name}, Env: []string{}, Dir: "/",
		ExtraFiles: []*os.File{control}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}, err
}

func detach() {
	cmd, err := self(supervisorName, os.NewFile(controlFD, "control"))
	// The other descriptors that came down are the command's.
	if errors.Join(err, unix.CloseRange(controlFD+1, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)) != nil || cmd.Start() != nil {
		syscall.Exit(1)
	}
	syscall.Exit(0) // not os.Exit, where the race detector would linger
}

// awaitSupervisor waits for a NUL, which says that it is ready, or for its error.
func awaitSupervisor(control *os.File) error {
	answer := make([]byte, 1024)
	n, err := control.Read(answer)
	if err == nil && answer[0] != 0 {
		err = errors.New(string(answer[:n]))
	} else if errors.Is(err, io.EOF) {
		err = errors.New("the supervisor ended before it was ready")
	}
	return err
}

func supervise() {
	// A process that is asked to end still needs its calls performed.
	signal.Ignore(unix.SIGTERM, unix.SIGHUP, unix.SIGINT)
	control := os.NewFile(controlFD, "control")
	b, err := serve(control)
	if err != nil {
		_, _ = io.WriteString(control, err.Error()) // it has no other stream
		syscall.Exit(1)
	}
	control.Close()
	b.Wait()
	syscall.Exit(0)
}

func serve(control *os.File) (*broker.Broker, error) {
	var setup supervisorSetup
	if err := gob.NewDecoder(control).Decode(&setup); err != nil {
		return nil, err
	}
	profile, err := setup.Source.compile()
	if err != nil {
		return nil, err
	}
	b, err := broker.New(broker.Config{Policy: profilePolicy{profile}, Inside: setup.Mark.carriedBy, Advisory: advisory(profile)})
	if err != nil {
		return nil, err
	}
	if _, err := control.Write([]byte{0}); err != nil {
		return nil, err
	}
	listener, err := receiveFD(controlFD)
	if err != nil {
		return nil, err
	}
	return b, b.Serve(listener, setup.Killable)
}

func receiveFD(socket int) (int, error) {
	rights := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(socket, make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return -1, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) != 1 {
		return -1, errors.New("no descriptor came")
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return -1, err
	}
	return fds[0], nil
}
