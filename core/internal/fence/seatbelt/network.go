package seatbelt

import (
	"path"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

const (
	connect = "network-outbound"
	serve   = "network-bind network-inbound"
)

func (g *generator) networkIsOpen() bool { return g.plan.Network && !g.plan.Proxied() }

// network closes everything and then opens a little. The other way round does
// not work: Seatbelt drops some denials of single ports.
func (g *generator) network() {
	if g.networkIsOpen() {
		return
	}
	g.section("Network")
	g.always("deny", "network*")
	// These would look up names, or fetch URLs, on a process's behalf.
	g.deny("mach-lookup", each(service, "com.apple.dnssd.service", "com.apple.nsurlsessiond")...)
	if g.plan.Proxied() {
		g.allow(serve, form("local ip", "localhost:*"))
		g.allow(connect, form("remote ip", "localhost:*"))
	}
}

// unixSockets needs rules of its own, as file rules do not stop a connect.
// Seatbelt cannot know who bound a socket. So the ones in reach are those where
// a fenced command could have bound them, less the ones known to run code.
func (g *generator) unixSockets() {
	spec := g.plan.Paths
	g.section("Unix sockets")
	g.deny(connect, form("remote unix-socket"))
	reachable := []filter{literal("/private/var/run/syslog")}
	if g.networkIsOpen() {
		reachable = append(reachable, literal("/private/var/run/mDNSResponder"))
	}
	g.allow(connect, sockets("remote", reachable...)...)

	if !g.plan.NoPrograms {
		roots := each(subpath, slices.Concat(spec.Writable, spec.Temp)...)
		g.allow(serve, sockets("local", roots...)...)
		g.allow(connect, sockets("remote", roots...)...)
		g.deny(connect, sockets("remote", slices.Concat(each(subpath, g.homeSockets()...), g.tempSockets(), g.coverAll(spec.Denied))...)...)
	}
	g.allow(connect, sockets("remote", each(subpath, g.plan.AllowSockets...)...)...)
	g.deny(connect, sockets("remote", each(subpath, g.plan.DenySockets...)...)...)
	if own := subpath(g.plan.SocketDir); g.plan.SocketDir != "" {
		g.allow(serve, sockets("local", own)...)
		g.allow(connect, sockets("remote", own)...)
	}
	if len(spec.Writable)+len(spec.Temp) > 0 {
		g.holdSockets()
	}
}

// holdSockets stops a socket from being moved or linked to a name that is in reach.
func (g *generator) holdSockets() {
	spec := g.plan.Paths
	g.section("Sockets that are out of reach stay so")
	places := slices.Concat(g.homeSockets(), g.plan.DenySockets)
	g.deny(leave+" file-link", where(append(each(subpath, places...), g.tempSockets()...), append(g.notPrivate(), notRegular())...)...)

	held := policy.Spec{Writable: spec.Writable, Temp: spec.Temp}
	for _, place := range places {
		held.Protected = append(held.Protected, policy.Entry{Path: place})
	}
	g.deny(leave, each(literal, held.Parents()...)...)
}

// homeSockets and tempSockets are where programs listen that would run code,
// or sign, for a caller: container engines, agents, editors and terminals.
func (g *generator) homeSockets() (places []string) {
	if g.plan.Home == "" {
		return nil
	}
	const support = "Library/Application Support/"
	for _, name := range []string{
		".docker/run", ".docker/desktop", ".colima", ".config/colima", ".lima", ".orbstack", ".rd", ".local/share/containers",
		support + "rancher-desktop", "Library/Containers", "Library/Group Containers", ".1password", ".bitwarden-ssh-agent.sock",
		support + "Code", support + "Code - Insiders", support + "VSCodium", support + "Cursor", support + "Windsurf", support + "Zed",
		".emacs.d/server", ".cache/nvim",
		support + "iTerm2", ".local/share/wezterm", ".screen", ".local/state/watchman",
	} {
		places = append(places, path.Join(g.plan.Home, name))
	}
	return places
}

func (g *generator) tempSockets() (filters []filter) {
	names := oneOf(
		`com\.apple\.launchd\.[^/]+`, `ssh-[A-Za-z0-9]+`, `gpg-[A-Za-z0-9]+`, `podman`, `podman-run-[0-9]+`,
		`vscode-[^/]+\.sock`, `nvim\.[^/]+`, `nvimsocket`, `emacs[0-9]+`, `claude-mcp-browser-bridge-[^/]+`,
		`tmux-[0-9]+`, `u?screens`, `\.screen`, `zellij-[0-9]+`, `(my)?kitty-[0-9]+`, `Alacritty-[^/]+\.sock`,
	)
	for _, temp := range g.plan.Paths.Temp {
		filters = append(filters, below(temp, skip(temp)+"/"+names+andDown))
	}
	return filters
}
