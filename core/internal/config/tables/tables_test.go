package tables

import "testing"

const (
	before      = "# mine\r\nprofile = \"full\"\r\n\r\n"
	table       = "[ plugins.\"a\" ] # old\r\npath = \"x\"\r\n# inside\r\naccess = \"read\"\r\n"
	ownSettings = "[plugins.a.settings]\r\nk = [\r\n  [1, 2],\r\n]\r\n"
	after       = "\r\n# about ab\r\n[plugins.ab]\r\npath = \"y\""
)

func TestTablesAreReplacedAndRemovedInPlace(t *testing.T) {
	text := before + table + ownSettings + after
	for got, want := range map[string]string{
		With(text, "plugins.a", "[plugins.a]\nnew = 1\n"): before + "[plugins.a]\r\nnew = 1\r\n" + ownSettings + after,
		With(text, "plugins.b", "[plugins.b]\n"):          text + "\r\n\r\n[plugins.b]\r\n",
		Without(text, "plugins.a"):                        before + after,
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzSectionsLoseNothing(f *testing.F) {
	f.Add(before + table + ownSettings + after)
	f.Fuzz(func(t *testing.T, text string) {
		if got := join(sectionsOf(text)); got != text {
			t.Errorf("%q became %q", text, got)
		}
	})
}
