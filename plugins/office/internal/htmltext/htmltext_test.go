package htmltext_test

import (
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/htmltext"
)

var pages = map[string]string{
	"<title>t</title><style>p{}</style><h2>A <i>b</i></h2> c\n <b> d</b>&nbsp;e<br> f<p># g":         "## A b\n\nc d e\nf\n\n\\# g",
	`10<sup>6</sup> <del>old</del> <a href="https://example.com/">site</a> <img alt="logo"><img>`:    "10^6 ~~old~~ [site](https://example.com/) [image: logo]",
	`a<div style="color:red; DISPLAY: none">b</div><span hidden>c</span>`:                            "a",
	`<ol start=3><li><p>a<ul><li>b</ul><li>c</ol>d`:                                                  "3. a\n    - b\n4. c\n\nd",
	`<blockquote>a<blockquote>b</blockquote></blockquote><pre>c  d</pre>`:                            "> a\n>\n> > b\n\nc  d",
	`<table><tr><td>Logo<td><table><tr><th rowspan=2>a<th colspan=2>b<tr><td>1<td>2</table></table>`: "Logo\n\n| a | b |  |\n| --- | --- | --- |\n|  | 1 | 2 |",
}

func TestAPageIsReadAsItShows(t *testing.T) {
	for page, want := range pages {
		draft, err := htmltext.Read(page)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(draft.Lines(), "\n"); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", page, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for page := range pages {
		f.Add(page)
	}
	f.Fuzz(func(t *testing.T, page string) {
		_, readErr := htmltext.Read(page)
		if _, tablesErr := htmltext.Tables(page); (readErr == nil) != (tablesErr == nil) {
			t.Errorf("got %v and %v", readErr, tablesErr)
		}
	})
}
