package tools

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/grep"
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

type grepArgs struct {
	Query          string `json:"query" jsonschema:"Literal text, unless regex"`
	Path           string `json:"path" default:"." jsonschema:"File or folder"`
	Regex          bool   `json:"regex,omitempty" jsonschema:"query is RE2"`
	IgnoreCase     bool   `json:"ignore_case,omitempty" jsonschema:"Any case"`
	Glob           string `json:"glob,omitempty" jsonschema:"Only these files: *.go"`
	Context        int    `json:"context,omitempty" min:"0" jsonschema:"Lines each side"`
	Limit          int    `json:"limit" default:"200" min:"1" jsonschema:"Matches in all"`
	IncludeIgnored bool   `json:"include_ignored,omitempty" jsonschema:"Also gitignored, node_modules"`
	Encoding       string `json:"encoding,omitempty" jsonschema:"If guessed wrong: gbk"`
}

func (in grepArgs) pattern() (*grep.Pattern, error) {
	const maxQuery = 100 << 10
	if in.Query == "" || len(in.Query) > maxQuery {
		return nil, sdk.Errorf(sdk.InvalidArgument, "query must have from 1 to %d bytes", maxQuery)
	}
	pattern, err := grep.Compile(in.Query, in.Regex, in.IgnoreCase)
	switch {
	case errors.Is(err, grep.ErrMultiline):
		return nil, sdk.Errorf(sdk.InvalidArgument, "query cannot match: %v", err).WithHint("search for one line of it, with context")
	case err != nil:
		return nil, sdk.Errorf(sdk.InvalidArgument, "query: %v", err).
			WithHint("the syntax is RE2, with no look-around or backreferences; regex=false searches for the text as it is")
	}
	return pattern, nil
}

func grepFiles(ctx context.Context, c *sdk.Call, in grepArgs) (string, error) {
	pattern, err := in.pattern()
	if err != nil {
		return "", err
	}
	info, err := c.Resolve(ctx, in.Path)
	if err != nil {
		return "", err
	}
	search := &grep.Search{Pattern: pattern, Context: min(in.Context, maxLines), Limit: in.Limit, MaxChars: room(c)}
	if search.Encoding, err = namedEncoding(in.Encoding); err != nil {
		return "", err
	}
	timed, cancel := searchContext(ctx, c)
	defer cancel()

	if stat, err := os.Stat(info.Real); err == nil && !stat.IsDir() {
		search.Open = func(path string) (*os.File, error) { return c.Open(ctx, path) }
		found := search.Run(timed, slices.Values([]string{info.Path}))
		if found.Binary > 0 {
			return "", notSearchable(c, info.Path)
		}
		return in.report(timed, found, info.Path, printable), found.Skipped.Err
	}

	t, err := openTree(ctx, c, in.Path, in.IncludeIgnored)
	if err != nil {
		return "", err
	}
	w, wanted := t.walker(timed), func(walk.Entry) bool { return true }
	if in.Glob != "" {
		pattern, negated := strings.CutPrefix(in.Glob, "!")
		glob, err := t.glob(timed, "glob", pattern)
		if err != nil {
			return "", err
		}
		if wanted = func(e walk.Entry) bool { return glob.Match(e) != negated }; !negated {
			w.Enter = glob.Enter
		}
	}
	search.Open, search.KeepUTF8 = t.Open, true
	found := search.Run(timed, regularFiles(w.All(timed), wanted))
	if !found.More { // else the counts would depend on how far the walk had run ahead
		found.Skipped.Add(w.Skipped)
	}
	return in.report(timed, found, t.name, t.show), nil
}

func notSearchable(c *sdk.Call, path string) error {
	if c.HasFormat(path) {
		return sdk.Errorf(sdk.Unsupported, "%s is a document, and grep searches only text files", path).WithHint("read_file shows its text")
	}
	return notText(path)
}

func regularFiles(entries iter.Seq[walk.Entry], wanted func(walk.Entry) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for e := range entries {
			if e.Type().IsRegular() && wanted(e) && !yield(e.Path) {
				return
			}
		}
	}
}

// report writes matches as path:line:text and their context as path-line-text.
func (in grepArgs) report(ctx context.Context, found grep.Result, where string, show func(string) string) string {
	var rows []string
	for i, line := range found.Lines {
		if i > 0 && in.Context > 0 && (line.Path != found.Lines[i-1].Path || line.Number != found.Lines[i-1].Number+1) {
			rows = append(rows, "--")
		}
		format := "%s-%d-%s"
		if line.Matches {
			format = "%s:%d:%s"
		}
		rows = append(rows, fmt.Sprintf(format, show(line.Path), line.Number, line.Text))
	}
	none := len(rows) == 0 && !found.More
	switch {
	case found.More:
		rows = append(rows, moreNote(found.Matches, in.Limit, "query, path, glob or context"))
	case none:
		rows = append(rows, fmt.Sprintf("no matches in %s (searched %s)", where, count(found.Files, "file")))
		if found.Binary > 0 {
			rows = append(rows, note("skipped %s; documents count as such", count(found.Binary, "binary file")))
		}
		if !in.Regex && (strings.ContainsAny(in.Query, `|\^$`) || strings.Contains(in.Query, ".*")) {
			rows = append(rows, note("query was taken literally; regex=true reads it as a regular expression"))
		}
	}
	if len(found.Guessed) > 0 {
		rows = append(rows, guessNote(found.Guessed, show))
	}
	return strings.Join(append(rows, gaps(ctx, found.Skipped, none)...), "\n")
}

// guessNote warns that a wrong guess garbles a file's lines, and hides its matches.
func guessNote(guessed []grep.Guess, show func(string) string) string {
	first, others := guessed[0], ""
	if n := len(guessed) - 1; n > 0 {
		others = ", and for " + count(n, "more file")
	}
	return note("the encoding was guessed for %s (%s)%s; encoding=NAME overrides that", show(first.Path), first.Encoding, others)
}
