package server

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// requests follows each request from its line to its reply, for the two rules
// of the protocol that mcp-go lacks: a cancelled request gets no reply, and a
// batch gets its replies in one array. All that the server sends goes through it.
type requests struct {
	mu   sync.Mutex
	open map[string]*request // by id

	writing sync.Mutex // apart from mu, so that a client who does not read can still cancel
	out     io.Writer
}

type request struct {
	cancelled bool
	batch     *batch // nil for one that came alone
}

type batch struct {
	waiting int
	replies []json.RawMessage
}

// envelope is what requests needs to know of a message.
type envelope struct {
	JSONRPC       string
	ID            mcp.RequestId
	Result, Error json.RawMessage
	Method        mcp.MCPMethod
	Params        struct{ RequestID mcp.RequestId }
}

// admit takes a client's line, and returns the lines for mcp-go.
func (r *requests) admit(line []byte) []byte {
	var members []json.RawMessage
	if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("[")) || json.Unmarshal(line, &members) != nil {
		r.note(line, nil)
		return line
	}
	if len(members) == 0 {
		r.send(mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, "the batch is empty", nil))
		return nil
	}
	b := &batch{waiting: 1} // for this function, so that it is not complete too soon
	var lines []byte
	for _, member := range members {
		if r.note(member, b) {
			lines = append(append(lines, member...), '\n')
			continue
		}
		refusal, _ := json.Marshal(mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, "not a request, or its id is in use", nil))
		b.replies = append(b.replies, refusal) // its members have not been passed on yet
	}
	r.mu.Lock()
	reply := b.settle(nil)
	r.mu.Unlock()
	_, _ = r.write(reply) // see send
	return lines
}

// note records a request or a cancellation, and reports whether the message is valid.
func (r *requests) note(message []byte, b *batch) bool {
	var e envelope
	_ = json.Unmarshal(message, &e) // mcp-go judges its params, and what is not JSON
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case e.JSONRPC != mcp.JSONRPC_VERSION:
		return false
	case e.Method == "" || e.Result != nil || e.Error != nil: // the answer to a question of ours
		return e.Method == "" && !e.ID.IsNil() && (e.Result != nil || e.Error != nil)
	case e.ID.IsNil():
		if target := r.open[e.Params.RequestID.String()]; target != nil && e.Method == mcp.MethodNotificationCancelled {
			target.cancelled = true
		}
	case r.open[e.ID.String()] != nil:
		return false
	default:
		r.open[e.ID.String()] = &request{batch: b}
		if b != nil {
			b.waiting++
		}
	}
	return true
}

// Write sends one whole message, unless it is a reply that must wait or be dropped.
func (r *requests) Write(message []byte) (int, error) {
	_, err := r.write(r.route(message))
	return len(message), err
}

func (r *requests) write(line []byte) (int, error) {
	if line == nil {
		return 0, nil
	}
	r.writing.Lock()
	defer r.writing.Unlock()
	return r.out.Write(line)
}

// send writes a message. If the client has gone, its input ends too, and that
// is what stops the server.
func (r *requests) send(message mcp.JSONRPCMessage) {
	if line, err := json.Marshal(message); err == nil {
		_, _ = r.Write(append(line, '\n'))
	}
}

// route returns what is to be sent for a message: itself, a batch's replies, or nil.
func (r *requests) route(message []byte) []byte {
	id, isReply := repliesTo(message)
	r.mu.Lock()
	defer r.mu.Unlock()
	answered := r.open[id]
	if !isReply || answered == nil {
		return message
	}
	delete(r.open, id)
	if answered.cancelled {
		message = nil
	}
	if answered.batch != nil {
		return answered.batch.settle(message)
	}
	return message
}

// settle takes one member's reply, which may be nil, and after the last returns them all.
func (b *batch) settle(reply []byte) []byte {
	if reply != nil {
		b.replies = append(b.replies, slices.Clone(reply))
	}
	if b.waiting--; b.waiting > 0 || len(b.replies) == 0 {
		return nil
	}
	line, _ := json.Marshal(b.replies) // each was marshalled before
	return append(line, '\n')
}

// repliesTo gives the id of one of our messages, if that is a reply. It reads no
// further than the name of the member after the id, since a result can be large.
func repliesTo(message []byte) (id string, isReply bool) {
	members := json.NewDecoder(bytes.NewReader(message))
	_, _ = members.Token() // the brace
	var found mcp.RequestId
	for {
		switch name, _ := members.Token(); name {
		case "jsonrpc":
			_, _ = members.Token()
		case "id":
			_ = members.Decode(&found) // a failure leaves it nil
		default:
			return found.String(), name == "result" || name == "error"
		}
	}
}
