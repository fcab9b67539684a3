package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// Dir is where the programs are installed. It never varies, because macOS ties
// a program's permissions to its path.
func Dir(home string) string { return filepath.Join(home, ".local/share/paddock") }

// PutProgram installs a read-only program by rename. macOS kills a program that
// was overwritten in place, and a running server keeps the old one.
func PutProgram(path string, program []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, program, 0o555, renameio.WithStaticPermissions(0o555), renameio.WithTempDir(filepath.Dir(path)))
}

// holds reports whether path is a read-only copy of program.
func holds(path string, program []byte) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Mode() != 0o555 || info.Size() != int64(len(program)) {
		return false
	}
	installed, err := os.ReadFile(path)
	return err == nil && bytes.Equal(installed, program)
}

// replace rewrites one of the user's files in one step, through any link and
// keeping its mode. The old one goes to the state folder first, at backup.
func replace(stateDir, path string, text []byte) (backup string, err error) {
	if path, err = policy.Resolve(path); err != nil {
		return "", err
	}
	switch old, err := os.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", err
	default:
		backup = filepath.Join(stateDir, "backups", time.Now().Format("20060102-150405.000000-")+filepath.Base(path))
		if err := os.MkdirAll(filepath.Dir(backup), 0o700); err != nil {
			return "", err
		}
		if err := renameio.WriteFile(backup, old, 0o600); err != nil {
			return "", err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	return backup, renameio.WriteFile(path, text, 0o600, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
}

// ReplaceConfig makes text the config file, if it loads, and backs the old one up.
func ReplaceConfig(cfg *config.Config, text []byte) (backup string, err error) {
	if err := checkConfig(text); err != nil {
		return "", err
	}
	return replace(cfg.StateDir, cfg.Path, text)
}

func checkConfig(text []byte) error {
	if mistake := config.Check(string(text)); mistake != nil {
		return fmt.Errorf("the config was left alone, because the new one would not load: %s: %s", mistake.Key, mistake.Problem)
	}
	return nil
}
