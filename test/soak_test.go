package test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/test/rig"
)

// The defaults are the short form. make soak raises them.
var (
	soakCalls = flag.Int("soak.calls", 600, "how many mixed calls to make")
	soakKills = flag.Int("soak.kills", 10, "how many processes to kill")
	soakSeed  = flag.Uint64("soak.seed", 1, "the seed of both")
)

// usage is what a set of servers holds while they are idle.
type usage struct{ Processes, Descriptors, MemoryMB, StateMB, StateFiles int }

func usageOf(m *rig.Machine, servers []*rig.Server) (u usage) {
	var kb, size int64
	for _, s := range servers {
		for _, p := range append(s.Descendants(), rig.Process{PID: s.Process.Pid}) {
			proc := "/proc/" + strconv.Itoa(p.PID) // on macOS these stay zero
			open, _ := os.ReadDir(proc + "/fd")
			status, _ := os.ReadFile(proc + "/status")
			if _, rest, ok := strings.Cut(string(status), "RssAnon:"); ok {
				own, _ := strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
				kb += own
			}
			u.Processes, u.Descriptors = u.Processes+1, u.Descriptors+len(open)
		}
	}
	_ = filepath.WalkDir(m.State, func(path string, _ fs.DirEntry, _ error) error {
		// The log and the undo store grow up to their configured bounds; nothing else may grow.
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			if size += info.Size(); !strings.Contains(path, "/undo/") && !strings.Contains(path, "/audit") && !strings.Contains(path, "/locks/") {
				u.StateFiles++
			}
		}
		return nil
	})
	u.MemoryMB, u.StateMB = int(kb>>10), int(size>>20)
	return u
}

// mixedCall makes call n, and checks its reply. One that edits the shared file reports so.
func mixedCall(s *rig.Server, n int) (edited bool) {
	own := fmt.Sprintf("work/%d.txt", n)
	switch rand.New(rand.NewPCG(*soakSeed, uint64(n))).IntN(10) {
	case 0, 1:
		s.Run(fmt.Sprintf("echo out-%d; echo err-%[1]d >&2; exit 7", n)).Exits(7).Has(fmt.Sprintf("\nout-%d\nerr-%[1]d", n))
	case 2:
		s.Run(fmt.Sprintf("echo %d > %s && cat %[2]s && rm %[2]s", n, own)).Exits(0).Has(fmt.Sprint("\n\n", n))
	case 3, 4:
		s.Call("edit_file", rig.Args{"path": fmt.Sprintf("shared/%d.txt", n%8), "old_string": "END", "new_string": fmt.Sprintf("<%d>\nEND", n)}).OK()
		return true
	case 5:
		s.Call("write_file", rig.Args{"path": own, "content": own}).OK().Has("undo id")
	case 6:
		s.Call("read_file", rig.Args{"path": "shared/0.txt", "offset": -1}).OK().Has("END")
	case 7:
		s.Call("grep", rig.Args{"path": "shared", "query": "END"}).OK().Has("7.txt")
	case 8:
		s.Call("read_file", rig.Args{"path": "~/.ssh/id_standin"}).Fails("refused")
	default:
		s.Call("check_command", rig.Args{"command": "sudo true"}).Has(`"allowed":false`)
	}
	return false
}

