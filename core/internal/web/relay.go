package web

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// keptCalls is how many finished calls wait for a page that was reloaded.
const keptCalls = 16

type relay struct {
	dispatcher      *dispatch.Dispatcher
	folder, summary string

	mu    sync.Mutex
	calls []*namedCall // oldest first
}

// A namedCall is one to which the page gave an id, so that it can stop it, or come back for its result.
type namedCall struct {
	id     string
	stop   context.CancelFunc
	done   chan struct{}
	result result
}

// Relay is the site through which a person carries calls between Paddock and a chat that
// has no tools. They work in folder, and summary tells the chat the rules.
func Relay(dispatcher *dispatch.Dispatcher, folder, summary string) Site {
	r := &relay{dispatcher: dispatcher, folder: folder, summary: summary}
	// It stays on its port, to which the browser ties what a tab keeps across a restart.
	return Site{command: "relay", routes: map[string]http.HandlerFunc{
		"GET /manifest.json": r.manifest,
		"POST /call":         r.call,
		"GET /call":          r.await,
		"DELETE /call":       r.stop,
	}}
}

type tool struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Input       *host.Schema `json:"inputSchema"`
	ReadOnly    bool         `json:"readOnly"`
	Destructive bool         `json:"destructive"`
}

func (r *relay) manifest(w http.ResponseWriter, _ *http.Request) {
	manifest := struct {
		Summary string `json:"summary"`
		Folder  string `json:"folder"`
		Tools   []tool `json:"tools"`
	}{Summary: r.summary, Folder: r.folder}
	for _, spec := range r.dispatcher.List() {
		manifest.Tools = append(manifest.Tools, tool{spec.Name, spec.Doc, spec.Input, spec.Effect == sdk.ReadOnly, spec.Effect == sdk.Destructive})
	}
	writeJSON(w, manifest)
}

type result struct {
	Tool  string  `json:"tool"`
	OK    bool    `json:"ok"`
	Data  *string `json:"data,omitempty"`
	Error string  `json:"error,omitempty"`
	Exit  *int    `json:"exit,omitempty"`
}

func relayResult(tool string, reply dispatch.Reply) result {
	if reply.Failure != "" {
		return result{Tool: tool, Error: reply.Text}
	}
	if len(reply.Images) > 0 {
		reply.Text += "\n[paddock: the relay carries no images; ask the user to attach the file]"
	}
	return result{Tool: tool, OK: true, Data: &reply.Text, Exit: reply.Exit}
}

// call runs a call. One with an id goes on when its request is given up.
func (r *relay) call(w http.ResponseWriter, request *http.Request) {
	call, query := readCall(request, "relay"), request.URL.Query()
	call.Confirmed = query.Has("confirmed")
	if !query.Has("id") {
		writeJSON(w, relayResult(call.Tool, r.dispatcher.Call(request.Context(), call)))
		return
	}
	ctx, stop := context.WithCancel(whileServing(request))
	defer stop()
	named := &namedCall{id: query.Get("id"), stop: stop, done: make(chan struct{})}
	if r.add(named) { // a browser repeats a request whose connection has dropped
		named.result = relayResult(call.Tool, r.dispatcher.Call(ctx, call))
		close(named.done)
	}
	r.await(w, request)
}

// add reports false if there is a call with that id already.
func (r *relay) add(call *namedCall) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.index(call.id) >= 0 {
		return false
	}
	if i := slices.IndexFunc(r.calls, (*namedCall).over); i >= 0 && len(r.calls) >= keptCalls {
		r.calls = slices.Delete(r.calls, i, i+1)
	}
	r.calls = append(r.calls, call)
	return true
}

func (r *relay) index(id string) int {
	return slices.IndexFunc(r.calls, func(c *namedCall) bool { return c.id == id })
}

func (c *namedCall) over() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// find returns the call that a request names, or answers that there is none.
func (r *relay) find(w http.ResponseWriter, request *http.Request) *namedCall {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := r.index(request.URL.Query().Get("id")); i >= 0 {
		return r.calls[i]
	}
	http.Error(w, "the relay has no such call", http.StatusNotFound)
	return nil
}

func (r *relay) await(w http.ResponseWriter, request *http.Request) {
	if call := r.find(w, request); call != nil {
		<-call.done
		writeJSON(w, call.result)
	}
}

func (r *relay) stop(w http.ResponseWriter, request *http.Request) {
	if call := r.find(w, request); call != nil {
		call.stop()
		writeJSON(w, struct{}{})
	}
}
