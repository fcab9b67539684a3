package undo

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/paddock-mcp/paddock/core/internal/secret/mask"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

// maxDiffed is the size of the largest file that gets a diff.
const maxDiffed = 4 << 20

// A View asks for the files and diffs of one change.
type View struct {
	ID string
	// AndLater asks for the net change of it and all later ones.
	AndLater bool
	// Path, unless empty, leaves out all but that file or folder. It is absolute.
	Path string
	// Budget is about how many bytes the diffs may bring the answer to.
	Budget int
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
	Path string `json:"path"`
	// Unified has its secrets masked. It is empty if no line differs, or else for the reason in WhyNot.
	Unified string `json:"unified,omitempty"`
	WhyNot  string `json:"why_not,omitempty"`
	// Guessed are the encodings that were not certain, the earlier first.
	Guessed []string `json:"guessed,omitempty"`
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
	changes := slices.DeleteFunc(c.FileChanges, func(fc record.FileChange) bool { return !wanted(fc) })
	d := Detail{Span: c.Span, Entry: s.entry(c.parts[0].Head), Watched: c.Watched, Files: filesOf(changes), Gaps: s.gapsOf(c.Change, wantedPath)}
	trails := c.interrupted(wantedPath)
	for _, trail := range trails[:min(len(trails), maxConflicts)] {
		d.Interrupted = append(d.Interrupted, Interruption{trail.Paths[len(trail.Paths)-1], trail.Interrupted})
	}
	left, secrets := v.Budget-len(d.String()), mask.New(s.home)
	for _, fc := range changes {
		switch {
		case fc.Survives() || !fc.Before.Is(disk.File) && !fc.After.Is(disk.File) || inGit(fc.Path()):
		case left <= 0:
			d.MoreDiffs++
		default:
			diff := s.diff(c.dir, fc, secrets)
			d.Diffs, left = append(d.Diffs, diff), left-len(diff.String())
		}
	}
	return d, nil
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
func (s *Store) diff(dir string, fc record.FileChange, secrets *mask.Masker) Diff {
	d := Diff{Path: fc.Path()}
	var names, texts [2]string
	for i, side := range []*record.State{fc.Before, fc.After} {
		if names[i] = "/dev/null"; !side.Is(disk.File) {
			continue
		}
		data, whyNot := s.content(dir, side, fc.After)
		text, guess, ok := decode(data)
		if whyNot != "" || !ok {
			return Diff{Path: d.Path, WhyNot: cmp.Or(whyNot, "not text")}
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

// content returns the content of a state of the file change that ends in after, or else why not.
func (s *Store) content(dir string, state, after *record.State) (data []byte, whyNot string) {
	var ok bool
	switch {
	case !s.coverage.Readable(state.Path) || state.InAfter() && !s.coverage.Readable(after.Path):
		return nil, "the fence denies it"
	case state.Size == 0:
		return nil, ""
	case state.Size > maxDiffed:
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
