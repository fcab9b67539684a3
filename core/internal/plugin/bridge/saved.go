package bridge

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/plugin/files"
	"github.com/paddock-mcp/paddock/core/internal/undo"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// maxSavedLines is the length of the longest document that is compared.
const maxSavedLines = 20_000

// SavedDocuments reads, during one call, the versions of documents that undo has saved.
// The formats' plugins do the parsing, in their fences.
func SavedDocuments(ctx context.Context, call *dispatch.Call, plugins func() []*plugin.Plugin) undo.Documents {
	return saved{ctx, call, sync.OnceValue(func() *bridge { return &bridge{formats: formatsOf(plugins())} })}
}

type saved struct {
	ctx    context.Context
	call   *dispatch.Call
	bridge func() *bridge
}

func (s saved) formatOf(path string) format {
	return s.bridge().formats.owners[strings.ToLower(filepath.Ext(path))]
}

func (s saved) Has(path string) bool {
	f := s.formatOf(path)
	return f.Reads && s.call.Config.Plugins[f.owner.Name].Enabled && f.owner.Config.Access != config.AccessNone
}

func (s saved) Text(path string, data []byte) (string, error) {
	f := s.formatOf(path)
	var excerpt sdk.Excerpt
	err := f.owner.Use(s.call.Scope, func(client *host.Client) error {
		// No plugin can read the store. Its cache is its alone.
		copied, err := os.CreateTemp(f.owner.CacheDir(), "saved")
		if err != nil {
			return err
		}
		defer os.Remove(copied.Name())
		if _, err = copied.Write(data); errors.Join(err, copied.Close()) != nil {
			return errors.New("there is no room for a copy to read")
		}
		service := files.New(s.call, f.owner.Config.Access, true)
		defer service.Close(false, false)
		call := s.bridge().callOf(s.call, f.owner, standIn{service, sdk.PathInfo{Path: path, Real: copied.Name()}})
		call.Services.ServeNotes(&host.Notes{}) // they are advice for read_file
		excerpt, err = client.ReadDocument(s.ctx, call, f.Name, sdk.ReadRequest{Path: path, Limit: maxSavedLines})
		return err
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "", errors.New("reading it took too long")
	case err != nil:
		return "", errors.New(sdk.AsError(err).Message)
	case excerpt.Total > len(excerpt.Lines):
		return "", errors.New("too large")
	case len(excerpt.Lines) == 0:
		return "", nil
	}
	return strings.Join(excerpt.Lines, "\n") + "\n", nil
}

// standIn is a [host.Files] in which one path leads to a copy.
type standIn struct {
	host.Files
	info sdk.PathInfo
}

func (s standIn) Resolve(ctx context.Context, path string) (sdk.PathInfo, error) {
	if path == s.info.Path {
		return s.info, nil
	}
	return s.Files.Resolve(ctx, path)
}
