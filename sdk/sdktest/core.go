package sdktest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// Path returns the absolute form of a path that a tool might be given.
func (c *Client) Path(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = "." + path[1:]
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Dir, path)
}

// core stands in for Paddock during one call.
type core struct {
	*Client
	readOnly bool
	locking  sync.Once
	locked   bool
}

func (c *core) call() *host.Call {
	call := &host.Call{Dir: c.Dir, CacheDir: c.cacheDir, Settings: []byte(c.Settings), Limits: c.Limits}
	call.Progress = func(message string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.progress = append(c.progress, message)
	}
	for _, format := range c.manifest.Formats {
		call.FormatExtensions = append(call.FormatExtensions, format.Extensions...)
		if format.Text {
			call.TextExtensions = append(call.TextExtensions, format.Extensions...)
		}
	}
	call.Services.ServeFiles(c)
	call.Services.ServeDocuments(c)
	call.Services.ServeMachine(c)
	call.Services.ServeCommands(c)
	call.Services.ServeNotes(&c.notes)
	return call
}

func (c *core) Resolve(_ context.Context, path string) (sdk.PathInfo, error) {
	info := sdk.PathInfo{Path: c.Path(path), Real: resolveLinks(c.Path(path)), Writable: true}
	return info, c.checkRead(info.Real)
}

func (c *core) checkRead(path string) error {
	switch {
	case c.manifest.Needs.Access() == "none":
		return refusal(path, "the plugin does not declare Needs.Read")
	case !inside(c.Dir, path):
		return refusal(path, "outside the test's folder")
	case slices.ContainsFunc(c.Denied, func(denied string) bool { return inside(c.Path(denied), path) }):
		return refusal(path, "deny_paths")
	}
	return nil
}

func (c *core) Tree(ctx context.Context, path string) (host.Tree, error) {
	info, err := c.Resolve(ctx, path)
	tree := host.Tree{Root: info.Real}
	for _, denied := range c.Denied {
		tree.Denied = append(tree.Denied, c.Path(denied))
	}
	return tree, err
}

func (c *core) Lock(context.Context, []string) error {
	c.locking.Do(func() {
		c.changing.Lock()
		c.locked = true
	})
	return nil
}

func (c *core) unlock() {
	if c.locked {
		c.changing.Unlock()
	}
}

func (c *core) Check(_ context.Context, changes []sdk.Change) error {
	_, err := c.targets(changes)
	return err
}

func (c *core) Prepare(ctx context.Context, steps []host.Step) (host.Prepared, error) {
	targets, err := c.targets(host.Changes(steps))
	if err != nil {
		return host.Prepared{}, err
	}
	return host.Prepared{Targets: targets, TempPrefix: ".paddock-test"}, c.Lock(ctx, nil)
}

func (c *core) targets(changes []sdk.Change) ([]host.Target, error) {
	targets := make([]host.Target, len(changes))
	for i, change := range changes {
		path, needs := c.Path(change.Path), c.manifest.Needs
		switch {
		case c.readOnly:
			return nil, refusal(path, "the call is read-only")
		case !needs.Write && !needs.Unsandboxed:
			return nil, refusal(path, "the plugin does not declare Needs.Write")
		}
		targets[i].Path = resolveLinks(path)
		if change.Kind == sdk.Remove || change.Kind == sdk.Rename {
			targets[i].Path = resolveParent(path)
		}
		if err := c.checkRead(targets[i].Path); err != nil {
			return nil, err
		}
		if change.Kind == sdk.Rename || change.Kind == sdk.Copy {
			targets[i].To = resolveParent(c.Path(change.To))
			if err := c.checkRead(targets[i].To); err != nil {
				return nil, err
			}
		}
	}
	return targets, nil
}

func (c *core) FindProgram(_ context.Context, name string) (string, error) {
	if path, ok := c.Programs[name]; ok {
		return path, nil
	}
	return "", sdk.Errorf(sdk.Unavailable, "%s is not installed", name)
}

func (c *core) CheckHost(_ context.Context, name string) error {
	if c.Hosts != nil && !slices.Contains(c.Hosts, name) {
		return refusal(name, "allow_hosts")
	}
	return nil
}

func (c *core) ReadDocument(ctx context.Context, r sdk.ReadRequest) (sdk.Excerpt, error) {
	r.Path = c.Path(r.Path)
	return c.rpc.ReadDocument(ctx, c.formatCall(), c.formatOf(r.Path), r)
}

func (c *core) ComposeDocument(ctx context.Context, r sdk.WriteRequest) ([]byte, error) {
	r.Path = c.Path(r.Path)
	return c.rpc.ComposeDocument(ctx, c.formatCall(), c.formatOf(r.Path), r)
}

func (c *core) EditDocument(ctx context.Context, r sdk.EditRequest) (sdk.Edited, error) {
	r.Path = c.Path(r.Path)
	return c.rpc.EditDocument(ctx, c.formatCall(), c.formatOf(r.Path), r)
}

func (c *core) formatCall() *host.Call { return (&core{Client: c.Client, readOnly: true}).call() }

// formatOf returns the name of path's format, or else its extension, for the
// plugin to turn down.
func (c *core) formatOf(path string) string {
	ext := strings.ToLower(filepath.Ext(path))
	for _, format := range c.manifest.Formats {
		if slices.Contains(format.Extensions, ext) {
			return format.Name
		}
	}
	return ext
}

func refusal(target, rule string) error {
	return &sdk.Error{Code: sdk.Refused, Message: target + " (" + rule + ")", Rule: rule}
}

func inside(dir, path string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }

// resolveLinks resolves a path that may not exist, through its nearest ancestor that does.
func resolveLinks(path string) string {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) { // and so it is no loop
		if target, err := os.Readlink(path); err == nil {
			if !filepath.IsAbs(target) {
				target = filepath.Join(resolveLinks(filepath.Dir(path)), target)
			}
			return resolveLinks(target)
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return resolveParent(path)
}

func resolveParent(path string) string {
	return filepath.Join(resolveLinks(filepath.Dir(path)), filepath.Base(path))
}
