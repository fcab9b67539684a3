// Package pdf reads, draws, writes and edits PDF files.
package pdf

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pagerange"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/engine"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/typeset"
	"github.com/paddock-mcp/paddock/sdk"
)

// pdfium is shared by the whole process, since it takes seconds to compile.
var pdfium engine.Engine

// WarmUp compiles the engine into the plugin's cache, which the first read would otherwise wait for.
func WarmUp(ctx context.Context, c *sdk.Call) error { return pdfium.Start(ctx, c.CacheDir()) }

// Format is the format of .pdf files.
func Format(converted *cache.Cache) sdk.Format {
	return sdk.Format{
		Name:       "PDF",
		Extensions: []string{".pdf"},
		Read: func(ctx context.Context, c *sdk.Call, r sdk.ReadRequest) (sdk.Excerpt, error) {
			if r.Sheet != "" || r.Range != "" {
				return sdk.Excerpt{}, sdk.Errorf(sdk.InvalidArgument, "sheet and range do not apply to a PDF").WithHint("choose a part with pages")
			}
			data, err := readFile(ctx, c, r.Path)
			if err != nil {
				return sdk.Excerpt{}, err
			}
			s := source{data, c.CacheDir()}
			if r.AsImage {
				return s.draw(ctx, r.Pages)
			}
			ctx, cancel := context.WithTimeoutCause(ctx, max(c.Limits().Wait, minWait), errSlow)
			defer cancel()
			return s.read(ctx, converted, r)
		},
		Write: func(ctx context.Context, c *sdk.Call, r sdk.WriteRequest) ([]byte, error) {
			return typeset.PDF(ctx, markdown.ParseDocument(r.Content), func(ref string) (markdown.Image, error) {
				return markdown.LoadImage(ctx, c, r.Path, ref)
			})
		},
		Edit: func(context.Context, *sdk.Call, sdk.EditRequest) (sdk.Edited, error) {
			return sdk.Edited{}, sdk.Errorf(sdk.Unsupported, "the text of a PDF cannot be edited").
				WithHint("use edit_pdf for pages and form fields, or write_file for a new PDF")
		},
	}
}

// minWait leaves time to compile the engine, however short the user's waits are.
const minWait = 30 * time.Second

var errSlow = sdk.Errorf(sdk.Timeout, "the PDF is too long to read in one call").WithHint(`choose a part with pages, such as "1-50"`)

// readFile gives the bytes of a file that at least starts like a PDF.
func readFile(ctx context.Context, c *sdk.Call, path string) ([]byte, error) {
	data, err := opc.ReadFile(ctx, c, path)
	if err != nil || bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")) {
		return data, err
	}
	what := "it does not start like one"
	switch start := bytes.TrimSpace(data[:min(len(data), 64)]); {
	case len(data) == 0:
		what = "it is empty"
	case bytes.HasPrefix(start, []byte("PK")):
		what = "it is a zip archive, perhaps an Office document"
	case bytes.HasPrefix(start, []byte("<")):
		what = "it is HTML or XML, perhaps the error page of a download"
	}
	return nil, sdk.Errorf(sdk.Unsupported, "%s is not a PDF: %s", path, what)
}

type source struct {
	data     []byte
	cacheDir string
}

func (s source) open(ctx context.Context, spec string) (*engine.Document, []int, error) {
	doc, err := pdfium.Open(ctx, s.cacheDir, s.data)
	if err != nil {
		return nil, nil, err
	}
	pages, err := pagerange.Parse(spec, doc.Pages, "page")
	if err != nil {
		doc.Close()
	}
	return doc, pages, err
}

func (s source) draw(ctx context.Context, spec string) (sdk.Excerpt, error) {
	doc, pages, err := s.open(ctx, spec)
	if err != nil {
		return sdk.Excerpt{}, err
	}
	defer doc.Close()
	if len(pages) != 1 {
		return sdk.Excerpt{}, sdk.Errorf(sdk.InvalidArgument, "as_image draws one page, and the PDF has %d", doc.Pages).
			WithHint(`name one in pages, such as "1"`)
	}
	image, err := doc.Draw(pages[0])
	caption := fmt.Sprintf("## Page %d of %d", pages[0], doc.Pages)
	return sdk.Excerpt{Lines: []string{caption}, First: 1, Total: 1, Image: &image}, err
}
