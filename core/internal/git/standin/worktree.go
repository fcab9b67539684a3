package standin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/git/mirror"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
)

// worktree serves the commands that make or remove a .git file.
func (c call) worktree() (int, error) {
	places := operands(c.args, "-b -B --reason --expire")
	if len(places) == 1 && c.args[0] == "prune" {
		return c.mirrored("GIT_DIR", c.run)
	}
	if len(places) < 2 || c.args[0] != "add" && c.args[0] != "remove" {
		return c.become()
	}
	r, ok := guardedRepository()
	if !ok {
		return c.become()
	}
	return c.onStage(func(s stage) (int, error) {
		return r.mirrored("GIT_DIR", func(m *mirror.Mirror) (int, error) {
			if m == nil {
				return c.run()
			}
			if c.args[0] == "add" {
				return c.addWorktree(s, r, m, places[1])
			}
			return c.removeWorktree(s, r, m, places[1])
		})
	})
}

// addWorktree has git make the worktree on the stage.
func (c call) addWorktree(s stage, r repository, m *mirror.Mirror, argument int) (int, error) {
	dir := realPath(c.args[argument])
	if held, _ := os.ReadDir(dir); len(held) > 0 {
		return 0, fmt.Errorf("'%s' already exists", c.args[argument])
	}
	// Otherwise a refusal would come only after the branch has been made.
	if !exists(dir) {
		if err := errors.Join(os.MkdirAll(dir, 0o777), os.Remove(dir)); err != nil {
			return 0, err
		}
	}
	c.args[argument] = s.of(dir)
	status, err := c.run()
	target, made := gitconfig.PointerTarget(content(s.of(dir) + "/.git"))
	if err != nil || !made {
		return status, err
	}
	own := "/worktrees/" + filepath.Base(target)
	if err := errors.Join(point(s.of(dir), r.common+own), register(m.Dir+own, dir)); err != nil {
		return 0, err
	}
	return status, mirror.Place(s.of(dir), dir)
}

// removeWorktree moves the worktree to the stage for git to judge and delete, and back if git will not.
func (c call) removeWorktree(s stage, r repository, m *mirror.Mirror, argument int) (int, error) {
	dir, own := findWorktree(r, c.args[argument])
	if own == "" || !exists(dir) {
		return c.run()
	}
	pointer, err := os.ReadFile(dir + "/.git")
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(s.of(dir)), 0o777)); err == nil {
		err = os.Rename(dir, s.of(dir))
	}
	if err != nil {
		return 0, err
	}
	status := 0
	if err = errors.Join(point(s.of(dir), m.Dir+own), register(m.Dir+own, s.of(dir))); err == nil {
		c.args[argument] = s.of(dir)
		cmd := c.command()
		cmd.Dir, cmd.Stderr = r.common, rewriter{os.Stderr, strings.NewReplacer(string(s), "")}
		status, err = run(cmd)
	}
	if !exists(s.of(dir)) {
		return status, err
	}
	err = errors.Join(err, os.WriteFile(s.of(dir)+"/.git", pointer, 0o666), register(m.Dir+own, dir))
	if failure := os.Rename(s.of(dir), dir); failure != nil {
		fmt.Fprintln(os.Stderr, "paddock: the worktree is now in", s.of(dir)+":", failure)
		os.Exit(fatal) // and so the stage stays
	}
	return status, err
}

// register tells a worktree's git folder where the worktree is.
func register(gitDir, tree string) error {
	return os.WriteFile(gitDir+"/gitdir", []byte(tree+"/.git\n"), 0o666)
}

// findWorktree takes a path, or the end of only one worktree's path. own is its git folder, below the common one.
func findWorktree(r repository, name string) (dir, own string) {
	entries, _ := os.ReadDir(r.common + "/worktrees")
	ends := 0
	for _, entry := range entries {
		gitDir := "/worktrees/" + entry.Name()
		tree := filepath.Dir(strings.TrimSpace(content(r.common + gitDir + "/gitdir")))
		if !filepath.IsAbs(tree) {
			tree = filepath.Join(r.common+gitDir, tree)
		}
		if tree = realPath(tree); tree == realPath(name) {
			return tree, gitDir
		}
		if strings.HasSuffix(tree, "/"+name) {
			dir, own, ends = tree, gitDir, ends+1
		}
	}
	if ends != 1 {
		return "", ""
	}
	return dir, own
}
