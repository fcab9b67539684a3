package table

import (
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
)

// lines is a grid with a cell between each two semicolons.
type lines []string

func (l lines) Len() int { return len(l) }

func (l lines) Row(i int, buf []Cell) (int, []Cell) {
	for col, text := range strings.Split(l[i], ";") {
		buf = append(buf, Cell{col, Value{Kind: Text, Text: text}})
	}
	return i + 1, buf
}

// FuzzFind holds any grid to this: its columns have names of their own, and no row
// is left out but for the header, unless a note says so.
func FuzzFind(f *testing.F) {
	f.Add("Sales\n\na;A;;a_2\n;EUR\nx;1,5;2024-03-09\ny;007\nTotal;8,5\nSource")
	f.Add("1;2\n3;4\n;6")
	f.Add("Total\nTotal\n\nx")
	f.Fuzz(func(t *testing.T, text string) {
		grid := lines(strings.Split(text, "\n"))
		found := Find("data", grid, literal.Point)
		if found == nil {
			return
		}
		names, all := map[string]bool{"": true}, []int{}
		for i, c := range found.Columns {
			if names[strings.ToLower(c.Name)] {
				t.Errorf("a column is named %q", c.Name)
			}
			names[strings.ToLower(c.Name)], all = true, append(all, i)
		}
		selection, err := found.Select(t.Context(), all)
		if err != nil {
			t.Fatal(err)
		}
		missing := 0
		for i := range grid {
			missing += min(len(found.read(i, row{}).cells), 1)
		}
		for range selection.Rows() {
			missing--
		}
		if missing != 1 && found.Notes == nil {
			t.Errorf("%d rows are left out without a note", missing)
		}
	})
}
