package files

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/sdk"
)

// lockFiles is how many locks all paths share. A fixed set needs no clean-up,
// and the kernel frees a lock whose holder was killed.
const lockFiles = 128

// turns lines up this process's calls at each lock, so that they get it in order
// and only the first has to poll for it.
var turns = func() (turns [lockFiles]chan struct{}) {
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	return turns
}()

// locks queues calls that change the same path, in this server and in others.
type locks struct {
	dir  string
	held map[uint32]*flock.Flock
}

func newLocks(stateDir string) locks { return locks{dir: filepath.Join(stateDir, "locks")} }

// take waits for the paths' locks. Everyone takes them in the same order.
func (l *locks) take(ctx context.Context, paths []string) error {
	slots := make([]uint32, len(paths))
	for i, path := range paths {
		slots[i] = crc32.ChecksumIEEE([]byte(policy.Fold(path))) % lockFiles
	}
	slices.Sort(slots)
	if l.held == nil {
		l.held = map[uint32]*flock.Flock{}
		if err := os.MkdirAll(l.dir, 0o700); err != nil {
			return sdk.Errorf(sdk.Unavailable, "cannot lock the file: %v", err)
		}
	}
	for _, slot := range slots {
		if l.held[slot] != nil {
			continue
		}
		select {
		case turns[slot] <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		lock := flock.New(filepath.Join(l.dir, fmt.Sprintf("%02x", slot)))
		if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
			<-turns[slot]
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return sdk.Errorf(sdk.Unavailable, "cannot lock the file: %v", err)
		}
		l.held[slot] = lock
	}
	return nil
}

func (l *locks) release() {
	for slot, lock := range l.held {
		_ = lock.Close() // closing the file unlocks it in any case
		<-turns[slot]
	}
	clear(l.held)
}
