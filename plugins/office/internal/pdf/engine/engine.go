// Package engine reads and draws PDF pages with PDFium, which runs as WebAssembly
// and sees nothing but the bytes of the document.
package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/paddock-mcp/paddock/sdk"
)

const (
	maxInstances = 8
	memoryPages  = 768 << 20 >> 16 // of one instance
)

// Engine is PDFium. The zero value is ready, and costs nothing until it opens a
// document. It is safe for concurrent use.
type Engine struct {
	once    sync.Once
	started chan struct{}
	pool    pdfium.Pool
	err     error
}

// Start compiles PDFium, which takes seconds unless cacheDir holds the result.
// That is native code, so nobody else may be able to write there.
func (e *Engine) Start(ctx context.Context, cacheDir string) error {
	e.once.Do(func() {
		e.started = make(chan struct{})
		go func() {
			defer close(e.started)
			if cacheDir != "" {
				dir := filepath.Join(cacheDir, "pdfium")
				if e.pool, e.err = newPool(dir); e.err == nil {
					return
				}
				_ = os.RemoveAll(dir) // It may be damaged. If it stays, the next start is slow too.
			}
			e.pool, e.err = newPool("")
		}()
	})
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-e.started:
	}
	if e.err != nil {
		return sdk.Errorf(sdk.Unavailable, "the PDF engine did not start: %v", e.err)
	}
	return nil
}

// newPool makes PDFium's code uninterruptible, which more than doubles its speed.
// A page that never ends is dealt with by ending the process.
func newPool(cacheDir string) (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(memoryPages).
		WithDebugInfoEnabled(false)
	if cacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(cache)
	}
	return webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(context.Background(), min(runtime.GOMAXPROCS(0), 4)),
		MaxTotal:      maxInstances,
		MaxIdle:       maxInstances,
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(), // The default mounts all of /.
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
}

// Document is an open PDF, in an instance of PDFium that no other document ever
// uses. It is not safe for concurrent use.
type Document struct {
	// Pages is the number of pages.
	Pages int

	pool   pdfium.Pool
	data   []byte
	pdf    pdfium.Pdfium
	handle references.FPDF_DOCUMENT
	// page stays open until the next is, or PDFium would parse their fonts again.
	page references.FPDF_PAGE
	// isWhole is set if the file has its end, so that a bad page is no sign of truncation.
	isWhole bool
	// handles counts those of shapes, which the library frees only with the instance.
	handles int
}

// Open starts the engine if need be, and opens a document.
func (e *Engine) Open(ctx context.Context, cacheDir string, data []byte) (*Document, error) {
	if err := e.Start(ctx, cacheDir); err != nil {
		return nil, err
	}
	return open(ctx, e.pool, data)
}

func open(ctx context.Context, pool pdfium.Pool, data []byte) (*Document, error) {
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	d := &Document{pool: pool, data: data, pdf: instance, isWhole: bytes.Contains(data[max(len(data)-1024, 0):], []byte("%%EOF"))}
	if err := d.open(data); err != nil {
		d.Close()
		if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
			return nil, ErrPassword
		}
		return nil, errDamaged
	}
	return d, nil
}

var errDamaged = sdk.Errorf(sdk.Unsupported, "the PDF is damaged or truncated, and cannot be opened").
	WithHint("if it was downloaded or synced, get it again")

// ErrPassword is the failure to open an encrypted document.
var ErrPassword = sdk.Errorf(sdk.Unsupported, "the PDF is protected by a password").
	WithHint("ask the user to save a copy without the password")

func (d *Document) open(data []byte) error {
	opened, err := d.pdf.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return err
	}
	d.handle = opened.Document
	count, err := d.pdf.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: d.handle})
	if err == nil {
		d.Pages = count.PageCount
	}
	return err
}

// renew moves to a new instance before the handles of a long document fill the memory.
func (d *Document) renew(ctx context.Context) error {
	const maxHandles = 200_000
	if d.handles < maxHandles {
		return nil
	}
	d.Close()
	fresh, err := open(ctx, d.pool, d.data)
	if err == nil {
		*d = *fresh
	}
	return err
}

// Copy writes the document afresh, which leaves out the faults that PDFium overlooks
// in reading it. A file that is cut off must still have all its pages.
func (d *Document) Copy() ([]byte, error) {
	for number := 1; !d.isWhole && number <= d.Pages; number++ {
		if _, err := d.load(number); err != nil {
			return nil, errDamaged
		}
	}
	saved, err := d.pdf.FPDF_SaveWithVersion(&requests.FPDF_SaveWithVersion{Document: d.handle, Flags: requests.SaveFlagNoIncremental, FileVersion: 17})
	if err != nil || saved.FileBytes == nil {
		return nil, errDamaged
	}
	return *saved.FileBytes, nil
}

// Close frees the instance.
func (d *Document) Close() {
	_ = d.pdf.Close() // The instance is thrown away even if that fails.
}

// load opens a page, which counts from 1.
func (d *Document) load(number int) (requests.Page, error) {
	loaded, err := d.pdf.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: d.handle, Index: number - 1})
	if err != nil {
		return requests.Page{}, err
	}
	if d.page != "" {
		_, err = d.pdf.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: d.page})
	}
	d.page = loaded.Page
	return requests.Page{ByReference: &loaded.Page}, err
}

func pageError(number int, err error) error {
	reason, _, _ := strings.Cut(err.Error(), "\n") // A trap comes with a stack trace.
	return sdk.Errorf(sdk.Unsupported, "page %d of the PDF is damaged or needs too much memory: %s", number, reason).
		WithHint("choose the other pages with pages")
}
