package login

import (
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"mvdan.cc/sh/v3/shell"
)

// traced is the program that runs a line in an interactive login shell which tells
// on its stdout what files it reads.
func traced(program, line string) []string {
	switch filepath.Base(program) {
	case "bash": // before 4.1, as on macOS, a trace can go only to stderr
		return []string{"/bin/sh", "-c", `BASH_XTRACEFD=9 exec "$@" 9>&1 2>&1`, "sh", program, "-x", "-i", "-l", "-c", "set +x; exec 2>/dev/null; " + line}
	case "zsh":
		return []string{"/bin/sh", "-c", `exec "$@" 2>&1`, "sh", program, "-o", "sourcetrace", "-i", "-l", "-c", "exec 2>/dev/null; " + line}
	}
	return []string{program, "-i", "-l", "-c", line}
}

const inHome = `[ \t]+"?(?:~|\$HOME|\$\{HOME\})"?`

var (
	sourced = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\++ (?:builtin |command )?(?:\.|source) (.+)$|^\+(/.+):1> <sourcetrace>$`)
	})
	// wouldSource matches a path in home that is loaded, as in "[ -f ~/a ] && . ~/a",
	// or that a loop of scripts goes over, as in "for f in ~/rc/*.sh".
	wouldSource = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[^#\n]*?(?:(?:^|[\s;&|\\])(?:\.|source)` + inHome + `(/[\w./*?+@-]+)|\bfor \w+ in` + inHome + `(/[\w./*?+@-]+sh))["\s;]`)
	})
)

// loadedIn lists the files that a trace shows to have been read. The shell started in home.
func loadedIn(trace, home string) (files []string) {
	for _, match := range sourced().FindAllStringSubmatch(trace, -1) {
		file := match[2]
		if words, _ := shell.Fields(match[1], func(string) string { return "" }); len(words) > 0 {
			file = words[0]
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(home, file)
		}
		if file = filepath.Clean(file); file != home && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// MayLoad lists the paths and globs in home that a start-up file loads if they exist.
func MayLoad(text, home string) (items []string) {
	for _, match := range wouldSource().FindAllStringSubmatch(text+"\n", -1) {
		items = append(items, filepath.Join(home, match[1]+match[2]))
	}
	return items
}
