package tools

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/document"
	"github.com/paddock-mcp/paddock/plugins/files/internal/grep"
	"github.com/paddock-mcp/paddock/plugins/files/internal/walk"
	"github.com/paddock-mcp/paddock/sdk"
)

type grepArgs struct {
	Query          string `json:"query" jsonschema:"Literal text, unless regex"`
	Path           string `json:"path" default:"." jsonschema:"File or folder"`
	Regex          bool   `json:"regex,omitempty" jsonschema:"query is RE2"`
	IgnoreCase     bool   `json:"ignore_case,omitempty" jsonschema:"Any case"`
	Glob           string `json:"glob,omitempty" jsonschema:"Only these files: *.go"`
	Context        int    `json:"context,omitempty" min:"0" jsonschema:"Lines each side"`
	Limit          int    `json:"limit" default:"200" min:"1" jsonschema:"Matches in all"`
	FilesOnly      bool   `json:"files_only,omitempty" jsonschema:"List only the files that match"`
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

// A searcher is the tool grep.
type searcher struct{ documents *document.Cache }

func (s searcher) grep(ctx context.Context, c *sdk.Call, in grepArgs) (string, error) {
	pattern, err := in.pattern()
	if err != nil {
		return "", err
	}
	info, err := c.Resolve(ctx, in.Path)
	if err != nil {
		return "", err
	}
	if in.FilesOnly {
		in.Context = 0
	}
	search := &grep.Search{
		Pattern: pattern, Context: min(in.Context, maxLines), Limit: in.Limit, MaxChars: room(c) - namesRoom(c),
		FilesOnly: in.FilesOnly, Documents: s.documents.Reader(c),
	}
	if search.Encoding, err = namedEncoding(in.Encoding); err != nil {
		return "", err
	}
	timed, cancel := searchContext(ctx, c)
	defer cancel()

	if stat, err := os.Stat(info.Real); err == nil && !stat.IsDir() {
		search.Open = func(path string) (*os.File, error) { return c.Open(ctx, path) }
		if in.Encoding != "" && c.HasTextFormat(info.Path) { // its source, as in read_file
			search.Documents = nil
		}
		found := search.Run(timed, slices.Values([]string{info.Path}))
		if len(found.Binary) > 0 {
			return "", notText(info.Path)
		} else if len(found.Unread) > 0 && found.Unread[0].Err != nil && timed.Err() == nil {
			return "", found.Unread[0].Err
		}
		return in.report(timed, c, found, info.Path, printable), found.Skipped.Err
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
	return in.report(timed, c, found, t.name, t.show), nil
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
func (in grepArgs) report(ctx context.Context, c *sdk.Call, found grep.Result, where string, show func(string) string) string {
	var rows []string
	for i, line := range found.Lines {
		if i > 0 && in.Context > 0 && (line.Path != found.Lines[i-1].Path || line.Number != found.Lines[i-1].Number+1) {
			rows = append(rows, "--")
		}
		switch {
		case in.FilesOnly:
			rows = append(rows, show(line.Path))
		case line.Matches:
			rows = append(rows, fmt.Sprintf("%s:%d:%s", show(line.Path), line.Number, line.Text))
		default:
			rows = append(rows, fmt.Sprintf("%s-%d-%s", show(line.Path), line.Number, line.Text))
		}
	}
	unread, binary := sortUnread(c, found)
	none := len(rows) == 0 && !found.More
	switch {
	case found.More:
		rows = append(rows, moreNote(found.Matches, in.Limit, "query, path, glob or context"))
	case none:
		verdict := "no matches in %s (searched %s)"
		if len(unread) > 0 || ctx.Err() != nil {
			verdict = "nothing found in what could be read of %s (searched %s in full)"
		}
		rows = append(rows, fmt.Sprintf(verdict, where, count(found.Files, "file")))
		if len(binary) > 0 {
			rows = append(rows, note("skipped %s, first: %s", count(len(binary), "binary file"), show(binary[0])))
		}
		if !in.Regex && (strings.ContainsAny(in.Query, `|\^$`) || strings.Contains(in.Query, ".*")) {
			rows = append(rows, note("query was taken literally; regex=true reads it as a regular expression"))
		}
	}
	if len(unread) > 0 {
		rows = append(rows, unreadNote(unread, show, namesRoom(c)))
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
