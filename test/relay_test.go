package test

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the relay's page")

// startRelay serves ~/work, and returns the page's address and the token.
func startRelay(t *testing.T, m *rig.Machine, flags ...string) (page, token string) {
	t.Helper()
	cmd := m.Command(t.Context(), filepath.Join(m.Bin, "paddock"), append([]string{"relay", "--port", "0"}, flags...)...)
	cmd.Dir = filepath.Dir(m.Put("work/a.txt", "<b id=injected>alpha</b>\n"))
	printed, err := cmd.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if page, token, ok := strings.Cut(strings.TrimSpace(lines.Text()), "#token="); ok {
			return page, token
		}
	}
	t.Fatal("the relay printed no address")
	return "", ""
}

func TestTheRelayAnswersOnlyItsOwnPage(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	page, token := startRelay(t, m, "--no-open")
	post := func(body, header, value string) (int, string) {
		request, err := http.NewRequest(http.MethodPost, page+"call", strings.NewReader(body))
		rig.Must(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		if request.Header.Set(header, value); header == "Host" {
			request.Host = value
		}
		response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
		rig.Must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		rig.Must(t, err)
		return response.StatusCode, string(text)
	}
	const mkdir = `{"tool": "mkdir", "args": {"path": "made"}}`
	for _, bad := range [][2]string{{"Authorization", ""}, {"Authorization", "Bearer x"}, {"Host", "other.invalid"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}} {
		if status, _ := post(mkdir, bad[0], bad[1]); status/100 != 4 || m.Exists("work/made") {
			t.Errorf("with %q the status is %d", bad, status)
		}
	}
	for body, want := range map[string]string{
		mkdir: `"ok":true`,
		`{"tool": "read_file", "args": {"path": "../.zshrc"}}`: `"error":"refused: `,
		`{"tool": "run"}`: `"error":"not_found: `,
		`{"tool": `:       `"error":"invalid_argument: `,
	} {
		if status, text := post(body, "Origin", strings.TrimSuffix(page, "/")); status != http.StatusOK || !strings.Contains(text, want) {
			t.Errorf("%s got %d %s", body, status, text)
		}
	}
	if ends := m.Audit("end"); len(ends) != 4 {
		t.Errorf("of four calls, the log has %+v", ends)
	}
}

func TestTheRelayKeepsItsTokenOutOfArguments(t *testing.T) {
	rig.OnlyOn(t, "linux") // macOS's opener cannot be stood in for
	t.Parallel()
	m := rig.New(t)
	m.Put(m.Outside+"/xdg-open", "#!/bin/sh\necho \"$@\" > ~/arguments; cat \"$1\" > ~/opened\n")
	m.Env["PATH"] = m.Outside + ":" + m.Env["PATH"]
	_, token := startRelay(t, m)
	rig.Eventually(t, "the browser to get the token", func() bool { return strings.Contains(m.Get("opened"), token) })
	if strings.Contains(m.Get("arguments"), token) {
		t.Error("the token is in the browser's arguments")
	}
}

func TestTheRelaysPage(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	page, token := startRelay(t, m, "--no-open")
	b := m.Browse(page + "#token=" + token)
	b.Await(`window.__mcpTools?.length > 10 && __mcpSummary.includes("work") && location.hash == ""`)
	b.Eval(`window.$ = id => document.getElementById(id)`)
	b.Await(`$("primer").textContent.includes("old_string") && $("primer").textContent.includes("HUMAN-MCP CALL\n")`)

	paste := func(text string) {
		quoted, _ := json.Marshal(text)
		b.Eval(fmt.Sprintf(`($("result").textContent = "", $("call").value = %s, $("call").dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", ctrlKey: true})))`, quoted))
	}
	gives := func(want string) {
		t.Helper()
		b.Await(`$("result").textContent != ""`)
		if got := b.Eval(`$("result").textContent`); !strings.HasPrefix(got, "HUMAN-MCP RESULT\n{") || !strings.Contains(got, want) {
			t.Errorf("got %q, want a result with %q", got, want)
		}
	}
	const read = `{"tool": "read_file", "args": {"path": "a.txt"}}`
	block := func(json string) string { return "HUMAN-MCP CALL\n" + json + "\nHUMAN-MCP END" }
	for text, want := range map[string]string{
		"Here is a HUMAN-MCP CALL for you:\r\n```\r\n" + block(read) + "\n```\nThanks!": "alpha",

		"just prose":                     "there is no call block",
		block(`{"tool": "read_file"`):    "not closed",
		block(`{'tool': 'read_file'}`):   "not valid JSON",
		block(read) + "\n" + block(read): "several call blocks",
		"HUMAN-MCP CALL\n" + read:        "not followed by HUMAN-MCP END",
	} {
		paste(text)
		gives(want)
	}
	b.Await(`$("injected") == null && $("calls").children.length == 6 && $("calls").firstChild.value == 6`)

	write := block(`{"tool": "write_file", "args": {"path": "b.txt", "content": "} HUMAN-MCP END \" {"}}`)
	paste(write)
	b.Await(`!$("confirm").hidden && document.activeElement == $("decline")`)
	photograph(t, b)
	b.Eval(`$("decline").click()`)
	gives("declined")
	m.Lacks("work/b.txt")
	paste(write)
	b.Eval(`$("allow").click()`)
	gives(`"ok":true`)
	m.Holds("work/b.txt", `} HUMAN-MCP END " {`)

	b.Eval(`$("name").value = "blue"`)
	paste(block(read))
	gives("only calls that start with HUMAN-MCP CALL[blue]")
	paste(strings.Replace(block(read), "CALL", "CALL[blue]", 1))
	gives("alpha")
}

func photograph(t *testing.T, b *rig.Browser) {
	if *screenshots == "" {
		return
	}
	for _, scheme := range []string{"light", "dark"} {
		var picture struct{ Data []byte }
		b.Do("Emulation.setEmulatedMedia", rig.Args{"features": []rig.Args{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
		b.Do("Page.captureScreenshot", rig.Args{"captureBeyondViewport": true}, &picture)
		rig.Must(t, os.WriteFile(filepath.Join(*screenshots, "relay-"+scheme+".png"), picture.Data, 0o644))
	}
}
