package login

import (
	"os"
	"strings"
	"testing"
)

func TestNoisyAndBrokenStartupFiles(t *testing.T) {
	home := t.TempDir()
	t.Setenv("PATH", "/usr/bin:/bin")
	after := func(profile string) Env {
		if err := os.WriteFile(home+"/.bash_profile", []byte(profile), 0o600); err != nil {
			t.Fatal(err)
		}
		return Unfenced(t.Context(), "/bin/bash", home).Env
	}
	env := after("[[ $- == *i* ]] || return\necho BANNER; export HUE='te\nal' MY_TOKEN=kept PAGER=less\n")
	if env.Get("HUE") != "te\nal" || env.Get("MY_TOKEN") != "kept" || env.Get("PAGER") != "cat" || env.Get("PADDOCK") != "1" {
		t.Errorf("got %q", env)
	}
	env = after("exit 1\n")
	if !strings.Contains(env.Get("PATH"), "/usr/local/bin") || env.Get("PADDOCK") != "1" {
		t.Errorf("the fallback is %q", env)
	}
}
