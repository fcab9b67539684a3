package relay

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// Whatever is asked for, the host's shell finds one of git's services and a path.
func FuzzRemoteCommand(f *testing.F) {
	f.Add("git@example.com", "22", wire.UploadPack, "a/it's!.git", "")
	f.Add("::1", "", wire.LFSAuthenticate, "a b", "upload")
	f.Add("-oProxyCommand=x", "", wire.ReceivePack, "a", "")
	f.Add("host", "", wire.UploadPack, "--help", "")
	f.Add("host", "", wire.LFSTransfer, "$(x)", "download; x")
	f.Fuzz(func(t *testing.T, host, port, service, path, operation string) {
		line, err := remoteCommand(wire.SSH{Host: host, Port: port, Service: service, Path: path, Operation: operation})
		if err != nil || strings.Contains(path, "~") || strings.ToValidUTF8(path, "") != path {
			return
		}
		words, err := shell.Fields(line, func(string) string { return "" })
		if err != nil || len(words) > 3 || uses[words[0]] == "" || words[1] != path || path[0] == '-' ||
			host[0] == '-' || strings.ContainsAny(host+port, " \t\n'\"$`;|&%/") {
			t.Fatalf("%q at %q: the host runs %q (%v)", line, host, words, err)
		}
	})
}

func FuzzParseRoute(f *testing.F) {
	f.Add("GET", "/https/ada@example.com/a.git/info/refs", "service=git-upload-pack")
	f.Add("POST", "/https/example.com/a.git/git-receive-pack", "")
	f.Add("POST", "/https/example.com/a.git/git-receive-pack%3F/git-upload-pack", "")
	f.Add("POST", "/http/example.com/a.git/../api/objects/batch", "")
	f.Add("GET", "/https/example.com/api%23/locks", "path=a")
	ends := regexp.MustCompile(`/(info/refs|git-upload-pack|git-receive-pack|objects/batch|locks|locks/verify|unlock)$`)
	f.Fuzz(func(t *testing.T, method, path, query string) {
		rt, err := parseRoute(method, path, query)
		if err != nil {
			return
		}
		sent, err := url.Parse(rt.address().String())
		if err != nil { // and so it is never sent
			return
		}
		pushes := strings.HasSuffix(sent.Path, "/"+wire.ReceivePack)
		if !ends.MatchString(sent.Path) || sent.User != nil || strings.Contains(sent.Path, "/../") || pushes && rt.service != wire.ReceivePack {
			t.Fatalf("%s %q is sent as %s", method, path, sent)
		}
	})
}

