package undo

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/secret/mask"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

const (
	// maxListed is how many files of one change are named.
	maxListed = 100
	// maxDiffed is the size of the largest file that gets a diff.
	maxDiffed = 4 << 20
)

// visible reports whether a change lies wholly in the folder given to --dir, if there is one.
func (s *Store) visible(head record.Head) bool {
	return s.jail == "" || policy.Within(head.Root, s.jail)
}

// recent returns the heads of the latest changes, newest first.
func (s *Store) recent(limit int) (heads []record.Head, err error) {
	s.Sweep()
	changes, err := s.changes()
	for _, c := range slices.Backward(changes) {
		if len(heads) == limit {
			break
		}
		if head, err := record.ReadHead(s.folder(c)); err == nil && s.visible(head) {
			heads = append(heads, head)
		}
	}
	return heads, err
}

// Latest returns the id of the latest change.
func (s *Store) Latest() (string, error) {
	heads, err := s.recent(1)
	if err == nil && len(heads) == 0 {
		err = sdk.Errorf(sdk.NotFound, "there is no change to undo")
	}
	if err != nil {
		return "", err
	}
	return heads[0].ID, nil
}

// History lists the latest changes, newest first.
func (s *Store) History(limit int) (string, error) {
	heads, err := s.recent(limit + 1)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, head := range heads[:min(len(heads), limit)] {
		files := showSome(head.Sample)
		if more := head.Files - len(head.Sample); more > 0 {
			files += fmt.Sprintf(", and %d more", more)
		}
		lines = append(lines, headline(head), "  "+files)
	}
	switch {
	case len(heads) == 0:
		lines = append(lines, "no changes")
	case len(heads) > limit:
		lines = append(lines, "[paddock: there are older changes; raise limit to see them]")
	}
	if !s.enabled {
		lines = append(lines, "[paddock: undo.enabled is false, so new changes are not recorded]")
	}
	return strings.Join(lines, "\n"), nil
}

func headline(head record.Head) string {
	line := fmt.Sprintf("%s  %s  %s  %s", head.ID, head.At.Local().Format(time.DateTime), count(head.Files, "file"), head.Tool)
	if head.Summary != "" {
		line += ": " + show(head.Summary)
	}
	return strings.TrimSpace(line)
}

// open loads a change, and keeps it from being dropped until release is called.
func (s *Store) open(id string) (c *record.Change, dir string, release func(), err error) {
	missing := sdk.Errorf(sdk.NotFound, "no change has the id %q", id).
		WithHint("history lists the changes that can be undone; old ones are dropped by undo.max_mb and undo.keep_days")
	changes, err := s.changes()
	if err != nil {
		return nil, "", nil, err
	}
	i := slices.IndexFunc(changes, func(c storedChange) bool { return strings.EqualFold(c.id, id) })
	if i < 0 {
		return nil, "", nil, missing
	}
	dir = s.folder(changes[i])
	if release, err = disk.LockPath(dir); err != nil {
		return nil, "", nil, missing
	}
	c, err = record.Read(dir)
	switch {
	case disk.IgnoreMissing(err) != nil:
		err = sdk.Errorf(sdk.Unsupported, "the record of change %s cannot be read: %v", id, err)
	case err != nil || !s.visible(c.Head):
		err = missing
	default:
		return c, dir, release, nil
	}
	release()
	return nil, "", nil, err
}

