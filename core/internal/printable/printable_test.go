package printable

import "testing"

func TestNothingControlsTheTerminal(t *testing.T) {
	if got, want := Line("é 日本\r\x1b[2K\u009b\u202e\u200b\xff\n"), `é 日本\r\x1b[2K\u009b\u202e\u200b�\n`; got != want {
		t.Errorf("Line = %s, want %s", got, want)
	}
	if got, want := Block("a\n\tb\b", "| "), "| a\n|     b\\b\n"; got != want {
		t.Errorf("Block = %q, want %q", got, want)
	}
}
