package seatbelt

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// SandboxExec is the system's launcher. It confines itself and then executes
// its command, so the pid stays.
const SandboxExec = "/usr/bin/sandbox-exec"

const (
	envProgram  = "/usr/bin/env"
	niceProgram = "/usr/bin/nice"
)

// Wrap rewrites cmd to run under sandboxExec with the plan's profile. The
// program's path becomes its argv[0].
//
// cmd.Env must not apply until the process is confined: the C library obeys
// variables of its own, some of which name files to write. Nor may it go in the
// arguments, which every user can list. So each entry travels as the value of a
// neutral variable, and env -S unpacks them inside the fence.
func Wrap(cmd *exec.Cmd, plan *fence.Plan, sandboxExec string) error {
	program := cmd.Path
	if !filepath.IsAbs(program) {
		var err error
		if program, err = filepath.Abs(filepath.Join(cmd.Dir, program)); err != nil {
			return err
		}
	}
	resolved, err := filepath.EvalSymlinks(program)
	if err != nil {
		return err
	}
	start := Start{Programs: []string{envProgram, resolved}, Terminal: terminal(cmd)}
	argv := slices.Concat([]string{program}, cmd.Args[min(1, len(cmd.Args)):])
	if strings.Contains(program, "=") {
		// env would take the path for a variable. Any program that runs its arguments will do.
		argv = slices.Concat([]string{niceProgram, "-n", "0"}, argv)
		start.Programs = slices.Insert(start.Programs, 1, niceProgram)
	}

	packed, unpack := pack(cmd.Env)
	cmd.Path, cmd.Env = sandboxExec, packed
	cmd.Args = slices.Concat([]string{sandboxExec}, Generate(plan, start).options(), unpack, argv)
	return nil
}

// options gives the arguments of sandbox-exec that come before the command.
func (p Profile) options() []string {
	options := []string{"-p", p.Text}
	for _, param := range p.Params {
		options = append(options, "-D"+param)
	}
	return append(options, "--")
}

// pack returns env in neutral variables, and the command that restores it.
func pack(env []string) (packed, unpack []string) {
	packed = []string{}
	var references []string
	for _, entry := range env {
		if strings.Index(entry, "=") > 0 && entry[0] != '-' {
			name := fmt.Sprintf("PADDOCK_ENV_%d", len(packed))
			packed = append(packed, name+"="+entry)
			references = append(references, "${"+name+"}")
		}
	}
	unpack = []string{envProgram, "-i"}
	if references != nil {
		unpack = append(unpack, "-S", strings.Join(references, " "))
	}
	return packed, unpack
}

// terminal names the pty that the launcher opened for cmd, if it did. In a
// rehearsal it has a Linux name.
func terminal(cmd *exec.Cmd) string {
	if f, ok := cmd.Stdin.(*os.File); ok && f != nil {
		if name := f.Name(); strings.HasPrefix(name, "/dev/ttys") || strings.HasPrefix(name, "/dev/pts/") {
			return name
		}
	}
	return ""
}
