package grep

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

const (
	blockSize = 128 << 10
	// maxBlock bounds memory: a longer line is searched in pieces.
	maxBlock = 16 << 20
)

// A Line is a line that matches, or is near one that does.
type Line struct {
	Path    string
	Number  int
	Text    string
	Matches bool
}

// A scanner searches files one after another, and gathers lines until it holds
// more than the search may return.
type scanner struct {
	*Search
	buf []byte

	lines          []Line
	matches, chars int

	// Of the file being searched:
	pattern *Pattern
	path    string
	format  text.Format
	number  int    // of the first line that has not been passed
	shown   int    // the number of the last line gathered
	owed    int    // the lines of context still to follow it
	recent  []byte // the last lines of the blocks before, for context
}

func (s *scanner) full() bool { return s.matches > s.Limit || s.chars > s.MaxChars }

// done reports whether the file being searched has no more to give.
func (s *scanner) done() bool { return s.full() || s.FilesOnly && s.shown > 0 }

func (s *scanner) begin(path string, pattern *Pattern) {
	s.pattern, s.path, s.number, s.shown, s.owed, s.recent = pattern, path, 1, 0, 0, s.recent[:0]
}

// scan searches one file. For a binary one it returns [text.ErrBinary].
func (s *scanner) scan(ctx context.Context, path string, file *os.File) error {
	s.begin(path, s.Pattern)
	held, read := 0, int64(0)
	for first := true; !s.done(); first = false {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A first small read is all that a binary file costs.
		room := s.buf[held:]
		if first {
			room = room[:2*text.SampleSize]
		}
		n, err := io.ReadFull(file, room)
		atEnd := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !atEnd {
			return err
		}
		data := s.buf[:held+n]
		if read += int64(n); first {
			if err := s.detect(data[:min(n, text.SampleSize)], file); err != nil {
				return err
			}
			data = data[s.format.BOM:]
		}
		whole := len(data)
		if !atEnd && (s.format.LastIndex(data) >= 0 || whole < maxBlock) {
			whole = max(s.format.LastIndex(data), 0)
		}
		block, err := s.format.DecodeNext(data[:whole], file, read-int64(len(data)))
		if err != nil {
			return err
		}
		if s.search(block, atEnd); atEnd {
			break
		}
		if held = copy(s.buf, data[whole:]); held == len(s.buf) {
			s.buf = slices.Grow(s.buf, held)[:2*held]
		}
	}
	return nil
}

// detect sets the format of the file that starts with head.
func (s *scanner) detect(head []byte, file io.ReaderAt) (err error) {
	s.format, err = text.Detect(head, nil)
	if s.Encoding == nil {
		return err
	}
	if s.KeepUTF8 && err == nil {
		if err := s.format.Settle(file, 0); err != nil || s.format.Encoding == charset.UTF8 && s.format.Certainty != charset.WeakGuess {
			return err
		}
	}
	s.format, err = text.Detect(head, s.Encoding)
	return err
}

// search gathers lines from the next block of the file.
func (s *scanner) search(block []byte, atEnd bool) {
	cursor, from := s.pattern.in(block), 0
	for !s.done() {
		start, at, end, ok := cursor.next(from)
		if !ok {
			break
		}
		s.pass(block[from:start])
		s.lookBack(block[:start])
		if s.shown < s.number { // not another piece of an endless line
			s.gather(s.number, excerpt(block[start:end], at-start), true)
			s.owed = s.Context
		}
		if from = min(end+1, len(block)); end < len(block) {
			s.number++
		}
	}
	if !atEnd || s.owed > 0 {
		s.pass(block[from:])
	}
	if !atEnd && s.Context > 0 {
		s.recent = append(s.recent, lastLines(block, s.Context)...)
		s.recent = s.recent[:copy(s.recent, lastLines(s.recent, s.Context))]
	}
}

// pass moves over lines that do not match, gathering those owed as context.
func (s *scanner) pass(lines []byte) {
	for ; s.owed > 0 && len(lines) > 0; s.owed-- {
		line, rest, ended := bytes.Cut(lines, []byte("\n"))
		if s.shown < s.number {
			s.gather(s.number, text.Cut(line), false)
		}
		if lines = rest; ended {
			s.number++
		}
	}
	s.number += bytes.Count(lines, []byte("\n"))
}

// lookBack gathers the context of the current line from the text before it.
func (s *scanner) lookBack(before []byte) {
	n := min(s.Context, s.number-s.shown-1)
	if n <= 0 {
		return
	}
	lines := lastLines(slices.Concat(s.recent, lastLines(before, n)), n)
	number := s.number - bytes.Count(lines, []byte("\n"))
	for line := range bytes.Lines(lines) {
		if body, ended := bytes.CutSuffix(line, []byte("\n")); ended {
			s.gather(number, text.Cut(body), false)
			number++
		}
	}
}

func (s *scanner) gather(number int, content string, matches bool) {
	if s.FilesOnly {
		content = ""
	}
	line := Line{Path: s.path, Number: number, Text: content, Matches: matches}
	s.lines, s.shown, s.chars = append(s.lines, line), number, s.chars+line.size()
	if matches {
		s.matches++
	}
}

// size is an upper bound on the characters that the line takes in a reply.
func (l Line) size() int {
	size := utf8.RuneCountInString(l.Path) + utf8.RuneCountInString(l.Text) + len("::\n--\n")
	for n := l.Number; n > 0; n /= 10 {
		size++
	}
	return size
}

func lastLines(b []byte, n int) []byte {
	start := len(b)
	for ; n > 0 && start > 0; n-- {
		start = bytes.LastIndexByte(b[:start-1], '\n') + 1
	}
	return b[start:]
}

// excerpt returns a line whole or, if it is too long, the part around offset at.
func excerpt(line []byte, at int) string {
	const lead = 200
	if at < text.MaxLine-lead || utf8.RuneCount(line) <= text.MaxLine {
		return text.Cut(line)
	}
	for at -= lead; !utf8.RuneStart(line[at]); {
		at++
	}
	return text.CutFrom(line, at)
}
