package until

import (
	"regexp"
	"testing"
)

func window(seen, typed, after string) Window {
	at := int64(len(seen))
	return Window{Raw: []byte(seen + after), Width: 40, Seen: at, Typed: []Typed{{At: at, Text: typed}}}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		name, seen, typed, after, pattern string
		want                              bool
	}{
		{"new line", "", "", "READY\r\n", "^READY$", true},
		{"old line", "READY\r\n", "", "more\r\n", "READY", false},
		{"old prompt", ">>> ", "", "x", ">>>", false},
		{"line completed", "REA", "", "DY\r\n", "^READY$", true},
		{"line redrawn", "10% done", "", "\r99% done", "99%", true},
		{"across lines", "", "", "a\r\nb\r\n", `a\nb`, true},
		{"colours", "", "", "\x1b[32mREA\x1b[0mDY", "READY", true},
		{"echo", "$ ", "sleep 1; echo DONE", "sleep 1; echo DONE\r\n", "DONE", false},
		{"output after echo", "$ ", "echo DONE", "echo DONE\r\nDONE\r\n", "DONE", true},
		{"half an echo", "$ ", "echo DONE; sleep 1", "echo DONE; sl", "DONE", false},
		{"wrapped echo", "$ ", "sleep 1; true; true; true; true; echo DONE", "sleep 1; true; true; true; true; echo  \rDONE\r\n", "DONE", false},
		{"echo beside a right prompt", "% \x1b[30C12:00\x1b[35D", "echo DONE", "echo DONE\r\n", "DONE", false},
		{"echoed twice", "", "sleep 1; echo DONE", "sleep 1; echo DONE\r\nme$ sleep 1; echo DONE\r\n", "DONE", false},
		{"prompts among the echo", ">>> ", "a = 1\nslow()", "a = 1\r\n>>> slow()\r\n", ">>>", false},
		{"the prompt after it", ">>> ", "1", "1\r\n1\r\n>>> ", ">>> $", true},
		{"a copy by cat", "", "ping", "ping\r\nping\r\n", "^ping$", true},
		{"answer on the same line", "ok? ", "y", "yGone\r\n", "Gone", true},
		{"no echo", "ok? ", "y", "\r\nReady\r\n", "Ready", true},
	} {
		if got := window(c.seen, c.typed, c.after).Match(regexp.MustCompile("(?m)" + c.pattern)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("$ ", "a\tb\nc", "a b\r\n\x1b[A> c\r\n")
	anything := regexp.MustCompile(`(?s).`)
	f.Fuzz(func(t *testing.T, seen, typed, after string) {
		window(seen, typed, after).Match(anything) // it must return
		if window(seen, typed, "").Match(anything) {
			t.Error("matched with nothing new")
		}
	})
}
