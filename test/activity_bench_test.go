package test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// BenchmarkActivityPage has 10,000 calls in the log, and one change of 50,000 files.
func BenchmarkActivityPage(b *testing.B) {
	m := rig.New(b)
	logCalls(b, m, 10_000)
	for i := range 50_000 {
		m.Put(fmt.Sprintf("app/%03d/%d.txt", i/100, i), fmt.Sprintln("file", i))
	}
	cmd := m.Command(b.Context(), m.Bin+"/paddock", "call", "run", "command=rm -r app", "why=the large change")
	printed, err := cmd.Output()
	rig.Must(b, err)
	id := regexp.MustCompile(`undo id (\w+)`).FindSubmatch(printed)[1]

	ui := startSite(b, m, "ui", "--no-open")
	for _, route := range []struct{ name, method, path, body string }{
		{"List", "GET", "state", ""},
		{"Folder", "GET", "state?folder=" + url.QueryEscape(m.Path("app/250")), ""},
		{"Files", "POST", "call", fmt.Sprintf(`{"tool": "history", "args": {"id": %q, "offset": 49900}}`, id)},
		{"Preview", "POST", "call", fmt.Sprintf(`{"tool": "undo", "args": {"id": %q, "dry_run": true}}`, id)},
	} {
		b.Run(route.name, func(b *testing.B) {
			ui.ask(route.method, route.path, route.body) // the first one reads the log
			for b.Loop() {
				if status, text := ui.ask(route.method, route.path, route.body); status != http.StatusOK || strings.Contains(text, `"failed":true`) {
					b.Fatal(text)
				}
			}
		})
	}

	// The times that the page is busy for over 50 ms, from opening the change to its preview.
	browser := m.Browser()
	b.Run("Browser", func(b *testing.B) {
		tab := browser.Open(b, ui.url())
		tab.Sees("summary | the large change")
		tab.Eval(`window.stalls = 0, new PerformanceObserver((list) => stalls += list.getEntries().length).observe({type: "longtask"})`)
		tab.Click("summary | the large change")
		tab.Click("button | Next files")
		tab.Sees(".pager | 101–200 of 50,000")
		tab.Click("button.undo")
		tab.Sees("button | Undo 50,000 files")
		stalls, err := strconv.ParseFloat(tab.Eval(`stalls`), 64)
		rig.Must(b, err)
		b.ReportMetric(stalls, "stalls")
		b.ReportMetric(0, "ns/op")
	})
}
