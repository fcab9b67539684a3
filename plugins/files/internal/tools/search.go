package tools

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/walk"
	"github.com/paddock-mcp/paddock/sdk"
)

type findArgs struct {
	Pattern        string `json:"pattern" jsonschema:"src/**/*.{js,ts}; with no / it matches names at any depth"`
	Path           string `json:"path" default:"." jsonschema:"Folder"`
	Limit          int    `json:"limit" default:"500" min:"1" jsonschema:"Results"`
	IncludeIgnored bool   `json:"include_ignored,omitempty" jsonschema:"Also gitignored, node_modules"`
}

func findFiles(ctx context.Context, c *sdk.Call, in findArgs) (string, error) {
	t, err := openTree(ctx, c, in.Path, in.IncludeIgnored)
	if err != nil {
		return "", err
	}
	ctx, cancel := searchContext(ctx, c)
	defer cancel()
	glob, err := t.glob(ctx, "pattern", in.Pattern)
	if err != nil {
		return "", err
	}
	w := t.walker(ctx)
	w.Enter = glob.Enter

	var rows []string
	left := room(c)
	for e := range w.All(ctx) {
		if !glob.Match(e) {
			continue
		}
		row := t.show(e.Path)
		if e.IsDir() {
			row += "/"
		}
		if left -= chars(row) + 1; left < 0 || len(rows) == in.Limit {
			rows = append(rows, moreNote(len(rows), in.Limit, "the pattern or path"))
			break
		}
		rows = append(rows, row)
	}
	notes := gaps(ctx, w.Skipped, len(rows) == 0)
	if len(rows) == 0 {
		rows = append(rows, "no matches in "+t.name)
	}
	return strings.Join(append(rows, notes...), "\n"), nil
}

// glob parses an argument, which may spell out the root. Its brackets are
// literal if some name matches it that way.
func (t *tree) glob(ctx context.Context, argument, pattern string) (*walk.Glob, error) {
	if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
		if home, err := t.c.Resolve(ctx, "~"); err == nil {
			pattern = home.Path + "/" + rest
		}
	}
	if rest, ok := strings.CutPrefix(pattern, strings.TrimSuffix(t.name, "/")+"/"); ok {
		pattern = "./" + rest
	} else if filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "~/") {
		return nil, sdk.Errorf(sdk.InvalidArgument, "%s %q does not start at path, which is %s", argument, pattern, t.name).
			WithHint("put the folder in path, and the rest in %s", argument)
	}
	if literal := walk.LiteralBrackets(pattern); literal != pattern {
		if glob, err := walk.ParseGlob(literal); err == nil && t.has(ctx, glob) {
			return glob, nil
		}
	}
	glob, err := walk.ParseGlob(walk.EitherBrackets(pattern))
	if err != nil {
		return nil, sdk.Errorf(sdk.InvalidArgument, "%s %q is not a valid glob: %v", argument, pattern, err)
	}
	return glob, nil
}

// has reports whether glob matches anything.
func (t *tree) has(ctx context.Context, glob *walk.Glob) bool {
	w := t.walker(ctx)
	w.Enter = glob.Enter
	for e := range w.All(ctx) {
		if glob.Match(e) {
			return true
		}
	}
	return false
}

func moreNote(shown, limit int, narrow string) string {
	if shown < limit {
		return note("cut after %s to fit the reply, and there are more; narrow %s", count(shown, "match"), narrow)
	}
	return note("cut at the limit of %s, and there are more; raise limit, or narrow %s", count(limit, "match"), narrow)
}
