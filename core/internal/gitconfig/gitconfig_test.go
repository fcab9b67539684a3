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
		"[user \"x\"]\nname = a":                                    "",
		"[remote \"o\"]\nuploadpack = x":                            "remote.o.uploadpack",
		"[remote.o]\nurl = ext::x":                                  "remote.o.url",
		"[remote \"o\"]\nurl = helper://x":                          "remote.o.url",
		"[remote \"o\"]\nurl = ssh://-oOption/x":                    "remote.o.url",
		"[branch \"b\"]\nremote = \"ext\"::x":                       "branch.b.remote",
		"[remote \"--option\"]\nurl = ../a":                         "remote.--option.url",
		"[remote \"helper::x\"]\npromisor":                          "remote.helper::x.promisor",
		"[extensions]\nrefStorage = reftable":                       "",
		"[extensions]\nrefStorage = files:///x":                     "extensions.refstorage",
		"[diff]\nalgorithm = patience\nexternal = x":                "diff.external",
		"[diff \"x\"]\ntextconv = x":                                "diff.x.textconv",
		"[alias]\nlg = log --format='%h %s'\nr = rebase -x x":       "alias.r",
		"[alias]\nl = log --out\\\"\\\"put=x":                       "alias.l",
		"[commit]\ntemplate = .github/message\nverbose":             "",
		"[unknown]\nmode = fast\nrun = ./x":                         "unknown.run",
		"[unknown]\nrun = sh x":                                     "unknown.run",
		"[core]\nfsmonitor = true\nprotectHFS = false":              "core.protecthfs",
		"[http]\npostBuffer = 9\nsslVerify = false":                 "http.sslverify",
		"[filter \"lfs\"]\nclean = git-lfs clean -- %f\nsmudge = x": "filter.lfs.smudge",
		"[url \"ext::x\"]\ninsteadOf = a":                           "url.ext::x.insteadof",
		"[submodule \"s\"]\nupdate = !x":                            "submodule.s.update",
	} {
		if refused != "" {
			refused = "set " + refused + " in"
		}
		if got := gitconfig.Vet("/app/.git/config", current, current+added, ""); got != refused {
			t.Errorf("%q: got %q, want %q", added, got, refused)
		}
	}
	if gitconfig.Vet("/app/.git/config", current, "[user]\nname = a\x00", "") == "" {
		t.Error("a NUL byte was accepted")
	}
}

// Each setting of git's that names a program or a place is refused even as one plain word.
func TestNoSettingNamesAProgram(t *testing.T) {
	for key := range strings.FieldsSeq(`
		browser.x.cmd browser.x.path core.alternaterefscommand core.askpass core.editor core.fsmonitor core.gitproxy core.hookspath core.pager
		core.sshcommand core.worktree credential.helper diff.external diff.guitool diff.tool diff.x.command diff.x.textconv difftool.x.cmd
		difftool.x.path filter.x.clean filter.x.process filter.x.smudge format.outputdirectory fsmonitor.socketdir gc.recentobjectshook
		gpg.program gpg.ssh.defaultkeycommand guitool.x.cmd help.browser hook.x.command http.proxy imap.tunnel include.path init.templatedir
		instaweb.httpd interactive.difffilter lfs.customtransfer.x.path lfs.extension.x.clean lfs.standalonetransferagent lfs.storage
		man.viewer merge.tool merge.x.driver mergetool.x.cmd pager.log rebase.instructionformat remote.x.mirror protocol.ext.allow remote.x.proxy remote.x.receivepack
		remote.x.uploadpack remote.x.vcs sendemail.smtpserver sequence.editor tar.x.command trace2.eventtarget trailer.x.cmd
		uploadpack.packobjectshook web.browser`) {
		if (gitconfig.Setting{Key: key, Value: "word"}).Harmless() {
			t.Errorf("%s passes", key)
		}
	}
}

func TestVetOtherFiles(t *testing.T) {
	const lfs = "#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { printf >&2 \"\\n%s\\n\\n\" \"It's missing.\"; exit 2; }\ngit lfs pre-push \"$@\"\n"
	for _, c := range []struct {
		name, text string
		passes     bool
	}{
		{"/side/.git", "gitdir: /app/.git/worktrees/side\n", true},
		{"/app/a/b/.git", "gitdir: ../../.git/modules/a/b\n", true},
		{"/app/.git", "gitdir: /app/own\n", false},
		{"/app/.git", "gitdir: /app/.git/own\n", false},
		{"/app/.git", "gitdir: /app/.git/modules\n", false},
		{"/app/.git", "gitdir: /app/.git/modules/../own\n", false},
		{"/app/.git", "gitdir: /app/.git/worktrees/side/own\n", false},
		{"/app/.git", "gitdir: /own\x00/.git\n", false},
		{"/app/.git/worktrees/side/commondir", "../..\n", true},
		{"/app/.git/worktrees/side/commondir", "../../own\n", false},
		{"/app/.git/commondir", "../..\n", false},
		{"/app/.git/movable/.git/commondir", "../..\n", false},
		{"/app/.git/config", "[remote \"o\"]\npush = +main", false},
		{"/app/.git/modules/worktrees/side/commondir", "../..\n", false},
		{"/app/.git/modules/lib/config", "[core]\nworktree = ../../../lib", true},
		{"/app/.git/modules/lib/config", "[core]\nworktree = ../../../..", false},
		{"/app/.git/modules/lib/config", "[core]\nworktree = ../../hooks", false},
		{"/app/.git/hooks/pre-push", lfs, true},
		{"/app/.git/hooks/post-merge", lfs, false},
		{"/app/.git/hooks/pre-push", lfs + "x\n", false},
		{"/app/.git/hooks/pre-push", strings.Replace(lfs, "missing", "$(x)", 1), false},
		{"/app/.git/hooks/pre-push", strings.Replace(lfs, "missing", `"; x; : "`, 1), false},
	} {
		if got := gitconfig.Vet(c.name, "", c.text, ""); (got == "") != c.passes {
			t.Errorf("%s with %q: got %q", c.name, c.text, got)
		}
	}
}
