package tools

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

const (
	maxCopy    = 1 << 30
	keepCopies = 24 * time.Hour
)

// withJobs is a call that can tell who else might change a file.
type withJobs struct{ *sdk.Call }

func (c withJobs) Rival(ctx context.Context, path string) (string, error) {
	if err := c.Lock(ctx, path); err != nil {
		return "", err
	}
	jobs, err := jobctl.List(ctx, c.Call, "")
	for _, job := range jobs {
		if job.State != jobctl.Ended {
			return job.Name, err
		}
	}
	return "", err
}

// privateCopy copies a file into the plugin's own folder, which no fenced process can write.
// The copy is read-only, so that an app will not save the user's work where nobody looks.
func privateCopy(cacheDir, path, rival string) (string, error) {
	source, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxCopy {
		return "", sdk.Errorf(sdk.Conflict, "%s could replace %s as it is opened, and only a file of up to 1 GB can be copied", rival, path).
			WithHint("end %s with session_stop, or ask the user to open the file", rival)
	}
	removeOldCopies(cacheDir)
	folder, err := os.MkdirTemp(cacheDir, "opened-")
	if err != nil {
		return "", err
	}
	copied, err := os.OpenFile(filepath.Join(folder, filepath.Base(path)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o400)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(copied, io.LimitReader(source, info.Size()))
	return copied.Name(), errors.Join(err, copied.Close())
}

func removeOldCopies(cacheDir string) {
	entries, _ := os.ReadDir(cacheDir) // the next call tries again
	for _, entry := range entries {
		isCopy, _ := filepath.Match("opened-*", entry.Name())
		if info, err := entry.Info(); isCopy && err == nil && time.Since(info.ModTime()) > keepCopies {
			_ = os.RemoveAll(filepath.Join(cacheDir, entry.Name()))
		}
	}
}
