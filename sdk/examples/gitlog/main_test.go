package main

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func TestHistory(t *testing.T) {
	client := sdktest.Start(t, plugin, sdktest.Files{"app/a.txt": "one", "loose.txt": "two"})
	commit := exec.Command("sh", "-ec", "git init -q; git add .; git -c user.name=Test -c user.email=test@example.invalid commit -qm 'Add a'")
	commit.Dir = client.Path("app")
	if printed, err := commit.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	if got, err := client.Call("gitlog_file", sdktest.Args{"path": "app/a.txt"}); err != nil || !strings.HasSuffix(got.Text, " Test: Add a\n") {
		t.Errorf("got %q, %v", got.Text, err)
	}
	if _, err := client.Call("gitlog_file", sdktest.Args{"path": "loose.txt"}); !errors.Is(err, sdk.NotFound) {
		t.Errorf("a file outside any repository gave %v", err)
	}
}
