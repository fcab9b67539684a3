package platform

import (
	"slices"
	"testing"
)

func TestMacTempIsTheUsersOwn(t *testing.T) {
	if got := macTemp("/var/folders/ab/cd/T/"); !slices.Equal(got, []string{"/var/folders/ab/cd/T/", "/var/folders/ab/cd/C"}) {
		t.Errorf("got %q", got)
	}
	if got := macTemp("/Users/ada/T"); slices.Contains(got, "/Users/ada/C") {
		t.Errorf("a TMPDIR of the user's choice made its sibling temp: %q", got)
	}
}
