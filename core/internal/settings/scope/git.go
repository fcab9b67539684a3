package scope

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// GitSetting gives the value of a key in the user's global git config, or "".
// The core never runs git.
func (s *Scope) GitSetting(key string) (value string) {
	files := []string{filepath.Join(s.gitFolder(), "config"), filepath.Join(s.Config.Home, ".gitconfig")}
	if file := s.env.Absolute("GIT_CONFIG_GLOBAL"); file != "" {
		files = []string{file}
	}
	for _, setting := range gitconfig.Load(append([]string{"/etc/gitconfig"}, files...), s.Config.Home, s.readSmall) {
		if setting.Key == key {
			value = setting.Value
		}
	}
	return value
}

// GitIgnore gives the content of git's global ignore file.
func (s *Scope) GitIgnore() string {
	file := cmp.Or(s.GitSetting("core.excludesfile"), filepath.Join(s.gitFolder(), "ignore"))
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		file = filepath.Join(s.Config.Home, rest)
	}
	return s.readSmall(file)
}

func (s *Scope) gitFolder() string {
	return filepath.Join(cmp.Or(s.env.Absolute("XDG_CONFIG_HOME"), filepath.Join(s.Config.Home, ".config")), "git")
}

// readSmall gives the first megabyte of a file that commands may read, and "" for any other.
func (s *Scope) readSmall(name string) string {
	if name = policy.Real(name); !filepath.IsAbs(name) || s.Commands.Check(policy.Read, name) != nil {
		return ""
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(file, 1<<20)) // git too does without what it cannot read
	return string(data)
}
