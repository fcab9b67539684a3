//go:build linux

package rules

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// projects tells a project that arrives as a whole from a change to an old one.
type projects struct {
	// command numbers the command that is running, of which a session has many.
	command func() int

	mu     sync.Mutex
	made   map[inode]bool // the folders that the command madeBy has made
	madeBy int
}

type inode struct{ device, number uint64 }

func inodeAt(name string) (inode, bool) {
	var stat unix.Stat_t
	err := unix.Lstat(name, &stat)
	return inode{stat.Dev, stat.Ino}, err == nil
}

// madeNow gives the current command's folders. It needs p.mu to be held.
func (p *projects) madeNow() map[inode]bool {
	if now := p.command(); p.made == nil || p.madeBy != now {
		p.made, p.madeBy = map[inode]bool{}, now
	}
	return p.made
}

func (p *projects) noteMade(dir string) {
	if id, ok := inodeAt(dir); ok {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.madeNow()[id] = true
	}
}

// isNew reports whether the current command has made the folder, wherever it has moved it since.
func (p *projects) isNew(dir string) bool {
	id, ok := inodeAt(dir)
	p.mu.Lock()
	defer p.mu.Unlock()
	return ok && p.madeNow()[id]
}

// isBeingDeleted reports whether a thread's process has the folder open, as one does that walks
// it, or was started with it or a folder above it as an argument. That keeps mistakes from single
// files, which is all it is for: whoever may delete a project gains nothing by deleting a part.
func isBeingDeleted(dir string, tid int) bool {
	proc := "/proc/" + strconv.Itoa(tid)
	open, _ := os.ReadDir(proc + "/fd")
	for _, fd := range open {
		if target, _ := os.Readlink(proc + "/fd/" + fd.Name()); target == dir {
			return true
		}
	}
	cwd, _ := os.Readlink(proc + "/cwd")
	line, _ := os.ReadFile(proc + "/cmdline")
	return slices.ContainsFunc(strings.Split(string(line), "\x00")[1:], func(arg string) bool {
		if arg != "" && !path.IsAbs(arg) {
			arg = cwd + "/" + arg
		}
		return arg != "" && policy.Within(dir, policy.Real(arg))
	})
}
