package seatbelt

import (
	"path"
	"slices"
	"strings"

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

	known := g.knownSockets()
	if !g.plan.NoPrograms {
		roots := each(subpath, slices.Concat(spec.Writable, spec.Temp)...)
		g.allow(serve, sockets("local", roots...)...)
		g.allow(connect, sockets("remote", roots...)...)
		g.deny(connect, sockets("remote", g.coverAll(slices.Concat(known, spec.Denied))...)...)
	}
	g.allow(connect, sockets("remote", each(subpath, g.plan.AllowSockets...)...)...)
	g.deny(connect, sockets("remote", each(subpath, g.plan.DenySockets...)...)...)
	if own := subpath(g.plan.SocketDir); g.plan.SocketDir != "" {
		g.allow(serve, sockets("local", own)...)
		g.allow(connect, sockets("remote", own)...)
	}
	if len(spec.Writable)+len(spec.Temp) > 0 {
		g.holdSockets(known)
	}
}

// holdSockets stops a socket from being moved or linked to a name that is in reach.
func (g *generator) holdSockets(known []policy.Entry) {
	spec := g.plan.Paths
	g.section("Sockets that are out of reach stay so")
	for _, dir := range g.plan.DenySockets {
		known = append(known, policy.Entry{Path: dir})
	}
	conditions := []filter{notRegular()}
	for _, dir := range spec.Private {
		conditions = append(conditions, not(subpath(dir)))
	}
	g.deny(leave+" file-link", where(g.coverAll(known), conditions...)...)
	parents := policy.Spec{Writable: spec.Writable, Temp: spec.Temp, Protected: known}.Parents()
	g.deny(leave, each(literal, parents...)...)
}

// knownSockets are where programs listen that would run code, or sign, for a
// caller: container engines, agents, editors, terminals and multiplexers.
func (g *generator) knownSockets() []policy.Entry {
	const inHome = `
		.docker/run | .docker/desktop | Library/Containers | Library/Group Containers
		.colima | .config/colima | .lima | .orbstack | .rd | Library/Application Support/rancher-desktop
		.local/share/containers | .1password | .bitwarden-ssh-agent.sock | .screen
		.local/share/wezterm | .local/state/watchman | .emacs.d/server | .cache/nvim
		Library/Application Support/Code | Library/Application Support/Cursor
		Library/Application Support/Windsurf | Library/Application Support/Zed
		Library/Application Support/iTerm2`
	const inTemp = `
		com.apple.launchd.* | ssh-???????????? | ssh-?????????? | gpg-?????? | podman | podman-run-*
		tmux-[0-9]* | uscreens | screens | .screen | zellij-[0-9]* | kitty-[0-9]* | mykitty* | Alacritty-*.sock
		vscode-*.sock | nvim.* | nvimsocket | emacs[0-9]* | claude-mcp-browser-bridge-*`
	items := func(list string) (items []string) {
		for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == '|' || r == '\n' }) {
			items = append(items, strings.TrimSpace(item))
		}
		return items
	}
	var known []policy.Entry
	if g.plan.Home != "" {
		for _, name := range items(inHome) {
			known = append(known, policy.Entry{Path: path.Join(g.plan.Home, name)})
		}
	}
	for _, temp := range g.plan.Paths.Temp {
		if path.Base(temp) == "C" {
			continue // the per-user cache folder
		}
		for _, glob := range items(inTemp) {
			known = append(known, policy.Entry{Path: temp, Glob: glob})
		}
	}
	return known
}
