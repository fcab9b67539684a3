package tools

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/agnivade/levenshtein"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
)

// maxLoaded is the size of the largest file that is held whole, to change it or
// to show it as an image.
const maxLoaded = 64 << 20

// load reads a whole file, and returns it with its absolute path.
func load(ctx context.Context, c *sdk.Call, path string) (data []byte, name string, err error) {
	f, err := c.Open(ctx, path)
	if err != nil {
		return nil, "", suggest(ctx, c, path, err)
	}
	defer f.Close()
	data, err = readAll(f)
	return data, f.Name(), err
}

func readAll(f *os.File) ([]byte, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() <= maxLoaded {
		data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		if _, err := data.ReadFrom(io.NewSectionReader(f, 0, maxLoaded+1)); err != nil || data.Len() <= maxLoaded {
			return data.Bytes(), err
		}
	}
	return nil, sdk.Errorf(sdk.TooLarge, "%s has %d bytes, and the limit is %d MB", f.Name(), info.Size(), maxLoaded>>20).
		WithHint("a command can work on a file of any size")
}

// head returns as much of a file's start as it takes to tell what it is.
func head(f *os.File) ([]byte, error) {
	start := make([]byte, text.SampleSize)
	n, err := f.ReadAt(start, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return start[:n], err
}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// suggest adds the nearest existing name to an error about a missing path.
func suggest(ctx context.Context, c *sdk.Call, path string, err error) error {
	if code := sdk.AsError(err).Code; code != sdk.NotFound && code != sdk.InvalidArgument {
		return err
	}
	info, resolveErr := c.Resolve(ctx, path)
	if _, statErr := os.Stat(info.Real); resolveErr != nil || !isMissing(statErr) {
		return err
	}
	failure := sdk.Errorf(sdk.NotFound, "%s does not exist", info.Path)
	if target, err := os.Readlink(info.Path); err == nil {
		return failure.WithHint("it is a link to %s, which is missing", target)
	}
	missing := firstMissing(info.Path)
	dir := filepath.Dir(missing)
	if stat, err := os.Stat(dir); err == nil && !stat.IsDir() {
		return failure.WithHint("%s is a file, not a folder", dir)
	}
	if name := nearestName(dir, filepath.Base(missing)); name != "" {
		near := filepath.Join(dir, name)
		if whole := near + info.Path[len(missing):]; exists(whole) {
			near = whole
		}
		if _, err := c.Resolve(ctx, near); err == nil {
			return failure.WithHint("the nearest name is %s", near)
		}
	}
	if missing != info.Path {
		return failure.WithHint("there is no folder %s", missing)
	}
	return failure
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// firstMissing returns the highest of a missing path and its parents that is missing.
func firstMissing(path string) string {
	for dir := filepath.Dir(path); dir != path && !exists(dir); dir = filepath.Dir(path) {
		path = dir
	}
	return path
}

// nearestName returns the entry of dir that name is most likely a slip for, or "".
func nearestName(dir, name string) string {
	const maxEntries, maxName = 20000, 255
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return ""
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(maxEntries) // those that could be read will do
	slices.Sort(names)
	name = strings.ToLower(name[:min(len(name), maxName)])
	best, least := "", max(chars(name)/3, 1)+1
	for _, candidate := range names {
		lower := strings.ToLower(candidate)
		d := levenshtein.ComputeDistance(name, lower)
		if stem(lower) == stem(name) && stem(name) != "" {
			d = min(d, 1)
		}
		if d < least {
			best, least = candidate, d
		}
	}
	return best
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
