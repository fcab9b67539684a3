package proctree

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
)

// ListeningPorts gives the TCP ports on which each of the processes listens.
func ListeningPorts(_ context.Context, pids []int) map[int][]int {
	const localAddress, state, inode, listening = 1, 3, 9, "0A"
	bySocket := map[string]int{}
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name) // the second is missing without IPv6
		for row := range strings.Lines(string(table)) {
			if fields := strings.Fields(row); len(fields) > inode && fields[state] == listening {
				_, hex, _ := strings.Cut(fields[localAddress], ":")
				port, _ := strconv.ParseUint(hex, 16, 16)
				bySocket["socket:["+fields[inode]+"]"] = int(port)
			}
		}
	}
	ports := map[int][]int{}
	for _, pid := range pids {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		descriptors, _ := os.ReadDir(dir) // it may have ended
		for _, fd := range descriptors {
			if target, _ := os.Readlink(dir + fd.Name()); bySocket[target] > 0 {
				ports[pid] = append(ports[pid], bySocket[target])
			}
		}
	}
	return ports
}

// ServedFromOutside reports whether a process listens on the TCP port, and no fenced one does.
func ServedFromOutside(ctx context.Context, port int) (served bool) {
	var all []int
	for _, p := range processes() {
		all = append(all, p.pid)
	}
	for pid, ports := range ListeningPorts(ctx, all) {
		if slices.Contains(ports, port) {
			if served = IsOutside(pid); !served {
				break
			}
		}
	}
	return served
}
