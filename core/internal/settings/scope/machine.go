package scope

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
)

// A machine is what a scope is made from, besides the login environment. Only
// Definitions come from inside a fence, and they must steer nothing outside it.
type machine struct {
	// Config is the settings that the rest follows from.
	Config *config.Config
	// Launcher is the path of paddock-fence, which may be missing.
	Launcher string

	binDir string
	// Definitions are the login shell's, less its secrets.
	Definitions login.Definitions

	server login.Env
	loaded []string // see [policy.Inputs]
	temp   []string
	guards []fence.Guard

	stateDir, socketRoot string
	foldersErr           error
}

func newMachine(cfg *config.Config, binDir string) machine {
	m := machine{Config: cfg, Launcher: filepath.Join(binDir, "paddock-fence"), binDir: binDir, server: login.Server(cfg.Home)}
	m.socketRoot, m.foldersErr = SocketRoot(cfg)
	m.stateDir = policy.Real(cfg.StateDir)
	_ = os.MkdirAll(filepath.Join(m.stateDir, madeFolder), 0o700) // without it, a tool's new folder is only read-only
	m.temp = platform.Current().UserTemp(m.server.Get("TMPDIR"))
	if cfg.AllowExec {
		// Landlock can grant only what exists. If this fails, commands go without a cache.
		_ = os.MkdirAll(cmp.Or(m.server.Absolute("XDG_CACHE_HOME"), filepath.Join(cfg.Home, ".cache")), 0o700)
	}
	return m
}

// programs lists what runs outside the commands' fence on Paddock's behalf.
func (m *machine) programs() []string {
	programs := []string{filepath.Join(m.binDir, "paddock"), m.Launcher, m.Config.Commands.Shell}
	if self, err := os.Executable(); err == nil {
		programs = append(programs, self)
	}
	for _, name := range platform.Current().Programs {
		programs = append(programs, filepath.Join(m.binDir, name))
	}
	for _, name := range m.Config.PluginNames() {
		plugin := m.Config.Plugins[name]
		programs = append(programs, cmp.Or(plugin.Path, filepath.Join(m.binDir, config.FindBuiltin(name).Program())))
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
		filepath.Join(policy.Real(cfg.StateDir), "run"),
		filepath.Join(policy.Real("/tmp"), "paddock-"+strconv.Itoa(os.Getuid())),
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
func tmuxFolders(envs ...login.Env) []string {
	var folders []string
	for _, env := range append(slices.Clip(envs), nil) {
		dir := cmp.Or(env.Absolute("TMUX_TMPDIR"), "/tmp")
		folders = append(folders, policy.Real(filepath.Join(dir, "tmux-"+strconv.Itoa(os.Getuid()))))
	}
	return slices.Compact(folders)
}
