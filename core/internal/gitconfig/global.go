package gitconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folder is the one that holds the user's config and ignore files, besides ~/.gitconfig.
func Folder(home string, getenv func(string) string) string {
	if dir := getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "git")
	}
	return filepath.Join(home, ".config", "git")
}

// GlobalFiles lists the user's config files, in the order in which git reads them.
func GlobalFiles(home string, getenv func(string) string) []string {
	if file := getenv("GIT_CONFIG_GLOBAL"); filepath.IsAbs(file) {
		return []string{file}
	}
	return []string{filepath.Join(Folder(home, getenv), "config"), filepath.Join(home, ".gitconfig")}
}

// Included lists the files, and all that they may include.
func Included(files []string, home string, read func(file string) string) (all []string) {
	Load(files, home, true, func(file string) string {
		all = append(all, file)
		return read(file)
	})
	return all
}

// Obeyed lists what decides which programs get the user's credentials: the config's files, and
// the files that it and ssh's config name in their commands.
func Obeyed(files []string, home string, read func(file string) string) []string {
	var commands []string
	for _, s := range Load(files, home, true, read) {
		switch section, name := s.Key[:strings.IndexByte(s.Key, '.')], s.Key[strings.LastIndexByte(s.Key, '.')+1:]; {
		case s.Key == "core.sshcommand", section == "credential" && name == "helper":
			commands = append(commands, s.Value)
		case section == "gpg" && name == "program":
			commands = append(commands, `"`+s.Value+`"`)
		}
	}
	sshConfig, _ := os.ReadFile(filepath.Join(home, ".ssh", "config"))
	for line := range strings.Lines(string(sshConfig)) {
		if words := strings.Fields(strings.ToLower(strings.ReplaceAll(line, "=", " "))); len(words) > 0 && slices.Contains(
			[]string{"include", "match", "proxycommand", "knownhostscommand", "pkcs11provider", "securitykeyprovider"}, words[0]) {
			commands = append(commands, line)
		}
	}
	obeyed := Included(files, home, read)
	for _, command := range commands {
		obeyed = append(obeyed, filesIn(command, home)...)
	}
	return obeyed
}

// filesIn lists the regular files that a command's words or quotations name by absolute paths.
func filesIn(command, home string) (files []string) {
	command = strings.NewReplacer("${HOME}", "~", "$HOME", "~", "%d", "~").Replace(command)
	between := func(marks string) []string {
		return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(marks, r) })
	}
	for _, word := range slices.Concat(between("\"'"), between("\"' \t\r\n!=;|&<>(){}`")) {
		name := Expand(word, home)
		if info, err := os.Stat(name); err == nil && filepath.IsAbs(name) && info.Mode().IsRegular() && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	return files
}
