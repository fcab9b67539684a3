package bridge

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/core/internal/plugin/files"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// formats says which plugin handles each extension.
type formats struct {
	owners     map[string]format
	extensions []string
	text       []string // those of the formats whose files are text
}

type format struct {
	host.FormatSpec
	owner *plugin.Plugin
}

func formatsOf(plugins []*plugin.Plugin) formats {
	owners := map[string]format{}
	for _, p := range plugins { // The built-in ones come first, so another takes what they yield.
		specs := p.Manifest.Formats
		if !p.Loaded() {
			specs = []host.FormatSpec{{Extensions: p.Builtin.Extensions}}
		}
		for _, spec := range specs {
			for _, extension := range spec.Extensions {
				owners[extension] = format{spec, p}
			}
		}
	}
	all := slices.Sorted(maps.Keys(owners))
	return formats{owners, all, slices.DeleteFunc(slices.Clone(all), func(extension string) bool { return !owners[extension].Text })}
}

// documents passes one plugin's requests on to another's formats. It is a
// [host.Documents].
type documents struct {
	b      *bridge
	call   *dispatch.Call
	caller *files.Service
	notes  *host.Notes
}

func (d *documents) ReadDocument(ctx context.Context, r sdk.ReadRequest) (excerpt sdk.Excerpt, err error) {
	err = d.with(ctx, &r.Path, "read", func(f format) bool { return f.Reads }, func(c *host.Client, call *host.Call, f format) (err error) {
		if r.ShowChanges && !f.TracksChanges {
			return inapplicable("show_changes", r.Path)
		}
		excerpt, err = c.ReadDocument(ctx, call, f.Name, r)
		return err
	})
	// The caller may show single lines of a key, which have no shape to be known by.
	if slices.ContainsFunc(excerpt.Lines, func(line string) bool { return strings.Contains(line, "PRIVATE KEY") }) {
		d.call.LearnSecretsIn([]byte(strings.Join(excerpt.Lines, "\n")))
	}
	return excerpt, err
}

func (d *documents) ComposeDocument(ctx context.Context, r sdk.WriteRequest) (data []byte, err error) {
	err = d.with(ctx, &r.Path, "written", func(f format) bool { return f.Writes }, func(c *host.Client, call *host.Call, f format) (err error) {
		if r.Template != "" {
			if !f.TakesTemplates {
				return inapplicable("template", r.Path)
			}
			template, err := d.caller.Resolve(ctx, r.Template)
			if err != nil {
				return err
			}
			r.Template = template.Path
		}
		data, err = c.ComposeDocument(ctx, call, f.Name, r)
		return err
	})
	return data, err
}

func (d *documents) EditDocument(ctx context.Context, r sdk.EditRequest) (edited sdk.Edited, err error) {
	err = d.with(ctx, &r.Path, "edited", func(f format) bool { return f.Edits }, func(c *host.Client, call *host.Call, f format) (err error) {
		if r.Demanded() && !f.TracksChanges {
			return inapplicable("track_changes", r.Path)
		}
		edited, err = c.EditDocument(ctx, call, f.Name, r)
		return err
	})
	return edited, err
}

// inapplicable refuses an argument that the path's format would pass over in silence.
func inapplicable(argument, path string) error {
	return sdk.Errorf(sdk.InvalidArgument, "%s: %s does not apply to %s files", path, argument, filepath.Ext(path))
}

// with makes *path absolute and runs use on the plugin of its format. The caller
// must be allowed to read the path itself, so a format lends it no access.
func (d *documents) with(ctx context.Context, path *string, verb string, able func(format) bool, use func(*host.Client, *host.Call, format) error) error {
	info, err := d.caller.Resolve(ctx, *path)
	if err != nil {
		return err
	}
	*path = info.Path
	extension := strings.ToLower(filepath.Ext(info.Path))
	f, claimed := d.b.formats.owners[extension]
	switch {
	case !claimed:
		return sdk.Errorf(sdk.Unsupported, "%s: no plugin has a format for %q", info.Path, extension)
	case !d.call.Config.Plugins[f.owner.Name].Enabled || !f.owner.Config.Enabled:
		return sdk.Errorf(sdk.Unsupported, "%s: %s files need the %s plugin, which is off", info.Path, extension, f.owner.Name).
			WithHint("the user can set enabled = true under [plugins.%[1]s] in config.toml (plugins.%[1]s.enabled), and restart the client", f.owner.Name)
	case !f.owner.Loaded():
		return sdk.Errorf(sdk.Unavailable, "%s: the %s plugin was not loaded: %v", info.Path, f.owner.Name, f.owner.Err)
	case !able(f):
		return sdk.Errorf(sdk.Unsupported, "%s: %s files cannot be %s by this tool", info.Path, extension, verb)
	}
	if !f.owner.Fenced(d.call.Scope) {
		d.call.NoteHow(audit.Unsandboxed)
	}
	fileService := files.New(d.call, f.owner.Config.Access, true)
	defer fileService.Close(false, false)
	call := d.b.callOf(d.call, f.owner, fileService)
	call.Services.ServeNotes(d.notes)
	return f.owner.Use(d.call.Scope, func(client *host.Client) error { return use(client, call, f) })
}
