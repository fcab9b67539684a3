// Package pdf reads, draws, writes and edits PDF files.
package pdf

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pagerange"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/engine"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/typeset"
	"github.com/paddock-mcp/paddock/sdk"
)

// pdfium is shared by the whole process, since it takes seconds to compile.
var pdfium engine.Engine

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
			t, err := cache.Get(converted, data, r.Pages, func() (text, error) { return s.text(ctx, r.Pages) })
			excerpt := r.Excerpt(t.lines)
			excerpt.Unread = t.unread
			return excerpt, err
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

// A long document is shared among several instances of the engine, as long as
// their copies of it stay small.
const (
	pagesPerReader = 16
	maxReaders     = 4
	maxCopiedBytes = 64 << 20
)

// text is what some pages say.
type text struct {
	lines  []string
	unread string // as in [sdk.Excerpt]
}

// Size implements [cache.Value].
func (t text) Size() int { return cache.SizeOfLines(t.lines) }

func (s source) text(ctx context.Context, spec string) (text, error) {
	doc, pages, err := s.open(ctx, spec)
	if err != nil {
		return text{}, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	texts, unread := make([]string, len(pages)), make([]bool, len(pages))
	var next atomic.Int64
	read := func(doc *engine.Document) (err error) {
		defer guard.Recover(&err)
		defer doc.Close()
		for i := int(next.Add(1)) - 1; i < len(pages) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			lines, isUnread, err := doc.Text(ctx, pages[i])
			if err != nil {
				return err
			}
			unread[i] = isUnread
			texts[i] = fmt.Sprintf("## Page %d\n\n%s\n", pages[i], strings.Join(lines, "\n"))
		}
		return nil
	}

	var others sync.WaitGroup
	for range min(len(pages)/pagesPerReader, maxReaders, runtime.GOMAXPROCS(0), maxCopiedBytes/len(s.data)) - 1 {
		others.Go(func() {
			if doc, err := pdfium.Open(ctx, s.cacheDir, s.data); err == nil {
				if err := read(doc); err != nil {
					fail(err)
				}
			}
		})
	}
	if err := read(doc); err != nil {
		fail(err)
	}
	others.Wait()
	if err := context.Cause(ctx); err != nil {
		return text{}, err
	}
	return text{sdk.WrapLines(strings.Join(texts, "\n")), describeUnread(pages, unread)}, nil
}

// describeUnread names the first few of the pages that are unread.
func describeUnread(pages []int, unread []bool) string {
	const shown = 8
	var numbers []string
	for i, page := range pages {
		if unread[i] {
			numbers = append(numbers, strconv.Itoa(page))
		}
	}
	switch n := len(numbers); {
	case n == 0:
		return ""
	case n == len(pages):
		return "it may be a scan, whose text cannot be read"
	case n == 1:
		return "page " + numbers[0] + " may be a scan, whose text cannot be read"
	case n > shown:
		numbers = append(numbers[:shown], fmt.Sprintf("and %d more", n-shown))
	}
	return "pages " + strings.Join(numbers, ", ") + " may be scans, whose text cannot be read"
}
