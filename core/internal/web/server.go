// Package web holds Paddock's pages: the activity page and the relay, which it serves on
// loopback as doors to the dispatcher, and the card, which a client shows.
//
// Fenced commands can reach loopback, and so can any web page. So a page's files hold no
// data, its routes need a token that only the person has, and every request must come by
// the server's own name.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

//go:embed page
var embedded embed.FS

// A Site is a page, and the routes behind it.
type Site struct {
	// command is the one that serves it, and the name of its HTML file.
	command string
	// freshPort has the browser sent to a second port, chosen by chance. A fenced command may have
	// served on the known one earlier, and have left a service worker there that would see the token.
	freshPort bool
	routes    map[string]http.HandlerFunc // by pattern
}

// Server serves one site on loopback.
type Server struct {
	site      Site
	token     string
	listeners []net.Listener
}

// Listen binds a port, any free one if it is 0.
func Listen(port int, site Site) (*Server, error) {
	s := &Server{site: site, token: rand.Text()}
	if _, err := s.listen(port); err != nil {
		return nil, fmt.Errorf("%w; choose another with --port", err)
	}
	return s, nil
}

func (s *Server) listen(port int) (net.Listener, error) {
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err == nil {
		s.listeners = append(s.listeners, listener)
	}
	return listener, err
}

// URL is the page's address. It holds the token.
func (s *Server) URL() string { return s.urlAt(s.listeners[0]) }

func (s *Server) urlAt(l net.Listener) string {
	return "http://" + l.Addr().String() + "/#token=" + s.token
}

// WriteRedirect writes a private file into dir that leads a browser to the page, so that
// the token need not be in the browser's arguments, which others can read. Call it before Serve.
func (s *Server) WriteRedirect(dir string) (path string, err error) {
	listener := s.listeners[0]
	if s.site.freshPort {
		if listener, err = s.listen(0); err != nil {
			return "", err
		}
	}
	path = filepath.Join(dir, fmt.Sprintf("%s-%d.html", s.site.command, portOf(s.listeners[0].Addr())))
	text := fmt.Sprintf(`<!doctype html><meta http-equiv="refresh" content="0; url=%s"><title>Paddock</title>`, s.urlAt(listener))
	return path, os.WriteFile(path, []byte(text), 0o600)
}

// Serve answers until ctx ends. Calls that are still running are then cancelled,
// and get a moment to reach the log.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: ownPageOnly(s.routes()), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return context.WithValue(ctx, servingKey{}, ctx) },
	}
	failed := make(chan error, len(s.listeners))
	for _, listener := range s.listeners {
		go func() { failed <- server.Serve(listener) }()
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	moment, cancel := context.WithTimeout(context.WithoutCancel(ctx), 1500*time.Millisecond)
	defer cancel()
	_ = server.Shutdown(moment) // a browser's spare connection may outlast it
	return nil
}

type servingKey struct{}

// whileServing returns a context that ends with the server, and not when the page is closed.
func whileServing(request *http.Request) context.Context {
	return request.Context().Value(servingKey{}).(context.Context)
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, request *http.Request) {
		http.ServeFileFS(w, request, embedded, "page/"+s.site.command+".html")
	})
	mux.Handle("GET /page/", http.FileServerFS(embedded))
	for pattern, route := range s.site.routes {
		mux.Handle(pattern, s.withToken(route))
	}
	return mux
}

func portOf(address net.Addr) int { return address.(*net.TCPAddr).Port }

func ownPageOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		port := portOf(request.Context().Value(http.LocalAddrContextKey).(net.Addr))
		hosts, origins := []string{fmt.Sprint("127.0.0.1:", port), fmt.Sprint("localhost:", port)}, request.Header.Values("Origin")
		if !slices.Contains(hosts, request.Host) || len(origins) > 0 && !slices.Equal(origins, []string{"http://" + request.Host}) {
			http.Error(w, "Paddock answers only its own page", http.StatusForbidden)
			return
		}
		// With Trusted Types the browser refuses to make markup of any string.
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "+
			"frame-ancestors 'none'; require-trusted-types-for 'script'")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, request)
	})
}

func (s *Server) withToken(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if subtle.ConstantTimeCompare([]byte(request.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
			http.Error(w, "open the address that paddock "+s.site.command+" printed, with its token", http.StatusUnauthorized)
			return
		}
		next(w, request)
	})
}

func writeJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the page has gone, if this fails
}
