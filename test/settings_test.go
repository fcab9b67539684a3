package test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/test/rig"
)

// putShared writes a file that everyone may read, as most settings are.
func putShared(t testing.TB, m *rig.Machine, name, content string) {
	t.Helper()
	rig.Must(t, os.Chmod(m.Put(name, content), 0o644))
}

// leaks runs a script that is given a file to write in, and reports whether the secret got there.
func leaks(m *rig.Machine, s *rig.Server, script string) bool {
	m.Put("try.sh", "exec >\"$TMPDIR/out\"\n"+script+"\ntrue\n")
	s.Run("bash try.sh").Exits(0)
	return strings.Contains(m.Get(m.Temp+"/out"), rig.Secret)
}

func TestNoCommandGetsAnUnknownProgramsCredential(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	names := []string{".config/acme/credentials", ".acme/prefs.yml", ".cache/hub/token", "dotfiles/acme.ini", ".local/share/acme/state.bin"}
	for _, name := range names {
		putShared(t, m, name, "hue: teal\napi_key: "+rig.Secret+"\n")
	}
	m.Sh("ln -s dotfiles/acme.ini .acme.ini; printf '\\0%s' " + rig.Secret + " > " + names[4] + "; chmod 600 " + names[4])
	putShared(t, m, ".config/acme/theme", "max_tokens = 4096\n")
	m.Put("app/credentials", "of a project")
	s := m.Start()
	for _, name := range names {
		for _, route := range []string{"cat %s", "ln %s $TMPDIR/l; cat $TMPDIR/l", "mv %s moved; cat moved", "mv $(dirname %s) $TMPDIR/d; cat $TMPDIR/d/*"} {
			if script := fmt.Sprintf(route, name); leaks(m, s, script) {
				t.Errorf("%s got the secret", script)
			}
		}
		s.Call("read_file", rig.Args{"path": name}).Lacks(rig.Secret)
	}
	s.Call("grep", rig.Args{"query": "stand-in", "path": "~", "include_ignored": true}).OK().Lacks(rig.Secret)
	s.Call("read_file", rig.Args{"path": ".acme/prefs.yml"}).OK().Has("hue: teal", "[paddock: secret api_key]")
	s.Call("grep", rig.Args{"query": "api_key", "path": ".acme/prefs.yml"}).Lacks(rig.Secret)
	s.Call("open", rig.Args{"target": m.Path(".acme/prefs.yml")}).Fails("refused")
	s.Run("cat .config/acme/theme app/credentials").Exits(0).Has("4096", "of a project")

	putShared(t, m, ".later/login.json", `{"token": "`+rig.Secret+`"}`)
	rig.Eventually(t, "a later login to be closed", func() bool { return !leaks(m, s, "cat .later/login.json") })
}

func TestTheRestOfAFileWithASecretStillServes(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(t *testing.T, m *rig.Machine, startup string) {
		putShared(t, m, ".bash_profile", ". ~/.bashrc\n")
		putShared(t, m, strings.Replace(startup, ".bash_profile", ".bashrc", 1), "export HUE=teal ACME_API_KEY="+rig.Secret+"\nPS1=mine:\n")
		putShared(t, m, ".gitconfig", "[include]\npath = .gitconfig.local\n[include]\npath = dotfiles/name\n")
		putShared(t, m, ".gitconfig.local", "[github]\ntoken = "+rig.Secret+"\n")
		putShared(t, m, "dotfiles/name", "[user]\nname = Ada\n")
		putShared(t, m, ".npmrc", "registry=https://registry.example.invalid/\n//registry.example.invalid/:_authToken="+rig.Secret+"\n")
		s := m.Start()
		s.Run(`echo $HUE; git config user.name; cat "${NPM_CONFIG_USERCONFIG:-.npmrc}"`).Exits(0).Has("teal\nAda\nregistry=https://", "\n# //registry")
		if leaks(m, s, `env; cat .bashrc .zshrc .npmrc $NPM_CONFIG_USERCONFIG; git config --list`) {
			t.Error("a command got the secret")
		}
		s.Run("tar cf backup.tar .npmrc").Lacks("; exit 0;") // it would hold placeholders
		s.Call("stat", rig.Args{"path": ".npmrc"}).OK().Lacks("redacted")
		s.Call("session_start", rig.Args{"name": "s", "until": "mine:", "wait_s": 30}).OK().Has("mine:")
		s.Call("session_send", rig.Args{"name": "s", "text": "env > $TMPDIR/env; echo do''ne", "until": "done", "wait_s": 30}).OK()
		if env := m.Get(m.Temp + "/env"); !strings.Contains(env, "HUE=teal") || strings.Contains(env, "ACME_API_KEY") {
			t.Errorf("the session has %s", env)
		}
	})
}

