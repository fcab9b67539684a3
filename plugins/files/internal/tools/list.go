package tools

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/walk"
	"github.com/paddock-mcp/paddock/sdk"
)

type listArgs struct {
	Path           string `json:"path" default:"." jsonschema:"Folder"`
	Recursive      bool   `json:"recursive,omitempty" jsonschema:"Subfolders too"`
	Depth          int    `json:"depth,omitempty" min:"0" jsonschema:"Levels"`
	IncludeIgnored bool   `json:"include_ignored,omitempty" jsonschema:"Also gitignored, node_modules"`
}

func listDir(ctx context.Context, c *sdk.Call, in listArgs) (string, error) {
	flat := !in.Recursive && in.Depth <= 1
	t, err := openTree(ctx, c, in.Path, in.IncludeIgnored || flat)
	if err != nil {
		return "", err
	}
	ctx, cancel := searchContext(ctx, c)
	defer cancel()
	list := func(depth int) listing {
		w := t.walker(ctx)
		w.Depth, w.ListGit = depth, flat
		return listEntries(ctx, w, room(c)-chars(t.name))
	}

	if flat {
		in.Depth = 1
	}
	l, notes := list(in.Depth), []string{}
	if l.cut && in.Depth != 1 {
		// Fewer levels of everything tell more than all levels of the first few folders.
		depth := 1
		for l = list(depth); !l.cut && ctx.Err() == nil; depth++ {
			deeper := list(depth + 1)
			if deeper.cut || len(deeper.rows) == len(l.rows) {
				notes = append(notes, note("cut at depth %d to fit the reply; list a subfolder for more", depth))
				break
			}
			l = deeper
		}
	}
	if l.cut {
		notes = append(notes, note("cut here to fit the reply, and there are more; find_files can pick among them"))
	}
	heading := fmt.Sprintf("%s: %s", t.name, count(len(l.rows), "entry"))
	return strings.Join(slices.Concat([]string{heading}, l.rows, notes, gaps(ctx, l.skipped, true)), "\n"), nil
}

type listing struct {
	rows    []string
	cut     bool
	skipped walk.Skipped
}

func listEntries(ctx context.Context, w *walk.Walker, room int) listing {
	var l listing
	for e := range w.All(ctx) {
		row := describe(e)
		if room -= chars(row) + 1; room < 0 {
			l.cut = true
			break
		}
		l.rows = append(l.rows, row)
	}
	l.skipped = w.Skipped
	return l
}

// describe gives "file src/a.go (731 bytes)", "dir src/" or "symlink a -> b".
func describe(e walk.Entry) string {
	name := printable(e.Rel)
	switch e.Type() {
	case fs.ModeDir:
		return "dir " + name + "/"
	case fs.ModeSymlink:
		if target, err := os.Readlink(e.Path); err == nil {
			name += " -> " + printable(target)
		}
	case 0:
		if info, err := e.Info(); err == nil {
			return fmt.Sprintf("file %s (%s)", name, count(info.Size(), "byte"))
		}
	}
	return typeName(e.Type()) + " " + name
}
