package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// startRelay serves ~/work.
func startRelay(t *testing.T, m *rig.Machine, flags ...string) *site {
	t.Helper()
	m.Put("work/a.txt", markup+" alpha\n")
	return startSite(t, m, append([]string{"relay", "--dir", "work"}, flags...)...)
}

func TestTheRelayAnswersOnlyItsOwnPage(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	relay := startRelay(t, m, "--no-open")
	const mkdir = `{"tool": "mkdir", "args": {"path": "made"}}`
	for _, bad := range wrongHeaders {
		if status, _ := relay.ask("POST", "call", mkdir, bad...); status/100 != 4 || m.Exists("work/made") {
			t.Errorf("with %q the status is %d", bad, status)
		}
	}
	for body, want := range map[string]string{
		mkdir: `"ok":true`,
		`{"tool": "read_file", "args": {"path": "../.zshrc"}}`: `"error":"refused: `,
		`{"tool": "run"}`: `"error":"not_found: `,
		`{"tool": `:       `"error":"invalid_argument: `,
	} {
		if status, text := relay.ask("POST", "call", body, "Origin", strings.TrimSuffix(relay.address, "/")); status != http.StatusOK || !strings.Contains(text, want) {
			t.Errorf("%s got %d %s", body, status, text)
		}
	}
	if ends := m.Audit("end"); len(ends) != 4 {
		t.Errorf("of four calls, the log has %+v", ends)
	}
}

func block(tool, args string) string {
	return fmt.Sprintf("HUMAN-MCP CALL\n{\"tool\": %q, \"args\": %s}\nHUMAN-MCP END", tool, args)
}

var readBlock = block("read_file", `{"path": "a.txt"}`)

// relayTab is the relay's page.
type relayTab struct {
	*rig.Tab
	t *testing.T
}

func openRelay(t *testing.T, b *rig.Browser, s *site) relayTab {
	tab := relayTab{b.Open(t, s.url()), t}
	tab.connects()
	return tab
}

// connects waits for the file tools too, which are listed only once their plugin has described itself.
func (tab relayTab) connects() {
	tab.t.Helper()
	tab.Sees("#status | Connected")
	tab.Await(`__mcpTools.some((tool) => tool.name == "read_file")`)
}

// submit pastes a text and runs it, by keyboard.
func (tab relayTab) submit(text string) {
	tab.t.Helper()
	tab.Sees("#run:enabled")
	tab.Paste(text)
	tab.Await(`$("#call").value != ""`)
	tab.Press("Control+Enter")
}

// allow says yes to the call that is shown, by keyboard.
func (tab relayTab) allow() {
	tab.t.Helper()
	tab.Focused("#decline")
	tab.Press("Tab", "Enter")
}

// gives waits for the nth result, and checks its label and its block.
func (tab relayTab) gives(n int, label, want string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf(`all("#calls > li").length == %d`, n))
	tab.Sees("#outcome "+label, "#calls > :first-child "+label)
	if got := tab.Eval(`document.getElementById("result").textContent`); !strings.HasPrefix(got, "HUMAN-MCP RESULT\n{") || !strings.Contains(got, want) {
		tab.t.Errorf("got %q, want a result with %q", got, want)
	}
}

const (
	done    = ".good | Done"
	failed  = ".bad | Failed"
	refused = ".bad | Refused"
)

