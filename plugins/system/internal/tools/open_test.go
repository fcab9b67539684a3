package tools

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/desktoptest"
	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/freedesktop"
	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/macos"
	"github.com/paddock-mcp/paddock/sdk"
)

// machine calls open on one kind of desktop, whose opener is a stand-in.
type machine struct {
	*desktoptest.Host
	t       *testing.T
	desktop desktop.Desktop
	opener  string
}

func linux(t *testing.T) machine {
	m := machine{desktoptest.New(t), t, freedesktop.Desktop{StartWait: time.Minute}, "xdg-open"}
	m.Program(m.opener, "")
	return m
}

func mac(t *testing.T) machine {
	h := desktoptest.New(t)
	h.Program("open", "")
	return machine{h, t, macos.Desktop{AppFolders: []string{h.System, "~/Applications"}}, "open"}
}

func onBoth(t *testing.T, test func(*testing.T, machine)) {
	t.Run("linux", func(t *testing.T) { test(t, linux(t)) })
	t.Run("macos", func(t *testing.T) { test(t, mac(t)) })
}

func (m machine) opens(target, app, words string) {
	m.t.Helper()
	if text, err := open(m.t.Context(), m.Host, m.desktop, openArgs{target, app}); err != nil || !strings.Contains(text, words) {
		m.t.Fatalf("open %q in %q: %q, %v; want %q", target, app, text, err, words)
	}
}

func (m machine) fails(target, app string, code sdk.Code, words string) {
	m.t.Helper()
	if _, err := open(m.t.Context(), m.Host, m.desktop, openArgs{target, app}); !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		m.t.Errorf("open %q in %q: %v; want %s with %q", target, app, err, code, words)
	}
	if code == sdk.Refused && m.Ran(m.opener) {
		m.t.Fatalf("open %q in %q was refused, yet ran %q", target, app, m.Args(m.opener))
	}
}

func (m machine) link(to, name string) string {
	if err := os.Symlink(to, m.Home+"/"+name); err != nil {
		m.t.Fatal(err)
	}
	return name
}

func TestOpenTakesPagesDocumentsAndFolders(t *testing.T) {
	onBoth(t, func(_ *testing.T, m machine) {
		report := m.Put(m.Home+"/papers/-a Report; $(x).PDF", "%PDF-1.4", 0o600)
		for target, want := range map[string]string{
			"https://allowed.test/a?b=1&c=2#d": "https://allowed.test/a?b=1&c=2#d",
			`HTTP://allowed.test:80/?q=a "b"`:  "http://allowed.test:80/?q=a%20%22b%22",
			report:                             report,
			m.link(report, "latest"):           report,
			"~/papers":                         m.Home + "/papers",
			"notes: monday.md":                 m.Put(m.Home+"/notes: monday.md", "# On [Desktop Entry] files", 0o600),
		} {
			m.opens(target, "", "verified: false")
			m.WantArgs(m.opener, want)
		}
	})
}

func TestAFolderThatAJobCouldSwapIsOpenedOnlyAsAFolder(t *testing.T) {
	onBoth(t, func(_ *testing.T, m machine) {
		m.Job = "run-1"
		m.Put(m.Home+"/papers/a", "", 0o600)
		m.opens("papers", "", "opened")
		if m.opener == "open" {
			m.WantArgs(m.opener, "-R", m.Home+"/papers/")
		} else {
			m.WantArgs(m.opener, m.Home+"/papers/")
		}
	})
}

