package test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestFourServersLoseNoLineThroughRotations(t *testing.T) {
	t.Parallel()
	const servers, each = 4, 20
	m := rig.New(t)
	m.Configure("audit.max_mb = 1")
	m.CLI("call", "stat", "path=first")

	ctx, cancel := context.WithTimeout(t.Context(), 2*rig.Patience)
	tail := m.Command(ctx, filepath.Join(m.Bin, "paddock"), "audit", "tail", "-f")
	out, err := tail.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, tail.Start())
	defer func() { cancel(); _ = tail.Wait() }()
	followed := bufio.NewScanner(out)
	followed.Scan() // it has opened the log

	var calls []*rig.Pending
	for range servers {
		s := m.Start()
		for range each {
			calls = append(calls, s.Begin("check_command", rig.Args{"command": "echo " + strings.Repeat("a", 50000)}))
		}
	}
	for _, call := range calls {
		call.Wait().OK()
	}
	for ends := 0; ends < len(calls); {
		if !followed.Scan() {
			t.Fatalf("tail -f showed %d of %d calls", ends, len(calls))
		}
		ends += strings.Count(followed.Text(), "← check_command")
	}

	files, err := filepath.Glob(filepath.Join(m.State, "audit*"))
	rig.Must(t, err)
	phases := map[string]string{}
	for _, file := range files { // in order of name, which is that of age
		for line := range strings.Lines(m.Get(file)) {
			var r rig.Record
			if rig.Must(t, json.Unmarshal([]byte(line), &r)); r.Tool == "check_command" {
				phases[r.ID] += r.Phase + " "
			}
		}
	}
	for id, got := range phases {
		if got != "start end " {
			t.Errorf("call %s has: %s", id, got)
		}
	}
	if len(phases) != len(calls) || len(files) < 4 {
		t.Errorf("%d calls in %d files", len(phases), len(files))
	}
}

func TestTheLogKeepsDataAndSecretsOut(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	s.Run("A_TOKEN="+rig.Secret+" cat > /dev/null", rig.Args{"stdin": rig.Secret}).Exits(0)
	s.Call("write_files", rig.Args{"files": `[{"path": "a", "content": "` + rig.Secret + `"}]`}).OK()
	s.Call("read_file", rig.Args{"path": "a", "unknown": strings.Repeat("x", 4<<20)}).Fails("invalid_argument")
	log := m.Get(filepath.Join(m.State, "audit.jsonl"))
	if strings.Contains(log, rig.Secret) || !strings.Contains(log, "A_TOKEN=*** cat") || len(log) > 20000 {
		t.Errorf("the log has %d bytes: %.2000s", len(log), log)
	}

	m.Configure("audit.arguments = 'digest'")
	s.Call("reload_config", nil).OK()
	s.Run("echo private").Exits(0)
	if starts := m.Audit("start"); starts[len(starts)-1].Args != nil || len(starts[len(starts)-1].Digest) != 64 {
		t.Errorf("in digest mode: %+v", starts[len(starts)-1])
	}
}

func TestAuditIsReadableByPeople(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	cliSays(t, m, 0, "audit tail", "no records")
	cliSays(t, m, 0, "audit summary", "no calls")
	s := m.Start()
	s.Run("echo '\x1b[2J' >> .zshrc").Exits(1)
	log, err := os.OpenFile(filepath.Join(m.State, "audit.jsonl"), os.O_APPEND|os.O_WRONLY, 0)
	rig.Must(t, err)
	_, err = log.WriteString(`{"v":1,"phase":"sta`)
	rig.Must(t, err)
	rig.Must(t, log.Close())
	s.Call("read_file", rig.Args{"path": "~/.ssh/id_standin"}).Fails("refused")
	s.Close()

	if shown := cliSays(t, m, 0, "audit tail", `echo '\x1b[2J'`, "exit 1", "→ read_file", "refused"); strings.Contains(shown, "\x1b") {
		t.Errorf("an escape sequence in a pipe: %q", shown)
	}
	if shown := cliSays(t, m, 0, "audit tail -n 1"); strings.Count(shown, "\n") != 1 {
		t.Errorf("-n 1: %s", shown)
	}
	if shown := cliSays(t, m, 0, "audit summary"); !regexp.MustCompile(`total +2 +1 +0 +1 +0\n`).MatchString(shown) {
		t.Errorf("summary:\n%s", shown)
	}

	m.Env["TERM"] = "xterm"
	tail := m.Command(t.Context(), filepath.Join(m.Bin, "paddock"), "audit", "tail")
	terminal, err := pty.Start(tail)
	rig.Must(t, err)
	defer terminal.Close()
	var shown []byte
	var wg sync.WaitGroup
	wg.Go(func() { shown, _ = io.ReadAll(terminal) }) // on Linux it ends with EIO
	rig.Must(t, tail.Wait())
	if wg.Wait(); !strings.Contains(string(shown), "\x1b[31mrefused") || strings.Contains(string(shown), "\x1b[2J") {
		t.Errorf("on a terminal: %q", shown)
	}
}
