package tools

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/files/internal/walk"
	"github.com/paddock-mcp/paddock/sdk"
)

// openFolder judges a path that must be an existing folder.
func openFolder(ctx context.Context, c *sdk.Call, path string) (sdk.PathInfo, error) {
	info, err := c.Resolve(ctx, path)
	if err != nil {
		return info, err
	}
	stat, err := os.Stat(info.Real)
	if err != nil {
		return info, suggest(ctx, c, path, err)
	}
	if !stat.IsDir() {
		return info, sdk.Errorf(sdk.InvalidArgument, "%s is not a folder", info.Path).WithHint("read_file and stat take a file")
	}
	return info, nil
}

// A tree is a folder that is being listed or searched.
type tree struct {
	*sdk.Tree
	c              *sdk.Call
	name           string // of the root, as the caller spelled it
	includeIgnored bool
}

func openTree(ctx context.Context, c *sdk.Call, path string, includeIgnored bool) (*tree, error) {
	info, err := openFolder(ctx, c, path)
	if err != nil {
		return nil, err
	}
	judged, err := c.OpenTree(ctx, info.Path)
	if err != nil {
		return nil, err
	}
	// A root that cannot be read is a failure, where a folder below it is only counted.
	root, err := os.OpenFile(judged.Root, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	return &tree{Tree: judged, c: c, name: info.Path, includeIgnored: includeIgnored}, root.Close()
}

func (t *tree) walker(ctx context.Context) *walk.Walker {
	return &walk.Walker{
		Tree: t.Tree, Root: t.Root, IncludeIgnored: t.includeIgnored, GlobalIgnore: t.GitIgnore,
		Outside: func(path string) ([]byte, error) { return t.c.ReadFile(ctx, path) },
	}
}

// show returns a real path below the root in the caller's spelling.
func (t *tree) show(path string) string {
	return printable(filepath.Join(t.name, strings.TrimPrefix(path, t.Root)))
}

// printable quotes a name that would otherwise break its line, or is not UTF-8.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name) {
		return strconv.Quote(name)
	}
	return name
}

// searchContext ends in time for a search to answer with what it has found.
func searchContext(ctx context.Context, c *sdk.Call) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, max(c.Limits().Wait, 3*time.Second))
}

// gaps returns the notes on what a search did not look at. What is ignored is
// worth a note only when it may be the reason for an empty result.
func gaps(ctx context.Context, skipped walk.Skipped, mentionIgnored bool) []string {
	var notes []string
	if ctx.Err() != nil {
		notes = append(notes, note("time ran out, so this is incomplete; try a smaller folder"))
	}
	if skipped.Ignored > 0 && mentionIgnored {
		notes = append(notes, note("skipped %s (.gitignore, node_modules); include_ignored=true takes them in",
			count(skipped.Ignored, "ignored entry")))
	}
	if skipped.Denied > 0 {
		notes = append(notes, note("skipped %s (deny_paths)", count(skipped.Denied, "entry")))
	}
	if skipped.Private > 0 {
		notes = append(notes, note("skipped %s in ~/Library and the media libraries, which macOS guards; give one as path to look in it",
			count(skipped.Private, "entry")))
	}
	if e := sdk.AsError(skipped.Err); e != nil {
		notes = append(notes, note("skipped %s, first: %s", count(skipped.Unreadable, "unreadable entry"),
			strings.TrimSuffix(e.Message+"; "+e.Hint, "; ")))
	}
	return notes
}
