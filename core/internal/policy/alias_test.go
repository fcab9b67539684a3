package policy

import (
	"os"
	"testing"
)

func TestMacOSAliasesGiveWayToTheUsualName(t *testing.T) {
	volume := t.TempDir() + "/Data"
	if err := os.Symlink("/", volume); err != nil { // stands for the firmlinks
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		volume + "/usr": "/usr", volume + "/missing": volume + "/missing", volume: volume,
		"/.nofollow": "/", "/.resolve": "/.resolve", "/.resolve/1": "/", "/.vol": "", "/usr/.vol": "/usr/.vol",
	} {
		if got, err := unalias(name, volume); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
