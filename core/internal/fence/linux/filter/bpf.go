//go:build linux

package filter

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// An action is what the kernel does with a system call.
type action uint32

const (
	allow  action = unix.SECCOMP_RET_ALLOW
	notify action = unix.SECCOMP_RET_USER_NOTIF
)

func fail(errno unix.Errno) action { return unix.SECCOMP_RET_ERRNO | action(errno) }

// A test holds when the low 32 bits of an argument, masked, equal value. The
// kernel reads every argument tested here as a 32-bit number too.
type test struct{ arg, mask, value uint32 }

func is(arg, value uint32) test   { return test{arg, ^uint32(0), value} }
func has(arg, bits uint32) test   { return test{arg, bits, bits} }
func lacks(arg, bits uint32) test { return test{arg, bits, 0} }

// A clause gives its action when all its tests hold.
type clause struct {
	tests []test
	then  action
}

func when(then action, tests ...test) clause { return clause{tests, then} }

// rules holds the clauses for each system call. The first that applies wins;
// if none does, the call is allowed.
type rules map[uintptr][]clause

func (r rules) always(then action, calls ...uintptr) {
	for _, nr := range calls {
		r[nr] = []clause{when(then)}
	}
}

// Program is a compiled filter.
type Program []unix.SockFilter

// Offsets in struct seccomp_data, on a little-endian machine.
const nrOffset, archOffset, argsOffset = 0, 4, 16

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func ret(a action) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: uint32(a)}
}

// jump skips yes instructions if the comparison with k holds, and no if not.
func jump(comparison uint16, k uint32, yes, no int) unix.SockFilter {
	if max(yes, no) > 255 {
		panic("filter: a rule is too long to jump over")
	}
	return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: k, Jt: uint8(yes), Jf: uint8(no)}
}

func (r rules) compile() Program {
	head := Program{
		load(archOffset), jump(unix.BPF_JEQ, auditArch, 1, 0), ret(fail(unix.ENOSYS)),
		// The numbers of x32 are far above the last reviewed.
		load(nrOffset), jump(unix.BPF_JGT, lastReviewed, 0, 1), ret(fail(unix.ENOSYS)),
	}
	return r.search(head, slices.Sorted(maps.Keys(r)))
}

// search appends a binary search. The kernel runs the filter for every call
// number when it is installed, so a long chain would slow each start.
func (r rules) search(code Program, calls []uintptr) Program {
	if len(calls) > 6 {
		mid := len(calls) / 2
		code = append(code, jump(unix.BPF_JGE, uint32(calls[mid]), 0, 1), unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JA})
		start := len(code)
		code = r.search(code, calls[:mid])
		code[start-1].K = uint32(len(code) - start)
		return r.search(code, calls[mid:])
	}
	for _, nr := range calls {
		body := compileClauses(r[nr])
		code = append(append(code, jump(unix.BPF_JEQ, uint32(nr), 0, len(body))), body...)
	}
	return append(code, ret(allow))
}

func compileClauses(clauses []clause) (code Program) {
	for _, c := range clauses {
		body := Program{ret(c.then)}
		for _, t := range slices.Backward(c.tests) {
			check := Program{load(argsOffset + 8*t.arg)}
			if t.mask != ^uint32(0) {
				check = append(check, unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: t.mask})
			}
			body = append(append(check, jump(unix.BPF_JEQ, t.value, 0, len(body))), body...)
		}
		if code = append(code, body...); len(c.tests) == 0 {
			return code
		}
	}
	return append(code, ret(allow))
}
