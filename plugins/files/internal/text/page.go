package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/sdk/charset"
)

const (
	// MaxLine is the number of characters at which a line is cut.
	MaxLine = 2000
	// CountLimit is the size of the largest file whose lines are all counted
	// to read only some of them.
	CountLimit = 128 << 20

	blockSize = 64 << 10
)

// A Page is a run of a file's lines, without their endings.
type Page struct {
	Format Format
	Lines  []string
	// First is the number of Lines[0]. It is 0, for unknown, in the tail of a
	// file over CountLimit.
	First int
	// Total is the number of lines in the file, or -1 if they were not counted.
	Total int
}

// ReadPage returns up to limit lines from line offset, which counts from 1, or
// back from the end if it is negative. Its memory does not grow with the file.
// The encoding is detected if named is nil.
func ReadPage(ctx context.Context, r io.ReaderAt, size int64, named *charset.Encoding, offset, limit int) (Page, error) {
	s := &scanner{ctx: ctx, r: r, size: size, buf: make([]byte, min(size, blockSize))}
	format, err := Detect(s.block(0), named)
	if err = errors.Join(s.err, err); err != nil {
		return Page{}, err
	}
	s.format = format
	start := int64(format.BOM)

	page := Page{Total: -1}
	var at int64
	if offset < 0 {
		at = s.back(-max(offset, -math.MaxInt))
		if size <= CountLimit || at == start {
			_, before := s.skip(start, at, math.MaxInt)
			page.First = before + 1
		}
	} else {
		at, page.First = s.skip(start, size, max(offset, 1)-1)
		page.First++
	}
	for len(page.Lines) < limit && at < s.size && s.err == nil {
		end, _ := s.skip(at, size, 1)
		page.Lines = append(page.Lines, s.line(at, end))
		at = end
	}
	if page.First > 0 && (size <= CountLimit || at >= s.size) {
		_, after := s.skip(at, size, math.MaxInt)
		page.Total = page.First - 1 + len(page.Lines) + after
	}
	if size <= blockSize && s.err == nil { // cheap enough to tell whatever the page holds
		s.err = s.format.Settle(r, 0)
	}
	page.Format = s.format
	return page, s.err
}

// Cut shortens a line to [MaxLine] characters and marks it, if it is longer.
func Cut(line []byte) string { return cut(line, int64(len(line))) }

// CutFrom is [Cut] for a line whose first bytes are to be left out as well.
func CutFrom(line []byte, from int) string { return "…" + cut(line[from:], int64(len(line))) }

// cut is Cut for a line of size bytes, of which start is the beginning.
func cut(start []byte, size int64) string {
	end := 0
	for n := 0; n < MaxLine && end < len(start); n++ {
		_, width := utf8.DecodeRune(start[end:])
		end += width
	}
	if end == len(start) {
		return string(start)
	}
	return fmt.Sprintf("%s… [cut: the line has %d bytes]", start[:end], size)
}

// A scanner moves through a file by lines, holding one block of it. After an
// error it behaves as if the file had ended.
type scanner struct {
	ctx    context.Context
	r      io.ReaderAt
	size   int64
	format Format
	err    error

	buf    []byte
	held   []byte // the part of buf that was read,
	heldAt int64  // and where it is in the file
}

// block returns some bytes from offset at, or none at the end of the file.
func (s *scanner) block(at int64) []byte {
	if at < s.heldAt || at >= s.heldAt+int64(len(s.held)) {
		return s.load(at)
	}
	return s.held[at-s.heldAt:]
}

func (s *scanner) load(at int64) []byte {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err != nil || at >= s.size {
		return nil
	}
	n, err := s.r.ReadAt(s.buf[:min(int64(len(s.buf)), s.size-at)], at)
	if errors.Is(err, io.EOF) {
		s.size = at + int64(n) // it was truncated meanwhile
	} else {
		s.err = err
	}
	s.held, s.heldAt = s.buf[:n], at
	return s.held
}

// skip passes up to n lines from at, stopping at end. It returns where it got to
// and the number of lines passed, a last one that lacks its ending included.
func (s *scanner) skip(at, end int64, n int) (int64, int) {
	passed, midLine := 0, false
	for passed < n && at < end {
		block := s.block(at)
		if len(block) == 0 {
			break
		}
		block = block[:min(int64(len(block)), end-at)]
		if n > 1 {
			if all := s.format.count(block); passed+all < n {
				passed, at = passed+all, at+int64(len(block))
				midLine = all == 0 || s.format.LastIndex(block) < len(block)
				continue
			}
		}
		for passed < n && len(block) > 0 {
			i := s.format.Index(block)
			if midLine = i < 0; midLine {
				i = len(block)
			} else {
				passed++
			}
			at, block = at+int64(i), block[i:]
		}
	}
	if midLine {
		passed++
	}
	return at, passed
}

// back returns the offset of the nth line from the end, or of the first line.
func (s *scanner) back(n int) int64 {
	start, unit := int64(s.format.BOM), int64(s.format.unit())
	end := (s.size - 1) / unit * unit // the last line's own ending does not count
	for end > start && s.err == nil {
		from := max(start, end-blockSize)
		block := s.load(from)
		block = block[:min(int64(len(block)), end-from)]
		for i := s.format.LastIndex(block); i >= 0; i = s.format.LastIndex(block) {
			if n--; n == 0 {
				return from + int64(i)
			}
			block = block[:i-int(unit)]
		}
		end = from
	}
	return start
}

// line decodes the line between two offsets, reading no more than can be shown.
func (s *scanner) line(at, end int64) string {
	n := min(end-at, (MaxLine+3)*utf8.UTFMax)
	raw := s.block(at)
	if int64(len(raw)) < n {
		raw = s.load(at)
	}
	raw = raw[:min(int64(len(raw)), n)]
	if !charset.IsASCII(raw) && s.err == nil {
		s.err = s.format.Settle(s.r, at)
	}
	return cut(bytes.TrimSuffix(s.format.Decode(raw), []byte("\n")), end-at)
}
