package legacy

import (
	"strings"
	"testing"
)

func TestRegexesBecomeGlobs(t *testing.T) {
	for pattern, want := range map[string]string{
		`/[.]envrc$`:           "**/.envrc",
		`/[.]tool/(a|bc)(/|$)`: "**/.tool/a **/.tool/bc",
		`/conf/settings[^/]*$`: "**/conf/settings*",
		`\.pem$`:               "**/*.pem",
		`^/srv/live/`:          "/srv/live",
		`/prod.*\.ya?ml$`:      "**/prod*.yaml **/prod*.yml **/prod*/**/*.yaml **/prod*/**/*.yml",
		`.*/secret`:            "**/secret*",
		`/a\*b$`:               `**/a\*b`,
		`.*`:                   "",
		`/(ab)+$`:              "",
		`/x(?!y)`:              "",
	} {
		if globs, ok := globsOf(pattern); strings.Join(globs, " ") != want || ok != (want != "") {
			t.Errorf("%s gives %q, %t; want %q", pattern, globs, ok, want)
		}
	}
}

func TestRestrictionsCarryOverAndNothingWidens(t *testing.T) {
	for _, c := range []struct {
		settings, existing string
		has, notes         []string
	}{
		{
			settings: `{"network": true, "allow_outside_sandbox": false, "sandbox_fail": "unsandboxed", "deny_paths": ["~/b"], "shell": ["/bin/sh", "-c"],
				"deny_patterns": ["ok", "(?<!x)y"], "protected_writes": ["/[.]git$", "/mine$"], "novel": 1}`,
			existing: "[fence]\nnetwork = false\ndeny_paths = [\"~/a\"]\n",
			has:      []string{"network = false", `outside_sandbox = "deny"`, `deny_paths = ["~/a", "~/b"]`, `shell = "/bin/sh"`, `deny = ["ok"]`, `protected_writes = ["**/mine"]`},
			notes:    []string{"(?<!x)y", "novel", "sandbox_fail"},
		},
		{settings: "\uFEFF" + `{"allow": [], "shell": "/bin/sh"}`, has: []string{`allow = ["[^\\s\\S]"]`}, notes: []string{"allow"}},
		{settings: `{"network": false}`, existing: "default_cwd = '~/café'\rwait_max_s = 5\r", has: []string{"~/café", "wait_max_s = 5"}},
		{
			settings: `{"default_cwd": ".", "deny_paths": ["$HOME/a", "b"], "fence_writable": ["$TMPDIR"], "run_timeout_max_s": 0, "shell": ["/no/such/zsh"]}`,
			existing: "[fence]\nwritable = ['~/code']\n",
			has:      []string{`deny_paths = ["~/a"]`, "writable = []"},
			notes:    []string{"default_cwd: NOT", `"b"`, "$TMPDIR", "replaces your [~/code]", "timeout_max_sec: NOT", "/no/such/zsh"},
		},
		{settings: `{"allow": null}`, has: []string{`allow = ["[^`}, notes: []string{"allow"}},
		{settings: `{"timeout_max_sec": 30.0}`, has: []string{`allow = ["[^`, "timeout_max_sec = 30\n"}, notes: []string{"allow"}},
	} {
		text, notes, err := Convert([]byte(c.settings), []byte(c.existing))
		if err != nil || len(notes) != len(c.notes) {
			t.Fatalf("%s gives the notes %q, %v", c.settings, notes, err)
		}
		for _, part := range c.has {
			if !strings.Contains(string(text), part) {
				t.Errorf("%s is not in:\n%s", part, text)
			}
		}
		for i, part := range c.notes {
			if !strings.Contains(notes[i], part) {
				t.Errorf("the note %q does not name %s", notes[i], part)
			}
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, settings := range []string{`[]`, `null`, `{`, `{"name": "a package"}`, `{"deny_paths": "~/a"}`} {
		if _, _, err := Convert([]byte(settings), nil); err == nil {
			t.Errorf("%s was accepted", settings)
		}
	}
}

func FuzzGlobsOf(f *testing.F) {
	f.Add(`^/a.*/(b|c[0-9])?[^/]+$`)
	f.Fuzz(func(t *testing.T, pattern string) {
		if globs, ok := globsOf(pattern); ok != (len(globs) > 0) {
			t.Errorf("%q, %t", globs, ok)
		}
	})
}
