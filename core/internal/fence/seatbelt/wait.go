package seatbelt

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// WaitMode is the only argument with which the back end starts its own program
// inside the sandbox. That program must then call [Wait].
const WaitMode = "wait"

const (
	socketFD = 3
	// maxFiles is how many descriptors a program can be given. The waiter starts
	// with that many open, so none of them is one that the runtime uses.
	maxFiles = socketFD + 1
	// inside is the byte with which the waiter says that it is confined.
	inside = 0
)

// An order is the program that a waiter is to become: one line of JSON.
type order struct {
	Path, Dir string
	Args, Env []string
}

// A failure is the waiter's answer to an order that it could not carry out.
type failure struct {
	Op, Path string
	Errno    syscall.Errno
}

// Wait is the body of a waiter. It returns only if no program came, or the one
// that came could not start.
func Wait() error {
	fd, err := unix.FcntlInt(socketFD, unix.F_DUPFD_CLOEXEC, maxFiles)
	if err != nil {
		return err
	}
	unix.CloseOnExec(socketFD)
	socket := os.NewFile(uintptr(fd), "launcher")
	if _, err := socket.Write([]byte{inside}); err != nil {
		return err
	}
	fds, err := receiveFiles(fd)
	if err != nil {
		return err
	}
	// All of the line is read, since a socket that closes with data in it is reset.
	line, err := bufio.NewReader(socket).ReadBytes('\n')
	var o order
	if err := errors.Join(err, json.Unmarshal(line, &o)); err != nil {
		return err
	}
	f := failure{Op: "chdir", Path: o.Dir}
	if o.Dir != "" {
		err = unix.Chdir(o.Dir)
	}
	if err == nil {
		f, err = failure{Op: "fork/exec", Path: o.Path}, o.execute(fds) // in the words of os/exec
	}
	f.Errno, _ = errors.AsType[syscall.Errno](err)
	return errors.Join(err, json.NewEncoder(socket).Encode(f))
}

func (o order) execute(fds []int) error {
	for target, fd := range fds {
		if err := unix.Dup2(fd, target); err != nil {
			return err
		}
		unix.CloseOnExec(fd)
	}
	return syscall.Exec(o.Path, o.Args, o.Env)
}

func receiveFiles(socket int) ([]int, error) {
	rights := make([]byte, unix.CmsgSpace(4*maxFiles))
	_, n, _, _, err := unix.Recvmsg(socket, make([]byte, 1), rights, 0)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("no program came")
	}
	return unix.ParseUnixRights(&messages[0])
}
