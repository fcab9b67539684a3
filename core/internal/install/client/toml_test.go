package client

import (
	"strings"
	"testing"
)

var codex = Client{Path: "config.toml", Key: "mcp_servers"}

func TestATOMLEntryKeepsWhatTheUserWrote(t *testing.T) {
	const (
		head  = "# mine\r\nmodel = \"x\"\r\n\r\n"
		tail  = "\r\n[mcp_servers.other]\r\ncommand = \"o\"\r\n"
		added = "# slow here\r\ntool_timeout_sec = 90\r\n[mcp_servers.paddock.env]\r\nA = \"1\"\r\n"
		old   = "[mcp_servers.paddock]\r\nargs = [\r\n  \"--dir\", # why\r\n  \"/a\",\r\n]\r\ncommand = '/old'\r\n"
	)
	for _, c := range []struct {
		edit         func(*File)
		before, want string
	}{
		{add, "", "[mcp_servers.paddock]\ncommand = \"/p\"\nargs = []\n"},
		{add, head + old + added + tail, head + "[mcp_servers.paddock]\r\ncommand = \"/p\"\r\nargs = [\"--dir\", \"/a\"]\r\n" + added + tail},
		{func(f *File) { f.SetEntry("/old", nil) }, head + old, head + old},
		{(*File).RemoveEntry, head + old + added + tail, head + tail},
	} {
		f, err := codex.parse([]byte(c.before))
		if err != nil {
			t.Fatalf("%q: %v", c.before, err)
		}
		if c.edit(f); string(f.Bytes()) != c.want {
			t.Errorf("%q became %q, want %q", c.before, f.Bytes(), c.want)
		}
	}
}

func TestTOMLThatCannotBeEditedIsLeftAlone(t *testing.T) {
	for text, cause := range map[string]string{
		"model = ": "not valid TOML",
		"[mcp_servers]\npaddock = { command = \"/p\" }\n": "[mcp_servers.paddock]",
		"mcp_servers = 1\n": "[mcp_servers.paddock]",
	} {
		if _, err := codex.parse([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v, want %q", text, err, cause)
		}
	}
}
