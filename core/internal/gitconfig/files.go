package gitconfig

import (
	"os"
	"path"
	"slices"
	"strings"
)

// A Kind is a kind of file that git obeys.
type Kind int

// The kinds.
const (
	Other     Kind = iota
	Config         // config and config.worktree
	Pointer        // a .git that is a file
	CommonDir      // the way from a worktree's git folder to the repository's
	Hook
)

// MaxSize is far above the size of any real file of these kinds.
const MaxSize = 4 << 20

// KindOf goes by the end of a clean path, which is taken to lie in a git folder.
func KindOf(name string) Kind {
	switch dir, base := path.Split(name); {
	case base == ".git":
		return Pointer
	case path.Base(dir) == "hooks":
		return Hook
	case base == "config", base == "config.worktree":
		return Config
	case base == "commondir":
		return CommonDir
	}
	return Other
}

// Vet judges the change of the file at a real path from one text to another. It returns
// "" if git could run nothing new because of it, and otherwise the verb for a refusal,
// such as "set core.pager in". template is the user's own init.templateDir, if any.
func Vet(name, current, next, template string) (refused string) {
	passes := next == current && next != ""
	switch KindOf(name) {
	case Config:
		setting, err := firstHarmful(current, next, func(s Setting) bool { return s.Harmless() || s.isOwnWorkTree(name) })
		if setting != nil {
			return "set " + setting.Key + " in"
		}
		passes = err == nil
	case Pointer: // package managers leave empty ones, which lead nowhere
		target, ok := PointerTarget(next)
		passes = passes || next == "" || ok && isGuarded(target)
	case CommonDir:
		worktrees := path.Join(name, "../..") // no folder in it can be moved
		passes = passes || next == "../..\n" && path.Base(worktrees) == "worktrees" && isGuarded(path.Dir(worktrees))
	case Hook:
		passes = passes || isLFSHook(path.Base(name), next) || template != "" && holds(path.Join(template, "hooks", path.Base(name)), next)
	}
	if !passes {
		return "write"
	}
	return ""
}

// PointerTarget gives the path in the text of a .git file.
func PointerTarget(text string) (string, bool) {
	target, ok := strings.CutPrefix(strings.TrimSuffix(text, "\n"), "gitdir: ")
	return target, ok && !strings.ContainsAny(target, "\x00\r\n")
}

// isGuarded reports whether the fence guards the config and hooks of the git folder at
// a path. Only the path's end counts, so that holds wherever its start may come to lead.
func isGuarded(dir string) bool {
	parts := strings.Split(dir, "/")
	at := slices.Index(parts, ".git")
	rest := parts[at+1:]
	if at < 0 || slices.ContainsFunc(rest, func(part string) bool { return part == "" || part == "." || part == ".." }) {
		return false
	}
	if len(rest) >= 2 && rest[0] == "worktrees" {
		rest = rest[2:]
	}
	return len(rest) == 0 || len(rest) >= 2 && rest[0] == "modules"
}

// isOwnWorkTree accepts the core.worktree of a submodule, in the config at a real path: a folder
// that is reached through no link, and that lies in the project or has a .git which leads back.
func (s Setting) isOwnWorkTree(config string) bool {
	project, _, isModule := strings.Cut(config, "/.git/modules/")
	if s.Key != "core.worktree" || path.IsAbs(s.Value) || path.Clean(s.Value) != s.Value {
		return false
	}
	gitDir := path.Dir(config)
	tree := path.Join(gitDir, s.Value)
	for dir := tree; dir != "/"; dir = path.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return false
		}
	}
	if below, ok := strings.CutPrefix(tree, project+"/"); ok && isModule && !strings.Contains("/"+below, "/.") {
		return true // a copy may get its .git later
	}
	target, ok := PointerTarget(readRegular(tree + "/.git"))
	return ok && (target == gitDir || path.Join(tree, target) == gitDir)
}

func holds(name, text string) bool { return text != "" && readRegular(name) == text }

// readRegular gives "" for anything but a small regular file.
func readRegular(name string) string {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > MaxSize {
		return ""
	}
	text, _ := os.ReadFile(name)
	return string(text)
}

// IsLFSHookName tells the hooks that Git LFS installs.
func IsLFSHookName(name string) bool {
	return slices.Contains([]string{"pre-push", "post-checkout", "post-commit", "post-merge"}, name)
}

// isLFSHook accepts the script of any release of Git LFS. They differ only in what they print.
func isLFSHook(name, text string) bool {
	complaint, starts := strings.CutPrefix(text, "#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { ")
	complaint, ends := strings.CutSuffix(strings.TrimSuffix(complaint, "\n"), "\"; exit 2; }\ngit lfs "+name+` "$@"`)
	for _, printer := range []string{`echo >&2 "`, `printf >&2 "\n%s\n\n" "`} {
		if words, ok := strings.CutPrefix(complaint, printer); ok {
			return IsLFSHookName(name) && starts && ends && !strings.ContainsAny(strings.ReplaceAll(words, `\n`, ""), "\"$`\\\n\x00")
		}
	}
	return false
}