func TestWhatCouldRunNeedsOutsideSandbox(t *testing.T) {
	onBoth(t, func(_ *testing.T, m machine) {
		m.Put(m.Home+"/Tool.APP/x", "", 0o600)
		m.Put(m.Home+"/bundle/Contents/Info.plist", "", 0o600)
		targets := map[string]string{
			"Tool.APP":                               "package",
			"bundle":                                 "package",
			m.Put(m.Home+"/runs.pdf", "%PDF", 0o700): "executable",
			m.Put(m.Home+"/script.txt", "#!/bin/sh", 0o600):                     "content",
			m.Put(m.Home+"/program.png", "\x7fELF", 0o600):                      "content",
			m.Put(m.Home+"/alias.pdf", "book\x00\x00\x00\x00mark", 0o600):       "content",
			m.Put(m.Home+"/entry.txt", "# a\n\n[Desktop Entry]\nExec=x", 0o600): "content",
			m.link(m.Put(m.Home+"/real.command", "", 0o600), "disguise.pdf"):    "type",
		}
		for _, name := range []string{"a.desktop", "a.sh", "a.jar", "a.webloc", "a.html", "a.svg", "a.docm", "a.pdf.py", "a", ".pdf"} {
			targets[m.Put(m.Home+"/"+name, "", 0o600)] = "type"
		}
		if path := m.Put(m.Home+"/steered.txt", "", 0o600); unix.Setxattr(path, "user.mime_type", []byte("x/y"), 0) == nil {
			targets[path] = "attribute"
		}
		for target, risk := range targets {
			m.Outside = false
			m.fails(target, "", sdk.Refused, risk)
			m.Outside = true
			m.opens(target, "", "opened")
			m.Args(m.opener)
		}
	})
}

func TestSomeTargetsAreNeverOpened(t *testing.T) {
	onBoth(t, func(t *testing.T, m machine) {
		m.Outside = true
		key, report := m.Put(m.Home+"/.ssh/key.txt", "", 0o600), m.Put(m.Home+"/a.pdf", "", 0o600)
		for target, rule := range map[string]string{
			key: "deny_paths", m.link(key, "key.txt"): "deny_paths",
			"file://" + report: "scheme", "ssh://allowed.test": "scheme", "javascript:x": "scheme", "localhost:3000": "scheme",
			"https://other.test": "allow_hosts", "https://allowed.test@other.test/": "allow_hosts",
		} {
			m.fails(target, "", sdk.Refused, rule)
		}
		for _, target := range []string{"", `https://other.test\@allowed.test`, "https:other.test", "http:///other.test", "a\n.pdf"} {
			m.fails(target, "", sdk.InvalidArgument, "target")
		}
		m.fails("missing.pdf", "", sdk.NotFound, m.Home+"/missing.pdf")
		if err := syscall.Mkfifo(m.Home+"/pipe.txt", 0o600); err != nil {
			t.Fatal(err)
		}
		m.fails("pipe.txt", "", sdk.Unsupported, "neither")
	})
}

func TestAnOpenerThatFailsIsReported(t *testing.T) {
	onBoth(t, func(t *testing.T, m machine) {
		m.Program(m.opener, "echo no luck >&2; exit 4")
		m.fails("~", "", sdk.ActionUnverified, "no luck")
		if err := os.Remove(m.System + "/" + m.opener); err != nil {
			t.Fatal(err)
		}
		m.fails("~", "", sdk.Unavailable, m.opener)
	})
	m := linux(t)
	t.Setenv("DISPLAY", "")
	m.fails("~", "", sdk.Unavailable, "WAYLAND_DISPLAY")
}

func TestNothingWritableSteersTheOpener(t *testing.T) {
	m := linux(t)
	t.Setenv("PLUGIN_UNIX_SOCKET_DIR", "private")
	m.Program("show", "")
	m.Program(m.opener, `show "$PWD" "$PATH" "$PLUGIN_UNIX_SOCKET_DIR"`)
	m.opens(m.Put(m.Home+"/a.sh#.pdf", "", 0o600), "", "opened")
	m.WantArgs("show", "/", m.System+":/usr/bin:/bin", "")
	if got := m.Args(m.opener)[0]; !strings.HasPrefix(got, "file:///") || !strings.HasSuffix(got, "/a.sh%23.pdf") {
		t.Errorf("a name with # went as %q", got)
	}
}

