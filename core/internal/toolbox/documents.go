package toolbox

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/access"
	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/fence/setup"
	"github.com/paddock-mcp/paddock/core/internal/host"
	"github.com/paddock-mcp/paddock/sdk"
	sdkhost "github.com/paddock-mcp/paddock/sdk/host"
)

// officeExtensions belong to the office plugin even when it is off and cannot
// say so, or write_file would fill a .docx with plain text.
var officeExtensions = []string{".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm", ".pdf"}

// formats says which plugin handles each extension.
type formats struct {
	owners     map[string]format
	extensions []string
}

type format struct {
	sdkhost.FormatSpec
	plugin *host.Plugin
}

func formatsOf(plugins []*host.Plugin) formats {
	owners := map[string]format{}
	for _, plugin := range plugins { // the built-in ones come first
		specs := plugin.Manifest.Formats
		if !plugin.Loaded() {
			specs = nil
			if plugin.Name == "office" {
				specs = []sdkhost.FormatSpec{{Extensions: officeExtensions}}
			}
		}
		for _, spec := range specs {
			for _, extension := range spec.Extensions {
				owners[extension] = format{spec, plugin}
			}
		}
	}
	return formats{owners, slices.Sorted(maps.Keys(owners))}
}

// documents passes one plugin's requests on to another's formats. It is a
// [sdkhost.Documents].
type documents struct {
	box    *toolbox
	call   *dispatch.Call
	fence  *setup.Ready
	caller *access.Files
}

func (d *documents) ReadDocument(ctx context.Context, r sdk.ReadRequest) (excerpt sdk.Excerpt, err error) {
	err = d.with(ctx, &r.Path, "read", func(f format) bool { return f.Reads }, func(c *sdkhost.Client, call *sdkhost.Call, name string) (err error) {
		excerpt, err = c.ReadDocument(ctx, call, name, r)
		return err
	})
	return excerpt, err
}

func (d *documents) ComposeDocument(ctx context.Context, r sdk.WriteRequest) (data []byte, err error) {
	err = d.with(ctx, &r.Path, "written", func(f format) bool { return f.Writes }, func(c *sdkhost.Client, call *sdkhost.Call, name string) (err error) {
		data, err = c.ComposeDocument(ctx, call, name, r)
		return err
	})
	return data, err
}

func (d *documents) EditDocument(ctx context.Context, r sdk.EditRequest) (edited sdk.Edited, err error) {
	err = d.with(ctx, &r.Path, "edited", func(f format) bool { return f.Edits }, func(c *sdkhost.Client, call *sdkhost.Call, name string) (err error) {
		edited, err = c.EditDocument(ctx, call, name, r)
		return err
	})
	return edited, err
}

// with makes *path absolute and runs use on the plugin of its format. The caller
// must be allowed to read the path itself, so a format lends it no access.
func (d *documents) with(ctx context.Context, path *string, verb string, able func(format) bool, use func(*sdkhost.Client, *sdkhost.Call, string) error) error {
	info, err := d.caller.Resolve(ctx, *path)
	if err != nil {
		return err
	}
	*path = info.Path
	extension := strings.ToLower(filepath.Ext(info.Path))
	f, claimed := d.box.formats.owners[extension]
	switch {
	case !claimed:
		return sdk.Errorf(sdk.Unsupported, "%s: no plugin has a format for %q", info.Path, extension)
	case !d.call.Config.Plugins[f.plugin.Name].Enabled || !f.plugin.Grant.Enabled:
		return sdk.Errorf(sdk.Unsupported, "%s: %s files need the %s plugin, which is off", info.Path, extension, f.plugin.Name).
			WithHint("the user can set enabled = true under [plugins.%[1]s] in config.toml (plugins.%[1]s.enabled), and restart the client", f.plugin.Name)
	case !f.plugin.Loaded():
		return sdk.Errorf(sdk.Unavailable, "%s: the %s plugin was not loaded: %v", info.Path, f.plugin.Name, f.plugin.Err)
	case !able(f):
		return sdk.Errorf(sdk.Unsupported, "%s: %s files cannot be %s by this tool", info.Path, extension, verb)
	}
	if !f.plugin.Fenced(d.fence) {
		d.call.NoteHow(audit.Unsandboxed)
	}
	files := access.New(d.call, d.fence.Paths, f.plugin.Grant.Access, true)
	defer files.Close(false)
	call := d.box.callOf(d.call, f.plugin, d.fence, files)
	return f.plugin.Use(d.fence, func(client *sdkhost.Client) error { return use(client, call, f.Name) })
}
