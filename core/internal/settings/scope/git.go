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

const systemGitConfig = "/etc/gitconfig"

// GitSetting gives the value of a key in the user's global git config, or "".
// The core never runs git.
func (s *Scope) GitSetting(key string) (value string) {
	for _, setting := range gitconfig.Load(s.gitFiles(), s.Config.Home, false, s.readSmall) {
		if setting.Key == key {
			value = setting.Value
		}
	}
	return value
}

// GitIgnore gives the content of git's global ignore file.
func (s *Scope) GitIgnore() string {
	return s.readSmall(s.expand(cmp.Or(s.GitSetting("core.excludesfile"), filepath.Join(s.gitFolder(), "ignore"))))
}

// gitLoads lists the files of the global git config, and the folders of hooks that it names.
func (s *Scope) gitLoads() (loaded []string) {
	settings := gitconfig.Load(s.gitFiles(), s.Config.Home, true, func(file string) string {
		loaded = append(loaded, file)
		return s.readSmall(file)
	})
	for _, setting := range settings {
		if dir := s.expand(setting.Value); (setting.Key == "core.hookspath" || setting.Key == "init.templatedir") && filepath.IsAbs(dir) {
			loaded = append(loaded, dir)
		}
	}
	return loaded
}

// gitFiles lists the system's config, and then the user's.
func (s *Scope) gitFiles() []string {
	if file := s.unhidden.Absolute("GIT_CONFIG_GLOBAL"); file != "" {
		return []string{systemGitConfig, file}
	}
	return []string{systemGitConfig, filepath.Join(s.gitFolder(), "config"), filepath.Join(s.Config.Home, ".gitconfig")}
}

func (s *Scope) expand(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(s.Config.Home, rest)
	}
	return name
}

func (s *Scope) gitFolder() string {
	return filepath.Join(cmp.Or(s.unhidden.Absolute("XDG_CONFIG_HOME"), filepath.Join(s.Config.Home, ".config")), "git")
}

// readSmall gives the first megabyte of a file that commands may read, if only without
// its secrets, and "" for any other.
func (s *Scope) readSmall(name string) string {
	name = policy.Real(name)
	if refusal := s.Commands.Check(policy.Read, name); !filepath.IsAbs(name) || refusal != nil && !refusal.Redactable() {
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
