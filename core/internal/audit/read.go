package audit

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

const pollInterval = 100 * time.Millisecond

// Record is one line of the log. Which fields are set depends on its Phase.
type Record struct {
	V     int       `json:"v"`
	Phase Phase     `json:"phase"`
	At    time.Time `json:"at"`
	ID    string    `json:"id"`

	Tool   string          `json:"tool"`
	Plugin string          `json:"plugin"`
	Client string          `json:"client"`
	Why    string          `json:"why"`
	Dir    string          `json:"dir"`
	Digest string          `json:"args_sha256"`
	Args   json.RawMessage `json:"args"`

	Result  Result   `json:"result"`
	Code    string   `json:"code"`
	MS      int64    `json:"ms"`
	How     How      `json:"how"`
	Blocked []string `json:"blocked"`
	Undo    string   `json:"undo"`

	Name string `json:"name"`
	Exit *int   `json:"exit"`

	Use    string `json:"use"`
	Target string `json:"target"`

	OK     bool   `json:"ok"`
	Reason string `json:"reason"`
}

// parseRecord reports false for a line that is torn or foreign.
func parseRecord(line []byte) (r Record, ok bool) {
	err := json.Unmarshal(line, &r)
	return r, err == nil && r.Phase != ""
}

// segment is an open file of the log. It stays readable when it is rotated or deleted.
type segment struct {
	file    *os.File
	info    fs.FileInfo
	reader  *bufio.Reader
	partial []byte
}

func openSegment(path string) (*segment, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &segment{file: file, info: info, reader: bufio.NewReaderSize(file, 64<<10)}, nil
}

// lines passes on each whole line not yet read. An unfinished one waits for the next call.
func (s *segment) lines(each func(line []byte)) error {
	for {
		chunk, err := s.reader.ReadSlice('\n')
		s.partial = append(s.partial, chunk...)
		switch {
		case err == nil:
			each(s.partial)
			s.partial = s.partial[:0]
		case errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

// parsed turns a function of records into one of lines.
func parsed(each func(Record)) func(line []byte) {
	return func(line []byte) {
		if r, ok := parseRecord(line); ok {
			each(r)
		}
	}
}

type segments []*segment

// openSegments opens the log's files, oldest first, with no gap between them.
func openSegments(dir string) (all segments, err error) {
	// The live file comes first: if it is rotated meanwhile, it turns up again below and ends the list.
	live, err := openSegment(Path(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all, err = openRotated(dir)
	if live != nil {
		if i := all.index(live); i >= 0 {
			all[i:].close()
			all = all[:i]
		}
		all = append(all, live)
	}
	if err != nil {
		all.close()
		return nil, err
	}
	return all, nil
}

func openRotated(dir string) (all segments, err error) {
	numbers, err := rotatedNumbers(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, n := range numbers {
		s, err := openSegment(rotatedPath(dir, n))
		if err == nil {
			all = append(all, s)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return all, err
		}
	}
	return all, nil
}

func (all segments) index(s *segment) int {
	return slices.IndexFunc(all, func(other *segment) bool { return os.SameFile(s.info, other.info) })
}

func (all segments) close() {
	for _, s := range all {
		s.file.Close()
	}
}

// Reader reads the log from its end, across rotations.
type Reader struct {
	dir     string
	current *segment  // nil while there is no file
	since   time.Time // files that are older need not be read
}

// Tail returns the last n records, oldest first, and a Reader for those after them.
func Tail(stateDir string, n int) ([]Record, *Reader, error) {
	all, err := openSegments(stateDir)
	if err != nil {
		return nil, nil, err
	}
	var records []Record
	for _, s := range slices.Backward(all) {
		var older []Record
		err := s.lines(parsed(func(r Record) {
			if older = append(older, r); len(older) > n-len(records) {
				older = older[1:]
			}
		}))
		if err != nil {
			all.close()
			return nil, nil, err
		}
		if records = append(older, records...); len(records) >= n {
			break
		}
	}
	reader := &Reader{dir: stateDir}
	reader.keepNewest(all)
	return records, reader, nil
}

// Read passes on the records that are new.
func (r *Reader) Read(each func(Record)) error { return r.catchUp(parsed(each)) }

// Follow passes on new records until ctx ends.
func (r *Reader) Follow(ctx context.Context, each func(Record)) error {
	for {
		if err := r.Read(each); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollInterval):
		}
	}
}

func (r *Reader) catchUp(each func(line []byte)) error {
	if r.current != nil && isLive(r.dir, r.current.info) {
		return r.current.lines(each)
	}
	all, err := openSegments(r.dir)
	if err != nil {
		return err
	}
	unread := r.unread(all)
	defer r.keepNewest(unread)
	for _, s := range unread {
		if s != r.current && s.info.ModTime().Before(r.since) {
			_, _ = s.file.Seek(s.info.Size(), io.SeekStart) // at worst, it is read
		}
		if err := s.lines(each); err != nil {
			return err
		}
	}
	return nil
}

// unread returns the current file and those of all that are newer, and closes the rest.
func (r *Reader) unread(all segments) segments {
	if r.current == nil {
		return all
	}
	seen := all.index(r.current) + 1
	if info, err := r.current.file.Stat(); seen == 0 && err == nil { // it was deleted: go by time
		for seen < len(all) && all[seen].info.ModTime().Before(info.ModTime()) {
			seen++
		}
	}
	all[:seen].close()
	return append(segments{r.current}, all[seen:]...)
}

func (r *Reader) keepNewest(all segments) {
	if len(all) > 0 {
		r.current = all[len(all)-1]
		all[:len(all)-1].close()
	}
}

// Close releases the open file.
func (r *Reader) Close() error {
	if r.current == nil {
		return nil
	}
	return r.current.file.Close()
}
