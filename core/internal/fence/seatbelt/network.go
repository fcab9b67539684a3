package seatbelt

import (
	"path"
	"slices"
	"strconv"

	"github.com/paddock-mcp/paddock/core/internal/fence"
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
	g.section("Network")
	if !g.networkIsOpen() {
		g.always("deny", "network*")
		// These would look up names, or fetch URLs, on a process's behalf.
		g.deny("mach-lookup", each(service, "com.apple.dnssd.service", "com.apple.nsurlsessiond")...)
	}
	if g.plan.Proxied() {
		g.allow(serve, form("local ip", "localhost:*"))
		g.allow(connect, form("remote ip", "localhost:*"))
	}
	if g.plan.Network {
		g.deny("network-bind", form("local ip", "*:"+strconv.Itoa(fence.PagePort))) // for where it holds
	}
}

// socketGrants opens the unix sockets, which file rules do not cover. Seatbelt
// cannot know who bound a socket. So the ones in reach are those where a fenced
// command could have bound them, less the ones known to run code.
//
// In a network rule a path filter matches the socket at that path, as in Apple's
// own profiles.
func (g *generator) socketGrants() {
	g.section("Unix sockets")
	g.deny(connect, form("remote unix-socket"))
	g.allow(connect, literal("/private/var/run/syslog"))
	if g.networkIsOpen() {
		g.allow(connect, literal("/private/var/run/mDNSResponder"))
	}
	if !g.plan.NoPrograms {
		g.allow(serve+" "+connect, g.roots...)
	}
	if len(g.roots) > 0 {
		known := g.define("known-sockets", append(each(subpath, g.homeSockets()...), g.tempSockets()...))
		g.deny(connect, known...)
		g.keepSocketsInPlace(known)
	}
}

// socketExceptions writes the sockets that the plan names, which outrank the
// denied paths.
func (g *generator) socketExceptions() {
	g.section("Sockets that the plan names")
	g.allow(connect, each(subpath, g.plan.AllowSockets...)...)
	g.deny(connect, each(subpath, g.plan.DenySockets...)...)
	if g.plan.SocketDir != "" {
		g.allow(serve+" "+connect, subpath(g.plan.SocketDir))
	}
}

// keepSocketsInPlace stops a socket that is out of reach from being moved or
// linked to a name that is in reach.
func (g *generator) keepSocketsInPlace(known []filter) {
	spec := g.plan.Paths
	g.deny(unlink+" file-link", where(append(each(subpath, g.plan.DenySockets...), known...), append(g.notPrivate(), notRegular())...)...)

	held := policy.Spec{Writable: spec.Writable, Temp: spec.Temp}
	for _, place := range slices.Concat(g.homeSockets(), g.plan.DenySockets) {
		held.Protected = append(held.Protected, policy.Entry{Path: place})
	}
	already := spec.Parents()
	g.deny(unlink, each(literal, slices.DeleteFunc(held.Parents(), func(dir string) bool { return slices.Contains(already, dir) })...)...)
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

func (g *generator) tempSockets() []filter {
	names := oneOf(
		`com\.apple\.launchd\.[^/]+`, `ssh-[A-Za-z0-9]+`, `gpg-[A-Za-z0-9]+`, `podman`, `podman-run-[0-9]+`,
		`vscode-[^/]+\.sock`, `nvim\.[^/]+`, `nvimsocket`, `emacs[0-9]+`, `claude-mcp-browser-bridge-[^/]+`,
		`tmux-[0-9]+`, `u?screens`, `\.screen`, `zellij-[0-9]+`, `(my)?kitty-[0-9]+`, `Alacritty-[^/]+\.sock`,
	)
	var sockets []term
	for _, temp := range g.plan.Paths.Temp {
		sockets = append(sockets, g.termIn(temp, names, "the sockets in temp that run code"))
	}
	return union(sockets, andBelow)
}
