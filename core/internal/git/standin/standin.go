// Package standin holds the programs that take the place of some of git's own inside the fence.
// They pass to the relay what needs the user's credentials, or a write that the fence cannot
// vet. Each is paddock-fence under another name, and none is trusted with anything.
package standin

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/git/wire"
)

// fatal is the status with which git itself gives up.
const fatal = 128

// Main runs the stand-in that a program's name asks for. It returns only if there is none.
func Main(argv []string) {
	var standIn func(args []string) (int, error)
	switch name := filepath.Base(argv[0]); name {
	case "git":
		standIn = git
	case "git-lfs":
		standIn = lfs
	case "git-remote-http", "git-remote-https":
		standIn = func(args []string) (int, error) { return remoteHTTP(name, args) }
	case wire.SSHStandIn:
		standIn = ssh
	case wire.SignStandIn:
		standIn = sign
	default:
		return
	}
	status, err := standIn(argv[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "paddock:", err)
		status = fatal
	}
	os.Exit(status)
}

// searchPath lists GIT_EXEC_PATH, and then the folders of PATH.
func searchPath() []string {
	return append([]string{os.Getenv("GIT_EXEC_PATH")}, filepath.SplitList(os.Getenv("PATH"))...)
}

func holdsStandIns(dir string) bool { return exists(filepath.Join(dir, wire.RealFolder)) }

// realProgram gives the program that a stand-in takes the place of.
func realProgram(name string) string {
	for _, dir := range searchPath() {
		if holdsStandIns(dir) {
			dir = filepath.Join(dir, wire.RealFolder)
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return "/usr/bin/" + name
}

// become returns only if it fails.
func become(name string, args []string) (int, error) {
	path := realProgram(name)
	return 0, &os.PathError{Op: "exec", Path: path, Err: syscall.Exec(path, append([]string{name}, args...), os.Environ())}
}

// command prepares a real program, with this process's streams.
func command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(realProgram(name), args...)
	cmd.Args[0], cmd.Stdin, cmd.Stdout, cmd.Stderr = name, os.Stdin, os.Stdout, os.Stderr
	return cmd
}

// run gives a program's exit status. Signals are passed on, so that the caller can clean up.
func run(cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	cmd.WaitDelay = time.Second // a hook may leave a process that keeps the streams
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() { _ = cmd.Process.Signal(<-signals) }() // it may have ended
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

// query gives what a git command prints, less the last newline, or "" if it fails.
func query(args ...string) string {
	output, err := exec.Command(realProgram("git"), args...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(string(output), "\n")
}

// configure gives the programs that are started from now on some settings, as `git -c` would.
func configure(settings ...string) {
	for _, setting := range settings {
		quoted := "'" + strings.ReplaceAll(setting, "'", `'\''`) + "'"
		setenv("GIT_CONFIG_PARAMETERS", strings.TrimSpace(os.Getenv("GIT_CONFIG_PARAMETERS")+" "+quoted))
	}
}

func setenv(name, value string) { _ = os.Setenv(name, value) } // it fails only for a bad name

func unsetenv(names ...string) {
	for _, name := range names {
		_ = os.Unsetenv(name) // it never fails
	}
}

// keepEnv returns a function that gives the variables back what they are now.
func keepEnv(names ...string) (restore func()) {
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = os.Getenv(name)
	}
	return func() {
		for i, name := range names {
			if unsetenv(name); values[i] != "" {
				setenv(name, values[i])
			}
		}
	}
}

// A rewriter hides a detour in what a program prints. Git writes each message at once.
type rewriter struct {
	to io.Writer
	*strings.Replacer
}

func (r rewriter) Write(p []byte) (int, error) {
	_, err := r.WriteString(r.to, string(p))
	return len(p), err
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, os.ErrNotExist)
}

// content gives "" for a file that cannot be read.
func content(name string) string {
	text, _ := os.ReadFile(name)
	return string(text)
}

// operands gives the places of the arguments that are neither options nor their values.
// valued lists the options that take the next argument.
func operands(args []string, valued string) (places []int) {
	for i, ended := 0, false; i < len(args); i++ {
		switch arg := args[i]; {
		case ended || !strings.HasPrefix(arg, "-") || arg == "-":
			places = append(places, i)
		case arg == "--":
			ended = true
		case slices.Contains(strings.Fields(valued), arg), arg[1] != '-' && endsInValued(arg, valued):
			i++
		}
	}
	return places
}

// endsInValued tells a run of short options, such as -qb, of which only the last takes a value.
func endsInValued(arg, valued string) bool {
	at := strings.IndexFunc(arg[1:], func(r rune) bool { return slices.Contains(strings.Fields(valued), "-"+string(r)) })
	return at == len(arg)-2
}

// hasOption reports whether an argument is one of the options, with or without a value.
func hasOption(args []string, options string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(strings.Fields(options), name)
	})
}
