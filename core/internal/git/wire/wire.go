// Package wire is what git's stand-ins in the fence say to the relay outside it.
//
// A connection serves one request. It starts with one byte, which may carry
// descriptors, and goes on in lines of JSON. The relay trusts none of it.
package wire

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/git/push"
	"github.com/paddock-mcp/paddock/core/internal/job"
)

// The names in the folder that fenced commands have as GIT_EXEC_PATH, besides git's own.
const (
	SSHStandIn  = "paddock-ssh"
	SignStandIn = "paddock-sign"
	// RealFolder is a link to git's own folder of programs.
	RealFolder = "paddock-real"
)

// StageVariable names the folder in temp where git's own patterns are lifted.
const StageVariable = "PADDOCK_GIT_STAGE"

// TokenHeader carries [Web].Token.
const TokenHeader = "Paddock-Token"

// maxBytes bounds all that one side reads from a connection.
const maxBytes = 128 << 20

// A Request has one of its fields set.
type Request struct {
	// SSH comes with the standard input, output and error of the remote program.
	SSH *SSH `json:"ssh,omitempty"`
	// Web asks for an HTTP relay, which lasts as long as the connection.
	Web  bool  `json:"web,omitempty"`
	Sign *Sign `json:"sign,omitempty"`
	// Changes are made in order, until one is refused.
	Changes []Change `json:"changes,omitempty"`
	// Refused are the paths that git has said it could not change.
	Refused []string `json:"refused,omitempty"`
}

// SSH names one of git's services on a host.
type SSH struct {
	// Host may start with "user@".
	Host string `json:"host"`
	Port string `json:"port,omitempty"`
	// Command chooses among the user's own values of core.sshCommand.
	Command  string `json:"command,omitempty"`
	Protocol string `json:"protocol,omitempty"` // GIT_PROTOCOL

	Service string `json:"service"`
	Path    string `json:"path"`
	// Operation is "upload" or "download", for the services of Git LFS.
	Operation string `json:"operation,omitempty"`
}

// The services.
const (
	UploadPack      = "git-upload-pack"
	ReceivePack     = "git-receive-pack"
	LFSTransfer     = "git-lfs-transfer"
	LFSAuthenticate = "git-lfs-authenticate"
)

// Sign asks for the signature of a commit or a tag.
type Sign struct {
	// Format and Key choose among the user's own values of gpg.format and user.signingKey.
	// With no key set, the latter is the committer, as "Name <address>".
	Format string `json:"format"`
	Key    string `json:"key"`
	Object []byte `json:"object"`
}

// A Change is one of a path that git's own patterns guard.
type Change struct {
	Path   string `json:"path"`
	Remove bool   `json:"remove,omitempty"`
	// Mode says whether it is a folder.
	Mode fs.FileMode `json:"mode"`
	// Text takes the place of Was, which the file must still hold.
	Was  []byte `json:"was,omitempty"`
	Text []byte `json:"text,omitempty"`
}

// A Reply ends a request, unless it has Web or Pushing.
type Reply struct {
	Error string `json:"error,omitempty"`
	// Status, Output and Log are a program's exit status, result and messages.
	Status int    `json:"status,omitempty"`
	Output []byte `json:"output,omitempty"`
	Log    []byte `json:"log,omitempty"`

	Web *Web `json:"web,omitempty"`
	// Pushing asks for a [Proof].
	Pushing []push.Update `json:"pushing,omitempty"`
}

// Web is an HTTP relay. It serves the address SCHEME://REST at URL/SCHEME/REST, and Git LFS
// for an [SSH] at URL/ssh/ and its JSON in base64url.
type Web struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// A Proof shows that a push discards nothing.
type Proof struct {
	// Commits lead from the new value of each ref to its old one.
	Commits [][]byte `json:"commits,omitempty"`
	// Error, if set, is why the push must not go ahead.
	Error string `json:"error,omitempty"`
}

// A Conn is either end of a connection.
type Conn struct {
	*net.UnixConn
	*json.Encoder
	*json.Decoder
}

func newConn(socket *net.UnixConn) *Conn {
	return &Conn{socket, json.NewEncoder(socket), json.NewDecoder(io.LimitReader(socket, maxBytes))}
}

// Send connects to the job's relay, and makes a request.
func Send(request Request, files ...*os.File) (*Conn, error) {
	path := os.Getenv(job.GitSocketVariable)
	if path == "" {
		return nil, errors.New("the relay for git cannot be found, as " + job.GitSocketVariable + " has been unset")
	}
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	var rights []byte
	if len(files) > 0 {
		var fds []int
		for _, file := range files {
			fds = append(fds, int(file.Fd()))
		}
		rights = unix.UnixRights(fds...)
	}
	conn := newConn(socket)
	if _, _, err = socket.WriteMsgUnix([]byte{0}, rights, nil); err == nil {
		err = conn.Encode(request)
	}
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return conn, nil
}

// Next reads the relay's next reply, and turns its Error into one.
func (c *Conn) Next() (reply Reply, err error) {
	if err := c.Decode(&reply); err != nil {
		return reply, errors.New("the relay gave no answer: " + err.Error())
	}
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, err
}

// Ask makes a request that has one reply.
func Ask(request Request) (Reply, error) {
	conn, err := Send(request)
	if err != nil {
		return Reply{}, err
	}
	defer conn.Close()
	return conn.Next()
}

// Make has the changes made, if there are any.
func Make(changes []Change) (err error) {
	if len(changes) > 0 {
		_, err = Ask(Request{Changes: changes})
	}
	return err
}

// Receive reads the request from a connection that has been accepted, with up to three files.
func Receive(accepted *os.File) (conn *Conn, request Request, files []*os.File, err error) {
	defer accepted.Close()
	generic, err := net.FileConn(accepted)
	socket, ok := generic.(*net.UnixConn)
	if !ok {
		return nil, request, nil, errors.Join(err, errors.New("it is no unix socket"))
	}
	control := make([]byte, unix.CmsgSpace(3*4))
	_, size, _, _, err := socket.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, request, nil, err
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size]) // a request that lacks its files is refused
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "stream"))
		}
	}
	conn = newConn(socket)
	err = conn.Decode(&request)
	return conn, request, files, err
}
