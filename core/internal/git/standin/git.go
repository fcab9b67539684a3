package standin

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/paddock-mcp/paddock/core/internal/git/mirror"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
)

// mirroredVariable holds the work tree whose mirror git's variables lead to.
const mirroredVariable = "PADDOCK_GIT_MIRRORED"

// A call is a git command that needs help. The options that chose its folder and its
// repository have been applied to this process.
type call struct {
	options []string // those before the verb
	verb    string
	args    []string
}

// git stands in for git itself, where the fence cannot vet what git writes.
func git(argv []string) (int, error) {
	places := operands(argv, "-C -c --git-dir --work-tree --namespace --config-env --attr-source")
	if len(places) == 0 {
		return become("git", argv)
	}
	c := call{verb: argv[places[0]], args: argv[places[0]+1:]}
	for options := argv[:places[0]]; len(options) > 0; options = options[1:] {
		name, value, joined := strings.Cut(options[0], "=")
		variable := map[string]string{"--git-dir": "GIT_DIR", "--work-tree": "GIT_WORK_TREE"}[name]
		if (variable != "" || name == "-C") && !joined {
			value, options = options[1], options[1:]
		}
		switch {
		case variable != "":
			setenv(variable, value)
		case name != "-C":
			c.options = append(c.options, options[0])
		case value != "":
			if err := os.Chdir(value); err != nil {
				return 0, err
			}
		}
	}
	if c.staysInMirror() || hasOption(c.args[:min(len(c.args), 1)], "-h --help") {
		return c.become()
	}
	return c.dispatch()
}

func (c call) dispatch() (int, error) {
	switch c.verb {
	case "init":
		return c.init()
	case "clone":
		return c.clone()
	case "worktree":
		return c.worktree()
	case "submodule":
		return c.submodule()
	case "config":
		if c.writesConfig() {
			return c.mirrored("GIT_DIR", c.run)
		}
	case "branch", "remote", "maintenance":
		if len(operands(c.args, "")) > 0 || hasOption(c.args, "--set-upstream-to --unset-upstream --edit-description") {
			return c.mirrored("GIT_DIR", c.run)
		}
	case "sparse-checkout":
		return c.mirrored("GIT_DIR", c.runWatched)
	case "lfs":
		if hasOption(c.args[:min(len(c.args), 1)], "install uninstall update track untrack") {
			return c.mirrored("GIT_DIR", c.run, "hooks")
		}
	case "push":
		return c.push()
	case "fetch":
		return c.mirrored("GIT_COMMON_DIR", c.run)
	case "switch", "checkout":
		return c.mirrored("GIT_COMMON_DIR", c.runWatched)
	case "merge", "rebase", "reset", "stash", "cherry-pick", "revert", "am", "apply", "restore", "read-tree", "bisect", "rm", "mv", "clean":
		return c.runWatched()
	}
	return c.become()
}

// push first installs the hooks that Git LFS installs in passing, where it has been used and was refused that.
func (c call) push() (int, error) {
	r, ok := guardedRepository()
	if !ok {
		return c.run()
	}
	if exists(r.common+"/lfs/objects") && !exists(r.common+"/hooks/pre-push") {
		_, _ = r.mirrored("GIT_DIR", func(*mirror.Mirror) (int, error) { // if it fails, the transport's stand-in uploads
			query("lfs", "update")
			return 0, nil
		}, "hooks")
	}
	return r.mirrored("GIT_COMMON_DIR", func(*mirror.Mirror) (int, error) { return c.run() })
}

func (c call) writesConfig() bool {
	reads := hasOption(c.args, "--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool -l --list list get")
	return !reads && (len(operands(c.args, "-f --file -t --type --default")) > 1 || hasOption(c.args, "--unset --unset-all --remove-section -e --edit edit"))
}

// staysInMirror reports whether this git was started by one that works in a mirror, for the same
// repository. If it is for another, as in a hook that runs tests, it leaves the mirror.
func (c call) staysInMirror() bool {
	top := os.Getenv(mirroredVariable)
	if top == "" || !strings.Contains(os.Getenv("GIT_DIR")+os.Getenv("GIT_COMMON_DIR"), "/"+mirror.Prefix) {
		return false
	}
	dir := workingDir()
	for dir != "/" && !exists(dir+"/.git") {
		dir = filepath.Dir(dir)
	}
	if dir == top && c.verb != "init" && c.verb != "clone" {
		return true
	}
	unsetenv("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", mirroredVariable)
	return false
}

