package rig

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

// Args are a tool's arguments, or a request's parameters.
type Args map[string]any

// Message is a JSON-RPC message from the server.
type Message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
	}
	Size int `json:"-"` // the bytes of its line
	// Batch holds the replies in a line that is an array.
	Batch []Message `json:"-"`
}

// Server is a running server, and a client for it that is safe for concurrent use.
type Server struct {
	// Process is the core's.
	Process *os.Process

	t      testing.TB
	stdin  io.WriteCloser
	exited chan struct{}

	writing sync.Mutex
	mu      sync.Mutex
	lastID  int
	waiting map[int]chan Message
	others  []Message
}

// Start starts paddock with flags, and completes the handshake.
func (m *Machine) Start(flags ...string) *Server {
	m.t.Helper()
	s := m.Attach(m.Command(context.Background(), filepath.Join(m.Bin, "paddock"), flags...))
	s.Initialize("2025-11-25")
	return s
}

// Attach starts cmd as a server, with no handshake. It is closed when the test ends.
func (m *Machine) Attach(cmd *exec.Cmd) *Server {
	t := m.t
	t.Helper()
	log, err := os.OpenFile(filepath.Join(m.Root, "stderr"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	Must(t, err)
	defer log.Close()
	cmd.Dir, cmd.Stderr = "/", log
	s := &Server{t: t, exited: make(chan struct{}), waiting: map[int]chan Message{}}
	s.stdin, err = cmd.StdinPipe()
	Must(t, err)
	stdout, err := cmd.StdoutPipe()
	Must(t, err)
	Must(t, cmd.Start())
	s.Process = cmd.Process
	go func() {
		defer close(s.exited)
		s.read(stdout)
		_ = cmd.Wait() // tests kill servers
	}()
	t.Cleanup(func() {
		s.Close()
		if t.Failed() {
			t.Logf("the servers' log:\n%.4000s", m.Log())
		}
	})
	return s
}

func (s *Server) read(stdout io.Reader) {
	lines := bufio.NewReaderSize(stdout, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		message := Message{Size: len(line)}
		var into any = &message
		if line[0] == '[' {
			into = &message.Batch
		}
		if err := json.Unmarshal(line, into); err != nil {
			s.t.Errorf("the server wrote a line that is not JSON: %.200q", line)
		}
		var id int
		_ = json.Unmarshal(message.ID, &id) // no request has the id 0
		s.mu.Lock()
		if reply := s.waiting[id]; reply != nil && message.Method == "" {
			delete(s.waiting, id)
			reply <- message
		} else {
			s.others = append(s.others, message)
		}
		s.mu.Unlock()
	}
}

// Close closes the server's input, and waits for it to exit.
func (s *Server) Close() {
	_ = s.stdin.Close()
	select {
	case <-s.exited:
	case <-time.After(Patience):
		s.t.Error("the server outlived its input")
		s.Kill()
	}
}

// Kill ends the core with SIGKILL.
func (s *Server) Kill() {
	_ = s.Process.Kill()
	<-s.exited
}

// Descendants lists the processes below the core.
func (s *Server) Descendants() []Process {
	all, parents := Processes(), []int{s.Process.Pid}
	var found []Process
	for i := 0; i < len(parents); i++ {
		for _, p := range all {
			if p.Parent == parents[i] {
				found, parents = append(found, p), append(parents, p.PID)
			}
		}
	}
	return found
}

// Others returns the messages so far that answered no request.
func (s *Server) Others() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.others)
}

// WriteLine sends any text as a line. If the server has gone, waiting tells.
func (s *Server) WriteLine(line string) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, _ = io.WriteString(s.stdin, line+"\n")
}

func (s *Server) write(message Args) {
	message["jsonrpc"] = "2.0"
	line, err := json.Marshal(message)
	Must(s.t, err)
	s.WriteLine(string(line))
}

// Notify sends a notification.
func (s *Server) Notify(method string, params Args) {
	s.write(Args{"method": method, "params": params})
}

// Pending is a request that has been sent.
type Pending struct {
	id     int
	server *Server
	reply  chan Message
}

// Send sends a request without waiting.
func (s *Server) Send(method string, params Args) *Pending {
	s.mu.Lock()
	s.lastID++
	p := &Pending{s.lastID, s, make(chan Message, 1)}
	s.waiting[p.id] = p.reply
	s.mu.Unlock()
	if params == nil {
		params = Args{}
	}
	s.write(Args{"id": p.id, "method": method, "params": params})
	return p
}

// Try waits for the answer. It reports false if the server exits or stays silent.
func (p *Pending) Try() (Message, bool) {
	timeout := time.NewTimer(Patience)
	defer timeout.Stop()
	select {
	case message := <-p.reply:
		return message, true
	case <-p.server.exited:
	case <-timeout.C:
	}
	select {
	case message := <-p.reply:
		return message, true
	default:
		return Message{}, false
	}
}

// Result waits for the answer, which must be no protocol error, and decodes it into v.
func (p *Pending) Result(v any) Message {
	t := p.server.t
	t.Helper()
	message, ok := p.Try()
	if !ok || message.Error != nil {
		t.Fatalf("request %d got no result: %+v", p.id, message.Error)
	}
	Must(t, json.Unmarshal(message.Result, v))
	return message
}

// Answered reports whether an answer waits.
func (p *Pending) Answered() bool { return len(p.reply) > 0 }

// Cancel tells the server to give the request up.
func (p *Pending) Cancel() { p.server.Notify("notifications/cancelled", Args{"requestId": p.id}) }

// Greeting is the result of initialize.
type Greeting struct{ ProtocolVersion, Instructions string }

// Initialize makes the handshake.
func (s *Server) Initialize(revision string) (greeting Greeting) {
	s.t.Helper()
	s.Send("initialize", Args{"protocolVersion": revision, "capabilities": Args{}, "clientInfo": Args{"name": "rig", "version": "1"}}).Result(&greeting)
	s.Notify("notifications/initialized", Args{})
	return greeting
}

// Tools returns the names that tools/list gives.
func (s *Server) Tools() (names []string) {
	s.t.Helper()
	var list struct{ Tools []struct{ Name string } }
	s.Send("tools/list", nil).Result(&list)
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// Begin calls a tool without waiting.
func (s *Server) Begin(tool string, args Args) *Pending {
	return s.Send("tools/call", Args{"name": tool, "arguments": args})
}

// Call calls a tool.
func (s *Server) Call(tool string, args Args) Reply {
	s.t.Helper()
	return s.Begin(tool, args).Wait()
}

// Run calls run, with any further arguments.
func (s *Server) Run(command string, more ...Args) Reply {
	s.t.Helper()
	args := Args{"command": command}
	for _, extra := range more {
		maps.Copy(args, extra)
	}
	return s.Call("run", args)
}
