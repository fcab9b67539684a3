package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

type writeArgs struct {
	Path     string `json:"path" jsonschema:"File"`
	Content  string `json:"content" jsonschema:"Text"`
	Mode     string `json:"mode" default:"create" enum:"create,overwrite,append" jsonschema:"create never replaces"`
	MakeDirs bool   `json:"make_dirs,omitempty" jsonschema:"Make missing parents"`
	Template string `json:"template,omitempty" jsonschema:"Word or PowerPoint file whose look to take"`
}

func writeFile(ctx context.Context, c *sdk.Call, in writeArgs) (string, error) {
	w, err := prepareWrite(ctx, c, sdk.ChangeKind(in.Mode), fileContent{in.Path, in.Content}, in.Template)
	if err != nil {
		return "", err
	}
	w.MakeDirs = in.MakeDirs
	if err := c.Apply(ctx, w.Change); err != nil {
		return "", explainWrite(err, w)
	}
	return w.summary(), nil
}

type fileContent struct {
	Path    string `json:"path" jsonschema:"File"`
	Content string `json:"content" jsonschema:"Text"`
}

type writeFilesArgs struct {
	Files []fileContent `json:"files" min:"1" jsonschema:"What to write"`
	Mode  string        `json:"mode" default:"create" enum:"create,overwrite" jsonschema:"create never replaces"`
}

func writeFiles(ctx context.Context, c *sdk.Call, in writeFilesArgs) (string, error) {
	var (
		writes  []write
		changes []sdk.Change
		lines   []string
		seen    = map[string]bool{}
	)
	for _, file := range in.Files {
		w, err := prepareWrite(ctx, c, sdk.ChangeKind(in.Mode), file, "")
		if err != nil {
			return "", unchanged(err)
		}
		if seen[w.real] {
			return "", sdk.Errorf(sdk.InvalidArgument, "files names %s twice", w.Path)
		}
		seen[w.real], w.MakeDirs = true, true
		writes, changes, lines = append(writes, w), append(changes, w.Change), append(lines, w.summary())
	}
	if err := c.Apply(ctx, changes...); err != nil {
		return "", unchanged(explainWrite(err, writes...))
	}
	return strings.Join(lines, "\n"), nil
}

// unchanged adds to the failure of a call with many parts that none was done.
func unchanged(err error) error {
	e := sdk.AsError(err)
	if e.Code != sdk.ActionUnverified {
		first, rest, multiline := strings.Cut(e.Message, "\n")
		if e.Message = first + "; nothing was changed"; multiline {
			e.Message += "\n" + rest
		}
	}
	return e
}

// A write is a change with what was at its path before.
type write struct {
	sdk.Change
	real    string
	existed bool
	format  text.Format // of the text that was there, as far as it matters
}

func prepareWrite(ctx context.Context, c *sdk.Call, kind sdk.ChangeKind, file fileContent, template string) (write, error) {
	info, err := c.Resolve(ctx, file.Path)
	if err != nil {
		return write{}, err
	}
	w := write{Change: sdk.Change{Kind: kind, Path: info.Path}, real: info.Real}
	stat, err := os.Stat(info.Real)
	w.existed = err == nil
	switch {
	case w.existed && stat.IsDir() && kind == sdk.Create:
		return w, sdk.Errorf(sdk.AlreadyExists, "%s already exists, and is a folder", info.Path)
	case w.existed && stat.IsDir(), strings.HasSuffix(file.Path, "/"):
		return w, sdk.Errorf(sdk.InvalidArgument, "%s names a folder, not a file", info.Path)
	case isOpaque(c, w.Path) && kind == sdk.Append:
		return w, sdk.Errorf(sdk.Unsupported, "%s is a document, and cannot be appended to", w.Path).
			WithHint("edit it, or write all of it again with mode=overwrite")
	case c.HasFormat(w.Path) && kind != sdk.Append:
		w.Data, err = c.ComposeDocument(ctx, sdk.WriteRequest{Path: w.Path, Content: file.Content, Template: template})
	case template != "":
		err = cmp.Or(refuseByName(w.Path), notADocument("template", w.Path))
	default:
		err = w.setText(ctx, c, file.Content)
	}
	if err != nil && !info.Writable { // getting the content right would be no use
		err = cmp.Or(c.Check(ctx, w.Change), err)
	}
	return w, err
}

// setText makes content the data of a write to a text file. What is appended
// takes the file's encoding, and anything else is UTF-8.
func (w *write) setText(ctx context.Context, c *sdk.Call, content string) error {
	if err := cmp.Or(refuseByName(w.Path), refuseByName(w.real)); err != nil {
		return err
	}
	if w.Data = []byte(content); !w.existed || w.Kind == sdk.Create {
		return nil
	}
	f, err := c.Open(ctx, w.Path)
	if err != nil {
		if w.Kind == sdk.Overwrite {
			return nil // a file need not be readable to be replaced
		}
		return err
	}
	defer f.Close()
	start, err := head(f)
	if err != nil {
		return err
	}
	w.format, err = text.Detect(start, nil)
	switch {
	case w.Kind == sdk.Overwrite && err != nil:
		return refuseByContent(w.Path, start)
	case w.Kind == sdk.Overwrite:
		return w.format.Settle(f, 0)
	case err != nil:
		return sdk.Errorf(sdk.Unsupported, "%s is a binary file, and text cannot be appended to it", w.Path).
			WithHint("if it is UTF-16 without a BOM, edit_file takes encoding")
	case !charset.IsASCII(w.Data):
		info, err := f.Stat()
		if err != nil {
			return err
		}
		if err := w.format.Settle(f, max(info.Size()-text.CountLimit, 0)); err != nil {
			return err
		}
	}
	w.Data, err = w.format.Encode(content)
	return textError(w.Path, w.format, err)
}

func (w write) summary() string {
	size := count(len(w.Data), "byte")
	switch {
	case !w.existed:
		return fmt.Sprintf("created %s (%s)", w.Path, size)
	case w.Kind == sdk.Append:
		return fmt.Sprintf("appended %s to %s%s", size, w.Path, encodingRemark(w.format))
	case w.format.Encoding != charset.UTF8:
		return fmt.Sprintf("replaced %s (%s); it is now in UTF-8, which it was not before", w.Path, size)
	}
	return fmt.Sprintf("replaced %s (%s)", w.Path, size)
}

// explainWrite rewords the common failures in terms of the tools' arguments.
func explainWrite(err error, writes ...write) error {
	for _, w := range writes {
		switch dir := filepath.Dir(w.Path); {
		case errors.Is(err, sdk.AlreadyExists) && w.Kind == sdk.Create && exists(w.real):
			return sdk.Errorf(sdk.AlreadyExists, "%s already exists", w.Path).
				WithHint("edit_file changes part of it; mode=overwrite replaces it")
		case errors.Is(err, sdk.NotFound) && !w.MakeDirs && !exists(dir):
			return sdk.Errorf(sdk.NotFound, "cannot write %s: there is no folder %s", w.Path, firstMissing(dir)).
				WithHint("check the path, or send make_dirs=true")
		}
	}
	return err
}
