package job

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A Ledger is what the servers note about a job between calls. The launcher
// never touches it.
type Ledger struct {
	Version int `json:"v"`

	// Denials, Noted and Output count the refusals, the notes and the bytes that have been explained.
	Denials int   `json:"denials,omitempty"`
	Noted   int   `json:"noted,omitempty"`
	Output  int64 `json:"output,omitempty"`
	Stderr  int64 `json:"stderr,omitempty"`
	// Notes and UndoID wait for the next call that asks about the job.
	Notes  []string `json:"notes,omitempty"`
	UndoID string   `json:"undo_id,omitempty"`

	Audited bool `json:"audited,omitempty"` // the audit log has its exit status
	Settled bool `json:"settled,omitempty"` // it has ended, and its last changes are in the undo store
	// Forgotten hides it. It stays a little, for calls that were waiting on it.
	Forgotten bool `json:"forgotten,omitempty"`

	Input
	// Why is the masked reason that came with the latest line typed.
	Why string `json:"why,omitempty"`

	// Bookmark is the plugin's own.
	Bookmark []byte `json:"bookmark,omitempty"`
}

// Input is what has been typed into a terminal, and has yet to run.
type Input struct {
	// Typed is the unfinished line, and TypedAhead says that it was begun while
	// the shell was not at its prompt.
	Typed      string `json:"typed,omitempty"`
	TypedAhead bool   `json:"typed_ahead,omitempty"`
	// Open is the lines before it, if they leave a quote, a loop or the like open.
	Open string `json:"open,omitempty"`
}

// Ledger reads the job's ledger.
func (r Record) Ledger() (Ledger, error) {
	file, err := os.Open(r.Path(ledgerFile))
	if errors.Is(err, fs.ErrNotExist) {
		return Ledger{}, nil
	}
	if err != nil {
		return Ledger{}, err
	}
	defer file.Close()
	return lockAndRead(file, unix.LOCK_SH)
}

// Update changes the job's ledger, while every other server waits. If change
// fails, the ledger stays as it was.
func (r Record) Update(change func(*Ledger) error) error {
	file, err := os.OpenFile(r.Path(ledgerFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	ledger, err := lockAndRead(file, unix.LOCK_EX)
	if err == nil {
		err = change(&ledger)
	}
	if err != nil {
		return err
	}
	ledger.Version = Version
	data, err := json.Marshal(ledger)
	if err == nil {
		_, err = file.WriteAt(data, 0)
	}
	if err != nil {
		return err
	}
	return file.Truncate(int64(len(data)))
}

func lockAndRead(file *os.File, how int) (Ledger, error) {
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) {
		err = unix.Flock(int(file.Fd()), how)
	}
	if err != nil {
		return Ledger{}, err
	}
	data, err := io.ReadAll(file)
	var ledger Ledger
	if json.Unmarshal(data, &ledger) != nil {
		ledger = Ledger{} // new, or torn by a crash: at worst something is told twice
	}
	return ledger, err
}
