package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
)

type pathArgs struct {
	Path string `json:"path" jsonschema:"Path"`
}

// facts are stat's reply. All but the first two are null for a missing path.
type facts struct {
	Path   string  `json:"path"`
	Exists bool    `json:"exists"`
	Type   *string `json:"type"`
	Size   *int64  `json:"size"`
	MTime  *string `json:"mtime"`
	Mode   *string `json:"mode"`
	// Link is where Path points, if it is a link. The rest then describes its
	// target, unless that is missing.
	Link string `json:"link,omitempty"`
}

func stat(ctx context.Context, c *sdk.Call, in pathArgs) (facts, error) {
	path, err := c.Resolve(ctx, in.Path)
	if err != nil {
		return facts{}, err
	}
	out := facts{Path: path.Path}
	out.Link, _ = os.Readlink(path.Path)
	info, err := os.Lstat(path.Real)
	if err != nil && out.Link != "" {
		info, err = os.Lstat(path.Path)
	}
	if isMissing(err) {
		return out, nil
	} else if err != nil {
		return out, err
	}
	out.Exists, out.Type, out.Size = true, new(typeName(info.Mode())), new(info.Size())
	out.MTime, out.Mode = new(info.ModTime().Format(time.RFC3339)), new(fmt.Sprintf("%04o", info.Mode().Perm()))
	return out, nil
}

func typeName(mode fs.FileMode) string {
	switch mode.Type() {
	case 0:
		return "file"
	case fs.ModeDir:
		return "directory"
	case fs.ModeSymlink:
		return "symlink"
	case fs.ModeNamedPipe:
		return "fifo"
	case fs.ModeSocket:
		return "socket"
	}
	return "device"
}

func mkdir(ctx context.Context, c *sdk.Call, in pathArgs) (string, error) {
	path, err := c.Resolve(ctx, in.Path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path.Real); err == nil && info.IsDir() {
		return "the folder " + path.Path + " exists already", nil
	} else if err == nil {
		return "", sdk.Errorf(sdk.AlreadyExists, "%s exists, and is not a folder", path.Path)
	}
	return "created the folder " + path.Path, c.Apply(ctx, sdk.Change{Kind: sdk.Mkdir, Path: path.Path})
}

type moveArgs struct {
	From string `json:"from" jsonschema:"Path"`
	To   string `json:"to" jsonschema:"New path, name included"`
}

func movePath(ctx context.Context, c *sdk.Call, in moveArgs) (string, error) {
	return transfer{sdk.Rename, "move", "moved"}.run(ctx, c, in)
}

func copyPath(ctx context.Context, c *sdk.Call, in moveArgs) (string, error) {
	return transfer{sdk.Copy, "copy", "copied"}.run(ctx, c, in)
}

// A transfer is a move or a copy.
type transfer struct {
	kind       sdk.ChangeKind
	verb, done string
}

func (t transfer) run(ctx context.Context, c *sdk.Call, in moveArgs) (string, error) {
	if in.From == "" || in.To == "" {
		return "", sdk.Errorf(sdk.InvalidArgument, "from and to must not be empty")
	}
	from, to := absolute(ctx, c, in.From), absolute(ctx, c, in.To)
	inside := filepath.Join(to, filepath.Base(from))
	if info, err := os.Stat(from); err == nil && !info.IsDir() && strings.HasSuffix(in.To, "/") && !exists(to) {
		return "", sdk.Errorf(sdk.InvalidArgument, "to names a folder, but %s is a file", from).WithHint("send to=%s", inside)
	}
	err := c.Apply(ctx, sdk.Change{Kind: t.kind, Path: in.From, To: in.To, MakeDirs: true})
	switch {
	case errors.Is(err, sdk.AlreadyExists):
		failure := sdk.Errorf(sdk.AlreadyExists, "%s already exists, and a %s never replaces", to, t.verb)
		if info, err := os.Stat(to); err == nil && info.IsDir() {
			return "", failure.WithHint("to %s into that folder, send to=%s", t.verb, inside)
		}
		return "", failure.WithHint("choose another name, or delete it first")
	case errors.Is(err, sdk.InvalidArgument) && strings.HasPrefix(to, from+"/"):
		return "", sdk.Errorf(sdk.InvalidArgument, "%s cannot be %s into itself", from, t.done)
	case errors.Is(err, sdk.PermissionMissing) && t.kind == sdk.Rename:
		return "", cmp.Or(copyRefusal(ctx, c, from, to), err)
	case errors.Is(err, sdk.Refused) && t.kind == sdk.Copy && strings.Contains(sdk.AsError(err).Rule, "**/.git"):
		return "", sdk.AsError(err).WithHint("copy a repository with git clone")
	case err != nil:
		return "", suggest(ctx, c, from, err)
	}
	return t.done + " " + from + " to " + to, nil
}

// copyRefusal finds the rule, if any, that stopped a move to another volume. That
// is a copy, and the fence lets nobody write such files as .git/config.
func copyRefusal(ctx context.Context, c *sdk.Call, from, to string) error {
	if err := c.Check(ctx, sdk.Change{Kind: sdk.Copy, Path: from, To: to}); errors.Is(err, sdk.Refused) {
		return unchanged(fmt.Errorf("a move to another volume copies each file, and %w", err))
	}
	return nil
}

func deletePath(ctx context.Context, c *sdk.Call, in pathArgs) (string, error) {
	if in.Path == "" {
		return "", sdk.Errorf(sdk.InvalidArgument, "path must not be empty")
	}
	path := absolute(ctx, c, in.Path)
	reply := "deleted " + path
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		reply = "deleted the folder " + path + " with all that it held"
	} else if err == nil && info.Mode().Type() == fs.ModeSymlink {
		reply = "deleted the link " + path + ", and not what it points to"
	}
	if err := c.Remove(ctx, in.Path); err != nil {
		return "", suggest(ctx, c, path, err)
	}
	return reply, nil
}

// absolute spells out a path for messages, without following its last link. The
// change itself gets the path as it was sent, and meets any refusal.
func absolute(ctx context.Context, c *sdk.Call, path string) string {
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if dir == "" && name == "~" {
		dir, name = name, ""
	}
	if info, err := c.Resolve(ctx, cmp.Or(dir, ".")); err == nil {
		return filepath.Join(info.Path, name)
	}
	return path
}
