//go:build linux

// Package filter builds and installs the seccomp filter that sends a fenced
// process's file and socket calls to the broker, and closes the ways around it.
package filter

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Options are the parts of a plan, and of the kernel, that shape the filter.
type Options struct {
	// Brokered are the calls that the broker performs.
	Brokered []uintptr
	// Network opens the network; Proxied then narrows it to TCP.
	Network, Proxied bool
	// NoPrograms sends exec to the broker.
	NoPrograms bool
	// FastReads lets read-only O_NOFOLLOW opens through. It is only for a
	// process whose reads Landlock confines.
	FastReads bool
	// Listings sends the opening of a folder to the broker too. A signal can then
	// fail it with EINTR, which a shell's glob takes for an empty folder.
	Listings bool
	// RestartAfterChild sends the setting of a SIGCHLD handler to the broker, which
	// adds SA_RESTART. That signal is the cause of nearly every such EINTR.
	RestartAfterChild bool
	// NoForks refuses new processes, but not new threads.
	NoForks bool
	// Appends sends the broker the calls by which a descriptor that was opened to
	// append could alter the rest of its file.
	Appends bool
	// Signals sends every way to signal to the broker, where Landlock cannot confine them.
	Signals bool
	// BrokerPID is the process that installs the filter.
	BrokerPID int
}

// lastReviewed is the highest call number known to be harmless or handled.
// Later ones answer ENOSYS, and programs fall back as on an older kernel.
const lastReviewed = unix.SYS_MSEAL

// New compiles the filter.
func New(o Options) Program {
	r := rules{}
	r.always(notify, o.Brokered...)
	r.opens(o)
	r.escapes()
	r.ioctls(o)
	r.sockets(o)
	r.processes(o)
	r.appends(o)
	return r.compile()
}

// Install applies the filter to the calling thread and returns its listener.
// With killable, a call that the broker has received is no longer interrupted
// by signals that the caller handles.
func (p Program) Install(killable bool) (listener int, err error) {
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW)
	if killable {
		flags |= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	prog := unix.SockFprog{Len: uint16(len(p)), Filter: &p[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&prog)))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}

// opens lets through the opens that give no file's content. Listing a folder
// is among them; see [Options.Listings].
func (r rules) opens(o Options) {
	const changes = unix.O_ACCMODE | unix.O_CREAT | unix.O_TRUNC | unix.O_TMPFILE&^unix.O_DIRECTORY
	for nr, flags := range openFlags() {
		clauses := []clause{when(allow, has(flags, unix.O_PATH))}
		if !o.Listings {
			clauses = append(clauses, when(allow, has(flags, unix.O_DIRECTORY), lacks(flags, changes)))
		}
		if o.FastReads {
			clauses = append(clauses, when(allow, has(flags, unix.O_NOFOLLOW), lacks(flags, changes)))
		}
		r[nr] = append(clauses, when(notify))
	}
}

func (r rules) appends(o Options) {
	if !o.Appends {
		return
	}
	r.always(notify, unix.SYS_FTRUNCATE, unix.SYS_FALLOCATE)
	r[unix.SYS_FCNTL] = append(r[unix.SYS_FCNTL], when(notify, is(1, unix.F_SETFL), lacks(2, unix.O_APPEND)))
	r[unix.SYS_PWRITEV2] = []clause{when(fail(unix.EOPNOTSUPP), has(5, unix.RWF_NOAPPEND))} // as before Linux 6.9
}

// escapes closes the calls that reach files unseen, or change what paths mean.
func (r rules) escapes() {
	r.always(fail(unix.ENOSYS), obsolete()...)
	r.always(fail(unix.ENOSYS), // their arguments lie in memory, which a filter cannot read
		unix.SYS_OPENAT2, unix.SYS_CLONE3,
		unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER)
	r.always(fail(unix.EPERM),
		unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT, unix.SYS_SETNS,
		unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_MOUNT_SETATTR,
		unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSMOUNT, unix.SYS_FSPICK,
		unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_FANOTIFY_INIT, unix.SYS_BPF, unix.SYS_USERFAULTFD,
		unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL)
	// The thread that installs the filter shares the command's Landlock domain, and
	// the broker's descriptors. As it exits, some kernels stop shielding them.
	r.always(fail(unix.EPERM), unix.SYS_PIDFD_GETFD)

	namespaces := []clause{when(allow, lacks(0, unix.CLONE_NEWUSER|unix.CLONE_NEWNS)), when(fail(unix.EPERM))}
	r[unix.SYS_CLONE], r[unix.SYS_UNSHARE] = namespaces, namespaces

	// A second listener could take over once the broker has died.
	r[unix.SYS_SECCOMP] = []clause{
		when(fail(unix.EBUSY), is(0, unix.SECCOMP_SET_MODE_FILTER), has(1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)),
	}
	// An inner sandbox would start, yet the broker would act past its rules.
	r.always(fail(unix.EOPNOTSUPP), unix.SYS_LANDLOCK_CREATE_RULESET)
	// Pretend: the broker cannot read the arguments of a process that is not dumpable.
	r[unix.SYS_PRCTL] = []clause{when(fail(0), is(0, unix.PR_SET_DUMPABLE))}
}