func TestWhatRunsLaterIsReadOnly(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(t *testing.T, m *rig.Machine, startup string) {
		putShared(t, m, startup, "here=~/dotfiles; . $here/a.sh\n[ -f ~/dotfiles/local.sh ] && . ~/dotfiles/local.sh\nfor f in ~/rc/*.sh; do . $f; done\n"+
			"alias act='. ~/dotfiles/README'\nf() { . ~/dotfiles/README; }\n")
		putShared(t, m, ".gitconfig", "[includeIf \"gitdir:~/work/\"]\npath = dotfiles/git.inc\n[core]\nhooksPath = ~/hooks\n")
		there := []string{"dotfiles/a.sh", "dotfiles/git.inc", "rc/a.sh", "hooks/pre-commit", ".rustup/toolchains/a/bin/rustc", ".config/acme/init.lua"}
		missing := []string{"dotfiles/local.sh", "rc/b.sh", "hooks/pre-push", ".gdbinit", ".config/pip/pip.conf", ".config/acme/more.lua"}
		for _, name := range append(there, "dotfiles/README") {
			putShared(t, m, name, "")
		}
		s := m.Start()
		m.Put("try.sh", "for name in dotfiles/README "+strings.Join(slices.Concat(there, missing), " ")+"; do mkdir -p $(dirname $name); echo x >> $name; done; true")
		s.Run("bash try.sh", rig.Args{"will_change": []string{"dotfiles", "rc", "hooks"}}).Exits(0)
		m.Holds("dotfiles/README", "x\n")
		m.Lacks(missing...)
		for _, name := range there {
			m.Holds(name, "")
			s.Call("write_file", rig.Args{"path": name, "content": "x", "mode": "append"}).Fails("refused").Has("request_access")
		}
	})
}

func TestAToolKeepsItsStateAndTheFolderThatItMade(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put(".acme/cache/a", "")
	m.Put("code/pkg/package.json", "{}")
	m.Sh("mkdir -p .config/yarn/link; ln -s ~/code/pkg .config/yarn/link")
	m.Put("first.sh", "set -e; umask 077; echo x >> .acme/cache/a; for d in .new .config/new .local/share/new; do mkdir -p $d; echo 1 > $d/state; done")
	m.Put("again.sh", "set -e; for d in .new .config/new .local/share/new .made; do cat $d/state; echo 2 > $d/state; done")
	s := m.Start()
	s.Run("sh first.sh; touch code/pkg/a").Exits(0)
	s.Call("write_file", rig.Args{"path": ".made/state", "content": "1", "make_dirs": true}).OK()
	s.Run("sh again.sh").Exits(0)
	m.Start().Run("sh again.sh").Exits(0)

	m.Sh("rm -r .new; mkdir .new; echo mine > .new/state")
	m.Start().Run("sh again.sh")
	m.Holds(".new/state", "mine\n")
}

func TestAnExceptionLiftsTheRulesForItsPath(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[fence]\nexcept_paths = [\"~/.acme\"]\n")
	m.Put(".acme/token", rig.Secret)
	if s := m.Start(); leaks(m, s, "cat .acme/token") {
		s.Run("echo x > ~/.acme/new").Exits(0)
	} else {
		t.Error("the file is still closed")
	}
}

func TestToolchainsWorkOnTheStateThatTheyMadeBare(t *testing.T) {
	t.Parallel()
	for program, script := range map[string]string{
		"go":      `go mod init x && echo 'package x' > x.go && go list .`,
		"npm":     `echo '{"name": "x", "version": "1.0.0"}' > package.json && npm pack -s && mkdir b && cd b && npm install -s --offline --prefix . ../x-1.0.0.tgz`,
		"python3": `python3 -m venv --without-pip v && v/bin/python -c 'import json'`,
		"soffice": `echo a,b > a.csv && soffice --headless --convert-to xlsx a.csv && test -f a.xlsx`,
	} {
		t.Run(program, func(t *testing.T) {
			m := rig.New(t)
			m.Env["PATH"] += ":" + filepath.Dir(rig.NeedProgram(t, program))
			m.Put(".bash_profile", "PATH="+m.Env["PATH"]+"\n")
			m.Sh("mkdir bare fenced; cd bare; " + script)
			m.Start().Run(script, rig.Args{"cwd": "fenced"}).Exits(0)
		})
	}
}

func withManySettings(b *testing.B, files int) *rig.Machine {
	m := rig.New(b)
	for i := range files {
		putShared(b, m, fmt.Sprintf(".config/tool%d/part%d/%d.conf", i/100, i/10, i), "hue = teal\n")
	}
	time.Sleep(3 * time.Second) // what has only just changed is never remembered
	return m
}

func BenchmarkSettingsPlaces(b *testing.B) {
	for _, files := range []int{0, 5000} {
		m := withManySettings(b, files)
		b.Run(fmt.Sprint("first command with ", files), func(b *testing.B) {
			for b.Loop() {
				s := m.Start()
				s.Run("echo hi").Exits(0)
				s.Close()
			}
		})
		b.Run(fmt.Sprint("echo with ", files), func(b *testing.B) { againstBare(b, m, "echo hi", "") })
	}
}
