package undo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/sdk"
)

// intentsFolder holds a file for each call that is between its first step and its
// last, under the name of its journal. The call holds the file's lock.
const intentsFolder = "intents"

// An intent says that a call's change must be taken back if the call is cut short.
type intent struct {
	Version int       `json:"v"`
	Began   time.Time `json:"began"`
	// Writes has the digests of what the call may leave in each file that it
	// writes, with "" for anything. Its paths are escaped.
	Writes map[string][]string `json:"writes,omitempty"`
	// Copies has the source of each file that the call copies, in the same spelling.
	Copies map[string]string `json:"copies,omitempty"`
	// Changes are the ids of what the call has left, once that is stored.
	Changes []string `json:"changes,omitempty"`
}

// A Write is a file that a call is about to write. SHA256 is that of its new
// content, or empty if that is not known. For a copy, Source takes its place.
type Write struct{ Path, SHA256, Source string }

// Intend makes the recording all or nothing: unless it is committed, the next
// [Store.Recover] takes back what it has changed. Call it after [Recording.Save].
func (r *Recording) Intend(writes ...Write) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.journal == nil || r.store.Check() != nil { // undo is off, or a person has let the change go unsaved
		return nil
	}
	if r.intent == nil {
		r.intent = &intent{Version: record.FirstVersion, Began: time.Now(), Writes: map[string][]string{}, Copies: map[string]string{}}
	}
	for _, w := range writes {
		if path := record.Escape(w.Path); w.Source != "" {
			r.intent.Copies[path] = record.Escape(w.Source)
		} else {
			r.intent.Writes[path] = append(r.intent.Writes[path], w.SHA256)
		}
	}
	release, err := r.store.writeIntent(r.name, r.intent)
	if err != nil {
		return sdk.Errorf(sdk.Unavailable, "nothing was changed: undo cannot note the call's start (%v)", disk.Cause(err))
	}
	r.releases = append(r.releases, release)
	return nil
}

func (s *Store) intentPath(name string) string { return filepath.Join(s.dir, intentsFolder, name) }

// writeIntent stores an intent, which is locked from before it has its name.
func (s *Store) writeIntent(name string, in *intent) (release func(), err error) {
	data, _ := json.Marshal(in) // cannot fail for this type
	draft := filepath.Join(s.dir, scratchFolder, name)
	err = errors.Join(os.MkdirAll(filepath.Dir(draft), 0o700), os.MkdirAll(filepath.Dir(s.intentPath(name)), 0o700))
	if err == nil {
		err = os.WriteFile(draft, data, 0o600)
	}
	if err == nil {
		release, err = disk.LockPath(draft)
	}
	if err != nil {
		return nil, err
	}
	disk.Sync(draft)
	if err = os.Rename(draft, s.intentPath(name)); err != nil {
		release()
		return nil, err
	}
	disk.Sync(filepath.Dir(s.intentPath(name)))
	return release, nil
}

// dropIntent ends the recording's promise, if it made one.
func (r *Recording) dropIntent() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.intent != nil {
		os.Remove(r.store.intentPath(r.name))
	}
	for _, release := range r.releases {
		release()
	}
}

// Abandon is [Recording.Commit] for a call that was cut short, and whose worker has
// stopped. If the recording has an intent, its changes are taken back. reverted
// reports that all of them were; otherwise the summary tells of them.
func (r *Recording) Abandon() (summary Summary, reverted bool) {
	defer r.dropIntent()
	summary, err := r.collect()
	if r.intent == nil || err != nil {
		return summary, false
	}
	release, whole := r.store.revert(r.name, r.intent, summary)
	release()
	if whole && len(r.leftOut) == 0 && !slices.ContainsFunc(summary.receipts, func(r receipt) bool { return len(r.Gaps) > 0 }) {
		return Summary{}, true
	}
	return summary, false
}

// Recover takes back what was done by calls whose server was killed. A change that
// it cannot take back stays in the history.
func (s *Store) Recover() {
	intents := s.list(intentsFolder)
	// Newest first: a recovery that was killed is taken back before the call that it was recovering.
	slices.SortFunc(intents, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range intents {
		s.recoverCall(info.Name())
	}
}

func (s *Store) recoverCall(name string) {
	path := s.intentPath(name)
	release, err := disk.TryLockPath(path)
	if err != nil {
		return // its call goes on, or another server is at it
	}
	defer release()
	var in intent
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &in) != nil || record.CheckVersion(in.Version) != nil {
		return // a sweep removes it in time
	}
	summary, err := s.collect(name, Meta{Ended: time.Now()}, false)
	if err != nil {
		return
	}
	release, whole := s.revert(name, &in, summary)
	defer release()
	if whole || s.jail == "" { // a server that sees more may yet do it
		os.Remove(path)
	}
}

// revert undoes the changes of an intent and those just collected, and reports whether
// nothing of them is left. The caller removes the intent, and then releases it.
func (s *Store) revert(name string, in *intent, collected Summary) (release func(), whole bool) {
	for _, r := range collected.receipts {
		if r.ID != "" {
			in.Changes = append(in.Changes, r.ID)
		}
	}
	release, err := s.writeIntent(name, in)
	if err != nil {
		release = func() {} // it matters only after another kill
	}
	whole = true
	for _, id := range slices.Backward(in.Changes) {
		whole = s.revertChange(id, in) && whole
	}
	return release, whole
}

func (s *Store) revertChange(id string, in *intent) (whole bool) {
	c, release, err := s.open(id, false)
	if err != nil {
		return false
	}
	release()
	var foreign, own []string
	for _, fc := range c.FileChanges {
		if in.isForeign(fc) {
			foreign = append(foreign, fc.After.Path)
		}
	}
	for _, fc := range c.FileChanges {
		if len(foreign) > 0 && !slices.ContainsFunc(fc.Sides(), func(side *record.State) bool { return holdsAny(side.Path, foreign) }) {
			own = append(own, fc.Path())
		}
	}
	if len(foreign) > 0 && len(own) == 0 {
		return false
	}
	_, _, err = s.Undo(context.Background(), Request{ID: id, Paths: own, Why: "the call was cut short"})
	return err == nil && len(foreign) == 0
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return policy.Within(path, dir) })
}

// isForeign reports whether a file has been written by someone else since the call
// began. A dead call's journal cannot tell, as it sees only how things ended up.
func (in *intent) isForeign(fc record.FileChange) bool {
	switch {
	case !fc.After.Is(disk.File) || fc.Survives():
		return false
	case fc.After.HasOtherLinks() && fc.Before.Is(disk.File) && fc.Before.SameFile(&fc.After.Info):
		return false // such a file is written in place, and may be torn
	}
	digests, written := in.Writes[record.Escape(fc.After.Path)]
	if !written { // what is moved or restored keeps its time
		return fc.After.MTime >= in.Began.UnixNano() && !isStartOf(fc.After, record.Unescape(in.Copies[record.Escape(fc.After.Path)]))
	}
	return fc.After.Hash != "" && !slices.Contains(digests, "") && !slices.Contains(digests, fc.After.Hash)
}

// isStartOf reports whether a file holds the start of another, as a copy does that was cut short.
func isStartOf(file *record.State, source string) bool {
	whole, _, err := disk.Open(source, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer whole.Close()
	digest := sha256.New()
	_, err = io.CopyN(digest, whole, file.Size)
	return err == nil && hex.EncodeToString(digest.Sum(nil)) == disk.HashPath(file.Path)
}
