package main

import (
	"errors"
	"slices"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

func TestRead(t *testing.T) {
	client := sdktest.Start(t, plugin, sdktest.Files{
		"a.ipynb":   `{"cells": [{"cell_type": "markdown", "source": "Hi"}, {"cell_type": "code", "source": ["x = 1\n", "x"]}]}`,
		"bad.ipynb": "not JSON",
	})
	got, err := client.Read(sdk.ReadRequest{Path: "a.ipynb", Offset: 2})
	if want := []string{"Hi", "## Cell 2 (code)", "x = 1", "x"}; err != nil || !slices.Equal(got.Lines, want) || got.Total != 5 {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := client.Read(sdk.ReadRequest{Path: "bad.ipynb"}); !errors.Is(err, sdk.Unsupported) {
		t.Errorf("a damaged notebook gave %v", err)
	}
}
