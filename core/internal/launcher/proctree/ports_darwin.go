package proctree

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
)

// ListeningPorts gives the TCP ports on which each of the processes listens.
func ListeningPorts(ctx context.Context, pids []int) map[int][]int {
	list := make([]string, len(pids))
	for i, pid := range pids {
		list[i] = strconv.Itoa(pid)
	}
	// It prints a line pPID, then nADDRESS:PORT for each socket, and fails if there is none.
	output, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-nPa", "-p", strings.Join(list, ","), "-iTCP", "-sTCP:LISTEN", "-Fpn").Output()
	ports, pid := map[int][]int{}, 0
	for field := range strings.FieldsSeq(string(output)) {
		if field[0] == 'p' {
			pid, _ = strconv.Atoi(field[1:])
		} else if port, err := strconv.Atoi(field[strings.LastIndexByte(field, ':')+1:]); field[0] == 'n' && err == nil {
			ports[pid] = append(ports[pid], port)
		}
	}
	return ports
}

// ServedFromOutside reports false: nothing marks a fenced process that has lost its parent.
func ServedFromOutside(int) bool { return false }
