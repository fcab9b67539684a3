package plugin

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/settings"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// An Inquiry is a way to learn a plugin's manifest: [Ask] or [Recall].
type Inquiry func(*Plugin, *settings.Settings) (host.Manifest, error)

// Recall asks each version of a built-in plugin once, since its manifest depends on
// nothing else. The answer lies beside its cache, where the plugin cannot write.
func Recall(p *Plugin, current *settings.Settings) (host.Manifest, error) {
	program := disk.Peek(p.program)
	if !config.IsBuiltin(p.Name) || p.Config.Path != "" || !program.Is(disk.File) {
		return Ask(p, current)
	}
	path, heading := p.statePath("manifest"), []byte(program.Version()+"\n")
	kept, _ := os.ReadFile(path) // a missing file has no heading
	var manifest host.Manifest
	if data, same := bytes.CutPrefix(kept, heading); same && manifest.UnmarshalBinary(data) == nil {
		return manifest, nil
	}
	manifest, err := Ask(p, current)
	if err != nil {
		return manifest, err
	}
	if data, err := manifest.MarshalBinary(); err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = renameio.WriteFile(path, append(heading, data...), 0o600) // without it, the next server asks again
	}
	return manifest, nil
}
