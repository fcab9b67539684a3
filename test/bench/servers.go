package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// The peers, at the versions that docs/performance.md was measured with.
const (
	commander  = "@wonderwhy-er/desktop-commander@0.2.52"
	filesystem = "@modelcontextprotocol/server-filesystem@2026.8.31"
)

// server is one MCP server, on a scratch machine of its own. A nil one is absent.
type server struct {
	*rig.Machine
	name string
	argv []string
	// running is a copy that stays up.
	running func() *rig.Server
}

func newServer(m *rig.Machine, name string, argv ...string) *server {
	s := &server{Machine: m, name: name, argv: argv}
	s.running = sync.OnceValue(s.start)
	return s
}

func (s *server) start() *rig.Server {
	started := s.Attach(s.Command(context.Background(), s.argv[0], s.argv[1:]...))
	started.Initialize("2025-06-18")
	return started
}

// as enters the server in a race, if it is there.
func (s *server) as(sample func(*server) float64) contender {
	if s == nil {
		return contender{}
	}
	return contender{s.name, func() float64 { return sample(s) }}
}

// installPeers installs the peers with no scripts run. Each then runs with no
// network at all.
func installPeers(t testing.TB) (dc, fs *server) {
	folder := rig.New(t).Outside
	install := exec.Command("npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, commander, filesystem)
	install.Stderr = os.Stderr
	rig.Must(t, install.Run())
	peer := func(name, program string) *server {
		m := rig.New(t)
		m.Env["DESKTOP_COMMANDER_DISABLE_TELEMETRY"] = "1"
		return newServer(m, name, "unshare", "--map-current-user", "--net", rig.NeedProgram(t, "node"), filepath.Join(folder, "node_modules/.bin", program))
	}
	dc, fs = peer("DC", "desktop-commander"), peer("FS", "mcp-server-filesystem")
	fs.argv = append(fs.argv, fs.Home)
	return dc, fs
}

// memory returns the proportional set size of a server's processes, in MB. It
// is 0 where there is no /proc.
func memory(s *rig.Server) (mb float64) {
	for _, p := range append(s.Descendants(), rig.Process{PID: s.Process.Pid}) {
		rollup, _ := os.ReadFile("/proc/" + strconv.Itoa(p.PID) + "/smaps_rollup")
		if _, rest, ok := strings.Cut(string(rollup), "\nPss:"); ok {
			kb, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
			mb += kb / 1024
		}
	}
	return mb
}
