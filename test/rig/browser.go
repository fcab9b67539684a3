package rig

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"
)

// Browser is a headless Chromium, driven over its debugging pipe, one tab at a time.
type Browser struct {
	commands io.Writer
	replies  *os.File
	lines    *bufio.Reader
	lastID   int
}

// Browser starts one, which lasts as long as the machine. The test is skipped where there is none.
func (m *Machine) Browser() *Browser {
	t := m.t
	t.Helper()
	names := []string{"chromium", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	i := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	Need(t, i >= 0, "Chromium or Chrome")
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--use-mock-keychain", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--disable-dev-shm-usage", "--disable-extensions", "--disable-hang-monitor", "--disable-background-timer-throttling",
		"--disable-renderer-backgrounding", "--hide-scrollbars", "--remote-debugging-pipe", "--user-data-dir=" + m.Root + "/browser",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	theirInput, commands, err := os.Pipe()
	Must(t, err)
	replies, theirOutput, err := os.Pipe()
	Must(t, err)
	cmd := m.Command(context.Background(), names[i], args...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirInput, theirOutput}, &syscall.SysProcAttr{Setpgid: true}
	Must(t, cmd.Start())
	_, _ = theirInput.Close(), theirOutput.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_, _, _ = cmd.Wait(), commands.Close(), replies.Close()
	})
	return &Browser{commands: commands, replies: replies, lines: bufio.NewReader(replies)}
}

// Open opens a page in a tab, which is closed when the test ends. An exception that the page
// does not catch fails the test, and so does anything that its security policy has to stop.
func (b *Browser) Open(t testing.TB, url string) *Tab {
	t.Helper()
	tab := &Tab{t: t, browser: b, document: "document"}
	var target struct{ TargetID, SessionID string }
	tab.do("Browser.grantPermissions", Args{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}}, nil)
	tab.do("Target.createTarget", Args{"url": "about:blank"}, &target)
	tab.do("Target.attachToTarget", Args{"targetId": target.TargetID, "flatten": true}, &target)
	tab.session = target.SessionID
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the page shows:\n%.3000s", tab.Eval("document.body.innerText"))
		}
		tab.session = ""
		tab.do("Target.closeTarget", Args{"targetId": target.TargetID}, nil)
	})
	for _, domain := range []string{"Page", "Runtime", "Log"} {
		tab.do(domain+".enable", nil, nil)
	}
	tab.do("Emulation.setFocusEmulationEnabled", Args{"enabled": true}, nil)
	tab.Resize(1100, 800)
	tab.Go(url)
	return tab
}

// send sends a command of the DevTools protocol, and returns its id.
func (tab *Tab) send(method string, params Args) int {
	b := tab.browser
	b.lastID++
	command := Args{"id": b.lastID, "method": method}
	if params != nil {
		command["params"] = params
	}
	if tab.session != "" {
		command["sessionId"] = tab.session
	}
	line, err := json.Marshal(command)
	Must(tab.t, err)
	_, err = b.commands.Write(append(line, 0))
	Must(tab.t, err)
	return b.lastID
}

// do sends a command, and decodes its result into v. One that fails, as it may while
// the page loads, leaves v as it is.
func (tab *Tab) do(method string, params Args, v any) {
	tab.t.Helper()
	id := tab.send(method, params)
	Must(tab.t, tab.browser.replies.SetReadDeadline(time.Now().Add(3*Patience)))
	for {
		line, err := tab.browser.lines.ReadBytes(0)
		Must(tab.t, err)
		var message struct {
			ID                int
			SessionID, Method string
			Params, Result    json.RawMessage
		}
		Must(tab.t, json.Unmarshal(line[:len(line)-1], &message))
		if message.ID == id {
			if v != nil && message.Result != nil {
				Must(tab.t, json.Unmarshal(message.Result, v))
			}
			return
		} else if message.SessionID == tab.session {
			tab.notice(message.Method, message.Params)
		}
	}
}

func (tab *Tab) notice(event string, params json.RawMessage) {
	var about struct {
		Type  string
		Entry struct{ Source, Level string }
	}
	_ = json.Unmarshal(params, &about) // other events have other shapes
	switch {
	case event == "Page.javascriptDialogOpening":
		tab.Dialogs = append(tab.Dialogs, about.Type)
		tab.send("Page.handleJavaScriptDialog", Args{"accept": true})
	case event == "Runtime.exceptionThrown", event == "Log.entryAdded" && about.Entry.Source == "security" && about.Entry.Level == "error":
		tab.t.Errorf("the page reports %.1000s", params)
	}
}
