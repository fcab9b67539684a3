package launcher

import (
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
)

// maxRelays bounds the relays of one job that run at once. Git needs few.
const maxRelays = 64

// ServeGit starts a relay for each connection to a job's socket, until stop is called. It is for
// the launcher's parent: a child of the launcher would count as one of the job's own processes.
func ServeGit(record job.Record, confinement job.Confinement) (stop func(), err error) {
	if confinement.Git == nil {
		return func() {}, nil
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: confinement.Git.Socket(record)})
	if err != nil {
		return nil, err
	}
	go func() {
		for running := make(chan struct{}, maxRelays); ; {
			running <- struct{}{}
			conn, err := listener.AcceptUnix()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			go func() {
				if err != nil || runRelay(record, confinement, conn) != nil {
					time.Sleep(50 * time.Millisecond) // descriptors or processes may come free
				}
				<-running
			}()
		}
	}()
	return func() { _ = listener.Close() }, nil // which removes the socket
}

// runRelay fails only if it cannot start one. The stand-in then reports that it got no answer.
func runRelay(record job.Record, confinement job.Confinement, conn *net.UnixConn) error {
	file, err := conn.File()
	if err = errors.Join(err, conn.Close()); err != nil {
		return err
	}
	input, _ := json.Marshal(confinement) // it has been stored already
	cmd := exec.Command(confinement.Git.Program, job.GitRelayMode, string(record))
	cmd.Dir, cmd.Env = string(record), append(slices.Clip(confinement.Git.Env), "TMPDIR="+string(record))
	cmd.Stdin, cmd.ExtraFiles, cmd.SysProcAttr = bytes.NewReader(input), []*os.File{file}, &syscall.SysProcAttr{Setsid: true}
	if err = errors.Join(cmd.Start(), file.Close()); err == nil {
		_ = cmd.Wait() // a pane's launcher may have collected it
	}
	return err
}

// openGit lets a job reach its relay.
func openGit(record job.Record, launch *job.Launch) {
	if launch.Git != nil {
		launch.Plan.SocketDir = launch.Git.Socket(record)
		launch.Plan.Env = append(launch.Plan.Env, job.GitSocketVariable+"="+launch.Plan.SocketDir)
	}
}
