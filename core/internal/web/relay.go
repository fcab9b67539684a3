// Package web serves a local page through which a person carries calls between
// Paddock and a chat that has no tools. It is one of the doors to the dispatcher.
//
// Fenced commands can reach loopback, and so can any web page. The two routes
// therefore need a token that only the person has, and every request must come
// by this server's own name.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

//go:embed page
var embedded embed.FS

// Relay is a server that listens on loopback.
type Relay struct {
	dispatcher *dispatch.Dispatcher
	summary    string
	listener   net.Listener
	token      string
	server     *http.Server
}

// Listen binds a port, any free one if it is 0. summary tells a chat the rules.
func Listen(port int, dispatcher *dispatch.Dispatcher, summary string) (*Relay, error) {
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another with --port", err)
	}
	page, err := fs.Sub(embedded, "page")
	if err != nil {
		return nil, err
	}
	r := &Relay{dispatcher: dispatcher, summary: summary, listener: listener, token: rand.Text()}
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.Handle("GET /manifest.json", r.withToken(r.manifest))
	routes.Handle("POST /call", r.withToken(r.call))
	r.server = &http.Server{Handler: r.ownPageOnly(routes), ReadHeaderTimeout: 10 * time.Second}
	return r, nil
}

// URL is the page's address. It holds the token.
func (r *Relay) URL() string { return "http://" + r.listener.Addr().String() + "/#token=" + r.token }

// WriteRedirect writes a private file into dir that leads a browser to the page,
// so that the token need not be in the browser's arguments, which others can read.
func (r *Relay) WriteRedirect(dir string) (path string, err error) {
	path = filepath.Join(dir, fmt.Sprintf("relay-%d.html", r.port()))
	text := fmt.Sprintf(`<!doctype html><meta http-equiv="refresh" content="0; url=%s"><title>Paddock relay</title>`, r.URL())
	return path, os.WriteFile(path, []byte(text), 0o600)
}

// Serve answers until ctx ends. Calls that are still running are then cancelled,
// and get a moment to reach the log.
func (r *Relay) Serve(ctx context.Context) error {
	r.server.BaseContext = func(net.Listener) context.Context { return ctx }
	failed := make(chan error, 1)
	go func() { failed <- r.server.Serve(r.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	moment, cancel := context.WithTimeout(context.WithoutCancel(ctx), 1500*time.Millisecond)
	defer cancel()
	_ = r.server.Shutdown(moment) // a browser's spare connection may outlast it
	return nil
}

func (r *Relay) port() int { return r.listener.Addr().(*net.TCPAddr).Port }

func (r *Relay) ownPageOnly(next http.Handler) http.Handler {
	hosts := []string{fmt.Sprint("127.0.0.1:", r.port()), fmt.Sprint("localhost:", r.port())}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		origins := request.Header.Values("Origin")
		if !slices.Contains(hosts, request.Host) || len(origins) > 0 && !slices.Equal(origins, []string{"http://" + request.Host}) {
			http.Error(w, "the relay answers only its own page", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, request)
	})
}

func (r *Relay) withToken(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if subtle.ConstantTimeCompare([]byte(request.Header.Get("Authorization")), []byte("Bearer "+r.token)) != 1 {
			http.Error(w, "open the address that paddock relay printed, with its token", http.StatusUnauthorized)
			return
		}
		next(w, request)
	})
}

type tool struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Input       *host.Schema `json:"inputSchema"`
	ReadOnly    bool         `json:"readOnly"`
	Destructive bool         `json:"destructive"`
}

func (r *Relay) manifest(w http.ResponseWriter, _ *http.Request) {
	manifest := struct {
		Summary string `json:"summary"`
		Tools   []tool `json:"tools"`
	}{Summary: r.summary}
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
}

func (r *Relay) call(w http.ResponseWriter, request *http.Request) {
	var call struct {
		Tool string          `json:"tool"`
		Args json.RawMessage `json:"args"`
	}
	body, err := io.ReadAll(io.LimitReader(request.Body, dispatch.MaxRequest+1))
	if err == nil && len(body) > dispatch.MaxRequest {
		err = dispatch.ErrTooLarge
	} else if err = errors.Join(err, json.Unmarshal(body, &call)); err != nil {
		err = sdk.Errorf(sdk.InvalidArgument, "the call is not valid: %v", err).WithHint(`send one JSON object: {"tool": "…", "args": {…}}`)
	}
	reply := r.dispatcher.Call(request.Context(), dispatch.Request{Tool: call.Tool, Arguments: call.Args, Fault: err, Client: "relay"})
	if reply.Failure != "" {
		writeJSON(w, result{Tool: call.Tool, Error: reply.Text})
		return
	}
	if len(reply.Images) > 0 {
		reply.Text += "\n[paddock: the relay carries no images; ask the user to attach the file]"
	}
	writeJSON(w, result{Tool: call.Tool, OK: true, Data: &reply.Text})
}

func writeJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the page has gone, if this fails
}
