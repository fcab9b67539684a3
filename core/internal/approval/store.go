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

// Store is the grants of one state folder. It is safe for use by many goroutines and processes.
type Store struct {
	dir string
	now func() time.Time
}

// Open returns the store in stateDir, and touches nothing.
func Open(stateDir string) *Store {
	return &Store{dir: filepath.Join(stateDir, "grants"), now: time.Now}
}

// grants is the stored file.
type grants struct {
	Version  int       `json:"version"`
	Tokens   []token   `json:"tokens"`
	Requests []Request `json:"requests"`
}

func (s *Store) path() string { return filepath.Join(s.dir, "grants.json") }

// read returns the grants that have not expired. A damaged file grants nothing.
func (s *Store) read() (grants, error) {
	data, err := os.ReadFile(s.path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return grants{}, err
	}
	var g grants
	err = json.Unmarshal(data, &g)
	if g.Version > version {
		return grants{}, fmt.Errorf("%s was written by a newer Paddock; update this one", s.path())
	}
	if err != nil || g.Version < 1 {
		return grants{Version: version}, nil
	}
	now := s.now()
	g.Tokens = slices.DeleteFunc(g.Tokens, func(t token) bool { return now.After(t.Expires) })
	g.Requests = slices.DeleteFunc(g.Requests, func(r Request) bool { return now.After(r.Expires) })
	return g, nil
}

// update applies change under the lock, and stores the result unless change fails.
func (s *Store) update(change func(*grants) error) error {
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

	g, err := s.read()
	if err != nil {
		return err
	}
	if err := change(&g); err != nil {
		return err
	}
	data, err := json.Marshal(g)
	if err != nil {
		return err
	}
	// The temporary file must not be in $TMPDIR, where a fenced command could edit it.
	return renameio.WriteFile(s.path(), data, 0o600, renameio.WithTempDir(s.dir))
}