func TestOnlyACommitOrATagIsSigned(t *testing.T) {
	id := strings.Repeat("a", 40)
	for text, want := range map[string]string{
		"tree " + id + "\nparent " + id + "\nauthor a\ncommitter a\n\nx": "commit",
		"object " + id + "\ntype commit\ntag v1\ntagger a\n\nx":          "tag",
		"x\ntree " + id + "\nauthor a\ncommitter a\n":                    "",
		"certificate version 0.1\npusher a\n":                            "",
	} {
		if got := kindOf([]byte(text)); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

// These come from a caller that is no stand-in of ours.
func TestTheRelayChangesOnlyWhatPassesInGitsFiles(t *testing.T) {
	home := policy.Real(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, dir := range []string{"app/.git/hooks", "closed/.git", ".ssh/.git"} {
		must(os.MkdirAll(filepath.Join(home, dir), 0o755))
	}
	must(os.WriteFile(home+"/app/.git/hooks/pre-commit", []byte("mine"), 0o755))
	must(os.Symlink(home+"/.ssh", home+"/link"))
	must(os.Symlink(home+"/.zshrc", home+"/app/.git/config.worktree"))
	record, err := job.Create(t.TempDir(), "", job.Launch{})
	must(err)
	r := &relay{plan: &fence.Plan{Paths: policy.Build(policy.Inputs{Home: home, Writable: []string{home}})}}
	r.plan.Paths.Reach.Closed = []string{home + "/closed"}
	r.events, err = record.OpenLog()
	must(err)

	harmless := []byte("[user]\nname = a\n")
	for _, c := range []wire.Change{
		{Path: "/app/.git/config", Text: []byte("[core]\npager = x\n")},
		{Path: "/app/.git/config", Was: []byte("[core]\npager = x\n"), Text: []byte("[core]\npager = x\n")},
		{Path: "/app/.git/hooks/pre-push", Text: []byte("x")},
		{Path: "/app/.git/hooks/pre-commit", Was: []byte("mine"), Remove: true},
		{Path: "/app/.git/config.worktree", Text: harmless},
		{Path: "/app/.git/../.envrc", Text: harmless},
		{Path: "/app/.envrc", Text: harmless},
		{Path: "/app/config", Text: harmless},
		{Path: "/app/.vscode", Mode: os.ModeDir},
		{Path: "/closed/.git/config", Text: harmless},
		{Path: "/.ssh/.git/config", Text: harmless},
		{Path: "/link/.git/config", Text: harmless},
	} {
		if c.Path = home + c.Path; r.change([]wire.Change{c}) == nil {
			t.Errorf("%s was changed", c.Path)
		}
	}
	must(r.change([]wire.Change{{Path: home + "/app/.git/config", Text: harmless, Mode: 0o644}}))
}

// A host of the fence's own can name any address in a batch.
func TestAnotherHostsBatchGetsNothingOfTheUsers(t *testing.T) {
	host := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if len(r.TLS.PeerCertificates) > 0 || r.Header.Get("Authorization") != "" {
			t.Errorf("%s was sent as the user", r.URL)
		}
	}))
	host.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	host.StartTLS()
	defer host.Close()
	w := &web{user: new(user), ctx: t.Context(), sites: map[string]*site{}}
	target := w.site(&url.URL{Scheme: "https", Host: host.Listener.Addr().String()})
	target.transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: true, Certificates: host.TLS.Certificates}
	target.anonymous.TLSClientConfig.InsecureSkipVerify = true
	target.header.Set("Authorization", "the user's")
	for i, a := range []action{
		{Href: host.URL + "/app.git/verify", from: w.site(&url.URL{Scheme: "http", Host: "127.0.0.1:1"})},
		{Href: host.URL + "/app.git/git-receive-pack", from: target},
	} {
		a.method = http.MethodPost
		w.actions = append(w.actions, a)
		if err := w.serveObject(httptest.NewRecorder(), httptest.NewRequest(a.method, "/", nil), strconv.Itoa(i)); err != nil {
			t.Error(err)
		}
	}
}

func TestWhichHostsGetACredentialThatIsTiedToNone(t *testing.T) {
	u := &user{ever: []gitconfig.Setting{
		{Key: "credential.https://git.example.test.username", Value: "ada"},
		{Key: "url.https://mirror.example.test:8443/go/.insteadof", Value: "go:"},
		{Key: "lfs.https://lfs.example.test/a.access", Value: "basic"},
		{Key: "credential.http://localhost:1.username", Value: "ada"},
		{Key: "credential.helper", Value: "https://value.example.test"},
	}}
	for address, want := range map[string]bool{
		"https://git.example.test/a.git": true, "https://mirror.example.test:8443/b": true, "https://github.com/a/b": true,
		"http://git.example.test/a.git": false, "https://mirror.example.test/b": false, "https://value.example.test/a": false,
		"https://lfs.example.test/a": false, "http://localhost:1/a": false,
		"http://github.com/a/b": false, "https://github.com.example.test/a": false, "https://github.com:8443/a": false,
	} {
		parsed, _ := url.Parse(address)
		if got := u.trusts(parsed); got != want {
			t.Errorf("%s: got %v", address, got)
		}
	}
}