// Requests that x/sys/unix does not name.
const (
	fsSetXattr          = 0x401c5820
	btrfsSnapCreate     = 0x50009401
	btrfsSubvolCreate   = 0x5000940e
	btrfsSnapDestroy    = 0x5000940f
	btrfsSnapCreateV2   = 0x50009417
	btrfsSubvolCreateV2 = 0x50009418
	btrfsSnapDestroyV2  = 0x5000943f
	fioSetOwn           = 0x8901
)

// ioctls refuses typing into a terminal, and what changes or copies files
// through a read-only descriptor. A btrfs snapshot would give secrets new names.
func (r rules) ioctls(o Options) {
	requests := []uint32{
		unix.TIOCSTI, unix.TIOCLINUX,
		unix.FS_IOC_SETFLAGS, fsSetXattr, unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY,
		btrfsSnapCreate, btrfsSubvolCreate, btrfsSnapDestroy, btrfsSnapCreateV2, btrfsSubvolCreateV2, btrfsSnapDestroyV2,
	}
	if o.Signals { // these choose who gets SIGIO
		requests = append(requests, fioSetOwn, unix.SIOCSPGRP)
	}
	for _, request := range requests {
		r[unix.SYS_IOCTL] = append(r[unix.SYS_IOCTL], when(fail(unix.EPERM), is(1, request)))
	}
}

func (r rules) sockets(o Options) {
	ofType := func(kind uint32) test { return test{1, 0xf, kind} }
	// A datagram names its peer in sendmsg, which the broker does not see.
	local := []clause{
		when(allow, is(0, unix.AF_UNIX), ofType(unix.SOCK_STREAM)),
		when(allow, is(0, unix.AF_UNIX), ofType(unix.SOCK_SEQPACKET)),
	}
	refuse := when(fail(unix.EACCES))
	r[unix.SYS_SOCKETPAIR] = []clause{local[0], local[1], refuse}

	switch {
	case !o.Network: // the broker refuses these too, and says why
		r[unix.SYS_SOCKET] = append(local, when(notify, is(0, unix.AF_INET)), when(notify, is(0, unix.AF_INET6)), refuse)
	case o.Proxied:
		for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
			for _, protocol := range []uint32{0, unix.IPPROTO_TCP} {
				local = append(local, when(allow, is(0, family), ofType(unix.SOCK_STREAM), is(2, protocol)))
			}
		}
		// Servers list the interfaces as they start. This reaches only the kernel.
		r[unix.SYS_SOCKET] = append(local, when(allow, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE)), refuse)
		r.onlyByConnect()
	default:
		r[unix.SYS_SOCKET] = append(local, when(fail(unix.EACCES), is(0, unix.AF_UNIX)))
	}
}

// onlyByConnect closes the other ways to choose where TCP goes: Fast Open, an
// IPv4 source route and an IPv6 routing header.
func (r rules) onlyByConnect() {
	for nr, flags := range map[uintptr]uint32{unix.SYS_SENDTO: 3, unix.SYS_SENDMSG: 2, unix.SYS_SENDMMSG: 3} {
		r[nr] = []clause{when(fail(unix.EOPNOTSUPP), has(flags, unix.MSG_FASTOPEN))}
	}
	r[unix.SYS_SETSOCKOPT] = []clause{
		when(fail(unix.EPERM), is(1, unix.IPPROTO_IP), is(2, unix.IP_OPTIONS)),
		when(fail(unix.EPERM), is(1, unix.IPPROTO_IPV6), is(2, unix.IPV6_RTHDR)),
		when(fail(unix.EPERM), is(1, unix.IPPROTO_IPV6), is(2, unix.IPV6_2292PKTOPTIONS)),
	}
}

func (r rules) processes(o Options) {
	// Lowering another process's limits can kill it.
	r[unix.SYS_PRLIMIT64] = []clause{when(allow, is(0, 0)), when(notify)}
	if o.NoPrograms {
		r.always(notify, unix.SYS_EXECVE, unix.SYS_EXECVEAT)
	}
	if o.RestartAfterChild {
		r[unix.SYS_RT_SIGACTION] = []clause{when(notify, is(0, uint32(unix.SIGCHLD)))}
	}
	if o.NoForks {
		r.always(fail(unix.EPERM), forks()...)
		r[unix.SYS_CLONE] = append([]clause{when(fail(unix.EPERM), lacks(0, unix.CLONE_THREAD))}, r[unix.SYS_CLONE]...)
	}
	// Landlock would refuse it in silence, and the broker can say why.
	r.always(notify, unix.SYS_KILL)
	if !o.Signals {
		return
	}
	r.always(notify, unix.SYS_TKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO)
	// The thread that installs the filter may have to preempt the broker's
	// others, and cannot wait for them to agree.
	r[unix.SYS_TGKILL] = []clause{when(allow, is(0, uint32(o.BrokerPID)), is(2, uint32(unix.SIGURG))), when(notify)}
	// The descriptor could be swapped after it was judged. Programs fall back to kill.
	r.always(fail(unix.ENOSYS), unix.SYS_PIDFD_SEND_SIGNAL)
	r[unix.SYS_FCNTL] = []clause{when(notify, is(1, unix.F_SETOWN)), when(fail(unix.EPERM), is(1, unix.F_SETOWN_EX))}
}
