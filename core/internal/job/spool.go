package job

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
)

// A spool file keeps both ends of a stream of any length in a bounded space:
//
//	header  "PADSPL01", then as little-endian uint64s the sizes of head and
//	        ring, and the bytes and the newlines written so far
//	head    the stream's first bytes
//	ring    its latest bytes; offset n lies at (n - head) mod ring
//
// Data is written before the header counts it, and the ring's oldest part is
// never read, since the next write may be landing there. So readers need no lock.
const (
	spoolMagic = "PADSPL01"
	headerSize = 40
	kept       = 32 << 20 // at each end
)

// geometry is the shape of a spool.
type geometry struct{ head, ring int64 }

// slack is the part of the ring that is not read, and the most written at once.
func (g geometry) slack() int64 { return g.ring / 33 }

// place maps a stream offset to a file offset, and says how many bytes follow
// it there without a break.
func (g geometry) place(offset int64) (at, room int64) {
	if offset < g.head {
		return headerSize + offset, g.head - offset
	}
	in := (offset - g.head) % g.ring
	return headerSize + g.head + in, g.ring - in
}

// An Extent is how much has been written to a spool.
type Extent struct{ Bytes, Newlines int64 }

// A SpoolWriter fills a spool. It is not safe for concurrent use.
type SpoolWriter struct {
	file *os.File
	geometry
	Extent
}

// CreateSpool starts a spool that keeps the first and last 32 MB.
func CreateSpool(path string) (*SpoolWriter, error) { return createSpool(path, kept) }

func createSpool(path string, keep int64) (*SpoolWriter, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &SpoolWriter{file: file, geometry: geometry{head: keep, ring: keep / 32 * 33}}, nil
}

// Write appends p to the stream.
func (w *SpoolWriter) Write(p []byte) (int, error) {
	for done := 0; done < len(p); {
		at, room := w.place(w.Bytes)
		piece := p[done:][:min(int64(len(p)-done), room, w.slack())]
		if _, err := w.file.WriteAt(piece, at); err != nil {
			return done, err
		}
		done += len(piece)
		w.Bytes += int64(len(piece))
		w.Newlines += int64(bytes.Count(piece, []byte{'\n'}))

		header := append(make([]byte, 0, headerSize), spoolMagic...)
		for _, n := range [...]int64{w.head, w.ring, w.Bytes, w.Newlines} {
			header = binary.LittleEndian.AppendUint64(header, uint64(n))
		}
		if _, err := w.file.WriteAt(header, 0); err != nil {
			return done, err
		}
	}
	return len(p), nil
}

// A Spool reads a job's output, also while it is being written.
type Spool struct {
	file *os.File // nil if nothing was ever written
	geometry
	// Extent is as of the latest read, or of the opening.
	Extent
}

// OpenSpool opens a spool. A missing file is an empty one.
func OpenSpool(path string) (*Spool, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Spool{}, nil
	}
	if err != nil {
		return nil, err
	}
	s := &Spool{file: file}
	if err := s.refresh(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return s, nil
}

// Close closes the spool's file.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// refresh reads the header until it gets the same twice, as a read may overlap
// a write.
func (s *Spool) refresh() error {
	var header, previous [headerSize]byte
	for first := true; first || header != previous; first = false {
		previous = header
		if _, err := s.file.ReadAt(header[:], 0); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	if header == [headerSize]byte{} {
		return nil
	}
	field := func(i int) int64 { return int64(binary.LittleEndian.Uint64(header[8*i:])) }
	s.geometry, s.Extent = geometry{field(1), field(2)}, Extent{field(3), field(4)}
	if string(header[:8]) != spoolMagic || s.head <= 0 || s.slack() <= 0 || s.Bytes < 0 || s.Newlines < 0 {
		return errors.New(s.file.Name() + " is damaged, or was written by a newer Paddock")
	}
	return nil
}

// tail is the offset of the first byte after the head that is still kept.
func (s *Spool) tail() int64 { return max(s.head, s.Bytes-s.ring+s.slack()) }

// Read returns up to limit bytes from offset on, and where they start: later
// than offset, if the bytes there are no longer kept. It stops short where kept
// bytes end.
func (s *Spool) Read(offset int64, limit int) ([]byte, int64, error) {
	for {
		end := s.Bytes
		if offset >= s.head {
			offset = max(offset, s.tail())
		} else if s.tail() > s.head {
			end = s.head
		}
		data := make([]byte, max(0, min(int64(limit), end-offset)))
		for done := int64(0); done < int64(len(data)); {
			at, room := s.place(offset + done)
			n, err := s.file.ReadAt(data[done:min(done+room, int64(len(data)))], at)
			if err != nil {
				return nil, 0, err
			}
			done += int64(n)
		}
		if len(data) == 0 || offset+int64(len(data)) <= s.head {
			return data, offset, nil
		}
		// The writer may have come round to these bytes meanwhile.
		if err := s.refresh(); err != nil {
			return nil, 0, err
		}
		switch overrun := s.tail() - offset; {
		case s.tail() <= max(offset, s.head):
			return data, offset, nil
		case offset < s.head:
			return data[:s.head-offset], offset, nil
		case overrun < int64(len(data)):
			return data[overrun:], s.tail(), nil
		}
	}
}

// Locate finds where a line starts, counting from 1. If that is no longer kept
// it finds the next line that is, and past the end it finds the end. It returns
// the offset and the number of the line there.
func (s *Spool) Locate(line int64) (offset, found int64, err error) {
	const step = 256 << 10
	whole := s.Extent
	if line > whole.Newlines+1 {
		return whole.Bytes, whole.Newlines + 1, nil
	}
	for found = 1; found < line && offset < min(s.head, whole.Bytes); {
		data, _, err := s.Read(offset, int(min(step, s.head-offset)))
		if err != nil {
			return 0, 0, err
		}
		for len(data) > 0 && found < line {
			n := bytes.IndexByte(data, '\n') + 1
			if n > 0 {
				found++
			} else {
				n = len(data)
			}
			offset, data = offset+int64(n), data[n:]
		}
	}
	if found >= line {
		return offset, found, nil
	}
	// Beyond the head, lines can be counted only from the end.
	offset, found = whole.Bytes, whole.Newlines+1
	for end, next := whole.Bytes, found; end > s.tail(); {
		from := max(end-step, s.tail())
		data, start, err := s.Read(from, int(end-from))
		if err != nil || start != from {
			return offset, found, err
		}
		for i := bytes.LastIndexByte(data, '\n'); i >= 0; i = bytes.LastIndexByte(data[:i], '\n') {
			offset, found, next = from+int64(i)+1, next, next-1
			if found == line {
				return offset, found, nil
			}
		}
		end = from
	}
	return offset, found, nil
}
