package filter

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// openFlags says which argument of each open call holds its flags.
func openFlags() map[uintptr]uint32 { return map[uintptr]uint32{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2} }

func obsolete() []uintptr { return []uintptr{unix.SYS_USELIB} }

// forks are the calls besides clone that make a process.
func forks() []uintptr { return []uintptr{unix.SYS_FORK, unix.SYS_VFORK} }
