package client

import (
	"os"
	"path/filepath"
	"strings"
)

// programs lists the names and paths of the running programs.
func programs() (names []string) {
	folders, _ := filepath.Glob("/proc/[0-9]*") // the pattern is valid
	for _, folder := range folders {
		line, err := os.ReadFile(filepath.Join(folder, "cmdline"))
		if err != nil || len(line) == 0 { // it has exited
			continue
		}
		path, _, _ := strings.Cut(string(line), "\x00")
		name, _ := os.ReadFile(filepath.Join(folder, "comm"))
		names = append(names, path, strings.TrimSpace(string(name)))
	}
	return names
}
