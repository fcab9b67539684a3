package config

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/paddock-mcp/paddock/core/internal/platform"
)

// shellFolders are searched in place of PATH, which may hold folders that a fenced command can write.
var shellFolders = []string{"/bin", "/usr/bin", "/opt/homebrew/bin", "/usr/local/bin", "/run/current-system/sw/bin"}

// shell turns commands.shell into the absolute path of a program.
func (c *Config) shell(shell *string) *Error {
	switch {
	case *shell == "":
		*shell = defaultShell()
		return nil
	case isBareName(*shell):
		if found := findShell(*shell); found != "" {
			*shell = found
			return nil
		}
	default:
		if err := c.absolute(shell); err != nil || isProgram(*shell) {
			return err
		}
	}
	return problem("there is no program %s", *shell).fix("give the full path of bash or zsh")
}

func defaultShell() string {
	login := os.Getenv("SHELL")
	if name := filepath.Base(login); (name == "bash" || name == "zsh") && filepath.IsAbs(login) && isProgram(login) {
		return login
	}
	return cmp.Or(findShell(platform.Current().Shell), "/bin/sh")
}

func findShell(name string) string {
	for _, folder := range shellFolders {
		if p := filepath.Join(folder, name); isProgram(p) {
			return p
		}
	}
	return ""
}

func isProgram(p string) bool {
	info, err := os.Stat(p)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
