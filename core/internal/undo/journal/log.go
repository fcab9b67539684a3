package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

const (
	logName = "log.jsonl"
	// maxLog is the size at which a command that never ceases to change files gets a new segment.
	maxLog = 256 << 20
)

// An event is one line of a segment's log.
type event struct {
	Op   op         `json:"op"`
	Path string     `json:"path,omitempty"`
	Info *disk.Info `json:"info,omitempty"`

	Version int           `json:"v,omitempty"`
	Label   *record.Label `json:"label,omitempty"`
	Leaving bool          `json:"leaving,omitempty"`
	Alters  bool          `json:"alters,omitempty"`
	Blob    string        `json:"blob,omitempty"`
	Linked  bool          `json:"linked,omitempty"`
	Form    record.Form   `json:"form,omitempty"`
	Cost    int64         `json:"cost,omitempty"`
	To      string        `json:"to,omitempty"`
	Number  int           `json:"number,omitempty"`
	Hash    string        `json:"sha256,omitempty"`
	Staged  string        `json:"staged,omitempty"`
	Reason  string        `json:"reason,omitempty"`
}

type op string

const (
	opBegin   op = "begin"  // the first line: Version and Label
	opTouch   op = "touch"  // Path holds Info, and is about to change
	opKeep    op = "keep"   // the content at Path is in Blob, in a Form and at a Cost, or is not for a Reason
	opDigest  op = "digest" // Blob has this Hash
	opRename  op = "rename" // Path is about to move To
	opMoved   op = "moved"  // the rename with this Number happened
	opStayed  op = "stayed" // it did not
	opOutcome op = "stamp"  // Path's change is over, and left Info, Hash and Staged
	opGap     op = "gap"    // Path changes unrecorded, for a Reason
)

func (e event) mapPaths(code func(string) string) *event {
	e.Path, e.To = code(e.Path), code(e.To)
	if e.Info != nil && e.Info.Target != "" {
		info := *e.Info
		info.Target = code(info.Target)
		e.Info = &info
	}
	return &e
}

func (e *event) wellFormed() bool {
	switch e.Op {
	case opTouch, opOutcome:
		return filepath.IsAbs(e.Path)
	case opKeep:
		return filepath.IsAbs(e.Path) && e.Info != nil && !strings.Contains(e.Blob, "/")
	case opRename:
		return filepath.IsAbs(e.Path) && filepath.IsAbs(e.To) && e.Info != nil
	default:
		return true
	}
}

// A segment is the part of a journal that becomes one change: a folder with a
// log and the blobs that the log names.
type segment struct {
	*tree
	dir   string
	label record.Label
	log   *os.File
	id    *disk.Info // of the log, as it was opened
	look  *look      // the one that is being taken
	size  int64
	// pending holds the events that the tree has and the log has not.
	pending []byte
	// err is the first failure to write the log. Nothing is written after it.
	err error
}

func createSegment(dir string, label record.Label) (*segment, error) {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	s, err := openSegment(dir, os.O_CREATE)
	if err == nil && s.size == 0 {
		s.label = label
		s.add(&event{Op: opBegin, Version: record.Version, Label: &label})
	}
	return s, err
}

// openSegment replays the log in dir, and drops a last line that a crash tore.
func openSegment(dir string, flag int) (*segment, error) {
	log, err := os.OpenFile(filepath.Join(dir, logName), flag|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	s := &segment{tree: newTree(), dir: dir, log: log}
	if s.id, err = disk.Stat(log); err == nil && s.id.Size > 0 {
		err = s.replay(log, s.written())
	}
	if err == nil && s.size < s.id.Size {
		err = log.Truncate(s.size)
	}
	if err != nil {
		log.Close()
		return nil, fmt.Errorf("reading the journal in %s: %w", dir, err)
	}
	return s, nil
}

func (s *segment) replay(log io.Reader, when time.Time) error {
	lines := bufio.NewReaderSize(log, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var e event
		if json.Unmarshal(line, &e) != nil || !e.wellFormed() {
			s.gaps = append(s.gaps, record.Gap{Reason: "its journal is damaged"})
			return nil
		}
		if e.Op == opBegin {
			if err := record.CheckVersion(e.Version); err != nil {
				return err
			}
			if e.Label != nil {
				s.label = *e.Label
			}
		}
		s.apply(e.mapPaths(record.Unescape), when)
		s.size += int64(len(line))
	}
}

// add applies an event to the tree. It reaches the disk with the next flush.
func (s *segment) add(e *event) {
	s.apply(e, time.Now())
	line, _ := json.Marshal(e.mapPaths(record.Escape)) // cannot fail for this type
	s.pending = append(append(s.pending, line...), '\n')
}

func (s *segment) flush() error {
	if s.err == nil && len(s.pending) > 0 {
		_, s.err = s.log.Write(s.pending)
		s.size += int64(len(s.pending))
	}
	s.pending = s.pending[:0]
	return s.err
}

// written is when the log was last added to, before it was opened.
func (s *segment) written() time.Time { return time.Unix(0, s.id.MTime) }

// current reports whether the segment is still the active one in the journal's folder.
func (s *segment) current(journal *os.File) bool {
	found, err := disk.LookIn(journal, activeName+"/"+logName)
	return err == nil && found.ID == s.id.ID
}
