package grep

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

type testingT interface {
	Fatal(...any)
	Context() context.Context
}

func run(t testingT, s Search, path, content string) Result {
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	s.Open, s.MaxChars = os.Open, 1<<30
	return s.Run(t.Context(), slices.Values([]string{path}))
}

// plainly searches as simply as it can be done.
func plainly(re *regexp.Regexp, path string, lines []string, context int) []Line {
	matches := make([]bool, len(lines))
	for i, line := range lines {
		matches[i] = re.MatchString(line)
	}
	var found []Line
	for i, line := range lines {
		if slices.Contains(matches[max(i-context, 0):min(i+context+1, len(lines))], true) {
			found = append(found, Line{Path: path, Number: i + 1, Text: line, Matches: matches[i]})
		}
	}
	return found
}

func TestASearchFindsWhatRegexpFindsLineByLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	words := []string{"a", "b", "abc", "ABC", "Qz", "é", "É", "日本", " ", "_", "@", "`"}
	atom := rapid.SampledFrom(append([]string{
		".", `\s`, `\W`, "[^a]", "^", "$", `\b`, "|", "(abc|Qz_)", "(abc)?", "(abc)+", "b*", "(?i:abc)", "(?s:.)", `\A`, `\z`, "(a|)",
		"[A-C]{3}", "[ab_]{2,}", "[é@]{2}", "(a|_@){2}",
	}, words...))
	line := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 20).Draw(t, "words"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		query := strings.Join(rapid.SliceOfN(atom, 1, 4).Draw(t, "query"), "")
		isRegex, ignoreCase := rapid.Bool().Draw(t, "regex"), rapid.Bool().Draw(t, "ignore case")
		expr := query
		if !isRegex {
			expr = regexp.QuoteMeta(query)
		}
		if ignoreCase {
			expr = "(?i)" + expr
		}
		lines := rapid.SliceOfN(line, 1, 12).Draw(t, "lines")
		// The filler makes the first block end somewhere among the lines.
		lines = append(slices.Repeat([]string{strings.Repeat("-", 999)}, 32), lines...)
		lines[0] += strings.Repeat("-", rapid.IntRange(500, 770).Draw(t, "filler"))
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		context := rapid.IntRange(0, 3).Draw(t, "context")

		pattern, err := Compile(query, isRegex, ignoreCase)
		if err != nil {
			t.Fatal(err)
		}
		got := run(t, Search{Pattern: pattern, Context: context, Limit: 1000}, path, strings.Join(lines, ending)+ending)
		if want := plainly(regexp.MustCompile(expr), path, lines, context); !slices.Equal(got.Lines, want) {
			t.Fatalf("got  %.30v\nwant %.30v", got.Lines, want)
		}
	})
}

func TestTheCluesOfAPattern(t *testing.T) {
	for query, want := range map[string]string{
		`ErrUnexpectedEOF`:  "ErrUnexpectedEOF, alone",
		`(?i)Deadline`:      "deadline, alone",
		`TODO|FIXME|XXX`:    "TODO FIXME XXX, alone",
		`\w+Timeout\(`:      "Timeout(",
		`^func (Read|Run)+`: "func ",
		`.*\d{3}-\d{4}\b`:   "a run of 8",
		`\w+ \w+`:           "",
		`(abc)?x*`:          "",
	} {
		p, err := Compile(query, true, false)
		if err != nil {
			t.Fatal(err)
		}
		var texts []string
		for _, c := range p.clues {
			switch c := c.(type) {
			case *needle:
				texts = append(texts, c.text)
			case *sieve:
				texts = append(texts, fmt.Sprint("a run of ", c.length))
			}
		}
		got := strings.Join(texts, " ")
		if p.regex == nil {
			got += ", alone"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestAMatchFarIntoALongLineIsShown(t *testing.T) {
	for _, query := range []string{"needle", "n.e.l."} {
		pattern, _ := Compile(query, true, false)
		content := "first\n" + strings.Repeat("é", 300_000) + "needle" + strings.Repeat("x", 5000) + "\nneedle"
		got := run(t, Search{Pattern: pattern, Limit: 10}, filepath.Join(t.TempDir(), "f"), content).Lines
		if len(got) != 2 || !strings.Contains(got[0].Text, "éneedlex") || len(got[0].Text) > 2500 || got[1].Number != 3 {
			t.Errorf("%s: got %.300v", query, got)
		}
	}
}

func TestALimitStopsTheSearchAndUnreadableFilesAreCounted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte("before\nhit\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	pattern, _ := Compile("hit", false, false)
	s := Search{Pattern: pattern, Context: 1, Limit: 20, MaxChars: 1 << 20, Open: func(name string) (*os.File, error) {
		if name == "1" || name == "2" {
			return nil, syscall.EDEADLK // as a file that is only in the cloud
		}
		return os.Open(path)
	}}
	endless := func(yield func(string) bool) {
		for i := 0; yield(fmt.Sprint(i)); {
			i++
		}
	}
	got := s.Run(t.Context(), endless)
	if got.Matches != 20 || !got.More || len(got.Lines) != 40 || got.Lines[39].Path != "21" || got.Skipped.Unreadable != 2 {
		t.Errorf("got %+v", got)
	}
}
