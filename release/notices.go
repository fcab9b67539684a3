package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-.](md|txt|[a-z]+-?[0-9.]*))?$`)

// notices gathers the licences of all that is linked into the programs.
func notices() ([]byte, error) {
	folders, err := linkedModules()
	if err != nil {
		return nil, err
	}
	text := bytes.NewBufferString("Paddock's programs include the following, each under its own licence.\n" +
		"The source of each Go module is published under the path and version that head its section.\n")
	section := func(title, path string) error {
		licence, err := os.ReadFile(path)
		fmt.Fprintf(text, "\n%s\n%s\n\n%s\n", title, strings.Repeat("=", len(title)), bytes.TrimSpace(licence))
		return err
	}
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		entries, err := os.ReadDir(folders[module])
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
			return e.IsDir() || !licenceFile.MatchString(e.Name()) || strings.HasSuffix(e.Name(), ".go")
		})
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence file", module)
		}
		for _, entry := range entries {
			if err := section(module+": "+entry.Name(), filepath.Join(folders[module], entry.Name())); err != nil {
				return nil, err
			}
		}
	}
	err = section("What those modules bundle", "plugins/office/NOTICES.md")
	return text.Bytes(), err
}

// linkedModules maps each module in the programs, and Go itself, to its folder.
func linkedModules() (map[string]string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	goRoot := strings.TrimSpace(string(root))
	if _, err := os.Stat(filepath.Join(goRoot, "LICENSE")); err != nil {
		goRoot = filepath.Dir(goRoot) // Homebrew's layout
	}
	folders := map[string]string{"Go": goRoot}
	for _, goos := range []string{"darwin", "linux"} {
		list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}",
			"./core/cmd/...", "./plugins/shell", "./plugins/files", "./plugins/office", "./plugins/system")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=0"), os.Stderr
		printed, err := list.Output()
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(printed)) {
			if module, folder, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
				folders[module] = folder
			}
		}
	}
	return folders, nil
}
