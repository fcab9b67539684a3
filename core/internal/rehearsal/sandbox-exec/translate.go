//go:build linux

package main

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/rehearsal/sbpl"
)

// This file holds all that the stand-in makes of the differences between the two
// systems' own files.

// A profileSource is a profile's text, with the values of its parameters.
type profileSource struct {
	Text   string
	Params map[string]string
}

var quotedTerminal = regexp.MustCompile(`"/dev/pts/[0-9]+"`)

// compile reads the profile. Whoever wrote it here knows a terminal by its Linux
// name, and means /etc by /private/etc.
func (s profileSource) compile() (*sbpl.Profile, error) {
	text := quotedTerminal.ReplaceAllStringFunc(s.Text, func(quoted string) string {
		return `"` + macPath(strings.Trim(quoted, `"`)) + `"`
	})
	return sbpl.Compile(strings.ReplaceAll(text, `"/private/etc"`, `"/etc"`), s.Params)
}

// macPath gives a terminal the name that it has on macOS.
func macPath(name string) string {
	if digits, ok := strings.CutPrefix(name, "/dev/pts/"); ok {
		if number, err := strconv.Atoi(digits); err == nil {
			return fmt.Sprintf("/dev/ttys%03d", number)
		}
	}
	return name
}

// macOperation gives the operation that stands on macOS for one on a Linux file,
// or "" if macOS would not ask the profile about a file at all.
func macOperation(operation string, f broker.File) string {
	below := func(folder string) bool { return strings.HasPrefix(f.Path+"/", folder+"/") }
	switch {
	case f.Path == "": // a pipe, opened again through /dev/fd, which on macOS is a dup
		return ""
	case strings.HasPrefix(operation, "file-read") && (below("/proc") || below("/sys") || f.Path == "/etc/ld.so.cache"):
		return "" // what sysctl and dyld's shared cache provide
	case path.Dir(f.Path) != "/dev/shm" || !f.Is(unix.S_IFREG) || !strings.HasPrefix(operation, "file-"):
		return operation
	case strings.HasPrefix(f.Path, "/dev/shm/sem."):
		return "ipc-posix-sem"
	}
	return "ipc-posix-shm"
}
