package proctree

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A listener is a listening TCP socket, with its address as the kernel spells it.
type listener struct {
	address string
	port    int
}

// listeners gives those that each of the processes holds.
func listeners(pids []int) map[int][]listener {
	const localAddress, state, inode, listening = 1, 3, 9, "0A"
	bySocket := map[string]listener{}
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name) // the second is missing without IPv6
		for row := range strings.Lines(string(table)) {
			if fields := strings.Fields(row); len(fields) > inode && fields[state] == listening {
				address, hex, _ := strings.Cut(fields[localAddress], ":")
				port, _ := strconv.ParseUint(hex, 16, 16)
				bySocket["socket:["+fields[inode]+"]"] = listener{address, int(port)}
			}
		}
	}
	held := map[int][]listener{}
	for _, pid := range pids {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		descriptors, _ := os.ReadDir(dir) // it may have ended
		for _, fd := range descriptors {
			if target, _ := os.Readlink(dir + fd.Name()); bySocket[target].port > 0 {
				held[pid] = append(held[pid], bySocket[target])
			}
		}
	}
	return held
}

// ListeningPorts gives the TCP ports on which each of the processes listens.
func ListeningPorts(_ context.Context, pids []int) map[int][]int {
	ports := map[int][]int{}
	for pid, held := range listeners(pids) {
		for _, l := range held {
			ports[pid] = append(ports[pid], l.port)
		}
	}
	return ports
}

// ServedFromOutside reports whether a process outside every fence holds this TCP port of
// 127.0.0.1, so that no fenced one can take it.
func ServedFromOutside(port int) (served bool) {
	const loopback, wildcard = "0100007F", "00000000"
	var all []int
	for _, p := range processes() {
		all = append(all, p.pid)
	}
	for pid, held := range listeners(all) {
		if slices.Contains(held, listener{loopback, port}) || slices.Contains(held, listener{wildcard, port}) {
			if served = IsOutside(pid); !served {
				break
			}
		}
	}
	return served
}