func TestLinuxApps(t *testing.T) {
	m := linux(t)
	entry := func(folder, id, keys string) string {
		return m.Put(folder+"/applications/"+id+".desktop", "[Desktop Entry]\r\nType=Application\r\n"+keys+"\n[Desktop Action a]\nExec=false\n", 0o600)
	}
	for _, name := range []string{"viewer", "python3", "flatpak"} {
		m.Program(name, "")
	}
	doc := m.Put(m.Home+"/my %u notes.txt", "", 0o600)
	entry(m.System, "org.example.Viewer", `Name=Paper Viewer`+"\n"+`Exec=viewer --title "a \\"b\\"" 100%% %i %U --end`)
	for _, name := range []string{"org.example.Viewer.desktop", "viewer", "paper viewer"} {
		m.opens(doc, name, "in Paper Viewer")
		m.WantArgs("viewer", "--title", `a "b"`, "100%", doc, "--end")
	}
	m.opens("", "viewer", "opened Paper Viewer")
	m.WantArgs("viewer", "--title", `a "b"`, "100%", "--end")

	m.fails(m.Put(m.Home+"/a.sh", "", 0o600), "viewer", sdk.Refused, "type")
	m.fails("", "absent", sdk.NotFound, "absent")
	m.fails("", entry(m.System, "gone", "Exec=gone"), sdk.Unavailable, "not installed")
	for path, risk := range map[string]string{
		entry(m.Temp, "dropped", "Exec=viewer"):                                   "writable",
		entry(m.Home+"/.local/share", "mine", "Exec=viewer"):                      "home",
		entry(m.System, "built", "Exec="+m.Put(m.Temp+"/built", "", 0o700)):       "writable",
		entry(m.System, "loads", "Exec=viewer --plugin="+m.Temp+"/plugin.so"):     "writable",
		entry(m.System, "snake", "Exec=python3 %f"):                               "interpreter",
		entry(m.System, "boxed", "Exec=flatpak run org.example.Terminal"):         "terminal",
		entry(m.System, "new", "Exec=viewer\nCategories=System;TerminalEmulator"): "terminal",
		entry(m.System, "text", "Exec=viewer\nTerminal=true"):                     "terminal",
	} {
		m.fails(doc, path, sdk.Refused, risk)
	}
	if m.Ran("viewer") || m.Ran("python3") || m.Ran("flatpak") {
		t.Fatal("a refused app ran")
	}
	m.Outside = true
	m.opens(doc, "snake", "opened")
	m.WantArgs("python3", doc)
	m.fails("", "text", sdk.Unsupported, "window")
	m.Program("viewer", "exit 1")
	m.fails("", "viewer", sdk.ActionUnverified, "exit status 1")

	m.Args("viewer")
	m.desktop = freedesktop.Desktop{StartWait: time.Millisecond}
	m.Program("viewer", `while [ -e "$0" ]; do sleep 0.1; done`)
	m.opens("", "viewer", "verified: true")
	m.Args("viewer")
}

func TestMacApps(t *testing.T) {
	m := mac(t)
	bundle := func(path, plist string) string {
		m.Put(path+"/Contents/Info.plist", plist, 0o600)
		return path
	}
	preview, doc := bundle(m.System+"/Preview.app", ""), m.Put(m.Home+"/a.pdf", "", 0o600)
	for app, risk := range map[string]string{
		bundle(m.System+"/Terminal.app", ""):                    "terminal",
		bundle(m.System+"/Script Editor.app", ""):               "interpreter",
		bundle(m.System+"/Novel.app", "public.unix-executable"): "terminal",
		bundle(m.Temp+"/Preview.app", ""):                       "writable",
		bundle(m.Home+"/Applications/Mine.app", ""):             "home",
	} {
		m.fails(doc, app, sdk.Refused, risk)
	}
	m.fails("", "Absent", sdk.NotFound, "Absent")

	m.opens(doc, "preview", "verified: false")
	m.WantArgs("open", "-a", preview, doc)
	m.Program("pgrep", "")
	m.opens("", "Preview.app", "verified: true")
	m.WantArgs("open", "-a", preview)
	m.WantArgs("pgrep", "-f", `/Preview\.app/`)
	m.Program("pgrep", "exit 1")
	m.fails("", "Preview", sdk.ActionUnverified, "not running")

	m.Put(m.Home+"/site.com/a", "", 0o600)
	m.opens("site.com", "", "selected in Finder")
	m.WantArgs("open", "-R", m.Home+"/site.com")
}
