package jobs

import (
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/job"
)

func TestEdit(t *testing.T) {
	for _, c := range []struct{ line, input, entered, unfinished string }{
		{"", "ls\r", "ls\n", ""},
		{"su", "do x", "", "sudo x"},
		{"sudo x", "\r", "sudo x\n", ""},
		{"", "a\nb\nc", "a\nb\n", "c"},
		{"sudo x", "\x03ls\r", "ls\n", ""},
		{"echo ", "\x15sudo\r", "sudo\n", ""},
		{"sué", "\x7fdo\r", "sudo\n", ""},
		{"echo ", "\x17sudo\r", "sudo\n", ""},
		{"su", "\x1b[C\x1bOP\x1b[15~do\r", "sudo\n", ""},
		{"", "su\\\r", "su\\\n", "su\\\n"},
		{"su\\\n", "do\r", "su\\\ndo\n", ""},
		{"", "echo \\\\\r", "echo \\\\\n", ""},
	} {
		if entered, unfinished := applyKeys(c.line, c.input); entered != c.entered || unfinished != c.unfinished {
			t.Errorf("edit(%q, %q) = %q, %q", c.line, c.input, entered, unfinished)
		}
	}
}

func TestOpenLinesAreKeptUntilTheyAreWhole(t *testing.T) {
	for _, c := range []struct {
		inputs   []string
		atPrompt bool
		open     string
	}{
		{[]string{"echo 'a\r", "b\r"}, true, "echo 'a\nb\n"},
		{[]string{"echo 'a\r", "b'\r"}, true, ""},
		{[]string{"echo 'a\r", "\x03"}, true, ""},
		{[]string{"if a \\\r", "b; then\r"}, true, "if a \\\nb; then\n"},
		{[]string{"it's a password\r"}, false, ""},
		{[]string{strings.Repeat("(", maxCommand-1) + "\r"}, true, ""},
	} {
		var held job.Input
		for _, input := range c.inputs {
			held = pendingAfter(held, input, c.atPrompt)
		}
		if held.Open != c.open {
			t.Errorf("%.40q leaves %.40q open", c.inputs, held.Open)
		}
	}
}

func FuzzEdit(f *testing.F) {
	f.Add("su", "\x1b[Ado \\\r\x7f\x17x")
	f.Fuzz(func(t *testing.T, line, input string) {
		if _, unfinished := applyKeys(line, input+"...\r"); strings.Contains(unfinished, "...") {
			t.Errorf("Enter left %q", unfinished)
		}
	})
}
