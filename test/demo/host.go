package main

import (
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// password is the scratch user's on the git host.
const password = "stand-in-for-a-password-40c2"

// hostGit serves an empty repository on loopback, from outside the fence, and returns its
// address. The host wants the password, which goes into the user's credential store.
func hostGit(t testing.TB, m *rig.Machine, name string) string {
	m.Sh("git init -q --bare " + m.Outside + "/" + name)
	backend := &cgi.Handler{
		Path: rig.NeedProgram(t, "git"), Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + m.Outside, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada", "HOME=" + m.Outside},
	}
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="demo"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(host.Close)
	m.Put(".git-credentials", "http://ada:"+password+"@"+host.Listener.Addr().String()+"\n")
	m.Sh("git config --global credential.helper store")
	return host.URL + "/" + name
}
