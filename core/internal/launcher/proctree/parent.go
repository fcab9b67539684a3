package proctree

import (
	"os"
	"time"
)

// AwaitOrphaned returns once the process with the given pid is no longer the
// caller's parent, however it ended.
func AwaitOrphaned(parent int) {
	_ = awaitExit(parent) // where the kernel cannot tell us, the loop below finds out
	for pause := time.Millisecond; os.Getppid() == parent; pause = min(2*pause, 250*time.Millisecond) {
		time.Sleep(pause)
	}
}
