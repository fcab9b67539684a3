package approval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

const (
	version  = 1
	lockWait = 5 * time.Second
)

// Store holds the tokens, requests, denials and grants of one state folder.
// It is safe for use by many goroutines and processes.
type Store struct {
	dir string
	now func() time.Time
}

// Open returns the store in stateDir, and touches nothing.
func Open(stateDir string) *Store {
	return &Store{dir: filepath.Join(stateDir, "grants"), now: time.Now}
}

// contents is the stored file.
type contents struct {
	Version  int       `json:"version"`
	Tokens   []token   `json:"tokens"`
	Requests []Request `json:"requests"`
	Grants   []Grant   `json:"grants,omitempty"`
	Denials  []denial  `json:"denials,omitempty"`
}

func (s *Store) path() string { return filepath.Join(s.dir, "grants.json") }

// read returns what has not expired. A damaged file grants nothing.
func (s *Store) read() (contents, error) {
	data, err := s.load()
	if err != nil {
		return contents{}, err
	}
	return s.decode(data)
}

func (s *Store) load() ([]byte, error) {
	data, err := os.ReadFile(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (s *Store) decode(data []byte) (contents, error) {
	var c contents
	err := json.Unmarshal(data, &c)
	if c.Version > version {
		return contents{}, fmt.Errorf("%s was written by a newer Paddock; update this one", s.path())
	}
	if err != nil || c.Version < 1 {
		return contents{Version: version}, nil
	}
	now := s.now()
	c.Tokens = slices.DeleteFunc(c.Tokens, func(t token) bool { return now.After(t.Expires) })
	c.Grants = slices.DeleteFunc(c.Grants, func(g Grant) bool { return g.expired(now) })
	c.Denials = slices.DeleteFunc(c.Denials, func(d denial) bool { return now.After(d.Expires) })
	c.Requests = slices.DeleteFunc(c.Requests, func(r Request) bool { return now.After(r.Expires) })
	return c, nil
}

// update applies change under the lock, and stores the result unless change fails.
func (s *Store) update(change func(*contents) error) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(s.dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()

	c, err := s.read()
	if err != nil {
		return err
	}
	if err := change(&c); err != nil {
		return err
	}
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	// The temporary file must not be in $TMPDIR, where a fenced command could edit it.
	return renameio.WriteFile(s.path(), data, 0o600, renameio.WithTempDir(s.dir))
}

// AwaitTurn returns once no other call, in any server, shows a prompt. None does
// until release is called. A request must have been stored.
func (s *Store) AwaitTurn(ctx context.Context) (release func(), err error) {
	lock := flock.New(filepath.Join(s.dir, "prompt"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}
