package undo

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/paddock-mcp/paddock/core/internal/secret/mask"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

const (
	// maxDiffed and maxDocument are the sizes of the largest text file and document that get a diff.
	maxDiffed   = 4 << 20
	maxDocument = record.MaxHashed
	// maxDocuments is how many documents one answer compares, as each may take a second.
	maxDocuments = 3
)

// Documents reads the files that hold text without being text.
type Documents interface {
	// Has reports whether a file of that name is such a document.
	Has(path string) bool
	// Text converts a version of one.
	Text(path string, data []byte) (string, error)
}

// A View asks for the files and diffs of one change.
type View struct {
	ID string
	// AndLater asks for the net change of it and all later ones.
	AndLater bool
	// Path, unless empty, leaves out all but that file or folder. It is absolute.
	Path string
	// Offset is how many of the files to skip.
	Offset int
	// Budget is about how many bytes the diffs may bring the answer to.
	Budget int
	// Documents, unless nil, has them compared by their text.
	Documents Documents
}

// A Detail is the answer to a [View].
type Detail struct {
	Span Span `json:"span"`
	// Entry is the span's first change.
	Entry Entry `json:"entry"`
	// Watched is what checkpoints covered. Any program's changes there are included.
	Watched []string `json:"watched,omitempty"`
	// Interrupted are the first few files that someone else changed between two of the changes.
	Interrupted []Interruption `json:"interrupted,omitempty"`
	Files       Files          `json:"files"`
	Gaps        Gaps           `json:"gaps"`
	// Diffs are as many as the budget allows, and MoreDiffs counts the others.
	Diffs     []Diff `json:"diffs,omitempty"`
	MoreDiffs int    `json:"more_diffs,omitempty"`
}

// An Interruption is someone else's work on a file, which the change with the id Before found there.
type Interruption struct {
	Path   string `json:"path"`
	Before string `json:"before"`
}

// A Diff is how one file's text changed.
type Diff struct {
	// Path and Action tell which [File] it is for: one may have been moved onto another.
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Unified has its secrets masked. It is empty if no line differs, or else for the reason in WhyNot.
	Unified string `json:"unified,omitempty"`
	WhyNot  string `json:"why_not,omitempty"`
	// Guessed are the encodings that were not certain, the earlier first.
	Guessed []string `json:"guessed,omitempty"`
	// Document says that the lines are a document's text, and not the file's bytes.
	Document bool `json:"document,omitempty"`
	// MoreLines counts those that [Detail.Abridged] has cut from the end of Unified.
	MoreLines int `json:"more_lines,omitempty"`
}

// Abridged returns d with no diff longer than limit bytes.
func (d Detail) Abridged(limit int) Detail {
	d.Diffs = slices.Clone(d.Diffs)
	for i := range d.Diffs {
		if diff := &d.Diffs[i]; len(diff.Unified) > limit {
			end := strings.LastIndexByte(diff.Unified[:limit], '\n') + 1
			diff.Unified, diff.MoreLines = diff.Unified[:end], strings.Count(diff.Unified[end:], "\n")
		}
	}
	return d
}

// Show describes a change: its files, and as many diffs as fit.
func (s *Store) Show(v View) (Detail, error) {
	s.catchUp()
	c, release, err := s.open(v.ID, v.AndLater)
	if err != nil {
		return Detail{}, err
	}
	defer release()
	paths := spellings(v.Path)
	wanted := func(fc record.FileChange) bool { return paths == nil || concerns(fc, paths) }
	wantedPath := func(path string) bool { return wanted(record.FileChange{After: &record.State{Path: path}}) }
	files, changes := filesOf(slices.DeleteFunc(c.FileChanges, func(fc record.FileChange) bool { return !wanted(fc) }), v.Offset)
	d := Detail{Span: c.Span, Entry: s.entry(c.parts[0].Head), Watched: c.Watched, Files: files, Gaps: s.gapsOf(c.Change, wantedPath)}
	trails := c.interrupted(wantedPath)
	for _, trail := range trails[:min(len(trails), maxConflicts)] {
		d.Interrupted = append(d.Interrupted, Interruption{trail.Paths[len(trail.Paths)-1], trail.Interrupted})
	}
	d.Diffs, d.MoreDiffs = s.diffs(c.dir, changes, v.Budget-len(d.String()), v.Documents)
	return d, nil
}

