package test

import (
	"archive/zip"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestDocumentsAreSearchedAndQueriedUntilTheyAreDenied(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	s.Call("write_file", rig.Args{"path": "p/a.docx", "content": "# Terms\n\nthe **zebra** clause", "make_dirs": true}).OK()
	s.Call("write_file", rig.Args{"path": "p/b.xlsx", "content": "animal,legs\nzebra,4\nhen,2\n"}).OK()
	m.Put("p/c.pptx", "PK\x03\x04")
	search, query := rig.Args{"path": "p", "query": "zebra"}, rig.Args{"path": "p/b.xlsx", "sql": "select sum(legs) from Sheet1"}

	found := s.Call("grep", search).OK().Has("b.xlsx:", "1 document could not be searched", "c.pptx")
	s.Call("read_file", rig.Args{"path": "p/a.docx", "offset": found.Find(`a\.docx:(\d+):`), "limit": 1}).OK().Has("the zebra clause")
	s.Call("query_table", query).OK().Has("| 6 |")

	m.Configure("[fence]\ndeny_paths = ['~/p/a.docx', '~/p/b.xlsx']")
	s.Call("reload_config", nil).OK()
	s.Call("grep", search).OK().Has("nothing found", "2 entries (deny_paths)")
	s.Call("query_table", query).Fails("refused")
}

// BenchmarkSearch200Documents searches Word files of 20 pages, or 10,000 words, each.
func BenchmarkSearch200Documents(b *testing.B) {
	m := rig.New(b)
	writer, random := m.Start(), rand.New(rand.NewPCG(1, 1))
	words := strings.Fields("the party shall of and to in any agreement notice written within days supplier **customer** liability terms such *goods* by")
	for n := range 200 {
		var text strings.Builder
		for paragraph := range 200 {
			for range 50 {
				text.WriteString(words[random.IntN(len(words))] + " ")
			}
			fmt.Fprintf(&text, "clause %d.%d.\n\n", n, paragraph)
		}
		writer.Call("write_file", rig.Args{"path": fmt.Sprintf("p/%d.docx", n), "content": text.String(), "make_dirs": true}).OK()
	}
	writer.Close()
	search := func(s *rig.Server) {
		s.Call("grep", rig.Args{"path": "p", "query": "clause 199.7."}).OK().Has("199.docx:")
	}
	b.Run("first", func(b *testing.B) { onFreshServers(b, m, search) })
	b.Run("again", func(b *testing.B) {
		s := m.Start()
		search(s)
		for b.Loop() {
			search(s)
		}
	})
}

// BenchmarkGroupedSum asks a table of ten columns for a total by region.
func BenchmarkGroupedSum(b *testing.B) {
	for _, rows := range []int{50_000, 500_000} {
		m := rig.New(b)
		var text strings.Builder
		text.WriteString("Order,Customer,Region,Date,Amount,Units,Price,Cost,Channel,Paid\n")
		for n := range rows {
			fmt.Fprintf(&text, "%d,Customer %d,Region %d,2024-03-%02d,%d.25,%d,%d.5,7,web,yes\n", n, n%9973, n%8, 1+n%28, n%4, n%20, n%90)
		}
		m.Configure("wait_max_s = 300")
		m.Put("data.csv", text.String())
		m.Put("data.xlsx", workbookOf(b, text.String()))
		for _, file := range []string{"data.csv", "data.xlsx"} {
			b.Run(fmt.Sprint(rows, "/", file), func(b *testing.B) {
				onFreshServers(b, m, func(s *rig.Server) {
					s.Call("query_table", rig.Args{"path": file, "sql": "select Region, sum(Amount) from data group by 1"}).
						OK().Has("| Region 4 | " + strconv.FormatFloat(float64(rows)/8/4, 'f', -1, 64) + " |")
				})
			})
		}
	}
}

// workbookOf has the sheet "data", with the cells of plain CSV. It may be longer than write_file takes.
func workbookOf(b *testing.B, csv string) string {
	const (
		ooxml = "http://schemas.openxmlformats.org/"
		main  = ` xmlns="` + ooxml + `spreadsheetml/2006/main" xmlns:r="` + ooxml + `officeDocument/2006/relationships"`
		rels  = `<Relationships xmlns="` + ooxml + `package/2006/relationships">` +
			`<Relationship Id="a" Type="` + ooxml + `officeDocument/2006/relationships/%s" Target="%s"/></Relationships>`
	)
	var rows, file strings.Builder
	for line := range strings.Lines(csv) {
		rows.WriteString("<row>")
		for field := range strings.SplitSeq(strings.TrimSpace(line), ",") {
			if strings.Trim(field, "0123456789.") == "" {
				rows.WriteString("<c><v>" + field + "</v></c>")
			} else {
				rows.WriteString(`<c t="inlineStr"><is><t>` + field + "</t></is></c>")
			}
		}
		rows.WriteString("</row>")
	}
	archive := zip.NewWriter(&file)
	rig.Must(b, archive.AddFS(fstest.MapFS{
		"[Content_Types].xml": {Data: []byte(`<Types xmlns="` + ooxml + `package/2006/content-types"/>`)},
		"_rels/.rels":         {Data: fmt.Appendf(nil, rels, "officeDocument", "book.xml")},
		"_rels/book.xml.rels": {Data: fmt.Appendf(nil, rels, "worksheet", "data.xml")},
		"book.xml":            {Data: []byte(`<workbook` + main + `><sheets><sheet name="data" sheetId="1" r:id="a"/></sheets></workbook>`)},
		"data.xml":            {Data: []byte(`<worksheet` + main + `><sheetData>` + rows.String() + `</sheetData></worksheet>`)},
	}))
	rig.Must(b, archive.Close())
	return file.String()
}

// onFreshServers times work that no cache has seen. On Linux it also reports the most
// memory that one of the server's processes has held, and the processor time of them all.
func onFreshServers(b *testing.B, m *rig.Machine, work func(*rig.Server)) {
	peak, ticks := 0.0, 0
	for b.Loop() {
		b.StopTimer()
		s := m.Start()
		s.Tools()
		b.StartTimer()
		work(s)
		b.StopTimer()
		for _, p := range append(s.Descendants(), rig.Process{PID: s.Process.Pid}) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID))
			if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
				kb, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
				peak = max(peak, kb/1024)
			}
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.PID))
			if fields := strings.Fields(string(stat)); len(fields) > 14 {
				user, _ := strconv.Atoi(fields[13])
				system, _ := strconv.Atoi(fields[14])
				ticks += user + system
			}
		}
		s.Close()
		b.StartTimer()
	}
	if runtime.GOOS == "linux" {
		b.ReportMetric(peak, "peak-MB")
		b.ReportMetric(10*float64(ticks)/float64(b.N), "cpu-ms/op")
	}
}
