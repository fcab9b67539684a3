package test

import (
	"bufio"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"

	"github.com/paddock-mcp/paddock/test/rig"
)

const (
	notificationService = "org.freedesktop.Notifications"
	notificationPath    = "/org/freedesktop/Notifications"
)

// A desktop stands in for the person's: a notification server on a real bus, or
// in the rehearsal an osascript. It presses the button named in a file.
type desktop struct {
	m    *rig.Machine
	conn *dbus.Conn

	mu    sync.Mutex
	shown []string
}

func newDesktop(t *testing.T, m *rig.Machine) *desktop {
	t.Helper()
	d := &desktop{m: m}
	if rig.OS == "darwin" {
		if runtime.GOOS == "darwin" {
			t.Skip("a Mac would show a real dialog")
		}
		m.Put(m.Outside+"/bin/osascript", "#!/bin/sh\nprintf '%s\\n' \"$@\" ==== >> "+m.Outside+"/shown\n"+
			"[ -s "+m.Outside+"/button ] || exec sleep 600\necho \"button returned:$(cat "+m.Outside+"/button), gave up:false\"\n")
		m.Env["PATH"] = m.Outside + "/bin:" + m.Env["PATH"]
		return d
	}
	daemon := exec.CommandContext(t.Context(), rig.NeedProgram(t, "dbus-daemon"), "--session", "--nofork", "--print-address", "--address=unix:path="+m.Temp+"/bus")
	printed, err := daemon.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	address, err := bufio.NewReader(printed).ReadString('\n')
	rig.Must(t, err)
	m.Env["DBUS_SESSION_BUS_ADDRESS"] = strings.TrimSpace(address)
	d.conn, err = dbus.Connect(strings.TrimSpace(address), dbus.WithContext(t.Context()))
	rig.Must(t, err)
	rig.Must(t, d.conn.ExportMethodTable(map[string]any{
		"GetCapabilities":   func() ([]string, *dbus.Error) { return []string{"actions", "body", "body-markup"}, nil },
		"CloseNotification": func(uint32) *dbus.Error { return nil },
		"Notify":            d.notify,
	}, notificationPath, notificationService))
	_, err = d.conn.RequestName(notificationService, dbus.NameFlagDoNotQueue)
	rig.Must(t, err)
	return d
}

func (d *desktop) notify(_ string, _ uint32, _, title, body string, actions []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.shown = append(d.shown, strings.Join(append([]string{title, body}, actions...), "\n"))
	id := uint32(len(d.shown))
	if button := d.m.Get(d.m.Outside + "/button"); button != "" {
		_ = d.conn.Emit(notificationPath, notificationService+".ActionInvoked", id, button) // the call then goes unanswered
	}
	return id, nil
}

func (d *desktop) presses(button string) { d.m.Put(d.m.Outside+"/button", button) }

// prompts gives the text and the buttons of each so far.
func (d *desktop) prompts() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.conn == nil {
		all := strings.Split(d.m.Get(d.m.Outside+"/shown"), "====\n")
		return all[:len(all)-1]
	}
	return slices.Clone(d.shown)
}

func askToWrite(s *rig.Server, path, why string) *rig.Pending {
	return s.Begin("request_access", rig.Args{"write": []string{path}, "why": why})
}

func TestThePersonAnswersOnTheDesktop(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	d, s := newDesktop(t, m), m.Start()

	d.presses("Allow")
	askToWrite(s, "~/.zshrc", "a <b>bold</b> \" & (do shell script \"id\")\nwrite /other").Wait().OK()
	s.Run("echo x >> ~/.zshrc").Exits(0)
	s.Run("touch "+m.Outside+"/made", rig.Args{"outside_sandbox": true, "why": "x"}).Exits(0)
	shown := d.prompts()
	if len(shown) != 2 || !strings.Contains(shown[0], m.Path(".zshrc")) || !strings.Contains(shown[0], "\nAlways") || strings.Contains(shown[1], "\nAlways") {
		t.Fatalf("the prompts were %q", shown)
	}
	if strings.Contains(shown[0], "\nwrite /other") || d.conn != nil && strings.Contains(shown[0], "<b>") || strings.Count(shown[0], "do shell script") != 1 {
		t.Errorf("the model's text did not stay text: %s", shown[0])
	}

	d.presses("Always")
	askToWrite(s, "~/.zshenv", "x").Wait().OK().Has("for good")
	m.Start().Run("echo x >> ~/.zshenv").Exits(0)

	d.presses("Deny")
	askToWrite(s, "~/.zlogin", "x").Wait().Fails("refused")
	askToWrite(s, "~/.zlogin", "another reason").Wait().Fails("approval_required").Has("just denied")
	m.Configure("prompt = false\n")
	askToWrite(m.Start(), "~/.bashrc", "x").Wait().Fails("approval_required")
	if len(d.prompts()) != 4 {
		t.Errorf("the prompts were %q", d.prompts())
	}
}

func TestOnePromptShowsAtATimeAndNoFencedProcessAnswersIt(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	d, s := newDesktop(t, m), m.Start()
	first := askToWrite(s, "~/.zshrc", "x")
	rig.Eventually(t, "the prompt", func() bool { return len(d.prompts()) == 1 })
	second := askToWrite(m.Start(), "~/.zshenv", "x")
	rig.Eventually(t, "the second request", func() bool { return strings.Contains(m.CLI("pending").Stdout, ".zshenv") })

	if d.conn != nil {
		rig.NeedProgram(t, "dbus-send")
		signal := []string{"--session", "--type=signal", notificationPath, notificationService + ".ActionInvoked", "uint32:1", "string:Allow"}
		s.Run("dbus-send " + strings.Join(signal, " ")).Exits(1).Has("allow_sockets")
		m.Sh("dbus-send " + strings.Join(signal, " ")) // nor does one that reaches the bus speak for the desktop
	}
	s.Run("echo x >> ~/.zshrc").Exits(1)
	if first.Answered() || len(d.prompts()) != 1 {
		t.Fatalf("the prompts were %q", d.prompts())
	}

	d.presses("Allow")
	first.Cancel()
	second.Wait().OK()
}
