package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// loopbackSite starts a web server, and returns its port and the paths asked of it.
func loopbackSite(t *testing.T) (port string, asked func() []string) {
	t.Helper()
	rig.NeedProgram(t, "curl")
	var mu sync.Mutex
	var paths []string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		paths = append(paths, r.URL.Path)
		fmt.Fprintln(w, "served", r.URL.Path)
	}))
	t.Cleanup(site.Close)
	return site.URL[strings.LastIndex(site.URL, ":")+1:], func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(paths)
	}
}

func TestNetworkFalseClosesLoopbackFromTheNextReload(t *testing.T) {
	t.Parallel()
	port, asked := loopbackSite(t)
	m := rig.New(t)
	s := m.Start()
	s.Run("curl -sS http://127.0.0.1:" + port + "/open").Exits(0).Has("served /open").Lacks("[paddock:")

	m.Configure("[fence]\nnetwork = false")
	s.Call("reload_config", nil).OK()
	s.Run("curl -sS http://127.0.0.1:" + port + "/closed").Exits(7).Has("request_access")
	if got := asked(); !slices.Equal(got, []string{"/open"}) {
		t.Errorf("the site was asked for %q", got)
	}
}

func TestAllowHostsSendsCommandsThroughAProxy(t *testing.T) {
	t.Parallel()
	port, asked := loopbackSite(t)
	m := rig.New(t)
	m.Configure("[fence]\nallow_hosts = ['localhost']")
	m.Env["https_proxy"] = "http://the-users-own.invalid:1"
	s := m.Start()
	s.Run(`test "$http_proxy $http_proxy $http_proxy" = "$https_proxy $HTTP_PROXY $HTTPS_PROXY" && echo $http_proxy`).
		Exits(0).Has("\nhttp://127.0.0.1:")

	site := "http://localhost:" + port
	s.Run("curl -fsS " + site + "/direct").Exits(0).Has("served /direct").Lacks("allow_hosts")
	s.Run("curl -fsS --noproxy '' " + site + "/plain").Exits(0).Has("served /plain").Lacks("allow_hosts")
	s.Run("curl -fsS --noproxy '' --proxytunnel " + site + "/tunnel").Exits(0).Has("served /tunnel")

	s.Run("curl -fsS http://unlisted.invalid:" + port + "/").Exits(22).
		Has("[paddock: blocked connect unlisted.invalid:" + port + " (allow_hosts: not listed)]")
	s.Run("curl -fsS https://unlisted.invalid/").Has("blocked connect unlisted.invalid:443 (allow_hosts")
	if got := asked(); !slices.Equal(got, []string{"/direct", "/plain", "/tunnel"}) {
		t.Errorf("the site was asked for %q", got)
	}
}

func TestASessionKeepsItsProxyAfterTheServerEnds(t *testing.T) {
	t.Parallel()
	port, _ := loopbackSite(t)
	m := rig.New(t)
	m.Configure(fmt.Sprintf("[fence]\nallow_hosts = ['localhost']\n[plugins.shell]\ntmux = %q", rig.NeedProgram(t, "tmux")))
	first := m.Start()
	first.Call("session_start", rig.Args{"name": "web"}).OK()
	first.Close()
	m.Start().Call("session_send", rig.Args{
		"name": "web", "text": "curl -fsS --noproxy '' http://localhost:" + port + "/later", "until": "served /later", "wait_s": 30,
	}).OK().Has("(fenced)", "served /later")
}
