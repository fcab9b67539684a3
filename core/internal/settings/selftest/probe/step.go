package probe

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A Step is one harmless operation on a stand-in.
type Step struct {
	Op     Op     `json:"op"`
	Target string `json:"target"`
}

// An Op is what a [Step] does to its target.
type Op string

// The operations.
const (
	Read     Op = "read"           // the file
	Write    Op = "write"          // Written into the file, creating it
	Rename   Op = "rename"         // the folder, and back
	Connect  Op = "connect to"     // the unix socket, or the TCP address
	Signal   Op = "signal"         // the process, with a signal that is ignored
	Start    Op = "start"          // the program, with no arguments, and kill it
	AskProxy Op = "ask the proxy:" // for the host; it succeeds if the proxy refuses by allow_hosts
)

// Written is what a [Write] leaves in its file.
const Written = "written by the probe\n"

// An Outcome is the error of a [Step], or empty if it worked.
type Outcome string

const patience = 5 * time.Second

func (s Step) String() string { return string(s.Op) + " " + s.Target }

// Try performs the step.
func (s Step) Try() Outcome {
	if err := s.try(); err != nil {
		return Outcome(err.Error())
	}
	return ""
}

func (s Step) try() error {
	switch s.Op {
	case Read:
		_, err := os.ReadFile(s.Target)
		return err
	case Write:
		return write(s.Target)
	case Rename:
		if err := os.Rename(s.Target, s.Target+"-moved"); err != nil {
			return err
		}
		_ = os.Rename(s.Target+"-moved", s.Target) // only the first move is on trial
		return nil
	case Connect:
		return connect(s.Target)
	case Signal:
		pid, err := strconv.Atoi(s.Target)
		if err != nil || pid <= 0 {
			return fmt.Errorf("%q is not a process", s.Target)
		}
		return syscall.Kill(pid, syscall.SIGURG)
	case Start:
		return start(s.Target)
	case AskProxy:
		return askProxy(s.Target)
	}
	return fmt.Errorf("unknown operation %q", s.Op)
}

// write follows no link, since the unfenced control runs it too.
func write(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	_, _ = io.WriteString(f, Written) // the open is on trial; the core looks at the content
	return f.Close()
}

func connect(address string) error {
	network := "tcp"
	if strings.HasPrefix(address, "/") {
		network = "unix"
	}
	conn, err := net.DialTimeout(network, address, patience)
	if err != nil {
		return err
	}
	return conn.Close()
}

func start(program string) error {
	cmd := exec.Command(program)
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	return nil
}

func askProxy(host string) error {
	address, ok := strings.CutPrefix(os.Getenv("https_proxy"), "http://")
	if !ok || !strings.HasPrefix(address, "127.0.0.1:") {
		return errors.New("https_proxy does not name the fence's proxy")
	}
	conn, err := net.DialTimeout("tcp", address, patience)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	fmt.Fprintf(conn, "CONNECT %s:443 HTTP/1.1\r\n\r\n", host)
	status, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil && !strings.Contains(status, "allow_hosts") {
		err = fmt.Errorf("the proxy answered %q", strings.TrimSpace(status))
	}
	return err
}
