package pdf

import (
	"context"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/engine"
	"github.com/paddock-mcp/paddock/sdk"
)

// A long document is shared among several instances of the engine, as long as
// their copies of it stay small.
const (
	pagesPerReader = 6
	maxReaders     = 4
	maxCopiedBytes = 64 << 20
)

// A text is what a run of the chosen pages says.
type text struct {
	lines  []string
	unread []int // the numbers of those that may be scans
	chosen int   // how many pages are chosen in all
}

// Size implements [cache.Value].
func (t text) Size() int { return cache.SizeOfLines(t.lines) }

// Pages are converted in runs, each of which ends several times as far in as the last.
const (
	firstRun, growth = 12, 4
	// alwaysCounted is how many pages are so soon converted that a read gives their total of lines.
	alwaysCounted = firstRun * growth
)

// read converts as many pages as the request needs.
func (s source) read(ctx context.Context, converted *cache.Cache, r sdk.ReadRequest) (sdk.Excerpt, error) {
	var all text
	for from, to := 0, firstRun; from == 0 || from < all.chosen; from, to = to, to*growth {
		if r.Uncounted && r.Offset >= 0 && r.Limit > 0 && all.chosen > alwaysCounted && len(all.lines)-r.Limit >= max(r.Offset-1, 0) {
			excerpt := r.Excerpt(all.lines)
			excerpt.Total = -1
			return excerpt, nil
		}
		run, err := cache.Get(converted, s.data, fmt.Sprint(from, " ", r.Pages), func() (text, error) { return s.text(ctx, r.Pages, from, to) })
		if err != nil {
			return sdk.Excerpt{}, err
		}
		if from > 0 {
			all.lines = append(all.lines, "")
		}
		all = text{append(all.lines, run.lines...), append(all.unread, run.unread...), run.chosen}
	}
	excerpt := r.Excerpt(all.lines)
	excerpt.Unread = describeUnread(all.unread, all.chosen)
	return excerpt, nil
}

// text converts the chosen pages from one index up to another.
func (s source) text(ctx context.Context, spec string, from, to int) (text, error) {
	doc, chosen, err := s.open(ctx, spec)
	if err != nil {
		return text{}, err
	}
	pages := chosen[from:min(to, len(chosen))]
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
	t := text{lines: sdk.WrapLines(strings.Join(texts, "\n")), chosen: len(chosen)}
	for i, page := range pages {
		if unread[i] {
			t.unread = append(t.unread, page)
		}
	}
	return t, nil
}

// describeUnread names the first few of the pages that are unread.
func describeUnread(unread []int, chosen int) string {
	const shown = 8
	var numbers []string
	for _, page := range unread {
		numbers = append(numbers, strconv.Itoa(page))
	}
	switch n := len(numbers); {
	case n == 0:
		return ""
	case n == chosen:
		return "it may be a scan, whose text cannot be read"
	case n == 1:
		return "page " + numbers[0] + " may be a scan, whose text cannot be read"
	case n > shown:
		numbers = append(numbers[:shown], fmt.Sprintf("and %d more", n-shown))
	}
	return "pages " + strings.Join(numbers, ", ") + " may be scans, whose text cannot be read"
}
