package test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/test/rig"
)

func askForAccess(s *rig.Server, path, why string) rig.Reply {
	return s.Call("request_access", rig.Args{"write": []string{path}, "why": why})
}

func TestTheActivityPageAnswersOnlyItself(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	change := s.Call("write_file", rig.Args{"path": "private.txt", "content": "x"}).Find(`undo id (\w+)`)
	request := askForAccess(s, "~/.zshrc", "to see").Find(`paddock approve (\w+)`)
	ui := startSite(t, m, "ui", "--no-open")
	for _, route := range []string{"GET state", "POST call", "POST approve/" + request, "POST always/" + request, "POST deny/" + request, "POST revoke/" + request, "POST forget/" + change} {
		method, path, _ := strings.Cut(route, " ")
		for _, bad := range wrongHeaders {
			if status, _ := ui.ask(method, path, fmt.Sprintf(`{"tool": "undo", "args": {"id": %q}}`, change), bad...); status != http.StatusUnauthorized && status != http.StatusForbidden {
				t.Errorf("%s with %q has the status %d", route, bad, status)
			}
		}
	}
	if status, _ := ui.ask("POST", "call", `{"tool": "delete_path", "args": {"path": "private.txt"}}`); status != http.StatusForbidden {
		t.Errorf("another tool's call has the status %d", status)
	}
	m.Holds("private.txt", "x")
	if _, state := ui.ask("GET", "state", ""); !strings.Contains(state, `"id":"`+change) || !strings.Contains(state, `"id":"`+request) {
		t.Errorf("the change or the request has gone from %s", state)
	}
	m.Env["PADDOCK"] = "1"
	if exit := m.CLI("ui", "--no-open", "--port", "0"); exit.Status != 1 || !strings.Contains(exit.Stderr, "for a person") {
		t.Errorf("under Paddock: %+v", exit)
	}
}

func TestHistoryComparesDocumentsByTheirText(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	edit := func(from, to string) string {
		return s.Call("edit_file", rig.Args{"path": "a.docx", "old_string": from, "new_string": to}).Find(`undo id (\w+)`)
	}
	s.Call("write_file", rig.Args{"path": "a.docx", "content": "# Offer\n\nIt costs ten.\n"}).OK()
	first := edit("ten", "twenty")
	edit("twenty", "thirty")
	deletion := s.Call("delete_path", rig.Args{"path": "a.docx"}).Find(`undo id (\w+)`)
	s.Call("history", rig.Args{"id": first}).Has("\n-It costs ten.", "\n+It costs twenty.")
	s.Call("history", rig.Args{"id": deletion}).Has("\n-It costs thirty.")
	damaged := s.Run("echo no zip > b.docx").Find(`undo id (\w+)`)
	s.Call("history", rig.Args{"id": damaged}).OK().Has("b.docx: no diff")
}

func testActivity(t *testing.T, b *rig.Browser) {
	m := rig.New(t)
	m.Put("app/main.txt", "one\ntwo\n")
	m.Put("notes/large", strings.Repeat("x", 3<<20))
	tab := b.Open(t, startSite(t, m, "ui", "--no-open", "--profile", "standard").url())
	tab.Sees("#empty | Nothing yet", "#fence | The fence works")

	// All of this arrives while the page is open.
	s := m.Start()
	s.Call("edit_file", rig.Args{"path": "app/main.txt", "old_string": "two", "new_string": "three", "why": "first edit"}).OK()
	s.Call("write_file", rig.Args{"path": "app/" + markup, "content": markup + "\u202e\n", "why": "why " + markup}).OK()
	s.Call("write_file", rig.Args{"path": "notes/offer.docx", "content": "It costs ten.\n", "why": "a document"}).OK()
	s.Call("delete_path", rig.Args{"path": "notes/large", "why": "tidy up"}).OK()
	s.Call("read_file", rig.Args{"path": "~/.ssh/id_standin"}).Fails("refused")
	s.Run("exit 3", rig.Args{"why": "a failure"}).Exits(3)
	s.Run("echo four >> main.txt", rig.Args{"cwd": "app", "why": "last edit"}).Exits(0)
	rows := func(n int) { t.Helper(); tab.Await(fmt.Sprintf(`all(".row").length == %d`, n)) }
	rows(7)
	tab.Sees("#days h2", ".rows > :first-child | last edit", "summary:has(.badge.bad) | a failure")
	tab.Click("summary | Refused")
	tab.Sees(".problem | ~/.ssh/id_standin")

	tab.Click("summary | why " + markup)
	tab.Sees(".path | "+markup, "ins | "+markup+`\u{202e}`)
	showsNoMarkup(tab)
	tab.Resize(340, 700)
	fitsTheWindow(tab)
	tab.Resize(1100, 800)
	tab.Click("summary | why " + markup)
	tab.Click("summary | a document")
	tab.Sees(".prose ins | It costs ten.")
	tab.Click("summary | a document")

	light := tab.Eval(`getComputedStyle(document.body).color`)
	tab.Scheme("dark")
	tab.Await(fmt.Sprintf(`getComputedStyle(document.body).color != %q`, light))

	// From here on, by keyboard.
	tab.TabTo("#kind :checked")
	tab.Press("ArrowRight")
	rows(5)
	tab.TabTo("#folder")
	tab.Press("~")
	tab.Await(`$("#folder").selectedOptions[0].text == "~/app"`)
	rows(3)

	tab.TabTo("summary | first edit")
	tab.Press("Enter")
	tab.Sees("del | two", "ins | three")
	tab.TabTo("button.undo")
	tab.Press("Enter")
	tab.Sees(".outcome .problem | later work")
	tab.TabTo("button | Undo back to here")
	tab.Press("Enter")
	tab.Sees(".question | the 4 after it, in ~/app", ".plan li | Remove~/app/"+markup, ".plan li | Restore~/app/main.txt")
	tab.Focused("button | Cancel")
	tab.Press("Escape")
	tab.Lacks(".question")
	m.Holds("app/main.txt", "one\nthree\nfour\n")

	// What was not shown is not undone.
	tab.Focused("button | Undo back to here")
	tab.Press("Enter")
	tab.Focused("button | Cancel")
	s.Call("write_file", rig.Args{"path": "app/meanwhile", "content": "x"}).OK()
	tab.Press("Shift+Tab", "Enter")
	tab.Sees(".question | More has changed meanwhile", ".plan li | meanwhile")
	m.Holds("app/meanwhile", "x")
	tab.Focused("button | Cancel")
	tab.Press("Shift+Tab", "Enter")
	tab.Sees(".success | 3 files", "summary:has(.badge.plain) | first edit")
	m.Holds("app/main.txt", "one\ntwo\n")
	m.Lacks("app/"+markup, "app/meanwhile", "notes/large")
	rows(5) // with the undo, and without the page's own looks

	tab.Click(".rows > :first-child summary | Undo of “first edit”")
	tab.Click(".rows > :first-child button.undo")
	tab.Click(".question button.main")
	tab.Sees("summary:has(.badge.good) | last edit")
	m.Holds("app/main.txt", "one\nthree\nfour\n")

	tab.Sees("#store | 3.", "#largest | tidy up")
	tab.Click("#largest button | Forget")
	tab.Click("#largest button | Forget for good")
	tab.Sees("#store | KB")
	s.Call("history", nil).Lacks("tidy up")
}

