package proctree

import (
	"errors"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Adopt makes the calling process the parent of its descendants' orphans, and
// reports whether the system allows that. macOS does not.
func Adopt() bool { return false }

// awaitExit returns when the process has ended, or with an error at once.
func awaitExit(pid int) error {
	queue, err := unix.Kqueue()
	if err != nil {
		return err
	}
	defer unix.Close(queue)
	exit := []unix.Kevent_t{{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}}
	if _, err := unix.Kevent(queue, exit, nil, nil); err != nil {
		return err
	}
	for os.Getppid() == pid {
		if _, err := unix.Kevent(queue, nil, exit, nil); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
	return nil
}

func processes() []process {
	const zombie = 5 // SZOMB in <sys/proc.h>
	table, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	if err != nil {
		return nil
	}
	all := make([]process, 0, len(table))
	for i := range table {
		row := &table[i]
		if row.Proc.P_stat == zombie {
			continue
		}
		pid := int(row.Proc.P_pid)
		session, _ := unix.Getsid(pid) // it may have ended
		all = append(all, process{pid: pid, parent: int(row.Eproc.Ppid), session: session, start: row.Proc.P_starttime.Nano()})
	}
	return all
}

// environment gives the NUL-separated variables that a process started with,
// after its arguments.
func environment(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid) // it may have ended
	return data
}

// Dir gives a process's working folder, or "" if it cannot be learnt.
func Dir(pid int) string {
	// proc_pidinfo(PROC_PIDVNODEPATHINFO), as <sys/proc_info.h> lays it out. Only
	// cgo could reach the wrapper in libproc.
	const callPidInfo, vnodePathInfo = 2, 9
	var info [2]struct {
		_    [152]byte
		path [1024]byte
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPidInfo, uintptr(pid), vnodePathInfo, 0,
		uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
	if errno != 0 {
		return ""
	}
	return unix.ByteSliceToString(info[0].path[:])
}