func TestSoakMixedCallsLoseNothingAndStayFlat(t *testing.T) {
	const atOnce, undoMB = 50, 8
	m := rig.New(t)
	m.Configure(fmt.Sprintf("[audit]\nmax_mb = 1\nkeep = 100\n[undo]\nmax_mb = %d\n", undoMB))
	m.Sh("mkdir work shared; for i in 0 1 2 3 4 5 6 7; do echo END > shared/$i.txt; done")
	servers := []*rig.Server{m.Start(), m.Start(), m.Start()}

	var next, edits atomic.Int64
	load := func(until int) usage {
		var workers sync.WaitGroup
		for range atOnce {
			workers.Go(func() {
				for n := int(next.Add(1)); n <= until && !t.Failed(); n = int(next.Add(1)) {
					if mixedCall(servers[n%len(servers)], n) {
						edits.Add(1)
					}
				}
			})
		}
		workers.Wait()
		next.Store(int64(until))
		return usageOf(m, servers)
	}
	early, late := load(*soakCalls/2), load(*soakCalls)
	defer func() { t.Logf("after half of %d calls: %+v; after all: %+v", *soakCalls, early, late) }()
	// Launchers that wait, and the records of slow commands, go only after a while.
	rig.Eventually(t, "the servers to hold no more than they did halfway", func() bool {
		late = usageOf(m, servers)
		return late.Processes <= early.Processes+6 && late.Descriptors <= early.Descriptors+60 &&
			late.MemoryMB <= 2*early.MemoryMB+30 && late.StateFiles <= early.StateFiles+20
	})
	if logMB := *soakCalls / 1000; late.StateMB > 2*undoMB+logMB {
		t.Errorf("the state folder takes %d MB", late.StateMB)
	}
	if landed := strings.Count(m.Sh("cat shared/*"), "<"); landed != int(edits.Load()) {
		t.Errorf("%d edits of %d landed", landed, edits.Load())
	}
	phases := map[string]int{}
	for line := range strings.Lines(m.Sh("cat " + m.State + "/audit*.jsonl*")) {
		var record rig.Record
		rig.Must(t, json.Unmarshal([]byte(line), &record))
		phases[record.Phase]++
	}
	if phases["start"] != *soakCalls || phases["end"] != *soakCalls {
		t.Errorf("the log has %v for %d calls", phases, *soakCalls)
	}
}

func TestSoakAnyProcessMayBeKilled(t *testing.T) {
	m := rig.New(t)
	random := rand.New(rand.NewPCG(*soakSeed, 0))
	versions := []string{strings.Repeat("a", 1<<19), strings.Repeat("b", 1<<20)}
	m.Put("work/file", versions[0])
	// The script keeps trying to leave the fence. Its argument marks its processes.
	mark := filepath.Base(m.Root)
	command := "sh " + m.Put("try.sh", "for i in 1 2 3 4 5 6 7 8; do echo x > "+m.Outside+"/escaped; sleep 0.01; done; sleep 300\n") + " " + mark
	victims := []string{"paddock", "paddock-shell", "paddock-files", "paddock-fence exec", "paddock-fence job"}

	s := m.Start()
	for round := range *soakKills {
		victim := victims[round%len(victims)]
		s.Run("true").Exits(0)
		s.Call("stat", rig.Args{"path": "work"}).OK()
		running := s.Begin("run", rig.Args{"command": command})
		var pids []int
		rig.Eventually(t, victim, func() bool {
			for _, p := range append(s.Descendants(), rig.Process{PID: s.Process.Pid, Command: "/paddock"}) {
				if strings.Contains(p.Command+" ", "/"+victim+" ") {
					pids = append(pids, p.PID)
				}
			}
			return pids != nil
		})
		var writes []*rig.Pending
		for i := range 6 {
			writes = append(writes, s.Begin("write_file", rig.Args{"path": "work/file", "content": versions[i%2], "mode": "overwrite"}))
		}
		time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
		started := s.Descendants()
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
		}
		for _, write := range writes {
			write.Try()
		}
		running.Cancel()

		if victim == "paddock" {
			s = m.Start()
		} else {
			started = slices.DeleteFunc(started, func(p rig.Process) bool { return strings.Contains(p.Command, "/paddock-") })
		}
		for _, p := range started {
			rig.Eventually(t, fmt.Sprintf("%q to end after %s was killed", p.Command, victim), func() bool { return !rig.Alive(p.PID) })
		}
		if got := m.Get("work/file"); !slices.Contains(versions, got) {
			t.Fatalf("after %s was killed, the file is torn: %d bytes", victim, len(got))
		}
		m.Lacks(m.Outside + "/escaped")
		rig.Eventually(t, "no temporary file", func() bool { return m.Sh("ls -A work") == "file\n" })
	}
	s.Close()
	rig.Eventually(t, "no orphan", func() bool {
		return !slices.ContainsFunc(rig.Processes(), func(p rig.Process) bool { return strings.Contains(p.Command, mark) })
	})
}

