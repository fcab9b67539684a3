package standin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/git/mirror"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
)

// A stage is a folder in temp where git may make a .git. It has each path of the machine
// below it, so that the relative paths which git writes there stay true.
type stage string

// onStage runs f with a new stage. A git that is on one already needs none.
func (c call) onStage(f func(stage) (int, error)) (int, error) {
	root := os.Getenv(wire.StageVariable)
	if root == "" || strings.HasPrefix(workingDir(), root+"/") {
		return c.become()
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp(root, "")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	return f(stage(dir))
}

func (s stage) of(path string) string { return string(s) + path }

// run runs git in the stage's twin of the working folder.
func (s stage) run(c call) (int, error) {
	cmd := c.command()
	cmd.Dir = s.of(workingDir())
	if c.verb != "clone" { // which shows its progress only on a terminal
		hide := strings.NewReplacer(string(s), "")
		cmd.Stdout, cmd.Stderr = rewriter{os.Stdout, hide}, rewriter{os.Stderr, hide}
	}
	if err := os.MkdirAll(cmd.Dir, 0o777); err != nil {
		return 0, err
	}
	return run(cmd)
}

// make runs a command that makes the folder which one of its arguments names, and puts that in place.
func (s stage) make(c call, argument int) (int, error) {
	dir := realPath(c.args[argument])
	if c.args = slices.Clone(c.args); filepath.Join(workingDir(), c.args[argument]) != dir {
		c.args[argument] = s.of(dir)
	}
	status, err := s.run(c)
	if err == nil && exists(s.of(dir)+"/.git") { // a clone stays although its checkout has failed
		err = mirror.Place(s.of(dir), dir)
	}
	return status, err
}

// mirror puts a repository on the stage, with an empty work tree.
func (s stage) mirror(r repository, deep ...string) (*mirror.Mirror, error) {
	unsetenv("GIT_DIR", "GIT_WORK_TREE")
	m, err := mirror.New(s.of(r.common), r.common, deep...)
	if err == nil && r.own != r.top+"/.git" {
		err = errors.Join(os.MkdirAll(s.of(r.top), 0o777), point(s.of(r.top), s.of(r.own)))
	}
	return m, err
}

// point writes a work tree's .git file.
func point(tree, gitDir string) error {
	return os.WriteFile(tree+"/.git", []byte("gitdir: "+gitDir+"\n"), 0o666)
}

// makesNoGitFolder reports whether the new repository is to lie elsewhere than in a .git.
func (c call) makesNoGitFolder() bool {
	return os.Getenv("GIT_DIR") != "" && c.verb == "init" || hasOption(c.argv(), "--bare --mirror --separate-git-dir")
}

// withRealPaths makes the values of some options absolute, as the stage has none of the machine's files.
func (c call) withRealPaths(options string) call {
	c.args = slices.Clone(c.args)
	for i, arg := range c.args {
		switch name, value, joined := strings.Cut(arg, "="); {
		case !hasOption([]string{name}, options):
		case joined && value != "":
			c.args[i] = name + "=" + realPath(value)
		case !joined && i+1 < len(c.args):
			c.args[i+1] = realPath(c.args[i+1])
		}
	}
	return c
}

func (c call) init() (int, error) {
	const valued = "-b --initial-branch --template --object-format --ref-format"
	if c.makesNoGitFolder() {
		return c.become()
	}
	if c = c.withRealPaths("--template"); len(operands(c.args, valued)) == 0 {
		c.args = append(c.args, ".")
	}
	at := operands(c.args, valued)[0]
	return c.onStage(func(s stage) (int, error) {
		dir := realPath(c.args[at])
		if !exists(dir + "/.git") {
			return s.make(c, at)
		}
		if err := os.Chdir(dir); err != nil {
			return 0, err
		}
		r, _ := guardedRepository()
		if r.top != dir { // its .git is no repository yet
			r = repository{dir, dir + "/.git", dir + "/.git"}
		}
		m, err := s.mirror(r, "hooks", "info")
		if err != nil {
			return 0, err
		}
		c.args[at] = "."
		status, err := s.run(c)
		return status, errors.Join(err, m.Publish())
	})
}

func (c call) clone() (int, error) {
	c = c.withRealPaths("--template --reference --reference-if-able")
	places := operands(c.args, "-b -c -j -o -u --branch --config --jobs --origin --upload-pack --depth --filter --template --reference "+
		"--reference-if-able --shallow-since --shallow-exclude --server-option --bundle-uri --ref-format --revision")
	if c.makesNoGitFolder() || len(places) == 0 {
		return c.become()
	}
	source := c.args[places[0]]
	if len(places) == 1 {
		places, c.args = append(places, len(c.args)), append(c.args, folderFor(source))
	}
	if held, _ := os.ReadDir(c.args[places[1]]); len(held) > 0 {
		return 0, fmt.Errorf("destination path '%s' already exists and is not an empty directory", c.args[places[1]])
	}
	if !filepath.IsAbs(source) && (exists(source) || exists(source+".git") || exists(source+".bundle")) {
		c.args[places[0]] = workingDir() + "/" + source
	}
	return c.onStage(func(s stage) (int, error) { return s.make(c, places[1]) })
}

// folderFor gives the name that git would give a clone of a repository.
func folderFor(source string) string {
	name := strings.TrimSuffix(strings.TrimRight(source, "/"), "/.git")
	return strings.TrimSuffix(strings.TrimSuffix(name[strings.LastIndexAny(name, "/:")+1:], ".git"), ".bundle")
}
