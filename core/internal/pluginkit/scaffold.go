// Package pluginkit starts a new plugin, and adds a built one to the config or
// takes it out.
package pluginkit

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/sdk/host"
)

const sdkModule = "github.com/paddock-mcp/paddock/sdk"

//go:embed template
var templates embed.FS

// New writes a working plugin and its test into the new folder name. sdkDir,
// unless empty, is a checkout's sdk to build against.
func New(name, sdkDir string) error {
	if err := checkName(name); err != nil {
		return err
	}
	files, err := moduleFiles(name, sdkDir)
	if err != nil {
		return err
	}
	for _, t := range template.Must(template.ParseFS(templates, "template/*")).Templates() {
		var text bytes.Buffer
		if err := t.Execute(&text, name); err != nil {
			return err
		}
		files[strings.TrimSuffix(t.Name(), ".tmpl")] = text.Bytes()
	}
	if err := os.Mkdir(name, 0o755); err != nil {
		return err
	}
	for file, text := range files {
		if err := os.WriteFile(filepath.Join(name, file), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func checkName(name string) error {
	if config.IsBuiltin(name) || name == "core" {
		return fmt.Errorf("the name %q belongs to a part of Paddock", name)
	}
	return host.CheckName(name)
}

// moduleFiles returns go.mod. With a checkout's sdk it also takes that one's
// requirements and sums, so that the plugin builds as it is.
func moduleFiles(name, sdkDir string) (map[string][]byte, error) {
	if sdkDir == "" {
		return map[string][]byte{"go.mod": fmt.Appendf(nil, "module example.com/%s\n\ngo 1.26.0\n", name)}, nil
	}
	sdkDir, err := filepath.Abs(sdkDir)
	if err != nil {
		return nil, err
	}
	mod, _ := os.ReadFile(filepath.Join(sdkDir, "go.mod")) // a missing one fails the next test
	requirements, ok := bytes.CutPrefix(mod, []byte("module "+sdkModule+"\n"))
	if !ok {
		return nil, fmt.Errorf("%s is not the sdk folder of a Paddock checkout", sdkDir)
	}
	sums, err := os.ReadFile(filepath.Join(sdkDir, "go.sum"))
	return map[string][]byte{
		"go.mod": fmt.Appendf(nil, "module example.com/%s\n%s\nrequire %s v0.0.0\n\nreplace %[3]s => %q\n", name, requirements, sdkModule, sdkDir),
		"go.sum": sums,
	}, err
}
