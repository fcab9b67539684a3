package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/sdk"
)

// staging notes where a call's temporary files may lie, so that those of a
// killed plugin or server can be removed. The note is the file
// staging/PID-CALL in the state folder: folders, each ended by a NUL.
type staging struct {
	note string
	call string
	dirs []string
}

func newStaging(stateDir, callID string) staging {
	return staging{note: filepath.Join(stateDir, "staging", fmt.Sprintf("%d-%s", os.Getpid(), callID)), call: callID}
}

func (s *staging) prefix() string { return policy.StagingPrefix + s.call }

func (s *staging) add(paths []string) error {
	for _, path := range paths {
		s.dirs = append(s.dirs, filepath.Dir(path))
	}
	slices.Sort(s.dirs)
	s.dirs = slices.Compact(s.dirs)
	err := os.MkdirAll(filepath.Dir(s.note), 0o700)
	if err == nil {
		err = os.WriteFile(s.note, []byte(strings.Join(s.dirs, "\x00")+"\x00"), 0o600)
	}
	if err != nil {
		return sdk.Errorf(sdk.Unavailable, "cannot write to the state folder: %v", err)
	}
	return nil
}

// close drops the note, after removing what was left if sweep is set.
func (s *staging) close(sweep bool) {
	if s.dirs == nil {
		return
	}
	for _, dir := range s.dirs {
		if !sweep {
			break
		}
		entries, _ := os.ReadDir(dir) // what cannot be listed cannot be tidied
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), s.prefix()) {
				_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
			}
		}
	}
	_ = os.Remove(s.note)
}

// Sweep removes the temporary files of servers that were killed.
func Sweep(stateDir string) {
	dir := filepath.Join(stateDir, "staging")
	notes, _ := os.ReadDir(dir) // there is none before the first change
	for _, note := range notes {
		owner, call, _ := strings.Cut(note.Name(), "-")
		pid, err := strconv.Atoi(owner)
		if err != nil || call == "" || !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			continue
		}
		s := staging{note: filepath.Join(dir, note.Name()), call: call}
		if text, err := os.ReadFile(s.note); err == nil {
			s.dirs = strings.Split(string(text), "\x00")
			s.close(true)
		}
	}
}
