package relay

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/git/push"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
)

// maxBatch bounds a host's answer about some objects.
const maxBatch = 32 << 20

// tokenLife is less than any host lets a token from ssh last.
const tokenLife = time.Minute

// A batch is a host's word on where objects are to be sent or fetched.
type batch struct {
	Transfer string `json:"transfer,omitempty"`
	HashAlgo string `json:"hash_algo,omitempty"`
	Objects  []struct {
		OID           string            `json:"oid"`
		Size          int64             `json:"size"`
		Authenticated bool              `json:"authenticated,omitempty"`
		Actions       map[string]action `json:"actions,omitempty"`
		Error         json.RawMessage   `json:"error,omitempty"`
	} `json:"objects"`
}

// An action is a request that a host has asked for. Its headers, and often its address, are a
// credential, and some hosts put the user's own password there. So the fence gets only its number.
type action struct {
	Href   string            `json:"href"`
	Header map[string]string `json:"header,omitempty"`

	method, oid string
	from        *site
	// complete says that it needs no login.
	complete bool
	given    time.Time
}

func (a action) header() http.Header {
	header := http.Header{}
	for name, value := range a.Header {
		header.Set(name, value)
	}
	return header
}

type lfsError struct {
	Message string `json:"message"`
}

func writeLFS[T batch | lfsError](out http.ResponseWriter, status int, body T) {
	out.Header().Set("Content-Type", lfsType)
	out.WriteHeader(status)
	_ = json.NewEncoder(out).Encode(body) // the caller has gone
}

// passBatch passes a batch on, with an address of the relay's in place of each action.
func (w *web) passBatch(out http.ResponseWriter, answer *http.Response, from *site) error {
	var b batch
	if err := json.NewDecoder(io.LimitReader(answer.Body, maxBatch)).Decode(&b); err != nil {
		return errors.New("the host's answer to Git LFS is malformed")
	}
	methods := map[string]string{"download": http.MethodGet, "upload": http.MethodPut, "verify": http.MethodPost}
	w.mu.Lock()
	for i, object := range b.Objects {
		for name, a := range object.Actions {
			a.method, a.oid, a.from = methods[name], object.OID, from
			a.complete = object.Authenticated || a.header().Get("Authorization") != ""
			object.Actions[name] = action{Href: w.URL + "/object/" + strconv.Itoa(len(w.actions))}
			w.actions = append(w.actions, a)
		}
		b.Objects[i].Authenticated = true
	}
	w.mu.Unlock()
	writeLFS(out, answer.StatusCode, b)
	return nil
}

// serveObject carries out the action with a number.
func (w *web) serveObject(out http.ResponseWriter, in *http.Request, number string) error {
	var a action
	w.mu.Lock()
	if i, err := strconv.Atoi(number); err == nil && 0 <= i && i < len(w.actions) {
		a = w.actions[i]
	}
	w.mu.Unlock()
	address, err := url.Parse(a.Href)
	if err != nil || a.method != in.Method {
		return errors.New("the host has asked for no such transfer")
	}
	header := pick(in.Header, "Accept", "Content-Type", "Range", "User-Agent")
	for name, values := range a.header() {
		header[name] = values
	}
	s, sameHost := a.from, address.Scheme == a.from.address.Scheme && address.Host == a.from.address.Host
	if !sameHost {
		s = w.site(&url.URL{Scheme: address.Scheme, Host: address.Host})
	}
	// The fence may have written the batch, as a file on the host or on a host of its own.
	as := nobody
	if sameHost && isObject(address, a.oid) {
		if as = withLogin; a.complete {
			as = withCertificate
		}
	}
	answer, err := s.send(in.Context(), request{in.Method, address, header, in.Body, in.ContentLength}, as)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	switch {
	case answer.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%s refused the transfer", address.Host)
	case answer.StatusCode/100 != 2:
		w.passFailure(out, answer)
	default:
		pass(out, answer, answer.Body)
	}
	return nil
}

// isObject reports whether an address is that of an object, or the one that verifies it.
func isObject(address *url.URL, oid string) bool {
	name := address.Path
	return path.Clean(name) == name && (push.IsID(oid) && strings.Contains(name, oid) || path.Base(name) == "verify")
}

// serveLFSOverSSH relays a request for a remote that is reached by ssh. Its host gives out a
// web address for Git LFS, with a token.
func (w *web) serveLFSOverSSH(out http.ResponseWriter, in *http.Request, name string) error {
	encoded, rest, _ := strings.Cut(name, "/")
	var s wire.SSH
	if text, err := base64.RawURLEncoding.DecodeString(encoded); err != nil || json.Unmarshal(text, &s) != nil || s.Service != wire.LFSAuthenticate {
		return errors.New("that is no remote")
	}
	rt, err := matchRoute(in.Method, "/"+rest, in.URL.RawQuery)
	if err != nil || rt.service != "" || rt.rest != "/"+rest {
		return cmp.Or(err, errors.New("that is none of Git LFS's requests"))
	}
	endpoint, err := w.endpoint(in.Context(), s)
	if err != nil {
		return err
	}
	if rt.repository, err = url.Parse(strings.TrimSuffix(endpoint.Href, "/")); err != nil {
		return errors.New("the host gave no address for Git LFS")
	}
	return w.serveRoute(out, in, rt, endpoint.header())
}

func (w *web) endpoint(ctx context.Context, s wire.SSH) (action, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if known := w.endpoints[s]; time.Since(known.given) < tokenLife {
		return known, nil
	}
	cmd, err := w.ssh(ctx, w.user, s)
	if err != nil {
		return action{}, err
	}
	var complaint strings.Builder
	var endpoint action
	cmd.Stderr = &complaint
	if answer, err := cmd.Output(); err != nil || json.Unmarshal(answer, &endpoint) != nil {
		return action{}, fmt.Errorf("%s does not serve Git LFS: %.500s", s.Host, strings.TrimSpace(complaint.String()))
	}
	endpoint.given = time.Now()
	w.endpoints[s] = endpoint
	return endpoint, nil
}
