package tools

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/edit"
	"github.com/paddock-mcp/paddock/plugins/files/internal/patch"
	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
)

type patchArgs struct {
	Patch  string `json:"patch" jsonschema:"The diff; may add, delete and rename"`
	Cwd    string `json:"cwd,omitempty" jsonschema:"Where its paths start"`
	DryRun bool   `json:"dry_run,omitempty" jsonschema:"Only check"`
}

func applyPatch(ctx context.Context, c *sdk.Call, in patchArgs) (string, error) {
	files, err := patch.Parse(in.Patch)
	if syntax, ok := errors.AsType[*patch.SyntaxError](err); ok && syntax.Unsupported {
		return "", sdk.Errorf(sdk.Unsupported, "%v", err).WithHint("the command git apply can")
	} else if err != nil {
		return "", sdk.Errorf(sdk.InvalidArgument, "%v", err).
			WithHint("each file needs --- a/NAME and +++ b/NAME, then hunks: @@, and lines that start with a space, - or +")
	}
	dir, err := openFolder(ctx, c, cmp.Or(in.Cwd, "."))
	if err != nil {
		return "", err
	}
	var paths []string
	for i := range files {
		paths = append(paths, locate(&files[i], dir.Path)...)
	}
	if !in.DryRun {
		if err := c.Lock(ctx, paths...); err != nil {
			return "", unchanged(err)
		}
	}
	p := patcher{c: c, files: map[string]*patched{}}
	for i := range files {
		if err := p.plan(ctx, files[i], files[i+1:]); err != nil {
			return "", unchanged(err)
		}
	}
	if len(p.changes) > 0 {
		if err := commit(ctx, c, in.DryRun, p.changes...); err != nil {
			return "", unchanged(err)
		}
	}
	if in.DryRun {
		return "dry run: the patch applies, and would have\n" + strings.Join(p.summary, "\n"), nil
	}
	return strings.Join(p.summary, "\n"), nil
}

// locate settles which files the names in a patch stand for, and returns them.
func locate(file *patch.File, dir string) []string {
	inDir := func(name string) string {
		if filepath.IsAbs(name) || strings.HasPrefix(name, "~/") {
			return filepath.Clean(name)
		}
		return filepath.Join(dir, name)
	}
	if file.Op == patch.Rename || file.Op == patch.Copy {
		file.Old, file.New = inDir(file.Old), inDir(file.New)
		return []string{file.Old, file.New}
	}
	name := file.Name(func(name string) bool { return exists(inDir(name)) })
	file.Old, file.New = inDir(name), inDir(name)
	return []string{file.Old}
}

// A patcher turns the files of a patch into changes. It keeps track of what they
// will do, since a patch may come back to a file.
type patcher struct {
	c       *sdk.Call
	files   map[string]*patched // by absolute path
	changes []sdk.Change
	summary []string
}

// patched is a file as the changes so far leave it.
type patched struct {
	path   string
	exists bool
	source string // where on disk it comes from, if it does
	data   []byte // nil until it is needed

	aside *patched // the file that has made way for this one, and has yet to go
	at    string   // where such a file waits
}

func (p *patcher) file(ctx context.Context, path string) (*patched, error) {
	info, err := p.c.Resolve(ctx, path)
	if err != nil {
		return nil, err
	}
	if p.files[info.Path] == nil {
		p.files[info.Path] = &patched{path: info.Path, source: info.Path, exists: exists(info.Real)}
	}
	return p.files[info.Path], nil
}

// ends finds the two files that one of a patch's is about. As in git, a rename may
// take a name that one of the later files gives up, so that renames can swap and chain.
func (p *patcher) ends(ctx context.Context, file patch.File, later []patch.File) (from, to *patched, err error) {
	if from, err = p.file(ctx, file.Old); err != nil {
		return nil, nil, err
	}
	if to, err = p.file(ctx, file.New); err != nil {
		return nil, nil, err
	}
	if from.aside != nil && vacates(file) {
		holder := from
		from, holder.aside = holder.aside, nil
	}
	takesName := file.Op == patch.Rename || file.Op == patch.Copy || file.Op == patch.Add
	if takesName && to.exists && to != from && to.aside == nil &&
		slices.ContainsFunc(later, func(f patch.File) bool { return vacates(f) && f.Old == file.New }) {
		aside := *to
		aside.at = to.path + ".paddock-" + rand.Text()[:8]
		p.changes = append(p.changes, sdk.Change{Kind: sdk.Rename, Path: to.path, To: aside.at})
		to.exists, to.aside = false, &aside
	}
	return from, to, nil
}

func vacates(file patch.File) bool { return file.Op == patch.Rename || file.Op == patch.Delete }

