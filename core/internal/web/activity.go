package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/approval"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/doctor"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/core/internal/web/feed"
)

type activity struct {
	dispatcher *dispatch.Dispatcher
	scope      *scope.Scope
	feed       *feed.Feed
	changes    *undo.Store
	approvals  *approval.Store
}

// Activity is the site that shows a person what every server has done, and lets them undo
// it and answer requests. Whoever has its token can widen the fence.
func Activity(dispatcher *dispatch.Dispatcher, sc *scope.Scope) Site {
	a := &activity{dispatcher: dispatcher, scope: sc, changes: undo.Open(sc.Config, sc.Files), approvals: approval.Open(sc.Config.StateDir)}
	a.feed = feed.New(sc.Config, a.changes)
	return Site{command: "ui", freshPort: true, routes: map[string]http.HandlerFunc{
		"GET /state":         a.state,
		"POST /call":         a.call,
		"POST /approve/{id}": action(a.approvals.Approve),
		"POST /always/{id}":  action(a.approvals.Always),
		"POST /deny/{id}":    action(a.approvals.Deny),
		"POST /revoke/{id}":  action(a.approvals.Revoke),
		"POST /forget/{id}":  action(a.changes.Forget),
	}}
}

// state is all that the page shows, but for the inside of a change.
type state struct {
	feed.Page
	Home string `json:"home"`
	// Titles are the tools' names for people.
	Titles   map[string]string  `json:"titles"`
	Requests []approval.Request `json:"requests"`
	Grants   []approval.Grant   `json:"grants"`
	// GrantsFault is why those two cannot be read.
	GrantsFault string          `json:"grants_fault,omitempty"`
	Fence       selftest.Report `json:"fence"`
	// Unfenced says that commands run all the same if the fence does not work.
	Unfenced  bool           `json:"unfenced"`
	Undo      selftest.Check `json:"undo"`
	UndoBytes int64          `json:"undo_bytes"`
}

func (a *activity) state(w http.ResponseWriter, request *http.Request) {
	form := request.URL.Query()
	query := feed.Query{Folder: form.Get("folder"), Kind: feed.Kind(form.Get("kind")), After: form.Get("after"), Day: form.Get("day")}
	page, err := a.feed.Page(query, time.Now())
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	cfg := a.scope.Config
	s := state{
		Page: page, Home: policy.Real(cfg.Home), Titles: map[string]string{},
		Fence: a.scope.Proof, Unfenced: cfg.Fence.OnFail == config.OnFailUnsandboxed,
		Undo: doctor.CheckUndo(a.scope), UndoBytes: a.changes.Size(),
	}
	for _, spec := range a.dispatcher.List() {
		s.Titles[spec.Name] = spec.Title
	}
	if s.Requests, err = a.approvals.Pending(); err == nil {
		s.Grants, err = a.approvals.Standing()
	}
	if err != nil {
		s.GrantsFault = err.Error()
	}
	writeJSON(w, s)
}

// call runs history or undo, which thus obey the settings and are logged as any call is.
func (a *activity) call(w http.ResponseWriter, request *http.Request) {
	call := readCall(request, feed.PageClient)
	if call.Tool != "history" && call.Tool != "undo" {
		http.Error(w, "the page calls only history and undo", http.StatusForbidden)
		return
	}
	call.Patient, call.Confirmed, call.WantsData = true, true, true
	reply := a.dispatcher.Call(whileServing(request), call)
	writeJSON(w, struct {
		Failed bool            `json:"failed"`
		Text   string          `json:"text"`
		Data   json.RawMessage `json:"data,omitempty"`
	}{reply.Failure != "", reply.Text, reply.Data})
}

// action is a route that does one thing to whatever has the id in its path.
func action[T any](do func(id string) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		outcome, err := do(request.PathValue("id"))
		switch {
		case errors.Is(err, approval.ErrUnknown):
			http.Error(w, "it has been answered elsewhere, or has expired", http.StatusNotFound)
		case err != nil:
			http.Error(w, err.Error(), http.StatusConflict)
		default:
			writeJSON(w, outcome)
		}
	}
}