func (c call) argv() []string { return slices.Concat(c.options, []string{c.verb}, c.args) }

func (c call) become() (int, error) { return become("git", c.argv()) }

func (c call) command() *exec.Cmd { return command("git", c.argv()...) }

func (c call) run() (int, error) { return run(c.command()) }

// runWatched runs a command that changes the work tree. Git goes on when it is refused a file,
// and may exit with 0; the fence tells nobody. So git's complaints are passed to the relay.
func (c call) runWatched() (int, error) {
	var said bytes.Buffer
	cmd := c.command()
	cmd.Stderr = io.MultiWriter(os.Stderr, &said)
	status, err := run(cmd)
	var refused []string
	for line := range strings.Lines(said.String()) {
		if complaint, ok := strings.CutSuffix(line, ": Operation not permitted\n"); ok {
			refused = append(refused, pathIn(complaint))
		}
	}
	if err != nil || len(refused) == 0 {
		return status, err
	}
	top := query("rev-parse", "--show-toplevel")
	for i, name := range refused {
		if !filepath.IsAbs(name) {
			refused[i] = filepath.Join(top, name)
		}
	}
	reply, err := wire.Ask(wire.Request{Refused: refused})
	return max(status, reply.Status), err
}

// pathIn reads "unable to unlink old 'a b'" and "unable to create file a b".
func pathIn(complaint string) string {
	if first, last := strings.IndexByte(complaint, '\''), strings.LastIndexByte(complaint, '\''); first < last {
		return complaint[first+1 : last]
	}
	for _, before := range []string{" file ", " symlink "} {
		if _, name, ok := strings.Cut(complaint, before); ok {
			return name
		}
	}
	return complaint[strings.LastIndexByte(complaint, ' ')+1:]
}

// A repository is given by real paths. A linked worktree has a git folder of its own, in the common one.
type repository struct{ top, own, common string }

// guardedRepository finds the one that a call is for, unless git can write its config itself.
func guardedRepository() (r repository, ok bool) {
	found := strings.Split(query("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir"), "\n")
	if len(found) != 3 {
		return r, false
	}
	r = repository{realPath(found[0]), realPath(found[1]), realPath(found[2])}
	config, err := os.OpenFile(r.common+"/config", os.O_WRONLY, 0)
	if err == nil {
		_ = config.Close() // nothing was written
	}
	return r, errors.Is(err, os.ErrPermission)
}

// mirrored runs git with a variable that leads it to a mirror of the repository. With
// GIT_COMMON_DIR, HEAD and the state of a merge stay in place, which suits a long command.
func (c call) mirrored(variable string, work func() (int, error), deep ...string) (int, error) {
	r, ok := guardedRepository()
	if !ok {
		return work()
	}
	return r.mirrored(variable, func(*mirror.Mirror) (int, error) { return work() }, deep...)
}

func (r repository) mirrored(variable string, work func(*mirror.Mirror) (int, error), deep ...string) (int, error) {
	// It lies in the project's .git, so that a conditional include still applies.
	parent := r.common
	if project, _, isModule := strings.Cut(parent, "/.git/"); isModule {
		parent = project + "/.git"
	}
	dir, err := os.MkdirTemp(parent, mirror.Prefix)
	if err != nil { // git can change nothing there, and may not need to
		return work(nil)
	}
	defer os.RemoveAll(dir)
	m, err := mirror.New(dir, r.common, deep...)
	if err != nil {
		return 0, err
	}
	defer keepEnv(variable, "GIT_WORK_TREE")()
	if variable == "GIT_DIR" {
		dir += r.own[len(r.common):]
		setenv("GIT_WORK_TREE", r.top)
	}
	setenv(variable, dir)
	setenv(mirroredVariable, r.top)
	status, err := work(m)
	return status, errors.Join(err, m.Publish())
}

func workingDir() string { return realPath(".") }

// realPath resolves the links in as much of a path as exists. A dangling link is left as it is,
// since git makes no repository through one.
func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil && filepath.IsAbs(resolved) {
		return resolved
	} else if err == nil {
		dir, _ := syscall.Getwd() // unlike $PWD, it has no links
		return filepath.Join(dir, resolved)
	}
	if dir := filepath.Dir(filepath.Clean(name)); dir != name {
		return filepath.Join(realPath(dir), filepath.Base(name))
	}
	return name
}
