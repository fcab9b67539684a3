package freedesktop

import (
	"slices"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
)

func TestAFileNameNeverEntersAScript(t *testing.T) {
	app := desktop.App{Exec: splitExec(`sh -c "show %f"`)}
	if got, want := commandFor(app, "/a; b"), []string{"sh", "-c", "show ", "/a; b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzEntry(f *testing.F) {
	f.Add("[Desktop Entry]\nExec=a \"b \\\\\" c\" 'd e' %U %% %c\n")
	f.Fuzz(func(t *testing.T, text string) {
		e := entry{keys: parseEntry(text)}
		if !e.isApp() {
			return
		}
		words := splitExec(e.keys["Exec"])
		if argv := commandFor(desktop.App{Exec: words}, "/file"); argv[0] != words[0] || len(argv) < 2 {
			t.Errorf("%q became %q", words, argv)
		}
	})
}
