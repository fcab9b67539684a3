package login

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"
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

// sourced matches a line of bash's trace, after whatever PS4 gives, or of zsh's.
var sourced = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\S+ (?:builtin |command )?(?:\.|source) (.+)$|^\+(/.+):1> <sourcetrace>$`)
})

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

// MayLoad lists the paths and globs that a start-up file loads if they exist, as in
// "[ -f ~/a ] && . ~/a" or "for f in ~/rc/*.sh". Functions and aliases do not count.
func MayLoad(text string, env Env) (items []string) {
	var file *syntax.File
	for _, dialect := range []syntax.LangVariant{syntax.LangBash, syntax.LangZsh} {
		if parsed, err := syntax.NewParser(syntax.Variant(dialect)).Parse(strings.NewReader(text), ""); err == nil {
			file = parsed
			break
		}
	}
	if file == nil {
		return nil
	}
	add := func(word *syntax.Word, suffix string) {
		item, err := expand.Literal(&expand.Config{Env: expand.ListEnviron(env...), NoUnset: true}, word)
		if err == nil && filepath.IsAbs(item) && strings.HasSuffix(item, suffix) {
			items = append(items, filepath.Clean(item))
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			return false
		case *syntax.CallExpr:
			if len(node.Args) > 1 && slices.Contains([]string{".", `\.`, "source"}, node.Args[0].Lit()) {
				add(node.Args[1], "")
			}
		case *syntax.WordIter:
			for _, word := range node.Items {
				add(word, "sh")
			}
		}
		return true
	})
	return items
}
