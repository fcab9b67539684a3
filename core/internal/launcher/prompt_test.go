package launcher

import "testing"

func TestDraws(t *testing.T) {
	for output, want := range map[string]bool{
		"":                             false,
		"\x1b[?2004l\r":                false,
		"\x1b]0;sleep 9\a":             false,
		"\x1bksleep\x1b\\\x1b>\x1b(B":  false,
		"\x1b[":                        false,
		"\x1b[?2004h$ ":                true,
		"\x1b]0;~\a\x1b[1;32m❯\x1b[0m": true,
	} {
		if got := draws([]byte(output)); got != want {
			t.Errorf("draws(%q) = %v", output, got)
		}
	}
}