// diffs compares as many of the files as fit in a budget, and counts the others.
func (s *Store) diffs(dir string, changes []record.FileChange, budget int, documents Documents) (diffs []Diff, more int) {
	secrets, documentsLeft := mask.New(s.home), maxDocuments
	for _, fc := range changes {
		if fc.Survives() || !fc.Before.Is(disk.File) && !fc.After.Is(disk.File) {
			continue
		}
		var reader Documents
		if documents != nil && documents.Has(fc.Path()) {
			reader = documents
			documentsLeft--
		}
		if budget <= 0 || reader != nil && documentsLeft < 0 {
			more++
			continue
		}
		diff := s.diff(dir, fc, secrets, reader)
		diffs, budget = append(diffs, diff), budget-len(diff.String())
	}
	return diffs, more
}

// entry is [entryOf] with the mark of a later undo.
func (s *Store) entry(head record.Head) Entry {
	for entry, err := range s.recent() {
		if err != nil {
			break
		}
		if entry.ID == head.ID {
			return entry
		}
	}
	return entryOf(head)
}

// diff is masked here, because only the store has the secrets that a file once held.
// reader is nil unless the file is a document.
func (s *Store) diff(dir string, fc record.FileChange, secrets *mask.Masker, reader Documents) Diff {
	d := Diff{Path: fc.Path(), Action: actionOf(fc), Document: reader != nil}
	var names, texts [2]string
	for i, side := range []*record.State{fc.Before, fc.After} {
		if names[i] = "/dev/null"; !side.Is(disk.File) {
			continue
		}
		text, guess, whyNot := s.text(dir, side, fc, reader)
		if whyNot != "" {
			return Diff{Path: d.Path, Action: d.Action, WhyNot: whyNot}
		}
		if names[i], texts[i] = show(side.Path), text; guess != "" {
			d.Guessed = slices.Compact(append(d.Guessed, guess))
		}
		secrets.LearnText(side.Path, text)
	}
	secrets.LearnAround(d.Path)
	// Its first line repeats the names.
	_, unified, _ := bytes.Cut(diff.Diff(names[0], []byte(texts[0]), names[1], []byte(texts[1])), []byte("\n"))
	d.Unified = secrets.Text(string(unified))
	return d
}

// text returns the text of one side of a file change, or else why not. guess is as for [decode].
func (s *Store) text(dir string, side *record.State, fc record.FileChange, reader Documents) (text, guess, whyNot string) {
	limit := int64(maxDiffed)
	if reader != nil {
		limit = maxDocument
	}
	data, whyNot := s.content(dir, side, fc.After, limit)
	if len(data) == 0 || whyNot != "" {
		return "", "", whyNot
	}
	if reader != nil {
		text, err := reader.Text(fc.Path(), data)
		if err != nil {
			return "", "", show(err.Error())
		}
		return text, "", ""
	}
	text, guess, ok := decode(data)
	if !ok {
		return "", "", "not text"
	}
	return text, guess, ""
}

// content returns the content of a state of the file change that ends in after, or else why not.
func (s *Store) content(dir string, state, after *record.State, limit int64) (data []byte, whyNot string) {
	var ok bool
	switch {
	case !s.coverage.Readable(state.Path) || state.InAfter() && !s.coverage.Readable(after.Path):
		return nil, "the fence denies it"
	case state.Size == 0:
		return nil, ""
	case state.Size > limit:
		return nil, "too large"
	case state.Form != record.Whole:
		saved, err := state.Bytes(dir, cmp.Or(after, state).Path)
		data, ok = saved, err == nil
	case state.Blob != "":
		data, ok = readSized(filepath.Join(dir, state.Blob), state.Size)
	default:
		if data, ok = s.readPresent(state); !ok && isObjectName(state.Hash) {
			// The next change to the file may have saved this very version.
			data, ok = readSized(filepath.Join(s.dir, objectsFolder, state.Hash), state.Size)
		}
	}
	if !ok {
		return nil, "that version is no longer at hand"
	}
	return data, ""
}

// decode makes text of UTF-16 with a byte order mark, and of anything without a NUL.
// guess names the encoding, unless that is certain.
func decode(data []byte) (text, guess string, ok bool) {
	encoding, mark := charset.FromBOM(data)
	if mark == 0 {
		var certainty charset.Certainty
		if encoding, certainty, _ = charset.Detect(bytes.NewReader(data)); certainty != charset.Known { // memory can always be read
			guess = encoding.String()
		}
	}
	decoded := encoding.Decode(data[mark:])
	return string(decoded), guess, bytes.IndexByte(decoded, 0) < 0
}
