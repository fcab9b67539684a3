//go:build linux

package filter

import (
	"testing"

	"golang.org/x/sys/unix"
)

// run interprets the few instructions that compile emits.
func (p Program) run(arch uint32, nr uintptr, args ...uint32) action {
	data := map[uint32]uint32{nrOffset: uint32(nr), archOffset: arch}
	for i, arg := range args {
		data[argsOffset+8*uint32(i)] = arg
	}
	var a uint32
	for pc := 0; ; pc++ {
		switch in := p[pc]; in.Code {
		case unix.BPF_RET | unix.BPF_K:
			return action(in.K)
		case unix.BPF_LD | unix.BPF_W | unix.BPF_ABS:
			a = data[in.K]
		case unix.BPF_ALU | unix.BPF_AND | unix.BPF_K:
			a &= in.K
		case unix.BPF_JMP | unix.BPF_JA:
			pc += int(in.K)
		default:
			if map[uint16]bool{unix.BPF_JEQ: a == in.K, unix.BPF_JGT: a > in.K, unix.BPF_JGE: a >= in.K}[in.Code&^unix.BPF_JMP] {
				pc += int(in.Jt)
			} else {
				pc += int(in.Jf)
			}
		}
	}
}

func TestTheSearchFindsEveryRule(t *testing.T) {
	r := rules{}
	for nr := uintptr(0); nr <= lastReviewed; nr += 3 {
		r.always(fail(unix.Errno(nr)), nr)
	}
	program := r.compile()
	for nr := range uintptr(lastReviewed + 1) {
		want := allow
		if nr%3 == 0 {
			want = fail(unix.Errno(nr))
		}
		if got := program.run(auditArch, nr); got != want {
			t.Errorf("call %d: got %#x, want %#x", nr, got, want)
		}
	}
}

func TestUnknownCallsDoNotExist(t *testing.T) {
	const x32 = 0x40000000
	program := New(Options{})
	for _, got := range []action{
		program.run(unix.AUDIT_ARCH_I386, 5), program.run(unix.AUDIT_ARCH_ARM, 5),
		program.run(auditArch, x32|unix.SYS_OPENAT), program.run(auditArch, lastReviewed+1),
	} {
		if got != fail(unix.ENOSYS) {
			t.Errorf("got %#x", got)
		}
	}
}

func TestOnlyOpensWithoutContentSkipTheBroker(t *testing.T) {
	for flags, want := range map[uint32][2]action{ // without and with fast reads
		unix.O_RDONLY:                   {notify, notify},
		unix.O_PATH:                     {allow, allow},
		unix.O_DIRECTORY:                {allow, allow},
		unix.O_TMPFILE:                  {notify, notify},
		unix.O_DIRECTORY | unix.O_CREAT: {notify, notify},
		unix.O_NOFOLLOW:                 {notify, allow},
		unix.O_NOFOLLOW | unix.O_TRUNC:  {notify, notify},
		unix.O_NOFOLLOW | unix.O_RDWR:   {notify, notify},
	} {
		for i, fast := range []bool{false, true} {
			if got := New(Options{FastReads: fast}).run(auditArch, unix.SYS_OPENAT, 0, 0, flags); got != want[i] {
				t.Errorf("flags %#x, fast %v: got %#x", flags, fast, got)
			}
		}
	}
}
