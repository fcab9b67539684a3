// Package document gets the whole text of documents for a search, from whichever
// plugin has their format, and keeps it for the next.
package document

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/sdk"
)

const (
	pageLines = 50_000   // asked for at once
	maxText   = 64 << 20 // bytes of one document, after which no more is asked for
	// maxReading bounds the conversions at once, which share one plugin's memory.
	maxReading = 4
)

// Cache holds the text of documents, up to a total size. It is safe for concurrent use.
//
// Text is found by the content of a file that the caller has just opened. So it is
// never that of a file which has changed, or which may no longer be read.
type Cache struct {
	limit   int
	seed    maphash.Seed
	reading chan struct{}

	mu      sync.Mutex
	size    int
	entries map[string]entry // by path, on which a format's text may depend too
}

type entry struct {
	content uint64 // the hash of the file
	lines   []byte
	unread  string
}

func (e entry) size() int {
	const overhead = 512
	return cap(e.lines) + overhead
}

// NewCache returns a cache of at most limit bytes.
func NewCache(limit int) *Cache {
	return &Cache{limit: limit, seed: maphash.MakeSeed(), reading: make(chan struct{}, maxReading), entries: map[string]entry{}}
}

// A Reader reads documents during one call.
type Reader struct {
	cache *Cache
	call  *sdk.Call
}

// Reader returns the reader for a call.
func (c *Cache) Reader(call *sdk.Call) Reader { return Reader{c, call} }

// Is reports whether a path is that of a document. Office's lock files and macOS's
// attribute files only have the extension of one.
func (r Reader) Is(path string) bool {
	name := filepath.Base(path)
	return r.call.HasFormat(name) && !strings.HasPrefix(name, "~$") && !strings.HasPrefix(name, "._")
}

// Text gives the lines that read_file would show of the document that is open as f,
// each with its newline, and says what they lack. The caller must not change them.
func (r Reader) Text(ctx context.Context, path string, f *os.File) (lines []byte, unread string, err error) {
	content, hashed := r.cache.hash(f)
	if e, ok := r.cache.find(path); ok && hashed && e.content == content {
		return e.lines, e.unread, nil
	}
	select {
	case r.cache.reading <- struct{}{}:
		defer func() { <-r.cache.reading }()
	case <-ctx.Done():
		return nil, "", ctx.Err()
	}
	if lines, unread, err = r.read(ctx, path); err != nil {
		return nil, "", err
	}
	if bytes.Contains(lines, []byte("PRIVATE KEY")) { // The core learns to mask a key as the text passes, and may forget.
		return lines, unread, nil
	}
	if again, ok := r.cache.hash(f); ok && hashed && again == content { // It may have been saved meanwhile.
		r.cache.add(path, entry{content, lines, unread})
	}
	return lines, unread, nil
}

func (r Reader) read(ctx context.Context, path string) (lines []byte, unread string, err error) {
	for next := 1; ; {
		page, err := r.call.ReadDocument(ctx, sdk.ReadRequest{Path: path, Offset: next, Limit: pageLines})
		if err != nil {
			return nil, "", err
		}
		if len(page.Lines) == 0 || max(page.First, 1) != next {
			return lines, page.Unread, nil
		}
		lines = appendLines(lines, page.Lines)
		if next += len(page.Lines); next > page.Total {
			return lines, page.Unread, nil
		} else if len(lines) > maxText {
			return lines, fmt.Sprintf("only its first %d lines were searched, of %d", next-1, page.Total), nil
		}
	}
}

func appendLines(text []byte, lines []string) []byte {
	size := len(text)
	for _, line := range lines {
		size += len(line) + 1
	}
	text = append(make([]byte, 0, size), text...)
	for _, line := range lines {
		text = append(append(text, strings.ReplaceAll(line, "\n", " ")...), '\n')
	}
	return text
}

// hash fails for a file that is too large for that to be worth the time.
func (c *Cache) hash(f *os.File) (sum uint64, ok bool) {
	info, err := f.Stat()
	if err != nil || info.Size() > sdk.MaxReadFile {
		return 0, false
	}
	var h maphash.Hash
	h.SetSeed(c.seed)
	_, err = io.Copy(&h, io.NewSectionReader(f, 0, sdk.MaxReadFile))
	return h.Sum64(), err == nil
}

func (c *Cache) find(path string) (entry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries[path]
	return e, ok
}

// add makes room by dropping entries at random. A search goes in the same order each
// time, so dropping the oldest would always drop the one that is wanted next.
func (c *Cache) add(path string, e entry) {
	if e.size() > c.limit {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(path)
	for other := range c.entries {
		if c.size+e.size() <= c.limit {
			break
		}
		c.drop(other)
	}
	c.entries[path], c.size = e, c.size+e.size()
}

func (c *Cache) drop(path string) {
	if e, ok := c.entries[path]; ok {
		delete(c.entries, path)
		c.size -= e.size()
	}
}