func testRequests(t *testing.T, b *rig.Browser) {
	m := rig.New(t)
	s := m.Start()
	ui := startSite(t, m, "ui", "--no-open")
	tab := b.Open(t, ui.url())

	outside := rig.Args{"outside_sandbox": true, "why": markup}
	s.Run("echo hi", outside).Fails("approval_required")
	tab.Sees(".request pre | command: echo hi", ".request | "+markup)
	tab.Lacks("button | Always allow")
	showsNoMarkup(tab)
	tab.TabTo("button:enabled | Allow")
	tab.Press("Enter")
	tab.Sees("#answer | Allowed")
	s.Run("echo hi", outside).Exits(0)
	tab.Sees(".badge | Asked you", ".badge | Outside the fence")

	askForAccess(s, "~/.profile", "to refuse").Fails("approval_required")
	tab.Sees(".request | write: " + m.Path(".profile"))
	tab.Click("button | Deny")
	tab.Sees("#answer | Denied")
	askForAccess(s, "~/.zshrc", "for good").Fails("approval_required")
	tab.Click("button | Always allow")
	tab.Sees("#grants li | write: ~/.zshrc")
	s.Run("echo '# more' >> ~/.zshrc").Exits(0)
	tab.Click("#grants button | End")
	tab.Sees("#no-grants")
	s.Run("echo '# more' >> ~/.zshrc").Exits(1)
	tab.Sees(".badge | 1 blocked")

	ui.stop()
	tab.Sees("#offline | Start “paddock ui” again")

	replaceLauncher(t, m, launcherThatCannotConfine)
	tab.Go(startSite(t, m, "ui", "--no-open").url())
	tab.Sees("#faults | there is no Landlock here", "#fence | Commands are refused")
}

// logCalls adds n calls to the log, a minute apart, that end an hour ago.
func logCalls(t testing.TB, m *rig.Machine, n int) {
	var log strings.Builder
	for i := range n {
		at := time.Now().Add(time.Duration(i-n-60) * time.Minute).UTC().Format(time.RFC3339)
		fmt.Fprintf(&log, `{"v":1,"phase":"start","at":%q,"id":"%016x","tool":"run","why":"call %d.","args":{"command":"make test"}}`+"\n", at, i, i+1)
		fmt.Fprintf(&log, `{"v":1,"phase":"end","at":%q,"id":"%016x","tool":"run","result":"ok","exit":0}`+"\n", at, i)
	}
	rig.Must(t, os.MkdirAll(m.State, 0o700))
	m.Put(m.State+"/audit.jsonl", log.String())
}

func testALongHistory(t *testing.T, b *rig.Browser) {
	m := rig.New(t)
	logCalls(t, m, 10_000)
	for i := range 250 {
		m.Put(fmt.Sprintf("many/%03d", i), strings.Repeat(fmt.Sprintln("a line of file", i), 400))
	}
	m.Start().Call("delete_path", rig.Args{"path": "many", "why": "many files"}).OK()
	tab := b.Open(t, startSite(t, m, "ui", "--no-open").url())
	tab.Sees("#range | 1–100 of 10,001")

	tab.Click("summary | many files")
	tab.Sees(".files .pager | 1–100 of 250")
	tab.Click("button | Next files")
	tab.Sees(".files .pager | 101–200 of 250")
	tab.Click("button | Next files")
	tab.Click("summary.file | many/249") // whose diff did not come with the others
	tab.Await(`all("del | a line of file 249").length == 300`)
	tab.Click("button | Show more lines")
	tab.Await(`all("del | a line of file 249").length == 400`)

	tab.Click("#older")
	tab.Sees("#range | 101–200 of 10,001", "#days > :first-child .rows > :first-child | call 9901.")
	tab.Await(`all(".row").length == 100`)
	tab.Focused("#days")
	tab.Press("Shift+Tab", "y")
	tab.Await(`$("#day").selectedIndex > 0 && all("#days h2").map((e) => e.textContent) == $("#day").selectedOptions[0].text`)
}
