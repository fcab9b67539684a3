package gitconfig

import (
	"path/filepath"
	"strings"
)

// maxIncludes is how deeply git lets files include each other.
const maxIncludes = 10

// Load returns the settings of the files in order, with those of each include.path
// in its place, and of every conditional include too if so asked. A malformed file has none.
func Load(files []string, home string, conditional bool, read func(file string) string) (all []Setting) {
	var load func(file string, depth int)
	load = func(file string, depth int) {
		settings, _ := Parse(read(file))
		for _, s := range settings {
			all = append(all, s)
			if included := s.Includes(file, home); included != "" && depth < maxIncludes && (conditional || s.Key == "include.path") {
				load(included, depth+1)
			}
		}
	}
	for _, file := range files {
		load(file, 0)
	}
	return all
}

// Includes gives the absolute path that a setting in a file includes, if only on a condition, or "".
func (s Setting) Includes(file, home string) string {
	switch name := Expand(s.Value, home); {
	case s.Key != "include.path" && (!strings.HasPrefix(s.Key, "includeif.") || !strings.HasSuffix(s.Key, ".path")):
		return ""
	case filepath.IsAbs(name):
		return name
	}
	return filepath.Join(filepath.Dir(file), s.Value)
}

// Expand replaces a leading "~/", as git does in a setting that is a path.
func Expand(name, home string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(home, rest)
	}
	return name
}

// Format writes settings as a file from which [Parse] gets them back.
func Format(settings []Setting) string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var text strings.Builder
	for _, s := range settings {
		last := strings.LastIndexByte(s.Key, '.')
		section, subsection, has := strings.Cut(s.Key[:last], ".")
		if has {
			section += ` "` + quote(subsection) + `"`
		}
		text.WriteString("[" + section + "]\n" + s.Key[last+1:])
		if !s.Bare {
			text.WriteString(` = "` + quote(s.Value) + `"`)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
