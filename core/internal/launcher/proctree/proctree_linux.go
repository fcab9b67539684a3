package proctree

import (
	"bytes"
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Adopt makes the calling process the parent of its descendants' orphans, and
// reports whether the system allows that.
func Adopt() bool {
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil
}

// awaitExit returns when the process has ended, or with an error at once.
func awaitExit(pid int) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	for os.Getppid() == pid {
		_, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, -1)
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
	return nil
}

func processes() []process {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1) // a part of the table is better than none
	var all []process
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + name + "/stat") // it may have ended
		if p, ok := parseStat(pid, stat); ok {
			all = append(all, p)
		}
	}
	return all
}

// parseStat reads /proc/PID/stat, whose second field is a name in parentheses
// that may itself hold anything.
func parseStat(pid int, stat []byte) (process, bool) {
	const state, parent, session, threads, start = 0, 1, 3, 17, 19
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= start {
		return process{}, false
	}
	number := func(i int) int64 {
		n, _ := strconv.ParseInt(string(fields[i]), 10, 64)
		return n
	}
	// A process whose first thread has ended shows as a zombie while the rest run.
	if dead := fields[state][0] == 'Z' || fields[state][0] == 'X'; dead && number(threads) <= 1 {
		return process{}, false
	}
	return process{pid: pid, parent: int(number(parent)), session: int(number(session)), start: number(start)}, true
}

// environment gives the NUL-separated variables that a process started with.
func environment(pid int) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // another user's is closed
	return data
}

// Dir gives a process's working folder, or "" if it cannot be learnt.
func Dir(pid int) string {
	dir, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/cwd")
	return dir
}

// IsOutside reports whether a process surely descends from no launcher, which adopts its
// orphans. It reports false if the process or an ancestor ended meanwhile.
func IsOutside(pid int) bool {
	for child := 0; pid > 0; {
		stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		if child > 0 && err != nil && errors.Is(unix.Kill(pid, 0), unix.EPERM) { // another user's, which /proc hides
			break
		}
		p, ok := parseStat(pid, stat)
		if !ok || string(stat[bytes.IndexByte(stat, '(')+1:bytes.LastIndexByte(stat, ')')]) == "paddock-fence" {
			return false
		}
		child, pid = pid, p.parent
	}
	return true
}
