package tools

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/desktoptest"
	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop/macos"
	"github.com/paddock-mcp/paddock/sdk"
)

// Two folders with the same contents stand for two names of one.
func TestAnotherNameForHomeOpensNothingMore(t *testing.T) {
	h := desktoptest.New(t)
	alias := h.System + "/Data"
	for _, root := range []string{h.Home, alias} {
		for _, name := range []string{"Built.app/Contents/Info.plist", ".ssh/notes.txt", "report.txt"} {
			h.Put(root+"/"+name, "", 0o600)
		}
	}
	h.Program("open", "")
	h.Program("pgrep", "")
	c := respelling{h, func(path string) (string, error) { return strings.Replace(path, alias, h.Home, 1), nil }}
	for _, in := range []openArgs{{App: alias + "/Built.app"}, {Target: alias + "/.ssh/notes.txt"}} {
		if _, err := open(t.Context(), c, macos.New(), in); !errors.Is(err, sdk.Refused) || h.Ran("open") {
			t.Errorf("%+v: got %v", in, err)
		}
	}
	_, err := open(t.Context(), c, macos.New(), openArgs{Target: alias + "/report.txt"})
	check(t, err)
	h.WantArgs("open", h.Home+"/report.txt")
}

func TestTheKernelGivesOneNameForAFile(t *testing.T) {
	h := desktoptest.New(t)
	file := h.Put(h.Home+"/report.txt", "", 0o600)
	for _, name := range []string{file, strings.ToUpper(file), "/System/Volumes/Data" + file, "/.nofollow" + file} {
		if _, err := os.Lstat(name); err != nil {
			continue // this system has no such name for it
		}
		if got, err := kernelSpelling(name); got != file {
			t.Errorf("%s is spelled %q (%v)", name, got, err)
		}
	}
}
