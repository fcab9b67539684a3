package scope

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/secret"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
)

// The state folder's parts that the rules for the settings places use.
const (
	madeFolder   = "made"
	copiesFolder = "redacted"
)

// RedactedCopy gives the path of a copy, with placeholders for its secrets, of a file
// whose refusal is [policy.Refusal.Redactable]. Every fenced process may read it.
func (s *Scope) RedactedCopy(name string) (string, error) {
	return s.copyOf(name, "shown", s.Files.Redact)
}

// copyOf keeps each file's copy under one path for each use, so there are never many.
func (s *Scope) copyOf(name, use string, redact func(string, io.Reader) ([]byte, error)) (string, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := redact(name, file)
	if err != nil {
		return "", err
	}
	path := filepath.Join(s.stateDir, copiesFolder, use, digest(filepath.Dir(name)), filepath.Base(name))
	return path, putCopy(path, text)
}

func putCopy(path string, text []byte) error {
	if old, err := os.ReadFile(path); err == nil && slices.Equal(old, text) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// copiesForPrograms gives the variables that lead well-known programs to redacted
// copies of their settings, where the fence cannot serve those in the files' place.
func (s *Scope) copiesForPrograms() (env login.Env) {
	redactable := slices.DeleteFunc(slices.Clone(s.Commands.Spec().Settings.Found.Redactable), func(name string) bool {
		return s.Commands.Check(policy.Read, name) == nil
	})
	if len(redactable) == 0 {
		return nil
	}
	copyOf := func(name string) string {
		if name = policy.Real(s.expand(name)); !slices.Contains(redactable, name) {
			return ""
		}
		path, _ := s.copyOf(name, "served", s.Commands.RedactForPrograms) // without it, the program's refusal gets a hint
		return path
	}
	for _, p := range []struct{ variable, file, option string }{
		{"NPM_CONFIG_USERCONFIG", "~/.npmrc", ""},
		{"PIP_CONFIG_FILE", "~/.config/pip/pip.conf", ""},
		{"PIP_CONFIG_FILE", "~/.pip/pip.conf", ""},
		{"UV_CONFIG_FILE", "~/.config/uv/uv.toml", ""},
		{"MAVEN_ARGS", "~/.m2/settings.xml", "-s "},
		{BashrcVariable, "~/.bashrc", ""},
	} {
		if path := copyOf(cmp.Or(s.env.Absolute(p.variable), p.file)); path != "" {
			env = env.With(p.variable + "=" + p.option + path)
		}
	}
	return slices.Concat(env, s.copyZshFiles(redactable), s.copyGitConfig(redactable))
}

// BashrcVariable names the file that a session's bash reads in place of ~/.bashrc.
const BashrcVariable = "PADDOCK_BASHRC"

// copyZshFiles makes a ZDOTDIR, if one of the files that zsh reads from it holds a secret.
func (s *Scope) copyZshFiles(redactable []string) login.Env {
	home := cmp.Or(s.env.Absolute("ZDOTDIR"), s.Config.Home)
	names := []string{".zshenv", ".zshrc"}
	if !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(redactable, policy.Real(filepath.Join(home, name))) }) {
		return nil
	}
	dir := filepath.Join(s.stateDir, copiesFolder, "zsh", digest(home))
	for _, name := range names {
		file := filepath.Join(home, name)
		text, err := s.Commands.RedactForPrograms(policy.Real(file), strings.NewReader(s.readSmall(file)))
		if err != nil || putCopy(filepath.Join(dir, name), text) != nil {
			return nil
		}
	}
	return login.Env{"ZDOTDIR=" + dir}
}

// copyGitConfig makes a global git config without secrets, if one of its files holds any.
// Every file is copied, because git would find what a copy includes beside that.
func (s *Scope) copyGitConfig(redactable []string) login.Env {
	files := gitconfig.Included(s.gitFiles()[1:], s.Config.Home, s.readSmall)
	if !slices.ContainsFunc(files, func(file string) bool { return slices.Contains(redactable, policy.Real(file)) }) {
		return nil
	}
	copyOf := func(file string) string { return filepath.Join(s.stateDir, copiesFolder, "git", digest(file)) }
	texts := map[string][]gitconfig.Setting{}
	for _, file := range s.gitFiles()[1:] {
		texts[""] = append(texts[""], gitconfig.Setting{Key: "include.path", Value: copyOf(file)})
	}
	for _, file := range files {
		text, _ := secret.Redact(".gitconfig", []byte(s.readSmall(file)))
		settings, _ := gitconfig.Parse(string(text)) // git would not take a malformed one either
		for i, setting := range settings {
			if included := setting.Includes(file, s.Config.Home); included != "" {
				settings[i].Value = copyOf(included)
			}
		}
		texts[file] = settings
	}
	for file, settings := range texts {
		if putCopy(copyOf(file), []byte(gitconfig.Format(settings))) != nil {
			return nil
		}
	}
	return login.Env{"GIT_CONFIG_GLOBAL=" + copyOf("")}
}
