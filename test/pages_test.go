package test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// TestPages drives the pages in one browser, in turn.
func TestPages(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a browser")
	}
	t.Parallel()
	b := rig.New(t).Browser()
	for _, test := range []struct {
		name string
		run  func(*testing.T, *rig.Browser)
	}{
		{"TheRelayByKeyboard", testTheRelayByKeyboard},
		{"TheRelayDuringACall", testTheRelayDuringACall},
		{"Activity", testActivity},
		{"Requests", testRequests},
		{"ALongHistory", testALongHistory},
		{"TheCard", testTheCard},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, b) })
	}
}

// markup goes wherever a page shows someone else's text. It is fit for a file's name.
const markup = `<img class=injected src=x onerror=alert(1)>`

func showsNoMarkup(tab *rig.Tab) {
	tab.Await(`document.querySelector(".injected") == null`)
}

func fitsTheWindow(tab *rig.Tab) {
	tab.Await(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`)
}

// inSight waits until nothing hides the targets, and none needs scrolling to.
func inSight(tab *rig.Tab, targets ...string) {
	for _, target := range targets {
		tab.Await(fmt.Sprintf(`((e, box = e.getBoundingClientRect()) => e.contains(document.elementFromPoint(box.x + 5, box.y + box.height / 2)))($(%q))`, target))
	}
}

// A site is a running paddock relay or paddock ui.
type site struct {
	t              testing.TB
	address, token string
	stop           func()
}

func startSite(t testing.TB, m *rig.Machine, args ...string) *site {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cmd := m.Command(ctx, filepath.Join(m.Bin, "paddock"), append([]string{args[0], "--port", "0"}, args[1:]...)...)
	printed, err := cmd.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, cmd.Start())
	s := &site{t: t, stop: func() { cancel(); _ = cmd.Wait() }}
	t.Cleanup(s.stop)
	for lines, ok := bufio.NewScanner(printed), false; lines.Scan(); {
		if s.address, s.token, ok = strings.Cut(strings.TrimSpace(lines.Text()), "#token="); ok {
			return s
		}
	}
	t.Fatalf("paddock %s printed no address", args[0])
	return nil
}

func (s *site) url() string { return s.address + "#token=" + s.token }

func (s *site) port() string {
	address, err := url.Parse(s.address)
	rig.Must(s.t, err)
	return address.Port()
}

// wrongHeaders are those for which a site turns a request away, as names and values.
var wrongHeaders = [][]string{{"Authorization", ""}, {"Authorization", "Bearer x"}, {"Host", "other.invalid"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}}

// ask makes a request with the token, and optionally one more header's name and value.
func (s *site) ask(method, path, body string, header ...string) (status int, text string) {
	s.t.Helper()
	request, err := http.NewRequest(method, s.address+path, strings.NewReader(body))
	rig.Must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	if header != nil {
		if request.Header.Set(header[0], header[1]); header[0] == "Host" {
			request.Host = header[1]
		}
	}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	rig.Must(s.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	rig.Must(s.t, err)
	return response.StatusCode, string(data)
}

func TestAPagesTokenIsKeptFromCommands(t *testing.T) {
	rig.OnlyOn(t, "linux") // macOS's opener cannot be stood in for
	t.Parallel()
	for _, command := range []string{"ui", "relay"} {
		m := rig.New(t)
		m.Put(m.Outside+"/xdg-open", "#!/bin/sh\necho \"$@\" > ~/arguments; cp \"$1\" ~/part; mv ~/part ~/opened\n")
		m.Env["PATH"] = m.Outside + ":" + m.Env["PATH"]
		m.Put("work/a.txt", "")
		printed := startSite(t, m, command, "--dir", "work")
		rig.Eventually(t, "the browser to get the token", func() bool { return strings.Contains(m.Get("opened"), printed.token) })
		if strings.Contains(m.Get("arguments"), printed.token) {
			t.Error("the token is in the browser's arguments")
		}
		m.Start().Run(`cat "$(cat arguments)"`).Exits(1).Lacks(printed.token)

		opened := &site{t: t, address: regexp.MustCompile(`http://[^#]+`).FindString(m.Get("opened"))}
		if status, text := opened.ask("GET", "", ""); (opened.address == printed.address) != (command == "relay") || status != http.StatusOK || strings.Contains(text, printed.token) {
			t.Errorf("the browser was sent to %s, which answers %d %s", opened.address, status, text)
		}
	}
}
