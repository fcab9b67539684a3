package undo

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/journal"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
)

const (
	// receiptsName is the file in a journal's folder that lists the changes
	// which a sweep has stored and no reply has reported.
	receiptsName = "receipts.json"
	// abandonedAfter is how long a live journal must be quiet before a sweep
	// collects it. Any sooner might split one call's change in two.
	abandonedAfter = time.Minute
)

// Collect stores what the job whose record is in dir has changed since the last
// Collect. The summary is worth showing even when there is an error.
func (s *Store) Collect(dir string, meta Meta) (Summary, error) { return s.collect(dir, meta, false) }

func (s *Store) collect(name string, meta Meta, failed bool) (summary Summary, err error) {
	if checkpoints := s.checkpoints(); checkpoints.Exists(name) {
		err = s.collectCheckpoint(name, meta, &summary)
	} else {
		err = s.collectJournal(name, meta, &summary)
	}
	if err != nil {
		summary.add(receipt{Gaps: []record.Gap{{Reason: fmt.Sprintf("the change could not be stored (%v); history may have it later", disk.Cause(err))}}})
	}
	if journal.ClearFailed(s.dir, name) || failed {
		summary.add(receipt{Gaps: []record.Gap{{Reason: "some changes could not be recorded; the disk may be full or busy"}}})
	}
	if summary.ID != "" {
		s.sweepIfDue()
	}
	if s.enabled {
		summary.dropped = s.room().TakeDropped()
	}
	return summary, err
}

func (s *Store) collectCheckpoint(name string, meta Meta, summary *Summary) error {
	scratch, remove, err := s.scratch()
	if err != nil {
		return err
	}
	defer remove()
	dir := filepath.Join(scratch, "change")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	checkpoints := s.checkpoints()
	err = checkpoints.Compare(name, dir, meta.Ended, func(c *record.Change) error {
		c.Label, c.At = meta.label(), time.Now()
		return s.commit(dir, c, summary)
	})
	s.sweepIfDue()
	return disk.IgnoreMissing(err) // another server was first
}

func (s *Store) collectJournal(name string, meta Meta, summary *Summary) error {
	reader, err := journal.Read(name, s.settings(record.Label{}), s.coverage)
	if err != nil && s.Check() != nil {
		return nil // its changes were refused
	} else if err != nil {
		return disk.IgnoreMissing(err)
	}
	defer reader.Close()
	*summary = readReceipts(reader.Dir())
	os.Remove(filepath.Join(reader.Dir(), receiptsName))
	cutErr := reader.CloseSegment(reader.Alive && meta.Ended.IsZero())
	return errors.Join(cutErr, reader.CommitClosed(func(dir string, c *record.Change) error {
		if c.At = time.Now(); meta.Summary != "" {
			c.Label = meta.label()
		}
		return s.commit(dir, c, summary)
	}))
}

// collectAbandoned stores the changes of a job that nobody is asking about, so that they
// are in the history and under the store's limits. The next Collect, if one
// ever comes, still reports them.
func (s *Store) collectAbandoned(name string) {
	if journal.Busy(s.dir, name) {
		return
	}
	reader, err := journal.Read(name, s.settings(record.Label{}), s.coverage)
	if err != nil {
		return
	}
	defer reader.Close()
	if !reader.Alive || reader.Quiet(abandonedAfter) {
		err = reader.CloseSegment(reader.Alive)
	}
	summary := readReceipts(reader.Dir())
	known := len(summary.receipts)
	if err == nil {
		// What fails stays in the journal for the next attempt.
		_ = reader.CommitClosed(func(dir string, c *record.Change) error { return s.commit(dir, c, &summary) })
	}
	if len(summary.receipts) > known {
		writeReceipts(reader.Dir(), summary)
	} else if info, err := os.Stat(reader.Dir()); err == nil && !reader.Alive && time.Since(info.ModTime()) > s.maxAge {
		os.RemoveAll(reader.Dir())
	}
}

type receiptsFile struct {
	Version  int       `json:"v"`
	Receipts []receipt `json:"receipts"`
}

func readReceipts(dir string) (summary Summary) {
	var file receiptsFile
	data, err := os.ReadFile(filepath.Join(dir, receiptsName))
	if err == nil && json.Unmarshal(data, &file) == nil && record.CheckVersion(file.Version) == nil {
		for _, r := range file.Receipts {
			summary.add(r)
		}
	}
	return summary
}

func writeReceipts(dir string, summary Summary) {
	data, _ := json.Marshal(receiptsFile{record.FirstVersion, summary.receipts}) // cannot fail for this type
	_ = record.WriteFile(filepath.Join(dir, receiptsName), data)                 // the history has the changes anyway
}
