package relay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
)

// A site is one repository's host, as the user's global git config has it reached.
type site struct {
	address   *url.URL
	transport *http.Transport
	anonymous *http.Transport // has no client certificate
	header    http.Header     // http.extraHeader
	err       error           // why the settings cannot be used

	login func() *url.Userinfo // nil if the user has none
	wants atomic.Bool          // the host has asked for it
	// withheld says that the user's only credential is tied to no host, and this one does not get it.
	withheld atomic.Bool
}

const extraHeader = "http.extraheader"

// A request is what is sent to a site.
type request struct {
	method  string
	address *url.URL
	header  http.Header
	body    io.Reader
	length  int64 // -1 if it is not known
}

// An identity is how much of the user's a request may show.
type identity int

const (
	nobody identity = iota
	withCertificate
	withLogin // and with http.extraHeader
)

func (w *web) site(repository *url.URL) *site {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.sites[repository.String()]; s != nil {
		return s
	}
	s := &site{address: repository, transport: http.DefaultTransport.(*http.Transport).Clone(), header: http.Header{}}
	trusted := sync.OnceValue(func() bool { return w.user.trusts(repository) })
	settings := w.user.webSettings(w.ctx, repository)
	if header := settings[extraHeader]; header != "" && !trusted() && w.user.sendsAnyone(w.ctx, repository, header) {
		delete(settings, extraHeader)
		s.withheld.Store(true)
	}
	s.err = s.configure(settings, w.user.home)
	if w.gate != nil {
		s.transport.Proxy = http.ProxyURL(w.gate)
	}
	s.anonymous = s.transport.Clone()
	s.anonymous.TLSClientConfig.Certificates = nil
	s.login = sync.OnceValue(func() *url.Userinfo {
		login := w.user.login(w.ctx, repository)
		if login == nil || login == repository.User {
			return login
		}
		if s.withheld.Store(!trusted() && w.user.givesAnyone(w.ctx, repository, login)); s.withheld.Load() {
			return repository.User
		}
		return login
	})
	w.sites[repository.String()] = s
	return s
}

// webSettings gives the user's http.* for an address, by names such as "http.proxy".
func (u *user) webSettings(ctx context.Context, address *url.URL) map[string]string {
	settings := map[string]string{}
	if slices.ContainsFunc(u.always, func(s gitconfig.Setting) bool { return strings.HasPrefix(s.Key, "http.") }) {
		plain := url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}
		listed, _ := u.command(ctx, "git", "config", "-z", "--get-urlmatch", "http", plain.String()).Output() // it fails if none match
		for setting := range strings.SplitSeq(string(listed), "\x00") {
			key, value, _ := strings.Cut(setting, "\n")
			settings[key] = value
		}
	}
	return settings
}

func (s *site) configure(settings map[string]string, home string) (err error) {
	file := func(key string) string { return gitconfig.Expand(settings[key], home) }
	secure := &tls.Config{InsecureSkipVerify: slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(settings["http.sslverify"]))}
	s.transport.TLSClientConfig = secure
	if name, value, ok := strings.Cut(settings[extraHeader], ":"); ok {
		s.header.Set(name, strings.TrimSpace(value))
	}
	if authorities := file("http.sslcainfo"); authorities != "" {
		text, err := os.ReadFile(authorities)
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(text) {
			return fmt.Errorf("http.sslCAInfo holds no certificate: %w", cmp.Or(err, os.ErrInvalid))
		}
	}
	if certificate := file("http.sslcert"); certificate != "" {
		secure.Certificates = make([]tls.Certificate, 1)
		if secure.Certificates[0], err = tls.LoadX509KeyPair(certificate, cmp.Or(file("http.sslkey"), certificate)); err != nil {
			return fmt.Errorf("http.sslCert: %w", err)
		}
	}
	if through := settings["http.proxy"]; through != "" {
		if !strings.Contains(through, "://") {
			through = "http://" + through
		}
		address, err := url.Parse(through)
		if err != nil { // which would quote its password
			return fmt.Errorf("http.proxy: %w", os.ErrInvalid)
		}
		s.transport.Proxy = http.ProxyURL(address)
	}
	return nil
}

// send makes a request, and follows no redirect. If it may, it adds the user's login once the
// host has asked for one.
func (s *site) send(ctx context.Context, r request, as identity) (*http.Response, error) {
	transport, mayLogIn := s.transport, as == withLogin
	if as == nobody {
		transport = s.anonymous
	}
	start, err := io.ReadAll(io.LimitReader(r.body, maxReplayed))
	if err = cmp.Or(s.err, err); err != nil {
		return nil, err
	}
	for {
		out := (&http.Request{Method: r.method, URL: r.address, Header: r.header.Clone(), ContentLength: r.length}).WithContext(ctx)
		if len(start) < maxReplayed {
			out.ContentLength = int64(len(start))
		}
		if len(start) > 0 {
			out.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), r.body))
		}
		logsIn := mayLogIn && s.wants.Load() && s.login() != nil
		if mayLogIn {
			for name, values := range s.header {
				out.Header[name] = values
			}
		}
		if logsIn {
			password, _ := s.login().Password()
			out.SetBasicAuth(s.login().Username(), password)
		}
		answer, err := transport.RoundTrip(out)
		if err != nil || answer.StatusCode != http.StatusUnauthorized || !mayLogIn || logsIn || s.login() == nil || len(start) == maxReplayed {
			return answer, err
		}
		_ = answer.Body.Close()
		s.wants.Store(true)
		r.body = http.NoBody // all of it is in start
	}
}

// login finds the user's for a repository: in an insteadOf of theirs, which the fence sees
// without its secret; in the address; or with their credential helpers. It is nil if none has one.
func (u *user) login(ctx context.Context, repository *url.URL) *url.Userinfo {
	for _, s := range slices.Backward(u.ever) {
		base := subjectOf(s)
		if strings.HasPrefix(s.Key, "url.") && base != nil && base.User != nil && base.Scheme == repository.Scheme && base.Host == repository.Host &&
			strings.HasPrefix(repository.Path, base.Path) {
			return cmp.Or(withPassword(base.User), u.askHelpers(ctx, repository, base.User), base.User)
		}
	}
	if given := withPassword(repository.User); given != nil {
		return given
	}
	return cmp.Or(u.askHelpers(ctx, repository, repository.User), repository.User) // a token can stand as the user
}

func withPassword(who *url.Userinfo) *url.Userinfo {
	if _, ok := who.Password(); ok {
		return who
	}
	return nil
}

// askHelpers never stores or erases a credential, so nothing in the fence can have one changed.
func (u *user) askHelpers(ctx context.Context, repository *url.URL, who *url.Userinfo) *url.Userinfo {
	fields := []string{"protocol=" + repository.Scheme, "host=" + repository.Host, "path=" + strings.TrimPrefix(repository.Path, "/")}
	if name := who.Username(); name != "" {
		fields = append(fields, "username="+name)
	}
	if strings.ContainsFunc(strings.Join(fields, ""), unicode.IsControl) { // which could start another field
		return nil
	}
	reply, err := u.run(ctx, []byte(strings.Join(fields, "\n")+"\n"), "git", "-c", "credential.interactive=false", "credential", "fill")
	if err != nil || reply.Status != 0 {
		return nil
	}
	var name, password string
	for line := range strings.Lines(string(reply.Output)) {
		switch key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "="); key {
		case "username":
			name = value
		case "password":
			password = value
		}
	}
	return url.UserPassword(name, password)
}
