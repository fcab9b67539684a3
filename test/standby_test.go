package test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// wrapSandboxExec gives m its own programs, with a script that runs ahead of the
// rehearsal's sandbox-exec.
func wrapSandboxExec(t *testing.T, m *rig.Machine, script string) {
	t.Helper()
	standIn := filepath.Join(rig.Bin, "sandbox-exec")
	if _, err := os.Stat(standIn); err != nil {
		t.Skip("only in the rehearsal")
	}
	ownPrograms(m)
	m.Put(filepath.Join(m.Bin, "sandbox-exec"), "#!/bin/sh\n"+script+"\nexec '"+standIn+"' \"$@\"\n")
}

// awaitWaiters returns the pids of the processes that wait in a sandbox, once there are n.
func awaitWaiters(t *testing.T, s *rig.Server, n int) (pids []int) {
	t.Helper()
	rig.Eventually(t, strconv.Itoa(n)+" processes to wait in a sandbox", func() bool {
		pids = nil
		for _, p := range s.Descendants() {
			if strings.HasSuffix(p.Command, "/paddock-fence wait") && !strings.Contains(p.Command, "sandbox-exec") {
				pids = append(pids, p.PID)
			}
		}
		return len(pids) == n
	})
	return pids
}

// sandbox-exec keeps its pid, so a shell that has a waiter's pid needed no new one.
func TestLaterCommandsFindTheirSandboxEntered(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "darwin")
	m := rig.New(t)
	m.Sh("mkdir -p app/lib other; echo a > other/a; echo 'rm ~/other/a' > app/stray.sh; cd app; git init -q")
	s := m.Start()
	s.Run("ls", rig.Args{"cwd": "app"}).Exits(0)
	for _, c := range []struct{ cwd, line string }{
		{"app", "touch first second"},
		{"app", "ls"},
		{"app", "mv first lib/"},
		{"app/lib", "cat ../second"},
		{"app/lib", "rm ~/app/second; echo x > ../third"},
		{"app", "! sh stray.sh 2>/dev/null"},
	} {
		waiting := awaitWaiters(t, s, 2) // for the project, and for a reader
		pid, _ := strconv.Atoi(s.Run(c.line+"; echo pid $$", rig.Args{"cwd": c.cwd}).Exits(0).Find(`pid (\d+)`))
		if !slices.Contains(waiting, pid) {
			t.Errorf("%q entered a sandbox after it had arrived", c.line)
		}
	}
	m.Holds("other/a", "a\n")

	// A launcher that waits for one project never serves another.
	awaitWaiters(t, s, 2)
	m.Put("other/stray.sh", "touch b; rm ~/app/third\n")
	s.Run("sh stray.sh", rig.Args{"cwd": "other"}).Exits(1)
	m.Holds("other/b", "")
	m.Holds("app/third", "x\n")
}

func TestWaitingSandboxesAreFewAndEndWithTheServer(t *testing.T) {
	t.Parallel()
	rig.OnlyOn(t, "darwin")
	for _, end := range []func(*rig.Server){(*rig.Server).Close, (*rig.Server).Kill} {
		m := rig.New(t)
		m.Sh("mkdir a b c")
		s := m.Start()
		var seen []int
		for i, project := range []string{"a", "b", "c"} {
			s.Run("touch file", rig.Args{"cwd": project}).Exits(0)
			seen = append(seen, awaitWaiters(t, s, min(i+2, 3))...)
		}
		end(s)
		rig.Eventually(t, "the waiting processes to end", func() bool { return !slices.ContainsFunc(seen, rig.Alive) })
	}
}
