package sheet

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/formula"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

const maxListed = 20

// report tells a model what the edit did, and what it may not have meant.
func (e *edit) report(path string) string {
	verb := "sheet"
	if e.added {
		verb = "new sheet"
	}
	lines := []string{fmt.Sprintf("%s: set %s on %s %q", path, counted(len(e.cells), "cell"), verb, e.sheet().Name)}

	var calculated, stale, covered, notFormulas []string
	numbers := numfmt.New(e.book.Epoch)
	for _, at := range slices.SortedFunc(maps.Keys(e.results), formula.Place.Compare) {
		sheet, name := e.book.Sheets[at.Sheet], at.String()
		if at.Sheet != e.index {
			name = sheet.Name + "!" + name
		}
		if v := e.results[at]; v.Kind == book.None {
			stale = append(stale, name)
		} else {
			code := e.book.Styles.Code(sheet.Cell(at.Ref).Style())
			calculated = append(calculated, name+" = "+drawing.Clip(shown(v, code, numbers), 60))
		}
	}
	merged := e.sheet().Merged()
	for _, ref := range slices.SortedFunc(maps.Keys(e.cells), a1.Ref.Compare) {
		v := e.cells[ref].Value
		if v.Kind == book.Text && strings.HasPrefix(v.Text, "=") {
			notFormulas = append(notFormulas, ref.String())
		}
		if at := slices.IndexFunc(merged, func(a a1.Area) bool { return a.Contains(ref) && a.From != ref }); at >= 0 {
			covered = append(covered, fmt.Sprintf("%s (in %s)", ref, merged[at]))
		}
	}
	lines = appendList(lines, "recalculated", calculated)
	lines = appendList(lines, "stale until a spreadsheet program opens the file", stale)
	lines = appendList(lines, "stored as text, since only `formula` makes a formula", notFormulas)
	lines = appendList(lines, "out of sight, since merged cells show only their first", covered)
	return strings.Join(lines, "\n")
}

// appendList adds a line with the first few items, if there are any.
func appendList(lines []string, label string, items []string) []string {
	if len(items) == 0 {
		return lines
	}
	line := label + ": " + strings.Join(items[:min(len(items), maxListed)], ", ")
	if len(items) > maxListed {
		line += fmt.Sprintf(" and %d more", len(items)-maxListed)
	}
	return append(lines, line)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