// Show describes one change: its files, then as many diffs as fit in about budget bytes.
func (s *Store) Show(id string, budget int) (string, error) {
	c, dir, release, err := s.open(id)
	if err != nil {
		return "", err
	}
	defer release()
	var out strings.Builder
	fmt.Fprintln(&out, headline(c.Head))
	if len(c.Watched) > 0 {
		fmt.Fprintf(&out, "changed during this command, by any program, in %s\n", showSome(c.Watched))
	}
	listFileChanges(&out, c.FileChanges, describeChange)
	s.listGaps(&out, c)
	left, secrets := 0, mask.New(s.home)
	for _, fc := range c.FileChanges {
		if fc.Survives() || !fc.Before.Is(disk.File) && !fc.After.Is(disk.File) || inGit(fc.Path()) {
			continue
		}
		if out.Len() >= budget {
			left++
		} else {
			out.WriteString("\n" + s.diff(dir, fc, secrets))
		}
	}
	if left > 0 {
		fmt.Fprintf(&out, "\n[paddock: no room for the diffs of %s more]", count(left, "file"))
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

func (s *Store) listGaps(out *strings.Builder, c *record.Change) {
	gaps := slices.DeleteFunc(slices.Clone(c.Gaps), func(g record.Gap) bool {
		return s.jail != "" && !policy.Within(g.Path, s.jail)
	})
	for _, gap := range gaps[:min(len(gaps), maxListed)] {
		fmt.Fprintf(out, "not saved %s (%s)\n", show(cmp.Or(gap.Path, "in full")), show(gap.Reason))
	}
	if more := len(gaps) - maxListed; more > 0 {
		fmt.Fprintf(out, "and %d more not saved\n", more)
	}
}

// inGit reports whether path is one of git's own files, which nobody reads.
func inGit(path string) bool { return strings.Contains(path, "/.git/") }

// listFileChanges writes a line for each file, git's own files last.
func listFileChanges(out *strings.Builder, entries []record.FileChange, describe func(record.FileChange) string) {
	var own, gits []record.FileChange
	for _, fc := range record.Notable(entries) {
		if inGit(fc.Path()) {
			gits = append(gits, fc)
		} else {
			own = append(own, fc)
		}
	}
	listed := slices.Concat(own, gits[:min(len(gits), namedInNote)])
	listed = listed[:min(len(listed), maxListed)]
	for _, fc := range listed {
		fmt.Fprintln(out, describe(fc))
	}
	if more := len(own) + len(gits) - len(listed); more > 0 {
		fmt.Fprintf(out, "and %d more\n", more)
	}
}

func describeChange(fc record.FileChange) string {
	switch {
	case fc.Before == nil:
		return "created   " + showState(fc.After)
	case fc.After == nil:
		return "deleted   " + showState(fc.Before)
	case fc.Moved:
		return "moved     " + showState(fc.Before) + " to " + showState(fc.After)
	case fc.Survives():
		return fmt.Sprintf("mode      %s (%04o to %04o)", showState(fc.After), fc.Before.Mode, fc.After.Mode)
	default:
		return "modified  " + showState(fc.After)
	}
}

func showState(state *record.State) string {
	switch state.Kind {
	case disk.Dir:
		return show(state.Path + "/")
	case disk.Symlink:
		return show(state.Path) + " -> " + show(state.Target)
	default:
		return show(state.Path)
	}
}

// diff is masked here, because only the store has the secrets that a file once held.
func (s *Store) diff(dir string, fc record.FileChange, secrets *mask.Masker) string {
	var names, texts [2]string
	for i, side := range []*record.State{fc.Before, fc.After} {
		if names[i] = "/dev/null"; !side.Is(disk.File) {
			continue
		}
		var whyNot string
		names[i] = show(side.Path)
		if texts[i], whyNot = s.text(dir, side, fc.After); whyNot != "" {
			return fmt.Sprintf("%s: no diff (%s)\n", show(fc.Path()), whyNot)
		}
		secrets.LearnText(side.Path, texts[i])
	}
	secrets.LearnAround(fc.Path())
	unified := diff.Diff(names[0], []byte(texts[0]), names[1], []byte(texts[1]))
	if len(unified) == 0 {
		return fmt.Sprintf("%s: no line differs\n", show(fc.Path()))
	}
	_, unified, _ = bytes.Cut(unified, []byte("\n")) // its first line repeats the names
	return secrets.Text(string(unified))
}

// text returns the content of a state of the file change that ends in after, or else why not.
func (s *Store) text(dir string, state, after *record.State) (text, whyNot string) {
	var data []byte
	var ok bool
	switch {
	case !s.coverage.Readable(state.Path):
		return "", "the fence denies it"
	case state.Size == 0:
		return "", ""
	case state.Size > maxDiffed:
		return "", "too large"
	case state.InAfter() && !s.coverage.Readable(after.Path):
		return "", "the fence denies it"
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
		return "", "that version is no longer at hand"
	}
	if text, ok = decode(data); !ok {
		return "", "not text"
	}
	return text, ""
}

// decode makes text of UTF-16 with a byte order mark, and of anything without a NUL.
func decode(data []byte) (string, bool) {
	encoding, mark := charset.FromBOM(data)
	if mark == 0 {
		encoding, _, _ = charset.Detect(bytes.NewReader(data)) // memory can always be read
	}
	text := encoding.Decode(data[mark:])
	return string(text), bytes.IndexByte(text, 0) < 0
}
