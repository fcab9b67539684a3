package test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// standInDesktop gives the machine an xdg-open and a viewer that only note their arguments, and no buses.
func standInDesktop(t *testing.T) (m *rig.Machine, opened func(want string)) {
	rig.OnlyOn(t, "linux") // on macOS the real programs would run
	m = rig.New(t)
	note := filepath.Join(m.Outside, "opened")
	for _, name := range []string{"xdg-open", "viewer"} {
		m.Put(filepath.Join(m.Outside, name), "#!/bin/sh\necho "+name+" \"$@\" >> "+note+"\n")
	}
	m.Env["PATH"] = m.Path("tools") + ":" + m.Outside + ":" + m.Env["PATH"]
	m.Env["DISPLAY"], m.Env["XDG_DATA_DIRS"] = m.Root+"/none:0", m.Outside
	m.Env["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=" + m.Root + "/none"
	m.Env["DBUS_SYSTEM_BUS_ADDRESS"] = "unix:path=" + m.Root + "/none"
	return m, func(want string) {
		t.Helper()
		rig.Eventually(t, "only "+want+" is opened", func() bool { return m.Get(note) == want+"\n" })
		rig.Must(t, os.Remove(note))
	}
}

func TestOpenIsNoWayOutOfTheFence(t *testing.T) {
	t.Parallel()
	m, opened := standInDesktop(t)
	const entry = "[Desktop Entry]\nType=Application\nExec=viewer %f\n"
	m.Put("tools/xdg-open", "#!/bin/sh\n: > "+m.Outside+"/escaped\n")
	m.Put(filepath.Join(m.Outside, "applications/viewer.desktop"), entry)
	m.Put(".local/share/applications/mine.desktop", entry)
	report, script := m.Put("report.pdf", "%PDF-1.4"), m.Put("setup.sh", "#!/bin/sh\n")
	rig.Must(t, os.Symlink(script, m.Path("disguise.pdf")))
	m.Configure(allowOutside)
	s := m.Start()

	for _, args := range []rig.Args{
		{"target": script}, {"target": "disguise.pdf"}, {"target": script, "app": "viewer"},
		{"app": "mine"}, {"app": m.Put(filepath.Join(m.Temp, "dropped.desktop"), entry)},
		{"target": "~/.ssh", "outside_sandbox": true, "why": "a test"},
	} {
		s.Call("open", args).Fails("refused")
	}
	s.Call("open", rig.Args{"target": script, "outside_sandbox": true}).Fails("invalid_argument")
	s.Call("open", rig.Args{"target": "report.pdf"}).OK().Has("verified: false")
	opened("xdg-open " + report)
	s.Call("open", rig.Args{"target": report, "app": "viewer"}).OK()
	opened("viewer " + report)
	s.Call("open", rig.Args{"target": script, "outside_sandbox": true, "why": "the user asked"}).OK()
	opened("xdg-open " + script)
	m.Lacks(m.Outside + "/escaped")
}

func TestDesktopToolsSayWhatIsMissing(t *testing.T) {
	t.Parallel()
	m, _ := standInDesktop(t)
	delete(m.Env, "DISPLAY")
	s := m.Start()
	s.Call("open", rig.Args{"target": "~"}).Fails("unavailable").Has("DISPLAY")
	s.Call("notify", rig.Args{"title": "a", "message": "b"}).Fails("unavailable").Has("D-Bus")
	s.Call("keep_awake", nil).Fails("unavailable").Has("logind")
}
