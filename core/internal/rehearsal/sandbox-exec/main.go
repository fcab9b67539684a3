//go:build linux

// Command sandbox-exec stands in for the macOS program of that name, so that
// Paddock's macOS side can be rehearsed on Linux. No release holds it, and it is
// no security boundary.
//
//	sandbox-exec (-p TEXT | -f FILE) [-D KEY=VALUE]... [--] COMMAND [ARG]...
//
// It knows nothing of Paddock's policy. It enforces the profile that it is given,
// as package sbpl reads it, with the broker of the Linux fence. Like the real
// one, it confines itself and then becomes the command. The broker runs in a
// detached supervisor, which ends with the last confined process.
//
// The supervisor is not an ancestor of the processes whose calls it reads, so
// where the kernel has Yama, kernel.yama.ptrace_scope must be 0.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// The exit statuses of the real program, from sysexits.h.
const (
	exitUsage      = 64
	exitBadProfile = 65
	exitOSError    = 71
)

func main() {
	switch os.Args[0] {
	case detachName:
		detach()
	case supervisorName:
		supervise()
	default:
		status, err := run(os.Args[1:])
		fmt.Fprintln(os.Stderr, "sandbox-exec:", err)
		os.Exit(status)
	}
}

// run returns only if it could not become the command.
func run(args []string) (status int, err error) {
	source, file, argv, err := parseArguments(args)
	if err != nil {
		return exitUsage, fmt.Errorf("%w\nUsage: sandbox-exec (-p profile-string | -f profile-file) [-D key=value]... command [args]", err)
	}
	if file != "" {
		text, err := os.ReadFile(file)
		if err != nil {
			return exitBadProfile, err
		}
		source.Text = string(text)
	}
	profile, err := source.compile()
	if err != nil {
		return exitBadProfile, err
	}
	program, err := exec.LookPath(argv[0])
	if err == nil || errors.Is(err, exec.ErrDot) {
		if err := confine(source, profile); err != nil {
			return exitOSError, fmt.Errorf("sandbox_apply: %s", describe(err))
		}
		err = syscall.Exec(program, argv, os.Environ())
	}
	return exitOSError, fmt.Errorf("execvp() of '%s' failed: %s", argv[0], describe(err))
}

// parseArguments reads options as getopt(3) does: a value may follow its letter
// directly, which package flag does not allow.
func parseArguments(args []string) (source profileSource, file string, argv []string, err error) {
	source.Params = map[string]string{}
	profiles := 0
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		option, value := args[0][:2], args[0][2:]
		if args = args[1:]; option+value == "--" {
			break
		}
		if value == "" && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		switch key, param, isPair := strings.Cut(value, "="); {
		case option == "-p":
			source.Text = value
			profiles++
		case option == "-f":
			file = value
			profiles++
		case option == "-D" && isPair:
			source.Params[key] = param
		default:
			return source, "", nil, fmt.Errorf("cannot use the option %s %s", option, value)
		}
	}
	if profiles != 1 || len(args) == 0 {
		err = errors.New("exactly one profile, and a command, must be given")
	}
	return source, file, args, err
}

// describe words an errno as the C library does, since callers know those words.
func describe(err error) string {
	errno, ok := errors.AsType[syscall.Errno](err)
	if errors.Is(err, exec.ErrNotFound) {
		errno, ok = syscall.ENOENT, true
	}
	if !ok {
		return err.Error()
	}
	text := errno.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}
