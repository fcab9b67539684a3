package gitconfig_test

import (
	"flag"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
)

var samples = []string{
	"[core]\n\trepositoryformatversion = 0\n\tBare\n[remote \"Or\\\"i\\gin\"]\n\turl = https://example.com/a.git ; note\n",
	"\ufeff[User]name=\"A  # b\" c \r\n[a.B.c]k = x\\\n y\\t\\n\\\\\n",
	"[a \"x\"] [b] k\n# [c]\n; d\nk2 =\nk3 = a\\",
	"[user]\nname = a # \\\n[core]\rpager = x\n",
	"[a \"]\n[b\"]\nk=v", "[a]\nk = \"open\n", "[a]\nk = \\q\n", "[]\nk=v", "[a]\nk # c\n", "[a]\n1k=v",
}

// agreesWithGit is the property that safety rests on: git finds in a text that
// Parse accepts exactly the settings that Parse found.
func agreesWithGit(t interface{ Fatalf(string, ...any) }, text string) (accepted bool) {
	settings, err := gitconfig.Parse(text)
	if err != nil {
		return false
	}
	var ours strings.Builder
	for _, s := range settings {
		if ours.WriteString(s.Key); !s.Bare {
			ours.WriteString("\n" + s.Value)
		}
		ours.WriteByte(0)
	}
	cmd := exec.Command("git", "config", "--file", "-", "--no-includes", "--list", "--null")
	cmd.Stdin, cmd.Dir = strings.NewReader(text), "/"
	theirs, err := cmd.Output()
	// Before 2.45, git turned each blank inside a value into a space.
	blanks := strings.NewReplacer("\t", " ", "\r", " ")
	if err != nil || blanks.Replace(string(theirs)) != blanks.Replace(ours.String()) {
		t.Fatalf("in %q git finds %q (%v), and Parse %q", text, theirs, err, ours.String())
	}
	return true
}

func TestParseAgreesWithGit(t *testing.T) {
	for i, text := range samples {
		if got, want := agreesWithGit(t, text), i < 4; got != want {
			t.Errorf("%q: accepted is %v", text, got)
		}
	}
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
	piece := rapid.SampledFrom([]string{
		"\n", "\n", "\nk=", "\nKey = ", "\n[s]", "[S.x]", "\n[s \"U\"]", "[", "]", "\"", "\"a;b\"", "\\", "\\\n", "\\n", "\\\"",
		"#", ";", "=", " ", "\t", "\r", "\r\n", "v", "é", "\v",
	})
	rapid.Check(t, func(t *rapid.T) {
		agreesWithGit(t, "[a]k="+strings.Join(rapid.SliceOfN(piece, 3, 12).Draw(t, "pieces"), ""))
	})
}

func FuzzParse(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agreesWithGit(t, text) })
}

func TestVet(t *testing.T) {
	const current = "[core]\npager = less\n"
	for added, refused := range map[string]string{
		"[user]\nname = Ada": "",
		"[branch \"a.b\"]\nremote = origin\nmerge = refs/heads/a.b": "",
		"[remote \"o\"]\nurl = git@example.com:a/b.git":             "",
		"[remote \"o\"]\nurl = https://[::1]/a\npushurl = ../a::b":  "",
		"[core]\npager = more":                                      "core.pager",
		"[CORE]\nHooksPath = x":                                     "core.hookspath",
		"[core]\nworktree = /":                                      "core.worktree",
		"[user] name = a\n[alias] a = !x":                           "alias.a",
		"[includeIf \"gitdir:/\"]\npath = x":                        "includeif.gitdir:/.path",
		"[user \"x\"]\nname = a":                                    "user.x.name",
		"[remote \"o\"]\nuploadpack = x":                            "remote.o.uploadpack",
		"[remote.o]\nurl = ext::x":                                  "remote.o.url",
		"[remote \"o\"]\nurl = helper://x":                          "remote.o.url",
		"[remote \"o\"]\nurl = ssh://-oOption/x":                    "remote.o.url",
		"[branch \"b\"]\nremote = \"ext\"::x":                       "branch.b.remote",
		"[remote \"--option\"]\nurl = ../a":                         "remote.--option.url",
		"[remote \"helper::x\"]\npromisor":                          "remote.helper::x.promisor",
		"[extensions]\nrefStorage = reftable":                       "",
		"[extensions]\nrefStorage = files:///x":                     "extensions.refstorage",
		"[submodule \"s\"]\nupdate = !x":                            "submodule.s.update",
	} {
		got := ""
		setting, err := gitconfig.Vet(current, current+added)
		if setting != nil {
			got = setting.Key
		}
		if err != nil || got != refused {
			t.Errorf("%q: refused %q (%v), want %q", added, got, err, refused)
		}
	}
	if _, err := gitconfig.Vet(current, "[user]\nname = a\x00"); err == nil {
		t.Error("a NUL byte was accepted")
	}
}
