package relay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/proxy"
	"github.com/paddock-mcp/paddock/core/internal/git/push"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// maxReplayed is the largest body that is kept, in case the host asks for a password. Before
// it sends a larger one, git tries a small one.
const maxReplayed = 1<<20 + 1

// A web relays one stand-in's HTTP requests, and adds the user's credentials to them.
//
// It listens on loopback, since git speaks HTTP to nothing else. Only a caller that has
// the token, which went through the job's socket, is served.
type web struct {
	*relay
	wire.Web
	user *user
	// ctx ends with the stand-in. A site outlasts the request that first named it.
	ctx context.Context
	// gate is the proxy that applies allow_hosts, if that is set.
	gate *url.URL

	mu        sync.Mutex
	sites     map[string]*site
	logged    map[string]bool
	endpoints map[wire.SSH]action
	actions   []action
}

func (r *relay) serveWeb(ctx context.Context, u *user) error {
	if !r.plan.Network {
		return r.denied(fence.Denial{Op: "use", Target: "the network", Rule: policy.Rule{Key: fence.RuleNetwork, Entry: "false"}})
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	w := &web{
		relay: r, user: u, ctx: ctx, Web: wire.Web{URL: "http://" + listener.Addr().String(), Token: rand.Text()},
		sites: map[string]*site{}, logged: map[string]bool{}, endpoints: map[wire.SSH]action{},
	}
	if r.plan.Proxied() {
		gate, err := proxy.Start(r.plan.AllowHosts, func(d fence.Denial) { _ = r.denied(d) })
		if err != nil {
			return err
		}
		w.gate = &url.URL{Scheme: "http", Host: gate.Address()}
	}
	server := &http.Server{Handler: w, BaseContext: func(net.Listener) context.Context { return ctx }}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := r.conn.Encode(wire.Reply{Web: &w.Web}); err != nil {
		return err
	}
	return server.Serve(listener)
}

func (w *web) ServeHTTP(out http.ResponseWriter, in *http.Request) {
	var err error
	switch kind, rest, _ := strings.Cut(strings.TrimPrefix(in.URL.Path, "/"), "/"); {
	case subtle.ConstantTimeCompare([]byte(in.Header.Get(wire.TokenHeader)), []byte(w.Token)) != 1:
		err = errors.New("this relay serves one command of git's")
	case kind == "object":
		err = w.serveObject(out, in, rest)
	case kind == "ssh":
		err = w.serveLFSOverSSH(out, in, rest)
	default:
		var rt route
		if rt, err = parseRoute(in.Method, in.URL.EscapedPath(), in.URL.RawQuery); err == nil {
			err = w.serveRoute(out, in, rt, nil)
		}
	}
	// After a 401, git would prompt for a password.
	if err != nil && strings.Contains(in.Header.Get("Accept"), lfsType) {
		writeLFS(out, http.StatusForbidden, lfsError{"paddock: " + err.Error()})
	} else if err != nil {
		http.Error(out, "paddock: "+err.Error(), http.StatusForbidden)
	}
}

// serveRoute relays one request. given are headers that the host has asked for. An error
// means that nothing has been answered.
func (w *web) serveRoute(out http.ResponseWriter, in *http.Request, rt route, given http.Header) error {
	if err := w.logOnce(cmp.Or(uses[rt.service], "lfs"), rt.remote()); err != nil {
		return err
	}
	header := pick(in.Header, "Accept", "Accept-Language", "Authorization", "Git-Protocol", "Pragma", "User-Agent")
	body := io.Reader(in.Body)
	if rt.service == wire.ReceivePack && rt.sends != "" {
		head, err := push.ReadHead(body)
		if err != nil {
			return err
		}
		if reason := w.judgePush(in.Context(), rt.remote(), head.Updates); reason != "" {
			_, _ = io.Copy(io.Discard, body) // git reads no answer before it has sent its pack
			out.Header().Set("Content-Type", rt.gets)
			_, _ = io.WriteString(out, head.Rejection(reason))
			return nil
		}
		body = io.MultiReader(bytes.NewReader(head.Raw), body)
	} else if encoding := in.Header.Get("Content-Encoding"); encoding != "" {
		header.Set("Content-Encoding", encoding)
	}
	if rt.sends != "" {
		header.Set("Content-Type", rt.sends)
	}
	for name, values := range given {
		header[name] = values
	}

	s := w.site(rt.repository)
	answer, err := s.send(in.Context(), request{in.Method, rt.address(), header, body, in.ContentLength}, withLogin)
	if err != nil {
		return w.unreachable(out, in, rt, err)
	}
	defer answer.Body.Close()
	switch kind := mediaType(answer); {
	case answer.StatusCode == http.StatusUnauthorized:
		return w.unauthorized(s, rt)
	case answer.StatusCode/100 != 2:
		w.passFailure(out, answer)
	case kind != rt.gets && (rt.gets != lfsType || kind != "application/json"):
		return w.unreachable(out, in, rt, fmt.Errorf("%s did not answer as a git host does", rt.repository.Host))
	case strings.HasSuffix(rt.rest, "/objects/batch"):
		return w.passBatch(out, answer, s)
	default:
		pass(out, answer, answer.Body)
	}
	return nil
}

// unreachable sends a fetch on to the host itself. A public repository may need what only
// the command has, such as a proxy or a certificate, or be served as plain files.
func (w *web) unreachable(out http.ResponseWriter, in *http.Request, rt route, cause error) error {
	if !rt.opensFetch() {
		return cause
	}
	http.Redirect(out, in, rt.address().String(), http.StatusTemporaryRedirect)
	return nil
}

func (w *web) unauthorized(s *site, rt route) error {
	if s.login(); s.withheld.Load() {
		w.note("the user's git credential is tied to no host, so %[2]s did not get it. If it is for that host, the user can move it under "+
			`[credential "%[1]s://%[2]s"] or [http "%[1]s://%[2]s"] in their global git config`, rt.repository.Scheme, rt.repository.Host)
		return errors.New("the user's credential is not known to be for " + rt.repository.Host)
	}
	problem := "the user has stored no password for " + rt.repository.Host
	if s.login() != nil {
		problem = rt.repository.Host + " did not accept the user's stored password"
	}
	w.note("%s. Git asks for none in the fence, so if the address is right, the user must first sign in, by a fetch in their own terminal", problem)
	return errors.New(problem)
}

func (w *web) logOnce(use, remote string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.logged[use+remote] {
		return nil
	}
	err := w.log(use, remote, audit.OK)
	w.logged[use+remote] = err == nil
	return err
}

// passFailure passes on a status, with only such a body as git would show. A redirect to
// another host is left for git to follow, with no credential.
func (w *web) passFailure(out http.ResponseWriter, answer *http.Response) {
	if to, err := answer.Location(); err == nil {
		if to.Hostname() == answer.Request.URL.Hostname() && (to.Scheme == "https" || to.Scheme == answer.Request.URL.Scheme) {
			out.Header().Set("Location", w.URL+"/"+to.Scheme+"/"+to.Host+to.RequestURI())
		} else {
			out.Header().Set("Location", to.String())
		}
	}
	var most int64
	if kind := mediaType(answer); kind == "text/plain" || kind == lfsType {
		most = 64 << 10
	}
	answer.Header.Del("Content-Length")
	pass(out, answer, io.LimitReader(answer.Body, most))
}

// pass answers with a body as it arrives, since git shows the host's progress. A body that
// breaks off must not look whole.
func pass(out http.ResponseWriter, answer *http.Response, body io.Reader) {
	for name, values := range pick(answer.Header, "Content-Type", "Content-Length", "Content-Range", "Retry-After") {
		out.Header()[name] = values
	}
	out.WriteHeader(answer.StatusCode)
	if _, err := io.CopyBuffer(flusher{out}, body, make([]byte, 256<<10)); err != nil {
		panic(http.ErrAbortHandler)
	}
}

type flusher struct{ out http.ResponseWriter }

func (f flusher) Write(p []byte) (int, error) {
	n, err := f.out.Write(p)
	return n, cmp.Or(err, http.NewResponseController(f.out).Flush())
}

func pick(from http.Header, names ...string) http.Header {
	picked := http.Header{}
	for _, name := range names {
		if value := from.Get(name); value != "" {
			picked.Set(name, value)
		}
	}
	return picked
}

func mediaType(answer *http.Response) string {
	kind, _, _ := mime.ParseMediaType(answer.Header.Get("Content-Type"))
	return kind
}
