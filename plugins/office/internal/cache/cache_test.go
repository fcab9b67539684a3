package cache_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
)

func TestConvertsOnlyWhatItDoesNotHold(t *testing.T) {
	c := cache.New(25_000) // two of the documents below
	for i, step := range []struct {
		content, variant string
		converts         bool
	}{
		{"a", "", true},
		{"a", "", false},
		{"b", "", true},
		{"a", "", false},
		{"a", "pages 2", true}, // pushes out b, the least recently used
		{"a", "", false},
		{"b", "", true},
	} {
		converted, want := false, strings.Repeat(step.content, 10_000)+step.variant
		got, err := c.Lines([]byte(step.content), step.variant, func() ([]string, error) {
			converted = true
			return []string{want}, nil
		})
		if err != nil || got[0] != want || converted != step.converts {
			t.Fatalf("step %d: converted = %t, right text = %t, err = %v", i, converted, got[0] == want, err)
		}
	}
}

func TestForgetsFailures(t *testing.T) {
	c, failure := cache.New(1000), errors.New("cancelled")
	if _, err := c.Lines(nil, "", func() ([]string, error) { return nil, failure }); !errors.Is(err, failure) {
		t.Fatalf("err = %v", err)
	}
	if got, err := c.Lines(nil, "", func() ([]string, error) { return []string{"ok"}, nil }); err != nil || len(got) != 1 {
		t.Fatalf("got %q, %v", got, err)
	}
}
