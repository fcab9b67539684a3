package client

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var cursor = Client{Key: "mcpServers"}

func edited(t *testing.T, text string, edit func(*File)) string {
	t.Helper()
	f, err := cursor.parse([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	edit(f)
	return string(f.Bytes())
}

func add(f *File) { f.SetEntry("/p", nil) }

func TestANewEntryIsLaidOutLikeItsFile(t *testing.T) {
	for before, want := range map[string]string{
		"": "{\n  \"mcpServers\": {\n    \"paddock\": {\n      \"command\": \"/p\",\n      \"args\": []\n    }\n  }\n}\n",
		"\uFEFF{\r\n\t\"n\": 1e400\r\n}": "\uFEFF{\r\n\t\"n\": 1e400,\r\n\t\"mcpServers\": {\r\n\t\t\"paddock\": {\r\n" +
			"\t\t\t\"command\": \"/p\",\r\n\t\t\t\"args\": []\r\n\t\t}\r\n\t}\r\n}",
	} {
		if got := edited(t, before, add); got != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
	}
}

func TestAFileMayEndInAComment(t *testing.T) {
	for _, text := range []string{"{}\n// mine", "// mine", "/* mine */\r\n"} {
		if got := edited(t, edited(t, text, add), add); !strings.Contains(got, "mine") || !strings.Contains(got, `"/p"`) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAddingAndRemovingGivesTheFileBack(t *testing.T) {
	for _, text := range []string{
		"{\n  \"z\": 1,\n  \"mcpServers\": {\n    \"b\": {}\n  },\n  \"a\": 2\n}\n",
		"{\n  // mine\n  \"mcpServers\": {\n    \"b\": {} // about b\n    // the end\n  }\n}",
		"{\n  \"mcpServers\": {\n    \"b\": {},\n  },\n}",
	} {
		added := edited(t, text, add)
		if again := edited(t, added, add); again != added || !strings.Contains(added, `"/p"`) {
			t.Errorf("%q became %q, then %q", text, added, again)
		}
		if got := edited(t, added, (*File).RemoveEntry); got != text {
			t.Errorf("%q came back as %q", text, got)
		}
	}
}

func TestAnUpgradeKeepsWhatTheUserAddedToTheEntry(t *testing.T) {
	const entry = `{"mcpServers": {"paddock": {"command": "/old", "args": ["--dir", "/d"], "env": {"A": "1"}}}}`
	if got, want := edited(t, entry, add), strings.Replace(entry, "/old", "/p", 1); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAMisshapenFileIsRefused(t *testing.T) {
	for _, text := range []string{`{"a":`, `[]`, `{"mcpServers": []}`, `{"mcpServers": null}`, `{"mcpServers": {"paddock": 1}}`, `{"mcpServers": {}, "mcpServers": {}}`} {
		if _, err := cursor.parse([]byte(text)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestEachSystemHasItsOwnFilesAndAnExistingOneWins(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", "")
	home := t.TempDir()
	older := filepath.Join(home, ".codeium/windsurf/mcp_config.json")
	if err := os.MkdirAll(older, 0o700); err != nil {
		t.Fatal(err)
	}
	for appSettings, settings := range map[string]string{"Library/Application Support": "/Library/Application Support", "": "/.config"} {
		all := All(home, appSettings)
		if len(all) != 6 || all[0].Path != home+settings+"/Claude/claude_desktop_config.json" || all[4].Path != older || all[5].Path != home+settings+"/Code/User/mcp.json" {
			t.Errorf("in %s: %+v", settings, all)
		}
	}
}

func FuzzEditsLeaveValidFiles(f *testing.F) {
	f.Add("{\"mcpServers\": {\"a\": 1 , // c\n \"paddock\": {}, \"b\": 2 /* d */}}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := cursor.parse([]byte(text)); err != nil {
			return
		}
		edited(t, edited(t, edited(t, text, add), (*File).RemoveEntry), func(f *File) {
			if _, found := f.Entry(); found {
				t.Error("the entry is still there")
			}
		})
	})
}
