package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	liveName    = "audit.jsonl"
	rotatedName = "audit.%06d.jsonl"
	lockWait    = 5 * time.Second
)

// Path is the file that takes new records.
func Path(stateDir string) string { return filepath.Join(stateDir, liveName) }

// appender adds whole lines to the live file. Processes take turns by locking that file itself,
// and rotation is one rename under that lock, so no line is lost or split between files.
type appender struct {
	dir     string
	maxSize int64
	keep    int

	mu sync.Mutex // spares this process's goroutines from polling the file lock
}

func (a *appender) append(line []byte) error {
	deadline := time.Now().Add(lockWait)
	a.mu.Lock()
	defer a.mu.Unlock()
	for {
		if done, err := a.try(line, deadline); done || err != nil {
			return err
		}
	}
}

// try reports false if the file was rotated, by this process or another, before the line was written.
func (a *appender) try(line []byte, deadline time.Time) (done bool, err error) {
	file, err := a.open()
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := lock(file, deadline); err != nil {
		return false, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return false, err
	case !info.Mode().IsRegular():
		return false, fmt.Errorf("%s is not a regular file", file.Name())
	case !isLive(a.dir, info):
		return false, nil
	case info.Size() > 0 && info.Size()+int64(len(line)) > a.maxSize:
		return false, a.rotate()
	}
	if info.Mode().Perm()&0o077 != 0 {
		if err := file.Chmod(0o600); err != nil {
			return false, err
		}
	}
	return true, appendLine(file, info.Size(), line)
}

func (a *appender) open() (*os.File, error) {
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE | syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	file, err := os.OpenFile(Path(a.dir), flags, 0o600)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := os.MkdirAll(a.dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(Path(a.dir), flags, 0o600)
}

// lock polls, so that a stopped process which holds the lock fails calls and does not hang them.
func lock(file *os.File, deadline time.Time) error {
	for pause := 20 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return os.NewSyscallError("flock", err)
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("another process keeps %s locked", file.Name())
		}
		time.Sleep(pause)
	}
}

func isLive(dir string, info fs.FileInfo) bool {
	live, err := os.Lstat(Path(dir))
	return !errors.Is(err, fs.ErrNotExist) && (err != nil || os.SameFile(info, live))
}

// appendLine first ends a line that a crash left unfinished, and takes back one that it cannot finish.
func appendLine(file *os.File, size int64, line []byte) error {
	if size > 0 {
		var last [1]byte
		if _, err := file.ReadAt(last[:], size-1); err == nil && last[0] != '\n' {
			line = append([]byte{'\n'}, line...)
		}
	}
	if _, err := file.Write(line); err != nil {
		_ = file.Truncate(size) // readers skip a torn line anyway
		return err
	}
	return nil
}

// rotate gives the live file the next number, after deleting the oldest files to make room.
func (a *appender) rotate() error {
	numbers, err := rotatedNumbers(a.dir)
	if err != nil {
		return err
	}
	const incoming = 2 // the live file under its new name, and the next live file
	for _, n := range numbers[:min(len(numbers), max(0, len(numbers)+incoming-a.keep))] {
		if err := os.Remove(rotatedPath(a.dir, n)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if a.keep < incoming {
		return os.Remove(Path(a.dir))
	}
	return os.Rename(Path(a.dir), rotatedPath(a.dir, slices.Max(append(numbers, 0))+1))
}

func rotatedPath(dir string, n int) string { return filepath.Join(dir, fmt.Sprintf(rotatedName, n)) }

// rotatedNumbers lists the rotated files, oldest first.
func rotatedNumbers(dir string) ([]int, error) {
	entries, err := os.ReadDir(dir)
	var numbers []int
	for _, entry := range entries {
		var n int
		if _, err := fmt.Sscanf(entry.Name(), "audit.%d.jsonl", &n); err == nil && entry.Name() == fmt.Sprintf(rotatedName, n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}
