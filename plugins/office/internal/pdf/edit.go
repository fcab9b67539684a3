package pdf

import (
	"context"
	"fmt"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pagerange"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/amend"
	"github.com/paddock-mcp/paddock/sdk"
)

type editArgs struct {
	Path   string      `json:"path" jsonschema:"The PDF"`
	Output string      `json:"output,omitempty" jsonschema:"A new file; default: in place"`
	Pages  string      `json:"pages,omitempty" jsonschema:"Keep these, in order: 3-5,1"`
	Append []string    `json:"append,omitempty" jsonschema:"PDFs to add at the end"`
	Rotate int         `json:"rotate,omitempty" jsonschema:"Degrees clockwise, for kept pages"`
	Fields []fieldArgs `json:"fields,omitempty" jsonschema:"Form fields to fill"`
}

type fieldArgs struct {
	Name  string `json:"name" jsonschema:"As read_file shows it"`
	Value string `json:"value" jsonschema:"Text, a choice, or true/false"`
}

// EditTool is edit_pdf.
func EditTool(g guard.Guard) sdk.Tool {
	return sdk.NewTool("edit_pdf", "Keep, reorder, rotate or append a PDF's pages, or fill its form.", sdk.Destructive,
		func(ctx context.Context, c *sdk.Call, args editArgs) (string, error) {
			if err := args.check(); err != nil {
				return "", err
			}
			change, err := destination(ctx, c, args)
			if err != nil {
				return "", err
			}
			if err := c.Lock(ctx, change.Path); err != nil {
				return "", err
			}
			files, err := readAll(ctx, c, append([]string{args.Path}, args.Append...))
			if err != nil {
				return "", err
			}
			e, err := guard.Run(ctx, g, func(ctx context.Context) (edited, error) { return edit(ctx, c.CacheDir(), files, args) })
			if err != nil {
				return "", err
			}
			if change.Data = e.data; change.Kind == sdk.Overwrite {
				change.Was = files[0]
			}
			return change.Path + ": " + e.report, c.Apply(ctx, change)
		}, sdk.Title("Edit PDF"))
}

func (args editArgs) check() error {
	switch {
	case args.Rotate%90 != 0:
		return sdk.Errorf(sdk.InvalidArgument, "rotate: %d is not a multiple of 90", args.Rotate)
	case args.Pages == "" && len(args.Append) == 0 && args.Rotate == 0 && len(args.Fields) == 0:
		return sdk.Errorf(sdk.InvalidArgument, "there is nothing to do: give pages, append, rotate or fields")
	}
	return nil
}

// destination is the change that saves the result, still without its data.
func destination(ctx context.Context, c *sdk.Call, args editArgs) (sdk.Change, error) {
	in, err := c.Resolve(ctx, args.Path)
	if err != nil || args.Output == "" {
		return sdk.Change{Kind: sdk.Overwrite, Path: in.Path}, err
	}
	out, err := c.Resolve(ctx, args.Output)
	return sdk.Change{Kind: sdk.Create, Path: out.Path}, err
}

func readAll(ctx context.Context, c *sdk.Call, paths []string) ([][]byte, error) {
	var files [][]byte
	total := 0
	for _, path := range paths {
		data, err := readFile(ctx, c, path)
		if err != nil {
			return nil, err
		}
		if total += len(data); total > opc.MaxFileSize {
			return nil, sdk.Errorf(sdk.TooLarge, "the PDFs together pass the limit of %d MB", opc.MaxFileSize>>20)
		}
		files = append(files, data)
	}
	return files, nil
}

type edited struct {
	data   []byte
	report string
}

// edit makes the changes to the first file. The others are those to append.
func edit(ctx context.Context, cacheDir string, files [][]byte, args editArgs) (edited, error) {
	repair := func(data []byte) ([]byte, error) {
		doc, err := pdfium.Open(ctx, cacheDir, data)
		if err != nil {
			return nil, err
		}
		defer doc.Close()
		return doc.Copy()
	}
	doc, err := amend.Open(ctx, files[0], repair)
	if err != nil {
		return edited{}, err
	}
	var done []string
	for _, f := range args.Fields {
		if err := doc.Fill(f.Name, f.Value); err != nil {
			return edited{}, err
		}
		done = append(done, fmt.Sprintf("filled %q", f.Name))
	}
	if args.Pages != "" || args.Rotate != 0 {
		pages, err := pagerange.Parse(args.Pages, doc.Pages(), "page")
		if err != nil {
			return edited{}, err
		}
		done = append(done, fmt.Sprintf("kept %d of %d pages", len(pages), doc.Pages()))
		if args.Rotate != 0 {
			done = append(done, fmt.Sprintf("turned them by %d degrees", args.Rotate))
		}
		if err := doc.Arrange(ctx, pages, args.Rotate); err != nil {
			return edited{}, err
		}
	}
	for i, path := range args.Append {
		other, err := amend.Open(ctx, files[i+1], repair)
		if err == nil {
			err = doc.Append(ctx, other)
		}
		if err != nil {
			return edited{}, fmt.Errorf("append: %s: %w", path, err)
		}
		done = append(done, "appended "+path)
	}
	data, err := doc.Bytes(ctx)
	summary := fmt.Sprintf("%s (pages now: %d)", strings.Join(done, ", "), doc.Pages())
	return edited{data, strings.Join(append([]string{summary}, doc.Notes...), "\n")}, err
}
