package tools

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/desktoptest"
	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/macos"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

type args = sdktest.Args

func succeeds(t *testing.T, c *sdktest.Client, tool string, in args, words ...string) {
	t.Helper()
	result, err := c.Call(tool, in)
	if err != nil {
		t.Fatalf("%s %v: %v", tool, in, err)
	}
	for _, word := range words {
		if !strings.Contains(result.Text, word) {
			t.Errorf("%s %v: %q is missing from %q", tool, in, word, result.Text)
		}
	}
}

func fails(t *testing.T, c *sdktest.Client, tool string, in args, code sdk.Code, words string) {
	t.Helper()
	if _, err := c.Call(tool, in); !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("%s %v: %v; want %s with %q", tool, in, err, code, words)
	}
}

func startMac(t *testing.T) (*desktoptest.Host, *sdktest.Client) {
	h, c := desktoptest.New(t), sdktest.Start(t, Plugin(macos.New()), nil)
	c.Programs = map[string]string{
		"/usr/bin/osascript":  h.Program("osascript", ""),
		"/usr/bin/caffeinate": h.Program("caffeinate", `echo $$ > "$0.pid"; exec sleep 60`),
		"/usr/bin/pmset":      h.Program("pmset", `echo "pid $(cat "${0%/*}/caffeinate.pid")(caffeinate): PreventUserIdleSystemSleep"`),
	}
	t.Cleanup(func() { _, _ = c.Call("keep_awake", args{"mode": "off"}) })
	return h, c
}

func TestMacNotificationTextStaysOutOfTheScript(t *testing.T) {
	h, c := startMac(t)
	const title, message = "-e", `-say "hi" \ ok` + "\n" + `" & (do shell script "x")`
	succeeds(t, c, "notify", args{"title": title, "message": message}, "verified: false")
	h.WantArgs("osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)",
		"-e", "end run", "--", title, message)

	h.Program("osascript", "echo not allowed; exit 1")
	fails(t, c, "notify", args{"title": "a", "message": "b"}, sdk.ActionUnverified, "not allowed")
	fails(t, c, "notify", args{"title": "a\x00", "message": "b"}, sdk.InvalidArgument, "NUL")
	fails(t, c, "notify", args{"title": strings.Repeat("a", 101), "message": "b"}, sdk.InvalidArgument, "title")
}

func TestCaffeinateLastsAsLongAsAsked(t *testing.T) {
	h, c := startMac(t)
	self := strconv.Itoa(os.Getpid())
	latest := func() (gone func() bool) {
		text, _ := os.ReadFile(h.System + "/caffeinate.pid")
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			t.Fatal(err)
		}
		return func() bool { return syscall.Kill(pid, 0) != nil }
	}

	succeeds(t, c, "keep_awake", nil, "until the server exits", "verified: true")
	h.WantArgs("caffeinate", "-i", "-w", self)
	firstGone := latest()
	succeeds(t, c, "keep_awake", args{"hours": 1.5, "display": true}, "display too")
	h.WantArgs("caffeinate", "-i", "-w", self, "-d", "-t", "5400")
	secondGone := latest()
	if !firstGone() || secondGone() {
		t.Error("the second hold did not replace the first")
	}
	succeeds(t, c, "keep_awake", args{"mode": "status"}, "is on until", "verified: true")
	if succeeds(t, c, "keep_awake", args{"mode": "off"}, "is off"); !secondGone() {
		t.Error("caffeinate outlived off")
	}

	succeeds(t, c, "keep_awake", args{"hours": 1e-9})
	desktoptest.Await(t, "the hold expires", latest())
	succeeds(t, c, "keep_awake", args{"mode": "status"}, "is off")
	fails(t, c, "keep_awake", args{"hours": 25}, sdk.InvalidArgument, "hours")
}

func TestCaffeinateIsReadBack(t *testing.T) {
	h, c := startMac(t)
	h.Program("pmset", "exit 1")
	succeeds(t, c, "keep_awake", nil, "verified: false")
	succeeds(t, c, "keep_awake", args{"mode": "off"})

	h.Program("pmset", "")
	h.Program("caffeinate", "echo cannot assert; exit 1")
	fails(t, c, "keep_awake", nil, sdk.ActionUnverified, "cannot assert")
	succeeds(t, c, "keep_awake", args{"mode": "status"}, "is off")
}
