package plugin

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

func TestAPluginLoadsOnlyWithinItsGrant(t *testing.T) {
	for _, c := range []struct {
		needs sdk.Needs
		grant config.Plugin
		want  string // in the error
	}{
		{sdk.Needs{}, config.Plugin{Access: config.AccessNone}, ""},
		{sdk.Needs{Unsandboxed: true}, config.Plugin{Access: config.AccessWrite}, `access = "unsandboxed"`},
		{sdk.Needs{Commands: true}, config.Plugin{Access: config.AccessWrite}, "commands = true"},
		{sdk.Needs{Commands: true}, config.Plugin{Access: config.AccessNone, Commands: true}, ""},
		{sdk.Needs{Network: true}, config.Plugin{Access: config.AccessRead}, "network = true"},
		{sdk.Needs{Network: true, Commands: true}, config.Plugin{Access: config.AccessUnsandboxed}, ""},
	} {
		err := (&Plugin{Name: "p", Config: c.grant, Manifest: host.Manifest{Name: "p", Needs: c.needs}}).checkManifest()
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v under %+v: %v", c.needs, c.grant, err)
		}
	}
	if err := (&Plugin{Name: "p", Manifest: host.Manifest{Name: "other"}}).checkManifest(); err == nil {
		t.Error("a program with another name was loaded")
	}
}

func TestNamesAreClaimedAllOrNone(t *testing.T) {
	offering := func(name, tool, extension string) *Plugin {
		return &Plugin{Name: name, Manifest: host.Manifest{Tools: []host.ToolSpec{{Name: tool}}, Formats: []host.FormatSpec{{Extensions: []string{extension}}}}}
	}
	owners := map[string]string{}
	first, clash, third := offering("a", "one", ".x").claim(owners), offering("b", "two", ".x").claim(owners), offering("c", "two", ".y").claim(owners)
	if first != nil || third != nil || clash == nil || clash.Error() != "the extension .x already belongs to a" {
		t.Errorf("got %v, %v and %v", first, clash, third)
	}
}

func TestAThirdPartyMayClaimWhatABuiltinPluginOnlyReads(t *testing.T) {
	claiming := func(name string, extensions ...string) *Plugin {
		return &Plugin{Name: name, Builtin: config.FindBuiltin(name), Manifest: host.Manifest{Formats: []host.FormatSpec{{Extensions: extensions}}}}
	}
	owners := map[string]string{}
	office, odt, docx := claiming("office", ".docx", ".odt").claim(owners), claiming("a", ".odt").claim(owners), claiming("b", ".docx").claim(owners)
	if office != nil || odt != nil || docx == nil {
		t.Errorf("got %v, %v and %v", office, odt, docx)
	}
}

func TestAChangedProgramIsNotStarted(t *testing.T) {
	const ofNothing = "E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855"
	p := &Plugin{Config: config.Plugin{SHA256: ofNothing}, program: filepath.Join(t.TempDir(), "program")}
	for _, content := range []string{"", "changed"} {
		if err := os.WriteFile(p.program, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := p.checkHash(); (err == nil) != (content == "") {
			t.Errorf("holding %q: %v", content, err)
		}
	}
}

func TestWhatAPluginPrintsIsBounded(t *testing.T) {
	var log strings.Builder
	printed := &output{log: &log}
	for range 3 * maxOutput / 1000 {
		if n, err := printed.Write([]byte("panic:\n" + strings.Repeat("x ", 500))); n != 1007 || err != nil {
			t.Fatalf("wrote %d bytes: %v", n, err)
		}
	}
	if log.Len() > maxOutput+100 || strings.Count(log.String(), "is dropped") != 1 {
		t.Errorf("the log has %d bytes", log.Len())
	}
	err := explainStart(errors.New("Unrecognized remote plugin message: \n\nThis usually means"), printed.start())
	if text := err.Error(); !strings.HasPrefix(text, "it did not answer as a plugin: panic: x") || len(text) > 400 {
		t.Errorf("got %q", text)
	}
}
