//go:build linux

package linux_test

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

var itoa = strconv.Itoa

func (m *machine) listen(network, address string) string {
	l := must(net.Listen(network, address))
	m.t.Cleanup(func() { l.Close() })
	return l.Addr().String()
}

func TestUnixSockets(t *testing.T) {
	onEachKernel(t, func(t *testing.T, m *machine) {
		agent := m.listen("unix", m.path("tmp/agent"))
		abstract := m.listen("unix", "@"+m.home)
		m.works(`act echo unix $HOME/tmp/own`, `act echo unix relative`, `act echo unix @$HOME/own`)
		m.fails(
			`act dial unix `+agent, `ln -s tmp/agent soft; act dial unix soft`, `ln tmp/agent hard; act dial unix hard`,
			`act dial unixgram `+agent, `act echo unix .zshenv`, `act echo unix $OUTSIDE/own`,
		)
		if r := m.sh(`act dial unix ` + abstract); r.ok {
			t.Error("an outside abstract socket was reached")
		}
		m.plan.AllowSockets = []string{agent}
		m.works(`act dial unix soft`)
		m.plan.DenySockets = []string{m.path("tmp")}
		m.fails(`act dial unix soft`)
	})
}

func TestALaterCommandReachesAnEarlierOnesServer(t *testing.T) {
	m := newMachine(t)
	_, wait := m.start("/bin/bash", "-ec", prelude+"act serve $HOME/server up")
	m.await("up")
	shared := m.plan.SocketRecord
	m.plan.SocketRecord += "-other"
	m.fails(`act dial unix server`)
	m.plan.SocketRecord = shared
	m.works(`act dial unix server`)
	if r := wait(); !r.ok {
		t.Fatal(r.output)
	}
	m.listen("unix", m.path("server")) // an outsider takes the name, and likely the inode
	m.fails(`act dial unix server`)
}

func TestNetwork(t *testing.T) {
	onEachKernel(t, func(t *testing.T, m *machine) {
		server := m.listen("tcp", "127.0.0.1:0")
		blocking := `: > /dev/tcp/` + strings.Replace(server, ":", "/", 1)
		m.works(`act dial tcp `+server, blocking, `act echo tcp 127.0.0.1:0`, `act dial udp `+server)

		m.plan.AllowHosts = []string{"example.com"}
		m.works(`act dial tcp `+server, blocking, `act echo tcp 127.0.0.1:0`)
		m.fails(`act dial udp ` + server)
		if r := m.sh(`act fastopen ` + server); r.ok || !strings.Contains(r.output, "not supported") {
			t.Errorf("Fast Open: %+v", r)
		}

		m.plan.Network = false
		m.works(`act echo unix own`)
		if r := m.sh(blocking); r.ok || !slices.Equal(r.denials, []string{"use the network (network: false)"}) {
			t.Errorf("with the network off: %+v", r)
		}
	})
}

func TestAllowHostsClosesOtherAddresses(t *testing.T) {
	m := newMachine(t)
	for _, a := range must(net.InterfaceAddrs()) {
		if own, ok := a.(*net.IPNet); ok && own.IP.IsGlobalUnicast() && own.IP.To4() != nil {
			server := m.listen("tcp", own.IP.String()+":0")
			m.works(`act dial tcp ` + server)
			m.plan.AllowHosts = []string{"example.com"}
			m.fails(`act dial tcp ` + server)
			return
		}
	}
	t.Skip("this machine has no address but loopback")
}

func TestOutsideProcessesAreOutOfReach(t *testing.T) {
	onEachKernel(t, func(_ *testing.T, m *machine) {
		outsider := exec.Command("sleep", "120")
		outsider.Env = []string{"KEY=" + secret}
		check(outsider.Start())
		defer func() { _, _ = outsider.Process.Kill(), outsider.Wait() }()
		pid := itoa(outsider.Process.Pid)
		m.works(
			`sleep 60 & kill $!`, `set -m; sleep 60 & kill -- -$!`, `trap : URG; kill -URG 0`, `sleep 60 & cat /proc/$!/environ; act prlimit $!; kill $!`,
			`cat /proc/`+pid+`/cmdline /proc/$PPID/stat /proc/meminfo /proc/mounts`,
		)
		m.fails(
			`kill -URG `+pid, `kill -URG $PPID`, `act prlimit `+pid, `cat /proc/`+pid+`/environ`, `cat /proc/`+pid+`/fd/0`,
			`cat /proc/$PPID/environ`, `cat /proc/$PPID/maps`, `cat /proc/$PPID/task/*/maps`, `: > /proc/$PPID/fd/3`,
			`t=(/proc/$PPID/task/*); cat /proc/${t[-1]##*/}/maps`, `cat /proc/$PPID/cwd/.zshrc`,
		)
	})
}

