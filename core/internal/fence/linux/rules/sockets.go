//go:build linux

package rules

import (
	"net/netip"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// CheckAddress holds a fence with allow_hosts to loopback, where its proxy is.
func (r *Rules) CheckAddress(op broker.Op, address netip.AddrPort) error {
	host := address.Addr().Unmap()
	switch {
	case op == broker.NewSocket: // the filter sends only those that are to be refused
		r.report("use", "the network", policy.Rule{Key: fence.RuleNetwork, Entry: "false"})
	case op == broker.Bind && address.Port() == fence.PagePort:
		r.report("listen on", "port "+strconv.Itoa(fence.PagePort), policy.Rule{Key: fence.RulePagePort})
	case op == broker.Bind:
		return nil
	case !r.plan.Network:
	case !r.plan.Proxied(), host.IsLoopback(), host.IsUnspecified():
		return nil
	case address.IsValid():
		r.report("connect", netip.AddrPortFrom(host, address.Port()).String(), policy.Rule{Key: fence.RuleAllowHosts})
	}
	return unix.EACCES
}

func (r *Rules) checkConnect(socket broker.File) error {
	if r.mayConnect(socket) {
		return nil
	}
	if !resolvesHosts(socket.Path) && !resolvesUsers(socket.Path) { // the C library does without them
		r.report("connect", socket.Path, policy.Rule{Key: fence.RuleAllowSockets})
	}
	return unix.EACCES
}

// mayConnect lists the unix sockets that are in reach. A desktop has too many
// that run code for a list of those to refuse.
func (r *Rules) mayConnect(socket broker.File) bool {
	in := func(folders ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && policy.Within(socket.Path, folder) })
	}
	switch {
	case in(r.plan.SocketDir):
		return true
	case in(r.plan.DenySockets...):
		return false
	case in(r.plan.AllowSockets...):
		return true
	case resolvesUsers(socket.Path): // systemd itself serves one of these, and takes commands from root there
		return unix.Geteuid() != 0
	case resolvesHosts(socket.Path): // a look-up can carry data out
		return r.plan.Network && !r.plan.Proxied()
	}
	return socket.Own
}

func resolvesUsers(path string) bool {
	return policy.Within(path, "/run/systemd/userdb") || path == "/var/lib/sss/pipes/nss"
}

func resolvesHosts(path string) bool {
	switch path {
	case "/run/nscd/socket", "/var/run/nscd/socket", "/run/systemd/resolve/io.systemd.Resolve", "/run/avahi-daemon/socket":
		return true
	}
	return false
}
