package grep

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"runtime"
	"sync"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/plugins/files/internal/walk"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

const (
	batchSize  = 16 // files handed to a worker at once
	maxPending = 32 // batches searched ahead of the one that is due
	maxWorkers = 8
)

// A Search is a pattern with the bounds of its result.
type Search struct {
	Pattern  *Pattern
	Open     func(path string) (*os.File, error)
	Context  int // lines to show on each side of a match
	Limit    int // matching lines, in all
	MaxChars int // of all lines with their paths and numbers
	// FilesOnly keeps only the first match in each file, without its text or context.
	FilesOnly bool
	// Documents, if set, gives the text of the files that are not searched as they are stored.
	Documents Documents

	// Encoding, if set, is that of the files without a byte order mark or, with
	// KeepUTF8, of those among them that are not UTF-8.
	Encoding *charset.Encoding
	KeepUTF8 bool
}

// Documents reads the files that are in a format other than text.
type Documents interface {
	// Is tells a document by its name.
	Is(path string) bool
	// Text gives the lines of the open document, and says what they lack, if anything.
	Text(ctx context.Context, path string, f *os.File) (lines []byte, unread string, err error)
}

// A Result is what a search found, in the order of its files.
type Result struct {
	Lines   []Line
	Matches int
	More    bool     // a bound left lines out
	Files   int      // those that were searched in full
	Binary  []string // the files passed over as not text
	Unread  []Unread
	Guessed []Guess
	Skipped walk.Skipped
}

// An Unread is a document that could not be searched, or not all of it.
type Unread struct {
	Path string
	Err  error  // why it could not be read
	Part string // or else what its text lacks
}

// A Guess is a file that was searched in an encoding that may not be its own.
type Guess struct {
	Path     string
	Encoding charset.Encoding
}

type batch struct {
	paths []string
	done  chan Result
}

// Run searches the files in parallel and stops as soon as a bound is reached.
// If ctx ends first, it returns what it has.
func (s *Search) Run(ctx context.Context, paths iter.Seq[string]) Result {
	ctx, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer cancel()

	work, due := make(chan batch, maxPending), make(chan batch, maxPending)
	wg.Go(func() { s.deal(ctx, paths, work, due) })
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		wg.Go(func() {
			buf := make([]byte, blockSize)
			for b := range work {
				b.done <- s.searchAll(ctx, b.paths, buf)
			}
		})
	}

	var all Result
	chars := 0
	for b := range due {
		found := <-b.done
		all.Files += found.Files
		all.Binary = append(all.Binary, found.Binary...)
		all.Unread = append(all.Unread, found.Unread...)
		all.Guessed = append(all.Guessed, found.Guessed...)
		all.Skipped.Add(found.Skipped)
		for _, line := range found.Lines {
			if chars += line.size(); chars > s.MaxChars || line.Matches && all.Matches == s.Limit {
				all.Lines, all.More = s.trim(all.Lines), true
				return all
			}
			if all.Lines = append(all.Lines, line); line.Matches {
				all.Matches++
			}
		}
	}
	return all
}

// deal sends each batch to the workers and, to keep the order, to the collector. A
// document ends its batch, since it takes as long as many other files.
func (s *Search) deal(ctx context.Context, paths iter.Seq[string], work, due chan<- batch) {
	defer close(work)
	defer close(due)
	var held []string
	flush := func() bool {
		b := batch{paths: held, done: make(chan Result, 1)}
		held = make([]string, 0, batchSize)
		select {
		case due <- b:
			work <- b
			return true
		case <-ctx.Done():
			return false
		}
	}
	for path := range paths {
		if held = append(held, path); (len(held) == batchSize || s.isDocument(path)) && !flush() {
			return
		}
	}
	flush()
}

func (s *Search) isDocument(path string) bool { return s.Documents != nil && s.Documents.Is(path) }

func (s *Search) searchAll(ctx context.Context, paths []string, buf []byte) Result {
	var result Result
	scanner := scanner{Search: s, buf: buf}
	for _, path := range paths {
		if scanner.full() || ctx.Err() != nil {
			break
		}
		f, err := s.Open(path)
		if err != nil {
			if ctx.Err() == nil {
				result.Skipped.Fail(err)
			}
			continue
		}
		if s.isDocument(path) {
			scanner.searchDocument(ctx, path, f, &result)
		} else {
			scanner.searchText(ctx, path, f, &result)
		}
		f.Close()
	}
	result.Lines = scanner.lines
	return result
}

func (s *scanner) searchDocument(ctx context.Context, path string, f *os.File, result *Result) {
	lines, unread, err := s.Documents.Text(ctx, path, f)
	s.begin(path, cmp.Or(s.Pattern.prose(), s.Pattern))
	if s.search(lines, true); err != nil || unread != "" {
		result.Unread = append(result.Unread, Unread{path, err, unread})
	} else {
		result.Files++
	}
}

func (s *scanner) searchText(ctx context.Context, path string, f *os.File, result *Result) {
	switch err := s.scan(ctx, path, f); {
	case err == nil:
		if result.Files++; s.format.Certainty != charset.Known {
			result.Guessed = append(result.Guessed, Guess{path, s.format.Encoding})
		}
	case errors.Is(err, text.ErrBinary):
		result.Binary = append(result.Binary, path)
	case ctx.Err() == nil:
		result.Skipped.Fail(err)
	}
}

// trim drops the context that led up to a match which did not fit.
func (s *Search) trim(lines []Line) []Line {
	last := len(lines) - 1
	for last >= 0 && !lines[last].Matches {
		last--
	}
	end := last + 1
	for last >= 0 && end < len(lines) && lines[end].Path == lines[last].Path &&
		lines[end].Number <= lines[last].Number+s.Context {
		end++
	}
	return lines[:end]
}