func TestTerminals(t *testing.T) {
	onEachKernel(t, func(t *testing.T, m *machine) {
		open := func() *os.File {
			master, terminal, err := pty.Open()
			if err != nil {
				lacks(t, err.Error())
			}
			t.Cleanup(func() { _, _ = master.Close(), terminal.Close() })
			return terminal
		}
		own, other := open(), open()
		m.works(`act pty`)
		if r := m.sh(`: < /dev/tty`); r.ok || !strings.Contains(r.output, "No such device") {
			t.Errorf("/dev/tty with no terminal: %+v", r)
		}
		m.stdin = own
		m.works(`chmod 600 "$(tty)"; echo x > /dev/tty; test -t 5 5< /dev/tty; echo x > ` + own.Name())
		m.fails(`echo x > `+other.Name(), `: < `+other.Name(), `chmod 600 `+other.Name(), `act type`)
	})
}

func TestTheWaysAroundTheBrokerAreClosed(t *testing.T) {
	onEachKernel(t, func(_ *testing.T, m *machine) {
		m.works(`act closed`, `grep -q 'CapPrm:.0*$' /proc/self/status; ! grep -h CapPrm /proc/$PPID/task/*/status | grep -v ':.0*$'`)
	})
}

// plugin runs an act as a plugin does: the first program, and the only one.
func (m *machine) plugin(grant policy.PluginGrant, act ...string) result {
	grant.Places, grant.Program = policy.LinuxPlaces(), must(os.Executable())
	m.narrow = func(s policy.Spec) policy.Spec { return s.ForPlugin(grant) }
	m.plan.NoPrograms, m.plan.Network = true, false
	_, wait := m.start(append([]string{grant.Program, actArg}, act...)...)
	return wait()
}

func TestPlugins(t *testing.T) {
	onEachKernel(t, func(t *testing.T, m *machine) {
		m.put("work/file", "public")
		own := m.path(".local/state/paddock/run/own")
		m.put(".local/state/paddock/run/own/file", "own")
		m.put(".local/state/paddock/run/other/file", secret)
		m.plan.SocketDir = own
		none := policy.PluginGrant{Private: []string{own}}
		read, write := none, none
		read.Read, write.Write = true, true
		for _, c := range []struct {
			grant policy.PluginGrant
			act   string
			want  bool
		}{
			{none, "read work/file", false}, {none, "fastread work/file", false}, {none, "list work", false},
			{none, "read /etc/passwd", true}, {none, "tmpfile " + own + "/new", true}, {none, "echo unix " + own + "/s", true},
			{read, "read work/file", true}, {read, "fastread work/file", true}, {read, "list .", true}, {read, "tmpfile new", false},
			{write, "tmpfile new", true}, {write, "read .zshrc", true}, {write, "fastread .zshrc", false}, {write, "fastread " + own + "/file", true},
			{write, "fastread .ssh/key", false}, {write, "read .ssh/key", false},
			{write, "fastread " + own + "/../other/file", false}, {write, "read " + own + "/../other/file", false},
			{write, "exec /bin/true", false},
		} {
			if r := m.plugin(c.grant, strings.Fields(c.act)...); r.ok != c.want || !r.ok && !strings.Contains(r.output, "permission denied") {
				t.Errorf("%+v, %s: %+v", c.grant, c.act, r)
			}
		}
		if entries, _ := os.ReadDir(m.plan.SocketRecord); len(entries) > 0 {
			t.Error("a plugin's socket was recorded")
		}
	})
}

func TestAnAbstractNameReachesOnlyTheSocketBoundInside(t *testing.T) {
	onEachKernel(t, func(t *testing.T, m *machine) {
		if r := m.sh("act namesake " + m.listen("unix", "@"+m.home)); r.ok || !strings.Contains(r.output, "connect:") {
			t.Errorf("with a socket of another type: %+v", r)
		}
		_, wait := m.start("/bin/bash", "-ec", prelude+"act former @$HOME/former freed taken")
		m.await("freed")
		m.listen("unix", "@"+m.home+"/former")
		m.put("taken", "")
		if r := wait(); r.ok || !strings.Contains(r.output, "connect:") {
			t.Errorf("after the name changed hands: %+v", r)
		}
	})
}

func TestAllowHostsClosesIPOptions(t *testing.T) {
	m := newMachine(t)
	m.works("act ipoptions")
	m.plan.AllowHosts = []string{"example.com"}
	m.fails("act ipoptions")
}