func (p *patcher) plan(ctx context.Context, file patch.File, later []patch.File) error {
	from, to, err := p.ends(ctx, file, later)
	if err != nil {
		return err
	}
	if !from.exists && file.MayAdd() {
		file.Op = patch.Add
	}
	switch {
	case file.Op != patch.Add && !from.exists:
		missing := sdk.Errorf(sdk.NotFound, "%s does not exist", from.path)
		e := sdk.AsError(suggest(ctx, p.c, from.path, missing))
		e.Hint = cmp.Or(e.Hint, "cwd says where the patch's paths start; a new file needs --- /dev/null")
		return e
	case file.Op != patch.Modify && file.Op != patch.Delete && to.exists:
		return sdk.Errorf(sdk.AlreadyExists, "the patch makes %s, which already exists", to.path)
	case len(file.Hunks) > 0 && isOpaque(p.c, to.path):
		return sdk.Errorf(sdk.Unsupported, "%s is a document, and cannot be patched", to.path).
			WithHint("edit_file and write_file work on documents")
	case file.Op == patch.Add, len(file.Hunks) > 0 && file.Op != patch.Delete:
		if err := refuseByName(to.path); err != nil {
			return err
		}
	}

	switch file.Op {
	case patch.Add:
		p.report("added "+to.path, file)
		return p.create(to, []byte{}, file)
	case patch.Copy:
		p.report("copied "+from.path+" to "+to.path, file)
		return p.copy(ctx, from, to, file)
	case patch.Delete:
		p.report("deleted "+from.path, file)
		return p.remove(ctx, from, file)
	case patch.Rename:
		p.report("renamed "+from.path+" to "+to.path, file)
		p.changes = append(p.changes, sdk.Change{Kind: sdk.Rename, Path: cmp.Or(from.at, from.path), To: to.path, MakeDirs: true})
		to.exists, to.source, to.data, from.exists = true, from.source, from.data, false
	default:
		p.report("changed "+to.path, file)
	}
	return p.modify(ctx, to, file)
}

func (p *patcher) create(f *patched, base []byte, file patch.File) error {
	data, err := p.applyHunks(f.path, base, file.Hunks)
	if err != nil {
		return err
	}
	change := sdk.Change{Kind: sdk.Create, Path: f.path, Data: data, MakeDirs: true}
	if file.Mode&0o100 != 0 { // git knows only whether a file is executable
		change.Perm = file.Mode
	}
	p.changes, f.exists, f.source, f.data = append(p.changes, change), true, "", data
	return nil
}

// copy takes its source as it was before the patch, as git does.
func (p *patcher) copy(ctx context.Context, from, to *patched, file patch.File) error {
	base := from.data
	if from.source != "" {
		var err error
		if base, _, err = load(ctx, p.c, from.source); err != nil {
			return err
		}
		if info, err := os.Stat(from.source); err == nil {
			file.Mode = cmp.Or(file.Mode, info.Mode().Perm())
		}
	}
	return p.create(to, base, file)
}

func (p *patcher) remove(ctx context.Context, f *patched, file patch.File) error {
	change := sdk.Change{Kind: sdk.Remove, Path: cmp.Or(f.at, f.path)}
	if info, err := os.Lstat(f.source); err == nil && info.IsDir() {
		return sdk.Errorf(sdk.InvalidArgument, "%s is a folder", f.path).WithHint("delete_path deletes folders")
	}
	if len(file.Hunks) > 0 {
		rest, err := p.patchedData(ctx, f, file)
		if err != nil {
			return err
		}
		if doc, err := text.Parse(rest, nil); err != nil || doc.Text() != "" {
			return sdk.Errorf(sdk.Conflict, "the patch deletes %s, which has lines that the patch does not show", f.path)
		}
		change.Was = f.data
	}
	p.changes, f.exists = append(p.changes, change), false
	return nil
}

func (p *patcher) modify(ctx context.Context, f *patched, file patch.File) error {
	if len(file.Hunks) == 0 && file.Mode == 0 {
		return nil
	}
	data, err := p.patchedData(ctx, f, file)
	if err != nil || bytes.Equal(data, f.data) && file.Mode == 0 {
		return err
	}
	change := sdk.Change{Kind: sdk.Overwrite, Path: f.path, Data: data, Was: f.data, Perm: newPerm(f.source, file.Mode)}
	p.changes, f.data = append(p.changes, change), data
	return nil
}

// newPerm changes only who may run a file, so that a private one stays private.
func newPerm(path string, mode fs.FileMode) fs.FileMode {
	info, err := os.Stat(path)
	if err != nil || mode == 0 {
		return mode
	}
	perm := info.Mode().Perm() &^ 0o111
	if mode&0o100 != 0 {
		perm |= perm & 0o444 >> 2
	}
	return perm
}

func (p *patcher) patchedData(ctx context.Context, f *patched, file patch.File) (data []byte, err error) {
	if f.data == nil {
		if f.data, _, err = load(ctx, p.c, f.source); err != nil {
			return nil, err
		}
	}
	return p.applyHunks(cmp.Or(f.source, f.path), f.data, file.Hunks)
}

// applyHunks adds the encoding to the line of the summary that is about the file.
func (p *patcher) applyHunks(name string, data []byte, hunks []patch.Hunk) ([]byte, error) {
	if len(hunks) == 0 {
		return data, nil
	}
	doc, err := text.Parse(data, nil)
	if err != nil {
		return nil, textError(name, text.Format{}, err)
	}
	p.summary[len(p.summary)-1] += encodingRemark(doc.Format())
	result, err := patch.Apply(doc, hunks)
	conflict, ok := errors.AsType[*patch.ConflictError](err)
	if !ok {
		return result, textError(name, doc.Format(), err)
	}
	failure := sdk.Errorf(sdk.Conflict, "in %s%s, %v", name, encodingRemark(doc.Format()), conflict)
	if conflict.Missing == "" {
		return nil, failure.WithHint("give the hunk more context, or its true line number")
	}
	if near, ok := edit.Closest(doc.Text(), conflict.Missing); ok {
		failure.Message += "\n" + near.String()
	}
	return nil, failure.WithHint("read the file again, and copy its lines exactly")
}

func (p *patcher) report(what string, file patch.File) {
	marks := map[byte]int{}
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			marks[line.Mark]++
		}
	}
	if len(marks) > 0 {
		what += fmt.Sprintf(" (+%d -%d)", marks['+'], marks['-'])
	}
	p.summary = append(p.summary, what)
}
