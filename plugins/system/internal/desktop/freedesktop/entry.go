package freedesktop

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

const maxEntrySize = 1 << 20

var (
	fieldCode = regexp.MustCompile(`%[%a-zA-Z]`)
	execWord  = regexp.MustCompile(`(?s)(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+`)
	execQuote = regexp.MustCompile(`(?s)"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)`)
	escaped   = regexp.MustCompile("\\\\([\"`$\\\\])")

	unescapeValue = strings.NewReplacer(`\s`, " ", `\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`)
)

// entry is the main group of a .desktop file.
type entry struct {
	path string
	keys map[string]string
}

// FindApp takes a desktop entry's file name ("org.gnome.Evince"), the last part of it ("evince"), or
// the name that it shows ("Document Viewer"), in any letter case.
func (Desktop) FindApp(ctx context.Context, h desktop.Host, name string) (desktop.App, error) {
	paths, wanted := entryFiles(), strings.TrimSuffix(name, ".desktop")
	if strings.Contains(name, "/") {
		info, err := h.Resolve(ctx, name)
		if err != nil {
			return desktop.App{}, err
		}
		paths, wanted = []string{info.Real}, id(info.Real)
	}
	for _, names := range []func(path string) bool{
		func(path string) bool { return strings.EqualFold(id(path), wanted) },
		func(path string) bool { return strings.EqualFold(filepath.Ext(id(path)), "."+wanted) },
		func(path string) bool { return strings.EqualFold(readEntry(path).keys["Name"], wanted) },
	} {
		for _, path := range paths {
			if !names(path) {
				continue
			}
			if e := readEntry(path); e.isApp() {
				return e.app(ctx, h)
			}
		}
	}
	return desktop.App{}, sdk.Errorf(sdk.NotFound, "no desktop entry is named %q", name).
		WithHint("use the name of a .desktop file in /usr/share/applications")
}

func id(path string) string { return strings.TrimSuffix(filepath.Base(path), ".desktop") }

// entryFiles lists the installed entries, the user's first.
func entryFiles() (paths []string) {
	home, _ := os.UserHomeDir() // with none, the folder is relative and is skipped
	folders := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")) + ":" +
		cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")
	for _, folder := range filepath.SplitList(folders) {
		if !filepath.IsAbs(folder) {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(folder, "applications")) // most of them do not exist
		for _, e := range entries {
			if strings.HasSuffix(e.Name(), ".desktop") {
				paths = append(paths, filepath.Join(folder, "applications", e.Name()))
			}
		}
	}
	return paths
}

// readEntry gives no keys for a file that cannot be read.
func readEntry(path string) entry {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return entry{}
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return entry{}
	}
	data, _ := io.ReadAll(io.LimitReader(file, maxEntrySize))
	return entry{path, parseEntry(string(data))}
}

func parseEntry(text string) map[string]string {
	keys, inMain := map[string]string{}, false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inMain = line == "[Desktop Entry]"
		} else if key, value, ok := strings.Cut(line, "="); ok && inMain {
			keys[strings.TrimSpace(key)] = unescapeValue.Replace(strings.TrimSpace(value))
		}
	}
	return keys
}

func (e entry) isApp() bool {
	return cmp.Or(e.keys["Type"], "Application") == "Application" && e.keys["Hidden"] != "true" && len(splitExec(e.keys["Exec"])) > 0
}

func (e entry) app(ctx context.Context, h desktop.Host) (desktop.App, error) {
	app := desktop.App{
		Name:       cmp.Or(e.keys["Name"], id(e.path)),
		Exec:       splitExec(e.keys["Exec"]),
		InTerminal: e.keys["Terminal"] == "true",
	}
	name := app.Exec[0]
	program, err := h.FindProgram(ctx, name)
	if err != nil { // it may be one that a fenced command could write, which Files will show
		if program, err = exec.LookPath(name); err != nil || !filepath.IsAbs(program) {
			return desktop.App{}, sdk.Errorf(sdk.Unavailable, "%s runs %s, which is not installed", e.path, name)
		}
	}
	app.Exec[0], app.Files = program, []string{e.path}

	linked, _ := filepath.EvalSymlinks(program) // the program was just found
	names := []string{id(e.path), app.Name, linked}
	for _, word := range app.Exec {
		if _, value, ok := strings.Cut(word, "="); ok {
			word = value
		}
		if filepath.IsAbs(word) {
			app.Files = append(app.Files, word)
		}
		if !strings.HasPrefix(word, "-") {
			names = append(names, word)
		}
	}
	app.RunsCode = app.InTerminal || slices.ContainsFunc(names, desktop.RunsCode) ||
		slices.Contains(strings.Split(e.keys["Categories"], ";"), "TerminalEmulator")
	return app, nil
}

// splitExec cuts an Exec value into words and removes their quotes.
func splitExec(value string) []string {
	words := execWord.FindAllString(value, -1)
	for i, word := range words {
		words[i] = execQuote.ReplaceAllStringFunc(word, func(quoted string) string {
			parts := execQuote.FindStringSubmatch(quoted)
			return escaped.ReplaceAllString(parts[1], "$1") + parts[2] + parts[3]
		})
	}
	return words
}
