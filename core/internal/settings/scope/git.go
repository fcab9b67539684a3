package scope

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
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
	return s.readSmall(s.expand(cmp.Or(s.GitSetting("core.excludesfile"), filepath.Join(gitconfig.Folder(s.Config.Home, s.unhidden.Get), "ignore"))))
}

// gitLoads lists what the user's git obeys outside the fence: the files of its global config, and
// the scripts and the folders of hooks that those name.
func (s *Scope) gitLoads() []string {
	loaded := gitconfig.Obeyed(s.gitFiles(), s.Config.Home, s.readSmall)
	for _, setting := range gitconfig.Load(s.gitFiles(), s.Config.Home, true, s.readSmall) {
		if dir := s.expand(setting.Value); (setting.Key == "core.hookspath" || setting.Key == "init.templatedir") && filepath.IsAbs(dir) {
			loaded = append(loaded, dir)
		}
	}
	return loaded
}

// gitFiles lists the system's config, and then the user's.
func (s *Scope) gitFiles() []string {
	return append([]string{systemGitConfig}, gitconfig.GlobalFiles(s.Config.Home, s.unhidden.Get)...)
}

func (s *Scope) expand(name string) string { return gitconfig.Expand(name, s.Config.Home) }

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