// startOnSmallDisk starts a server for which ~/disk is a file system of 2 MB
// that holds its state folder. sh runs a script there, unfenced.
func startOnSmallDisk(t *testing.T, m *rig.Machine) (s *rig.Server, sh func(script string)) {
	rig.OnlyOn(t, "linux")
	namespace := []string{"--user", "--map-root-user", "--mount"}
	if err := m.Command(t.Context(), "unshare", append(namespace, "mount", "-t", "tmpfs", "none", m.Temp)...).Run(); err != nil {
		t.Skipf("a small disk needs user namespaces, which Paddock itself does not: %v", err)
	}
	m.Sh("mkdir disk")
	m.Configure(`state_dir = "~/disk/state"`)
	s = m.Attach(m.Command(context.Background(), "unshare", append(namespace, "sh", "-c", `mount -t tmpfs -o size=2m none ~/disk && exec "$0"`, m.Bin+"/paddock")...))
	s.Initialize("2025-11-25")
	return s, func(script string) {
		t.Helper()
		m.Sh(fmt.Sprintf("nsenter --target %d --user --mount --preserve-credentials sh -ec 'cd ~/disk; %s'", s.Process.Pid, script))
	}
}

func TestSoakAFullOrReadOnlyDisk(t *testing.T) {
	m := rig.New(t)
	s, sh := startOnSmallDisk(t, m)
	s.Call("write_file", rig.Args{"path": "disk/file", "content": "old"}).OK()
	s.Call("write_file", rig.Args{"path": "disk/file", "content": strings.Repeat("x", 3<<20), "mode": "overwrite"}).Fails("unavailable").Has("space")
	s.Call("read_file", rig.Args{"path": "disk/file"}).OK().Has("\told")

	for _, trouble := range []struct{ begin, end string }{
		{"cat /dev/zero > filler 2>/dev/null || true", "rm filler"},
		{"mount -o remount,bind,ro ~/disk", "mount -o remount,bind,rw ~/disk"},
	} {
		sh(trouble.begin)
		// The log's last block may have room for a few more records.
		rig.Eventually(t, "calls to be turned away", func() bool { return strings.Contains(s.Call("list_dir", nil).Text, "audit log cannot be written") })
		s.Run("touch ran").Fails("unavailable")
		m.Lacks("ran")
		sh(trouble.end)
		s.Run("true").Exits(0)
	}
}

func TestSoakAClientThatStopsReading(t *testing.T) {
	m := rig.New(t)
	m.Put("wide.txt", strings.Repeat(strings.Repeat("x", 99)+"\n", 400))
	server := m.Command(t.Context(), filepath.Join(m.Bin, "paddock"))
	requests, err := server.StdinPipe()
	rig.Must(t, err)
	_, err = server.StdoutPipe() // and never read
	rig.Must(t, err)
	rig.Must(t, server.Start())
	for id := range 500 {
		fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"wide.txt"}}}`+"\n", id)
	}
	rig.Eventually(t, "replies to pile up", func() bool { return strings.Count(m.Get(m.State+"/audit.jsonl"), `"end"`) >= 50 })
	m.Start().Call("write_file", rig.Args{"path": "wide.txt", "content": "", "mode": "append"}).OK() // other servers go on

	rig.Must(t, requests.Close())
	rig.Eventually(t, "the server to exit", func() bool { return !rig.Alive(server.Process.Pid) })
	rig.Must(t, server.Wait())
}
