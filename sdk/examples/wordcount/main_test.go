package main

import (
	"errors"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func TestCount(t *testing.T) {
	client := sdktest.Start(t, plugin, sdktest.Files{"a.txt": "one two\nthree"})
	if got, err := client.Call("wordcount_file", sdktest.Args{"path": "a.txt"}); err != nil || got.Text != "3" {
		t.Errorf("got %q, %v", got.Text, err)
	}
	if _, err := client.Call("wordcount_file", sdktest.Args{"path": "b.txt"}); !errors.Is(err, sdk.NotFound) {
		t.Errorf("a missing file gave %v", err)
	}
}
