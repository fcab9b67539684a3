package cmdrules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules/scan"
)

// Targets is what a command looks as if it may change. It is a guess, which
// decides what is saved for undo and never what is allowed.
type Targets struct {
	// Folders are where it runs a program that may write: its working folder, and
	// those that it goes to with cd.
	Folders []string
	// Paths are absolute, and named by its arguments and redirections. They need
	// not exist. Globs are expanded.
	Paths []string
	// Named are those of Paths that a program other than git may make a folder at, and
	// Removed those that rm deletes with all that is in them.
	Named, Removed []string
}

// readers change no file, whatever their arguments.
var readers = []string{
	"cd", "pushd", "popd", "pwd", "ls", "cat", "head", "tail", "wc", "stat", "du", "df", "cmp", "diff", "cut", "tr", "grep", "egrep",
	"fgrep", "rg", "jq", "which", "test", "[", "false", "sleep", "date", "whoami", "uname", "realpath", "readlink", "shasum", "sha256sum",
}

// findActions are those with which find changes files.
var findActions = []string{"-delete", "-exec", "-execdir", "-ok", "-okdir", "-fls", "-fprint", "-fprint0", "-fprintf"}

// Targets gives those of a line that starts in dir.
func (r *Rules) Targets(line, dir string) Targets {
	if len(line) > maxLine {
		return Targets{Folders: []string{dir}}
	}
	return targetsOf(scan.Line(line, r.in(dir)), dir)
}

// TargetsArgv is [Rules.Targets] for a program that is started with no shell.
func (r *Rules) TargetsArgv(argv []string, dir string) Targets {
	return targetsOf(scan.Argv(argv, r.in(dir)), dir)
}

func targetsOf(script scan.Script, dir string) (t Targets) {
	mayWrite := script.Doubt != "" || script.TooComplex
	for _, c := range slices.Concat(script.Commands, script.Redirects) {
		writes := !onlyReads(c)
		if !writes {
			c.Words = nil
			c.Redirects = slices.DeleteFunc(slices.Clone(c.Redirects), func(r scan.Redirect) bool {
				return !strings.Contains(r.Op, ">") || r.Target.Text == os.DevNull
			})
		}
		for _, word := range pathWords(c) {
			writes = true
			t.Paths = appendNamed(t.Paths, word, c.Dir)
			if writesBeside(c) {
				for _, path := range appendNamed(nil, word, c.Dir) {
					if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
						t.Paths = append(t.Paths, filepath.Dir(path))
					}
				}
			}
		}
		t.addWhole(c)
		if mayWrite = mayWrite || writes; writes && c.Dir != "" {
			t.Folders = append(t.Folders, c.Dir)
		}
	}
	if mayWrite {
		t.Folders = append(t.Folders, dir)
	}
	slices.Sort(t.Folders)
	slices.Sort(t.Paths)
	t.Folders, t.Paths = slices.Compact(t.Folders), slices.Compact(t.Paths)
	return t
}

func (t *Targets) addWhole(c scan.Command) {
	c.Redirects = nil
	list := &t.Named
	switch c.Program() {
	case "", "git", "touch", "sed": // git has a stand-in for that, and the others make no folder
		return
	case "rm":
		if list = &t.Removed; !slices.ContainsFunc(c.Args(), isRecursive) {
			return
		}
	}
	for _, word := range pathWords(c) {
		*list = appendNamed(*list, word, c.Dir)
	}
}

func isRecursive(arg scan.Word) bool {
	return arg.Text == "--recursive" || strings.HasPrefix(arg.Text, "-") && !strings.HasPrefix(arg.Text, "--") && strings.ContainsAny(arg.Text, "rR")
}

// writesBeside reports whether a command changes a file by making another next to it.
func writesBeside(c scan.Command) bool {
	switch c.Program() {
	case "sed", "gsed", "perl", "ruby":
		return slices.ContainsFunc(c.Args(), func(arg scan.Word) bool { return strings.HasPrefix(arg.Text, "-") && strings.Contains(arg.Text, "i") })
	case "gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz", "patch", "sqlite3":
		return true
	}
	return false
}

// Places lists what a line may print something of: dir, and then all that its words may name.
func (r *Rules) Places(line, dir string) []string {
	if len(line) > maxLine {
		return []string{dir}
	}
	return placesOf(scan.Line(line, r.in(dir)), dir)
}

// PlacesArgv is [Rules.Places] for a program that is started with no shell.
func (r *Rules) PlacesArgv(argv []string, dir string) []string {
	return placesOf(scan.Argv(argv, r.in(dir)), dir)
}

func placesOf(script scan.Script, dir string) []string {
	places := []string{dir}
	for _, c := range slices.Concat(script.Commands, script.Redirects) {
		for _, word := range pathWords(c) {
			places = appendNamed(places, word, c.Dir)
		}
	}
	return places
}

// appendNamed adds the paths that a word names in dir, up to a bound.
func appendNamed(paths []string, word scan.Word, dir string) []string {
	switch name := absolute(word.Text, dir); {
	case name == "" || word.Certainty == scan.Unknown || len(paths) >= maxNamedPaths:
		return paths
	case word.Glob:
		found, _ := filepath.Glob(name) // a bad pattern names nothing
		return append(paths, found...)
	default:
		return append(paths, name)
	}
}

// onlyReads goes by the bare name: ./ls may be anything.
func onlyReads(c scan.Command) bool {
	if len(c.Words) == 0 {
		return true
	}
	program := c.Words[0].Text
	if program == "find" {
		return !slices.ContainsFunc(c.Args(), func(arg scan.Word) bool { return slices.Contains(findActions, arg.Text) })
	}
	return slices.Contains(readers, program) || slices.Contains(talkers, program)
}
