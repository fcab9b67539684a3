package standin

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/git/mirror"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
)

const submoduleValued = "-b -j --branch --jobs --name --reference --depth --filter --ref-format"

// A module is a submodule that .gitmodules lists.
type module struct{ name, dir string }

func (m module) isCloned() bool { return exists(m.dir + "/.git") }

// isNamed reports whether the arguments of git submodule have no paths, or one that holds the submodule.
func (m module) isNamed(args []string) bool {
	paths := operands(args, submoduleValued)[1:]
	return len(paths) == 0 || slices.ContainsFunc(paths, func(i int) bool { return strings.HasPrefix(m.dir+"/", realPath(args[i])+"/") })
}

// gitDir is empty unless the submodule has a .git file.
func (m module) gitDir() string {
	target, ok := gitconfig.PointerTarget(content(m.dir + "/.git"))
	if !ok {
		return ""
	} else if !filepath.IsAbs(target) {
		target = filepath.Join(m.dir, target)
	}
	return realPath(target)
}

func (r repository) modules() (all []module) {
	settings, _ := gitconfig.Parse(content(r.top + "/.gitmodules")) // git complains of a malformed one
	for _, s := range settings {
		if name, ok := strings.CutSuffix(strings.TrimPrefix(s.Key, "submodule."), ".path"); ok && filepath.IsLocal(s.Value) {
			all = append(all, module{name, filepath.Join(r.top, s.Value)})
		}
	}
	return all
}

// submodule serves the commands that clone a submodule or change a config.
func (c call) submodule() (int, error) {
	places := operands(c.args, submoduleValued)
	r, ok := guardedRepository()
	if !ok || len(places) == 0 {
		return c.become()
	}
	switch c.args[places[0]] {
	case "add":
		dir := c.args[places[len(places)-1]]
		if len(places) < 3 {
			dir = folderFor(dir)
		}
		if !exists(dir) { // else git clones nothing: it adds what is there, or refuses
			return c.cloneModules(r)
		}
	case "update":
		return c.updateModules(r)
	case "sync", "set-url":
		return c.onStageWithModules(r, func(s stage) error { return s.stub(r) })
	case "deinit":
		if slices.ContainsFunc(r.modules(), func(m module) bool { return m.isCloned() && m.isNamed(c.args) }) {
			return 0, errors.New("git cannot delete a submodule's folder here: first run rm -rf on it, and then git submodule deinit --force")
		}
	case "foreach", "status", "summary":
		return c.become()
	}
	return c.mirrored("GIT_DIR", c.runWatched)
}

// cloneModules runs the command on a stage, where only the submodules that have yet to be cloned count.
func (c call) cloneModules(r repository) (int, error) {
	for _, m := range r.modules() {
		if m.isCloned() {
			c.options = append(slices.Clip(c.options), "-c", "submodule."+m.name+".active=false")
		}
	}
	return c.onStageWithModules(r, func(stage) error { return nil })
}

// stub gives each cloned submodule a work tree on the stage that has none of its files.
func (s stage) stub(r repository) (err error) {
	for _, m := range r.modules() {
		if m.gitDir() != "" {
			inner := repository{top: m.dir}
			err = errors.Join(err, os.MkdirAll(s.of(m.dir), 0o777), point(s.of(m.dir), s.of(m.gitDir())), s.copyModuleList(inner), s.stub(inner))
		}
	}
	return err
}

func (s stage) copyModuleList(r repository) error {
	list, err := os.ReadFile(r.top + "/.gitmodules")
	if err != nil { // git reports it, if it matters
		return nil
	}
	return os.WriteFile(s.of(r.top)+"/.gitmodules", list, 0o666)
}

// onStageWithModules runs the command with the repository and its submodules' on a stage that
// prepare has completed, and publishes the outcome.
func (c call) onStageWithModules(r repository, prepare func(stage) error) (int, error) {
	return c.onStage(func(s stage) (int, error) {
		if query("remote") == "" { // a relative address then starts at the work tree
			c.options = append(slices.Clip(c.options), "-c", "remote.origin.url="+r.top)
		}
		m, err := s.mirror(r, "modules")
		if err = errors.Join(err, s.copyModuleList(r), prepare(s)); err != nil {
			return 0, err
		}
		status, err := s.run(c.withRealPaths("--reference"))
		if list, missing := os.ReadFile(s.of(r.top) + "/.gitmodules"); missing == nil && string(list) != content(r.top+"/.gitmodules") {
			err = errors.Join(err, os.WriteFile(r.top+"/.gitmodules", list, 0o666))
		}
		for _, made := range r.modules() {
			if exists(s.of(made.dir)+"/.git") && !made.isCloned() && err == nil {
				// An empty folder makes way, so that the clone arrives whole.
				if err = os.Remove(made.dir); err == nil || errors.Is(err, os.ErrNotExist) {
					err = mirror.Place(s.of(made.dir), made.dir)
				}
			}
		}
		return status, errors.Join(err, m.Publish())
	})
}

// updateModules clones the submodules that need it, and then updates all in place, level by level.
func (c call) updateModules(r repository) (status int, err error) {
	recursive, all := slices.Contains(c.args, "--recursive"), c.args
	c.args = slices.DeleteFunc(slices.Clone(all), func(arg string) bool { return arg == "--recursive" })
	if slices.ContainsFunc(r.modules(), func(m module) bool { return !m.isCloned() }) {
		if status, err = c.cloneModules(r); status != 0 || err != nil {
			return status, err
		}
	}
	status, err = withoutWorkTrees(r.modules(), func() (int, error) { return c.mirrored("GIT_DIR", c.runWatched) })
	if !recursive {
		return status, err
	}
	// The nested ones get the same options, and no paths.
	options := slices.Clone(all)
	for _, i := range slices.Backward(operands(all, submoduleValued)[1:]) {
		options = slices.Delete(options, i, i+1)
	}
	for _, m := range r.modules() {
		if status == 0 && err == nil && m.isNamed(all) && m.isCloned() && exists(m.dir+"/.gitmodules") {
			self, _ := os.Executable() // without it, the start fails
			cmd := call{c.options, c.verb, options}.command()
			cmd.Path, cmd.Dir = self, m.dir
			status, err = run(cmd)
		}
	}
	return status, err
}

// withoutWorkTrees runs f while the submodules' configs lack core.worktree. An update writes that
// anew wherever it finds it, and a submodule works as well without.
func withoutWorkTrees(modules []module, f func() (int, error)) (status int, err error) {
	var drop, restore []wire.Change
	for _, m := range modules {
		gitDir := m.gitDir()
		text, _ := os.ReadFile(gitDir + "/config")
		var rest []byte
		for line := range bytes.Lines(text) {
			if !bytes.HasPrefix(line, []byte("\tworktree = ")) { // as git writes it
				rest = append(rest, line...)
			}
		}
		if gitDir != "" && len(rest) < len(text) {
			drop = append(drop, wire.Change{Path: gitDir + "/config", Was: text, Text: rest})
			restore = append(restore, wire.Change{Path: gitDir + "/config", Was: rest, Text: text})
		}
	}
	if err := wire.Make(drop); err != nil {
		return 0, err
	}
	status, err = f()
	return status, errors.Join(err, wire.Make(restore))
}
