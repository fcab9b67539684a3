package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/sdk"
)

// staging notes where a call's temporary files may lie, so that those of a
// killed plugin or server can be removed. The note is the file
// staging/PID-CALL in the state folder: folders, each ended by a NUL. The call holds its lock.
type staging struct {
	note string
	call string
	dirs []string
	lock *flock.Flock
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
	if err == nil && s.lock == nil {
		s.lock = flock.New(s.note)
		err = s.lock.Lock()
	}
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
	if s.lock != nil {
		_ = s.lock.Close() // closing the file unlocks it in any case
	}
}

// Sweep removes the temporary files of servers that were killed.
func Sweep(stateDir string) {
	dir := filepath.Join(stateDir, "staging")
	notes, _ := os.ReadDir(dir) // there is none before the first change
	for _, note := range notes {
		_, call, _ := strings.Cut(note.Name(), "-")
		s := staging{note: filepath.Join(dir, note.Name()), call: call}
		text, _ := os.ReadFile(s.note) // it is empty until it is locked
		if call == "" || len(text) == 0 {
			continue
		}
		s.lock = flock.New(s.note, flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := s.lock.TryLock(); abandoned {
			s.dirs = strings.Split(string(text), "\x00")
			s.close(true)
		}
	}
}
