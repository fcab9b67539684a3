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

// Browser is one tab of a headless Chromium, driven over its debugging pipe.
type Browser struct {
	t        testing.TB
	commands io.Writer
	replies  *bufio.Reader
	lastID   int
	session  string
}

// Browse opens a page. The test is skipped where there is no browser.
func (m *Machine) Browse(url string) *Browser {
	t := m.t
	t.Helper()
	names := []string{"chromium", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	i := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	Need(t, i >= 0, "Chromium or Chrome")
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--use-mock-keychain", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-pipe", "--window-size=900,1100", "--user-data-dir=" + m.Root + "/browser",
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
	Must(t, replies.SetReadDeadline(time.Now().Add(3*Patience)))

	b := &Browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	var tab struct{ TargetID, SessionID string }
	b.Do("Target.createTarget", Args{"url": url}, &tab)
	b.Do("Target.attachToTarget", Args{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	return b
}

// Do sends a command of the DevTools protocol, and decodes its result into v. A
// command that fails, as one may while the page loads, leaves v as it is.
func (b *Browser) Do(method string, params Args, v any) {
	b.t.Helper()
	b.lastID++
	command := Args{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	line, err := json.Marshal(command)
	Must(b.t, err)
	_, err = b.commands.Write(append(line, 0))
	Must(b.t, err)
	for {
		line, err := b.replies.ReadBytes(0)
		Must(b.t, err)
		reply := struct {
			ID     int
			Result any
		}{Result: v}
		if Must(b.t, json.Unmarshal(line[:len(line)-1], &reply)); reply.ID == b.lastID {
			return
		}
	}
}

// Eval returns the value of a JavaScript expression, as a string.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	var reply struct{ Result struct{ Value string } }
	b.Do("Runtime.evaluate", Args{"expression": "String(" + expression + ")"}, &reply)
	return reply.Result.Value
}

// Await waits until a JavaScript expression is true.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	Eventually(b.t, expression, func() bool { return b.Eval(expression) == "true" })
}
