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
			includes := s.Key == "include.path" || conditional && strings.HasPrefix(s.Key, "includeif.") && strings.HasSuffix(s.Key, ".path")
			if all = append(all, s); !includes || depth == maxIncludes {
				continue
			}
			if rest, ok := strings.CutPrefix(s.Value, "~/"); ok {
				load(filepath.Join(home, rest), depth+1)
			} else if filepath.IsAbs(s.Value) {
				load(s.Value, depth+1)
			} else {
				load(filepath.Join(filepath.Dir(file), s.Value), depth+1)
			}
		}
	}
	for _, file := range files {
		load(file, 0)
	}
	return all
}
