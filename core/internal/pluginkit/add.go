package pluginkit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/config/tables"
	"github.com/paddock-mcp/paddock/core/internal/install"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/printable"
	"github.com/paddock-mcp/paddock/core/internal/settings"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// Candidate is a program that has described itself, with no access, and waits
// for a person's yes.
type Candidate struct {
	host.Manifest
	program []byte
	sha     string
}

// Inspect asks the program at path what it is.
func Inspect(current *settings.Settings, path string) (*Candidate, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = policy.Resolve(path)
	}
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a program; build the plugin with go build, and give the result", path)
	}
	c := &Candidate{}
	if c.program, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	c.sha = fmt.Sprintf("%x", sha256.Sum256(c.program))
	if c.Manifest, err = plugin.Inspect(current, path, c.sha, hclog.NewNullLogger()); err != nil {
		return nil, fmt.Errorf("%s cannot be loaded: %w", path, err)
	}
	return c, checkName(c.Name)
}

// Describe shows a person what they would be agreeing to.
func (c *Candidate) Describe(w io.Writer) {
	fmt.Fprintf(w, "%s offers:\n", printable.Line(strings.TrimSpace(c.Name+" "+c.Version)))
	for _, tool := range c.Tools {
		fmt.Fprintf(w, "  %s (%s): %s\n", tool.Name, tool.Effect, printable.Line(tool.Doc))
	}
	for _, format := range c.Formats {
		fmt.Fprintf(w, "  the file format %s\n", strings.Join(format.Extensions, " "))
	}
	meaning := map[config.Access]string{
		config.AccessNone:        "it sees none of your files",
		config.AccessRead:        "it can read your files, but not your credentials",
		config.AccessWrite:       "it can read and change your files, within the fence",
		config.AccessUnsandboxed: "it runs with NO SANDBOX, and can do anything that you can",
	}[config.Access(c.Needs.Access())]
	fmt.Fprintf(w, "It asks for:\n  access = %q: %s\n  network = %t\n", c.Needs.Access(), meaning, c.Needs.Network || c.Needs.Unsandboxed)
	if c.Needs.Commands && !c.Needs.Unsandboxed {
		fmt.Fprintln(w, "  commands = true: whatever its access, it can run commands that read and change your files, within the fence")
	}
}

func configText(cfg *config.Config) (string, error) {
	data, err := os.ReadFile(cfg.Path)
	if err != nil {
		return "", err
	}
	return config.TextOf(cfg.Path, data)
}

func programPath(cfg *config.Config, name string) string {
	return filepath.Join(install.Dir(cfg.Home), "plugins", name)
}

// Add copies the program out of the fence's reach, and pins it in the config
// with the access that it asked for. An earlier version's settings stay.
func (c *Candidate) Add(cfg *config.Config) error {
	text, err := configText(cfg)
	if errors.Is(err, fs.ErrNotExist) {
		text = config.Template()
	} else if err != nil {
		return err
	}
	path := programPath(cfg, c.Name)
	if err := install.PutProgram(path, c.program); err != nil {
		return err
	}
	table := fmt.Sprintf("[plugins.%s]\npath = %q\nsha256 = %q\naccess = %q\nnetwork = %t\n",
		c.Name, "~"+strings.TrimPrefix(path, cfg.Home), c.sha, c.Needs.Access(), c.Needs.Network)
	if c.Needs.Commands {
		table += "commands = true\n"
	}
	_, err = install.ReplaceConfig(cfg, []byte(tables.With(text, "plugins."+c.Name, table)))
	return err
}

// Remove takes a third party's plugin out of the config, with its copy and its cache.
func Remove(cfg *config.Config, name string) error {
	table, found := cfg.Plugins[name]
	switch {
	case config.IsBuiltin(name):
		return fmt.Errorf("%s comes with Paddock; set enabled = false under [plugins.%[1]s] in %s", name, cfg.Path)
	case !found:
		return fmt.Errorf("there is no plugin %q; paddock plugin list shows them", name)
	}
	text, err := configText(cfg)
	if err != nil {
		return err
	}
	rest := tables.Without(text, "plugins."+name)
	if rest == text {
		return fmt.Errorf("%s has no [plugins.%s] heading; remove the plugin's keys by hand", cfg.Path, name)
	}
	if _, err := install.ReplaceConfig(cfg, []byte(rest)); err != nil {
		return err
	}
	if table.Path == programPath(cfg, name) {
		if err := os.RemoveAll(table.Path); err != nil {
			return err
		}
	}
	return os.RemoveAll(filepath.Join(cfg.StateDir, "plugins", name))
}
