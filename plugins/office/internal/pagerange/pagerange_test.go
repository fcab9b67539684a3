package pagerange_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pagerange"
	"github.com/paddock-mcp/paddock/sdk"
)

func TestParse(t *testing.T) {
	for spec, want := range map[string][]int{
		"": {1, 2, 3, 4, 5}, "2-3, 5": {2, 3, 5}, "3,1,1": {3, 1, 1}, "4-": {4, 5}, "-2": {1, 2},
		"3-1": {3, 2, 1}, "4-999999999999": {4, 5}, "[1,2]": {1, 2}, "1\u20132": {1, 2},
	} {
		if got, err := pagerange.Parse(spec, 5, "page"); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v; want %v", spec, got, err, want)
		}
	}
	for _, spec := range []string{"0", "6", "6-7", "one", "1,,2", "1-2-3", ","} {
		if got, err := pagerange.Parse(spec, 5, "page"); !errors.Is(err, sdk.InvalidArgument) {
			t.Errorf("%q: got %v, %v", spec, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("3-5,9", uint8(9))
	f.Fuzz(func(t *testing.T, spec string, count uint8) {
		pages, _ := pagerange.Parse(spec, int(count), "page")
		if len(pages) > 0 && (slices.Min(pages) < 1 || slices.Max(pages) > int(count)) {
			t.Fatalf("%v lies outside %d pages", pages, count)
		}
	})
}
