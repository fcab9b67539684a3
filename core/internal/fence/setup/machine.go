package setup

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// A machine is what plans are made from, besides the login environment. Nothing
// in it comes from inside a fence.
type machine struct {
	cfg    *config.Config
	binDir string
	server environ
	temp   []string
	guards []fence.Guard

	stateDir, socketRoot string
	foldersErr           error
}

func survey(cfg *config.Config, binDir string) machine {
	m := machine{cfg: cfg, binDir: binDir, server: serverEnv(cfg.Home)}
	m.socketRoot, m.foldersErr = SocketRoot(cfg)
	m.stateDir = realPath(cfg.StateDir)
	if runtime.GOOS == "darwin" {
		m.temp = darwinTemp(m.server.get("TMPDIR"))
	}
	if cfg.AllowExec {
		// Landlock can grant only what exists. If this fails, commands go without a cache.
		_ = os.MkdirAll(cmp.Or(m.server.absolute("XDG_CACHE_HOME"), filepath.Join(cfg.Home, ".cache")), 0o700)
	}
	return m
}

// darwinTemp gives the per-user temp and cache folders, which are the siblings
// T and C. Apple's tools use them whatever TMPDIR says.
func darwinTemp(tmpdir string) []string {
	isPerUser := func(dir string) bool {
		ok, _ := filepath.Match("/var/folders/*/*/T", strings.TrimPrefix(filepath.Clean(dir), "/private"))
		return ok
	}
	if !isPerUser(tmpdir) {
		out, _ := exec.Command("/usr/bin/getconf", "DARWIN_USER_TEMP_DIR").Output()
		if tmpdir = strings.TrimSpace(string(out)); !isPerUser(tmpdir) {
			return nil
		}
	}
	// Scripts for macOS count on the slash that ends TMPDIR.
	return []string{filepath.Clean(tmpdir) + "/", filepath.Join(tmpdir, "../C")}
}

// programs lists what runs outside the commands' fence on Paddock's behalf.
func (m *machine) programs() []string {
	programs := []string{filepath.Join(m.binDir, "paddock"), filepath.Join(m.binDir, "paddock-fence"), m.cfg.Commands.Shell}
	if self, err := os.Executable(); err == nil {
		programs = append(programs, self)
	}
	for _, name := range m.cfg.PluginNames() {
		plugin := m.cfg.Plugins[name]
		programs = append(programs, cmp.Or(plugin.Path, filepath.Join(m.binDir, "paddock-"+name)))
		if filepath.IsAbs(plugin.Tmux) {
			programs = append(programs, plugin.Tmux)
		}
	}
	return programs
}

// maxSocketRoot leaves room, within the 103 bytes of a socket's path on macOS,
// for a plugin's own folder and for the names that go-plugin adds.
const maxSocketRoot = 103 - 16 - 38

// SocketRoot makes and returns the folder for the plugins' sockets: run in the
// state folder, or a private one in /tmp where that path is too long. Every
// plan denies both.
func SocketRoot(cfg *config.Config) (string, error) {
	if err := os.MkdirAll(cfg.StateDir, 0o700); err != nil {
		return "", err
	}
	roots := socketRoots(cfg)
	root := roots[0]
	if len(root) > maxSocketRoot {
		root = roots[1]
	}
	if err := privateFolder(root); err != nil {
		return "", err
	}
	return root, nil
}

func socketRoots(cfg *config.Config) []string {
	return []string{
		filepath.Join(realPath(cfg.StateDir), "run"),
		filepath.Join(realPath("/tmp"), "paddock-"+strconv.Itoa(os.Getuid())),
	}
}

// privateFolder makes sure that dir is the user's alone: in /tmp, another user
// could have made it first.
func privateFolder(dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of your own", dir)
	}
	if info.Mode().Perm() != 0o700 {
		return os.Chmod(dir, 0o700)
	}
	return nil
}

// tmuxFolders lists where tmux keeps its sockets under each of envs, and by
// default. The first is the one in force under the first env.
func tmuxFolders(envs ...environ) []string {
	var folders []string
	for _, env := range append(slices.Clip(envs), nil) {
		dir := cmp.Or(env.absolute("TMUX_TMPDIR"), "/tmp")
		folders = append(folders, realPath(filepath.Join(dir, "tmux-"+strconv.Itoa(os.Getuid()))))
	}
	return slices.Compact(folders)
}

// realPath resolves links. A loop of them leads nowhere, and is left as it is.
func realPath(path string) string {
	if resolved, err := policy.Resolve(path); err == nil {
		return resolved
	}
	return path
}
