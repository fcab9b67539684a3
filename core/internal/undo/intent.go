package undo

import (
	"context"
	"encoding/json"
	"errors"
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
	// Changes are the ids of what the call has left, once that is stored.
	Changes []string `json:"changes,omitempty"`
}

// A Write is a file that a call is about to write. SHA256 is that of its new
// content, or empty if that is not known.
type Write struct{ Path, SHA256 string }

// Intend makes the recording all or nothing: unless it is committed, the next
// [Store.Recover] takes back what it has changed. Call it after [Recording.Save].
func (r *Recording) Intend(writes ...Write) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.journal == nil || r.store.Check() != nil { // a person has let it go unsaved
		return nil
	}
	if r.intent == nil {
		r.intent = &intent{Version: record.FirstVersion, Began: time.Now(), Writes: map[string][]string{}}
	}
	for _, w := range writes {
		path := record.Escape(w.Path)
		r.intent.Writes[path] = append(r.intent.Writes[path], w.SHA256)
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
// stopped. It reports whether the call had intended more, and all is as before.
func (r *Recording) Abandon() (summary Summary, reverted bool) {
	if r.intent == nil {
		summary, _ = r.Commit() // its notes tell of a failure too
		return summary, false
	}
	defer r.dropIntent()
	summary, _ = r.collect()
	if release, err := r.store.revert(r.name, r.intent, summary); err == nil {
		release()
		return Summary{}, true
	}
	return summary, false
}

// Recover takes back what was done by calls whose server was killed. A change that
// it cannot take back stays in the history.
func (s *Store) Recover() {
	intents := s.list(intentsFolder)
	// The later may be a recovery that was itself killed.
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
	if err != nil {
		return
	}
	if json.Unmarshal(data, &in) == nil && record.CheckVersion(in.Version) == nil {
		summary, _ := s.collect(name, Meta{Ended: time.Now()}, false) // what fails stays in the journal
		if release, err := s.revert(name, &in, summary); err == nil {
			defer release()
		} else if s.jail != "" {
			return // a server that sees more may yet do it
		}
	}
	os.Remove(path)
}

// revert undoes the changes of an intent, and those in the summary. On success the
// intent is still there and locked, for the caller to remove.
func (s *Store) revert(name string, in *intent, collected Summary) (release func(), err error) {
	for _, r := range collected.receipts {
		if r.ID != "" {
			in.Changes = append(in.Changes, r.ID)
		}
	}
	if release, err = s.writeIntent(name, in); err != nil {
		return nil, err
	}
	for _, id := range slices.Backward(in.Changes) {
		if err := s.revertChange(id, in); err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}

func (s *Store) revertChange(id string, in *intent) error {
	c, release, err := s.open(id, false)
	if err != nil {
		return err
	}
	release()
	request := Request{ID: id, Why: "the call was cut short"}
	var foreign []string
	for _, fc := range c.FileChanges {
		if in.isForeign(fc) {
			foreign = append(foreign, fc.After.Path)
		}
	}
	if len(foreign) > 0 {
		for _, fc := range c.FileChanges {
			if path := fc.Sides()[0].Path; !slices.ContainsFunc(fc.Sides(), func(side *record.State) bool { return holdsAny(side.Path, foreign) }) {
				request.Paths = append(request.Paths, path)
			}
		}
		if len(request.Paths) == 0 {
			return nil
		}
	}
	_, _, err = s.Undo(context.Background(), request)
	return err
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return policy.Within(path, dir) })
}

// isForeign reports whether a file has been written by someone else since the call
// began. A dead call's journal cannot tell, as it sees only how things ended up.
func (in *intent) isForeign(fc record.FileChange) bool {
	// What is moved or restored keeps its time.
	if !fc.After.Is(disk.File) || fc.Survives() || fc.After.MTime < in.Began.UnixNano() {
		return false
	}
	return !slices.ContainsFunc(in.Writes[record.Escape(fc.After.Path)], func(digest string) bool {
		return digest == "" || fc.After.Hash == "" || digest == fc.After.Hash
	})
}
