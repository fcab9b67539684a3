package record

import (
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"
)

func FuzzEscape(f *testing.F) {
	for _, seed := range []string{"/plain/é", "100%", "%41", "\xff\xfe", "a+b \ufffd"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if text := Escape(path); !utf8.ValidString(text) || Unescape(text) != path {
			t.Errorf("%q became %q, and then %q", path, text, Unescape(text))
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(`{"v":1}` + "\n" + `{"entries":[{"before":{"path":"/a","kind":"file","blob":"0"},"after":{"path":"/b"},"moved":true}]}`)
	f.Add(`{"v":1}{"entries":[{"after":{"path":"/a/../b"}}]}`)
	f.Add(`{"v":1}{"entries":[{"after":{"path":"/a"},"moved":true}]}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := Read(dir)
		if err != nil {
			return
		}
		c.Summarize()
		for _, e := range c.FileChanges {
			if path := e.Path(); !filepath.IsAbs(path) || path != filepath.Clean(path) || e.Moved && len(e.Sides()) < 2 {
				t.Errorf("accepted %+v", e)
			}
		}
	})
}