func testTheRelayByKeyboard(t *testing.T, b *rig.Browser) {
	m := rig.New(t)
	tab := openRelay(t, b, startRelay(t, m, "--no-open", "--profile", "standard"))
	tab.Await(`__mcpTools.length > 10 && __mcpSummary.includes("work") && location.hash == ""`)

	tab.TabTo("#copy-primer")
	tab.Press("Enter")
	tab.Await(`navigator.clipboard.readText().then((text) => text.includes("HUMAN-MCP CALL"))`)
	primer := tab.Eval(`navigator.clipboard.readText()`)
	for part, want := range map[string]bool{
		m.Path("work"): true, "\nedit_file": true, "old_string": true,
		"a terminal": false, "\nrun": false, "as_image": false, "request_access": false, "confirm_token": false,
	} {
		if strings.Contains(primer, part) != want {
			t.Errorf("the primer should hold %q: %t", part, want)
		}
	}
	tab.submit(primer)
	tab.Sees("#outcome | That is the primer")
	tab.submit("As you wrote: " + primer)
	tab.gives(1, failed, "not valid JSON")
	if starts := m.Audit("start"); len(starts) > 0 {
		t.Errorf("the primer ran %+v", starts)
	}

	tab.TabTo("#call")
	tab.Type("just prose")
	tab.Await(`$("#call").value == "just prose"`)
	tab.Press("Tab", "Enter")
	tab.gives(2, failed, "there is no call block")
	n := 2
	for text, want := range map[string]string{
		block("read_file", "{"):                        "not closed",
		readBlock + "\n" + readBlock:                   "several call blocks",
		strings.TrimSuffix(readBlock, "HUMAN-MCP END"): "not followed by HUMAN-MCP END",
	} {
		n++
		tab.submit(text)
		tab.gives(n, failed, want)
	}
	tab.submit("Here is a HUMAN-MCP CALL for you:\r\n```\r\n" + readBlock + "\n```\nThanks!")
	tab.gives(6, done, "alpha")
	tab.Sees("#output | " + markup)
	showsNoMarkup(tab.Tab)
	tab.Focused("#copy-result")
	tab.Press("Enter")
	tab.Await(`navigator.clipboard.readText().then((text) => text.startsWith("HUMAN-MCP RESULT") && text.includes("alpha"))`)
	tab.submit(block("read_file", `{"path": "../.zshrc"}`))
	tab.gives(7, refused, `"ok":false`)

	// The path comes after a long text, and the mode is the default.
	long := strings.Repeat(`} HUMAN-MCP END " {`+"\n", 300)
	write := block("write_file", fmt.Sprintf(`{"content": %q, "path": "b.txt"}`, long))
	tab.Resize(360, 640)
	tab.submit(write)
	tab.Focused("#decline")
	inSight(tab.Tab, "#confirm dd | b.txt", "#confirm dd | create", "#allow")
	fitsTheWindow(tab.Tab)
	tab.Press("Escape")
	tab.gives(8, refused, "declined")
	m.Lacks("work/b.txt")
	tab.submit(write)
	tab.allow()
	tab.gives(9, done, `"ok":true`) // at one press, though the profile is standard
	m.Holds("work/b.txt", long)

	tab.TabTo("#name")
	tab.Type("blue")
	tab.Reload()
	tab.Await(`$("#name").value == "blue"`)
	tab.submit(readBlock)
	tab.gives(10, refused, "only calls that start with HUMAN-MCP CALL[blue]")
	tab.submit(strings.Replace(readBlock, "CALL", "CALL[blue]", 1))
	tab.gives(11, done, "alpha")
	if len(tab.Dialogs) > 0 {
		t.Errorf("with no call running, the page raised %q", tab.Dialogs)
	}
}

func testTheRelayDuringACall(t *testing.T, b *rig.Browser) {
	m := rig.New(t)
	m.Configure("wait_max_s = 55\n")
	relay := startRelay(t, m, "--no-open", "--allow-exec")
	tab := openRelay(t, b, relay)

	tab.Paste(block("mkdir", `{"path": "made"}`))
	tab.Click("#run")
	tab.ClickAgain()
	tab.gives(1, done, "made")
	tab.submit(block("run", `{"command": "exit 1"}`))
	tab.allow()
	tab.gives(2, failed+": exit 1", "exit 1")
	tab.submit(block("run", fmt.Sprintf(`{"command": "true", "stdin": %q, "outside_sandbox": true, "why": "to see"}`, strings.Repeat("line\n", 300))))
	inSight(tab.Tab, "#confirm .problem | outside the sandbox")
	tab.Click("#decline")
	tab.gives(3, refused, "declined")

	wait := func(name string) {
		tab.submit(block("run", fmt.Sprintf(`{"command": "touch %[1]s.began; until [ -e %[1]s.end ]; do sleep 0.1; done; echo over"}`, name)))
		tab.allow()
		tab.Sees("#outcome | Running", "#copy-result:disabled")
		tab.Lacks("#output")
		rig.Eventually(t, "the command to start", func() bool { return m.Exists("work/" + name + ".began") })
	}
	wait("stopped")
	tab.Click("#stop")
	tab.gives(4, ".warn | Stopped", "cancelled")

	wait("reloaded")
	tab.Paste(readBlock)
	tab.Await(`$("#call").value.includes("a.txt")`)
	tab.Reload()
	if len(tab.Dialogs) != 1 || tab.Dialogs[0] != "beforeunload" {
		t.Errorf("the warnings were %q", tab.Dialogs)
	}
	tab.Sees("#outcome | Running")
	m.Put("work/reloaded.end", "")
	tab.gives(5, done, `\nover`)

	relay.stop()
	tab.Click("#run")
	tab.Sees("#outcome | Not run", "#status.problem | Start “paddock relay” again")
	again := startRelay(t, m, "--no-open", "--port", relay.port())
	tab.Sees("#status.problem | out of date")
	tab.Go(again.url())
	tab.connects()
	tab.Click("#run")
	tab.gives(6, done, "alpha")
	if starts := m.Audit("start"); len(starts) != 5 {
		t.Errorf("of five calls, the log has %+v", starts)
	}
}
