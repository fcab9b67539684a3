package test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// startWithCards starts a server for a client that has MCP Apps.
func startWithCards(m *rig.Machine, flags ...string) *rig.Server {
	s := m.Attach(m.Command(context.Background(), filepath.Join(m.Bin, "paddock"), flags...))
	apps := rig.Args{"extensions": rig.Args{"io.modelcontextprotocol/ui": rig.Args{"mimeTypes": []string{"text/html;profile=mcp-app"}}}}
	s.Send("initialize", rig.Args{"protocolVersion": "2025-11-25", "capabilities": apps, "clientInfo": rig.Args{"name": "rig", "version": "1"}}).Result(&struct{}{})
	s.Notify("notifications/initialized", rig.Args{})
	return s
}

func TestOnlyAClientWithCardsHearsOfOne(t *testing.T) {
	t.Parallel()
	const token = "value-of-a-hidden-variable-9f27"
	m := rig.New(t)
	m.Env["DEPLOY_TOKEN"] = token
	m.Put("a.txt", token+"\n")
	plain := m.Attach(m.Command(context.Background(), filepath.Join(m.Bin, "paddock")))
	answer := func(s *rig.Server, method string, params rig.Args) string {
		return string(s.Send(method, params).Result(&struct{}{}).Result)
	}
	heard := answer(plain, "initialize", rig.Args{"protocolVersion": "2025-11-25", "capabilities": rig.Args{}, "clientInfo": rig.Args{"name": "rig"}})
	show := rig.Args{"name": "history", "arguments": rig.Args{"id": plain.Call("delete_path", rig.Args{"path": "a.txt"}).Find(`undo id (\w+)`)}}
	heard += answer(plain, "tools/list", nil) + answer(plain, "tools/call", show)
	for _, word := range []string{`"_meta"`, `"resources"`, `"extensions"`} {
		if strings.Contains(heard, word) {
			t.Errorf("an ordinary client is sent %s", word)
		}
	}

	s := startWithCards(m)
	if n := strings.Count(answer(s, "tools/list", nil), `"resourceUri":"ui://`); n != 1 {
		t.Errorf("%d tools have a card", n)
	}
	if result := answer(s, "tools/call", show); !strings.Contains(result, `"unified"`) || strings.Contains(result, token) {
		t.Errorf("want the card's data with the secret masked, got %s", result)
	}
}

// startHost serves testdata/host, and returns the address at which it shows history's card for some input.
func startHost(t testing.TB, s *rig.Server) func(input string) string {
	t.Helper()
	npm, dir := rig.NeedProgram(t, "npm"), t.TempDir()
	rig.Must(t, os.CopyFS(dir, os.DirFS("testdata/host")))
	run := func(program string, args ...string) (string, error) {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		printed, err := cmd.CombinedOutput()
		return string(printed), err
	}
	printed, err := run(npm, "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=4")
	rig.Need(t, err == nil, "the MCP Apps host library, which npm did not install: "+printed)
	if printed, err := run(dir+"/node_modules/.bin/esbuild", "host.js", "--bundle", "--format=esm", "--outfile=bundle.js"); err != nil {
		t.Fatal(err, printed)
	}
	rig.Must(t, os.WriteFile(dir+"/index.html", []byte(`<!doctype html><body><script type="module" src="bundle.js"></script>`), 0o600))

	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir(dir)))
	mux.HandleFunc("POST /", func(w http.ResponseWriter, request *http.Request) {
		var params rig.Args
		_ = json.NewDecoder(request.Body).Decode(&params) // the server judges them
		message, _ := s.Send(request.URL.Path[1:], params).Try()
		_, _ = w.Write(message.Result)
	})
	host := httptest.NewServer(mux)
	t.Cleanup(host.Close)
	return func(input string) string { return host.URL + "/?input=" + url.QueryEscape(input) }
}

func testTheCard(t *testing.T, b *rig.Browser) {
	m := rig.New(t)
	m.Put("a.txt", "one\n")
	s := m.Start()
	edit := s.Call("edit_file", rig.Args{"path": "a.txt", "old_string": "one", "new_string": "two", "why": "an edit"}).Find(`undo id (\w+)`)
	for i := range 9 {
		s.Call("mkdir", rig.Args{"path": fmt.Sprint("folder", i)}).OK()
	}
	s.Call("write_file", rig.Args{"path": markup, "content": "</script>" + markup + "\n", "why": "why " + markup}).OK()
	card := startHost(t, startWithCards(m, "--profile", "standard"))
	tab := b.Open(t, card(`{}`))
	tab.EnterFrame()
	tab.Resize(360, 600)
	tab.Await(`all(".row").length == 11 && window.document.querySelector("iframe").style.height == "500px"`)

	tab.Click("summary | why " + markup)
	tab.Sees(".path | "+markup, "ins | </script>"+markup)
	showsNoMarkup(tab)
	fitsTheWindow(tab)
	tab.TabTo("button.undo")
	tab.Press("Enter")
	tab.Sees(".plan li | Remove~/" + markup)
	m.Holds(markup, "</script>"+markup+"\n")
	tab.Focused("button | Cancel")
	tab.Press("Shift+Tab", "Enter")
	tab.Sees(".badge | Undone")
	m.Lacks(markup)
	tab.Await(`delivered && modelContext.includes("undid change") && [...called] == "history,undo" && faults.length == 0`)

	light := tab.Eval(`getComputedStyle(document.body).color`)
	tab.Eval(`bridge.setHostContext({theme: "dark"})`)
	tab.Await(fmt.Sprintf(`getComputedStyle(document.body).color != %q`, light))
	tab.Await(`bridge.teardownResource({}).then(() => true)`)

	tab.Go(card(fmt.Sprintf(`{"id": %q}`, edit)))
	tab.Sees("del | one", "ins | two")
	tab.Await(`delivered`)
	tab.Go(card(`{"id": "nothing"}`))
	tab.Sees("#message | no change has the id")
	tab.Await(`delivered`)
}
