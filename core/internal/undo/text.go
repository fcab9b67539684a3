package undo

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/policy/near"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// interruptedBefore stands between a path and the id of a change.
const interruptedBefore = "was changed by someone else before change "

// lines is a reply in the making.
type lines []string

func (l *lines) add(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

// addPaths adds a line that names some paths, if there are any.
func (l *lines) addPaths(format string, paths []string) {
	if len(paths) > 0 {
		l.add(format, showSome(paths))
	}
}

func (l *lines) addFiles(files Files, describe func(File) string) {
	for _, f := range files.Listed {
		l.add("%s", describe(f))
	}
	if files.More > 0 {
		l.add("and %d more", files.More)
	}
}

func (l *lines) addGaps(gaps Gaps) {
	for _, gap := range gaps.Listed {
		l.add("not saved %s (%s)", show(cmp.Or(gap.Path, "in full")), show(gap.Reason))
	}
	if gaps.More > 0 {
		l.add("and %d more not saved", gaps.More)
	}
}

func (l *lines) String() string { return strings.Join(*l, "\n") }

// String is the reply of history.
func (list Listing) String() string {
	var out lines
	for _, e := range list.Entries {
		files := showSome(e.Sample)
		if more := e.Files - len(e.Sample); more > 0 {
			files += fmt.Sprintf(", and %d more", more)
		}
		out.add("%s\n  %s", e, files)
	}
	if len(list.Entries) == 0 {
		out.add("no changes")
	}
	if list.More {
		out.add("[paddock: there are older changes; raise limit to see them]")
	}
	if list.Disabled {
		out.add("[paddock: undo.enabled is false, so new changes are not recorded]")
	}
	return out.String()
}

// String is the entry's headline, with its reason on a line below.
func (e Entry) String() string {
	line := fmt.Sprintf("%s  %s  %s  ", e.ID, e.At.Local().Format(time.DateTime), count(e.Files, "file"))
	if e.Undone != nil && e.Undone.InPart {
		line += "(partly undone by " + e.Undone.By + ")  "
	} else if e.Undone != nil {
		line += "(undone by " + e.Undone.By + ")  "
	}
	if line += e.Tool; e.Summary != "" {
		line += ": " + show(e.Summary)
	}
	if line = strings.TrimSpace(line); e.Why != "" {
		line += "\n  why: " + show(e.Why)
	}
	return line
}

// String is the reply of history for one id.
func (d Detail) String() string {
	var out lines
	if d.Span.Later > 0 {
		out.add("%s, taken together: %s", d.Span, count(d.Files.Count, "file"))
	} else {
		out.add("%s", d.Entry)
	}
	for _, i := range d.Interrupted {
		out.add("%s %s%s, and that is included", show(i.Path), interruptedBefore, i.Before)
	}
	out.addPaths("changed during this command, by any program, in %s", d.Watched)
	out.addFiles(d.Files, File.done)
	out.addGaps(d.Gaps)
	for _, diff := range d.Diffs {
		out.add("\n%s", diff)
	}
	if d.MoreDiffs > 0 {
		out.add("\n[paddock: no room for the diffs of %s more]", count(d.MoreDiffs, "file"))
	}
	return out.String()
}

// String is the diff, or why there is none.
func (d Diff) String() string {
	var out lines
	if len(d.Guessed) > 0 {
		out.add("[paddock: the encoding of %s was guessed: %s]", show(d.Path), strings.Join(d.Guessed, ", then "))
	}
	if d.Document {
		out.add("[paddock: %s is compared by its text]", show(d.Path))
	}
	switch {
	case d.WhyNot != "":
		out.add("%s: no diff (%s)", show(d.Path), d.WhyNot)
	case d.Unified == "":
		out.add("%s: no line differs", show(d.Path))
	default:
		out.add("%s", strings.TrimSuffix(d.Unified, "\n"))
	}
	return out.String()
}

// String is the reply of undo.
func (r Report) String() string {
	var out lines
	if files := count(r.Files.Count, "file"); r.DryRun {
		out.add("dry run: undoing %s would do this, and nothing was done (%s)", r.Span, files)
	} else {
		out.add("undid %s (%s)", r.Span, files)
	}
	out.addFiles(r.Files, File.undone)
	out.addPaths("keep      %s, for the caches or packages inside", r.Staying)
	out.addPaths("keep      the new objects in %s, which later work may need; git gc clears unused ones", r.ObjectsLeft)
	out.addPaths("a program wrote to %s after its deletion, and that is included", r.Rewritten)
	out.addGaps(r.Gaps)
	for _, path := range r.Respelled {
		out.add("%s", near.Note(path.Asked, show(path.Found)))
	}
	return out.String()
}

func (f File) done() string {
	switch f.Action {
	case Moved:
		return fmt.Sprintf("moved     %s to %s", f.Before, f.After)
	case ModeChanged:
		return fmt.Sprintf("mode      %s (%04o to %04o)", f.After, f.Before.Mode, f.After.Mode)
	default:
		return fmt.Sprintf("%-9s %s", f.Action, cmp.Or(f.After, f.Before))
	}
}

func (f File) undone() string {
	switch f.Action {
	case Created:
		return fmt.Sprintf("remove    %s", f.After)
	case Moved:
		return fmt.Sprintf("move      %s back to %s", f.After, f.Before)
	case ModeChanged:
		return fmt.Sprintf("mode      %s (back to %04o)", f.Before, f.Before.Mode)
	default:
		return fmt.Sprintf("restore   %s", f.Before)
	}
}

// String is the path, marked as ls -F marks a folder, or with a link's target.
func (s *Side) String() string {
	switch s.Kind {
	case disk.Dir:
		return show(s.Path + "/")
	case disk.Symlink:
		return show(s.Path) + " -> " + show(s.Target)
	default:
		return show(s.Path)
	}
}
