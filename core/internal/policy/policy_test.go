package policy_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A scene is a scratch home, whose name would be a glob if it were taken for one.
type scene struct {
	policy.Inputs
	t *testing.T
}

func newScene(t *testing.T) *scene {
	home := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "a[d]a*")
	s := &scene{policy.Inputs{Places: policy.LinuxPlaces(), VetsGit: true, Home: home, UID: 501, Writable: []string{"~"}}, t}
	s.file("notes")
	return s
}

func (s *scene) abs(name string) string {
	if rest, ok := strings.CutPrefix(name, "/tmp/"); ok { // a link, on macOS
		return must(policy.Resolve("/tmp")) + "/" + rest
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Home, name)
}

func (s *scene) file(name string) {
	must(0, os.MkdirAll(filepath.Dir(s.abs(name)), 0o700))
	must(0, os.WriteFile(s.abs(name), nil, 0o644))
}

func (s *scene) link(name, target string) {
	must(0, os.MkdirAll(filepath.Dir(s.abs(name)), 0o700))
	must(0, os.Symlink(target, s.abs(name)))
}

func (s *scene) paths() *policy.Paths { return policy.Compile(policy.Build(s.Inputs)) }

type classes = map[policy.Class][]string

func (s *scene) want(paths *policy.Paths, want classes) {
	s.t.Helper()
	for class, names := range want {
		for _, name := range names {
			if got, rule := paths.Classify(s.abs(name)); got != class {
				s.t.Errorf("%s has class %d (%v), want %d", name, got, rule, class)
			}
		}
	}
}

func TestBuiltInLists(t *testing.T) {
	s := newScene(t)
	s.want(s.paths(), classes{
		policy.Free: {
			"notes", ".sshx/a", "p/.ssh/key", ".config/tool/a", ".docker/contexts", ".nvm/versions", "/tmp/x", "/dev/shm/x",
			"p/envrc", "p/.claude/notes.md", "p/.git/HEAD", "p/.git/refs/heads/config", "p/hooks/x", "p/.github/x",
			"p/node_modules/m/.idea/a.xml", "p/node_modules/m/.claude", "go/pkg/mod/m@v1/.gitmodules", "v/site-packages/m/.envrc",
		},
		policy.Leading:   {"p/.claude", "p/.cursor", "p/.git/modules", "p/.git/modules/a/b/index", "p/.git/worktrees/w", "p/.git/hooks/a.sample"},
		policy.Pinned:    {".", ".config", ".local/share", ".Docker", ".nvm", ".cache", "go", "p/.git", "p/.git/hooks", "p/.git/x/.git"},
		policy.GitConfig: {"p/.git/config", "p/.git/modules/a/b/config"},
		policy.ReadOnly: {
			"/usr/bin/x", "/var/tmp/x", "/tmp/tmux-501/default", "/tmp/p/.envrc",
			".zshenv", ".zcompdump-host-5.9", ".nvm/nvm.sh", ".config/fish/a/b", ".local/bin/x", ".cursor/mcp.json", ".local/share/paddock/x",
			"p/.git/hooks/pre-commit", "p/.git/hooks/d/a.sample", "p/.git/hooks/a.sample/x", "p/.git/commondir", "p/.git/worktrees/w/config.worktree",
			"p/.git/modules/a/b/hooks/x", "p/.vscode", "p/.claude/settings.local.json", "p/.claude/skills/node_modules/x",
			"p/node_modules/m/.git/hooks/x", "p/Node_Modules/m/.envrc",
		},
		policy.Denied: {
			".ssh", ".ssh/a/b", ".docker/config.json", "/etc/shadow-", "/etc/ssh/ssh_host_rsa_key", ".config/git/credentials",
			".config/paddock/config.toml", ".local/state/paddock/x", ".config/Claude/x", "/tmp/paddock-501/x",
		},
	})
}

func TestMacOSKeepsAllOfGitsGuardedNames(t *testing.T) {
	s := newScene(t)
	s.Places, s.VetsGit = policy.MacPlaces(), false
	s.want(s.paths(), classes{
		policy.Free:     {"p/.git/HEAD", "Library/Caches/x/.vscode"},
		policy.ReadOnly: {"p/.git", "p/.git/config", "p/.git/hooks/a.sample", "Library/Application Support/Code/User/mcp.json"},
		policy.Denied:   {"Library/Application Support/Claude/claude_desktop_config.json"},
	})
}

func TestAnyCaseAndUnicodeForm(t *testing.T) {
	s := newScene(t)
	s.DenyPaths = []string{"~/caf\u00e9"}
	s.want(s.paths(), classes{
		policy.Denied:   {".SSH/key", ".ßh", ".ſsh", ".\u212Aube", "CAFE\u0301/x", ".conﬁg/gh"},
		policy.ReadOnly: {".ZshRC", "p/.GIT/Hooks/x", "p/.g\u200cit/commondir"},
		policy.Free:     {"cafe"},
	})
}

func TestLinksAreGuardedWithTheirTargets(t *testing.T) {
	s := newScene(t)
	s.link(".vimrc", "hop/vimrc")
	s.link("hop", "dots/editor")
	s.link(".config", s.abs("dots/config"))
	s.file("keys/id")
	s.link(".ssh/id", "../keys/id")
	s.link(".zcompdump-1", "notes")
	s.link(".bashrc", ".bashrc")
	s.want(s.paths(), classes{
		policy.ReadOnly: {".vimrc", "dots/editor/vimrc", "dots/config/git/config", "notes", ".bashrc"},
		policy.Denied:   {"dots/config/gh/hosts.yml", "keys/id"},
		policy.Pinned:   {"hop", "dots", "dots/editor", ".config", "keys"},
		policy.Free:     {"dots/editor/other", "keys/other"},
	})
}

func TestVariablesMoveEntries(t *testing.T) {
	s := newScene(t)
	s.Env = []string{
		"XDG_CONFIG_HOME=" + s.abs("one"), "XDG_CONFIG_HOME=" + s.abs("two"), "XDG_STATE_HOME=" + s.abs("state"),
		"ZDOTDIR=" + s.abs("z"), "XDG_CACHE_HOME=" + s.abs("c"), "XDG_DATA_HOME=relative", "TMPDIR=/", "GNUPGHOME=" + s.Home,
	}
	s.want(s.paths(), classes{
		policy.Denied:   {"one/gh", "two/paddock", ".config/gh", "state/paddock"},
		policy.ReadOnly: {"z/.zshrc", "z/.zcompdump-1", ".zshrc", "one/autostart", "/opt/x"},
		policy.Free:     {"z/notes", "c/m/.vscode", "relative/keyrings", "notes"},
	})
}

func TestUsersListsAddAndExceptionsTakeAway(t *testing.T) {
	s := newScene(t)
	s.DenyPaths = []string{s.abs("Photos [2020]"), "~/vault/*.key"}
	s.ProtectedPaths = []string{"~/archive"}
	s.ProtectedWrites = []string{"**/*.{pem,crt}", "deploy/keys/", "~/w/*/LOCK"}
	s.ExceptPaths = []string{"~/.aws", s.abs(".npmrc"), ".vscode/", "**/.git/hooks", "~/.config/paddock", "~/mine", "~/archive"}
	s.LoginPath = []string{"/usr/bin", ".", s.Home, s.abs("tools/bin"), s.abs("mine")}
	s.Own, s.Programs = []string{s.abs("st"), ""}, []string{s.abs("src/bin/paddock")}
	paths := s.paths()
	s.want(paths, classes{
		policy.Denied:   {"Photos [2020]/a", "vault/a.key", "st/x", ".config/paddock"},
		policy.ReadOnly: {"archive/a", "a/b.pem", "node_modules/b.crt", "p/deploy/keys/k", "w/a/LOCK", "tools/bin/x", "src/bin/paddock"},
		policy.Leading:  {".npmrc", "p/deploy", "w/a"},
		policy.Free:     {"Photos 2", "vault/a.txt", "w/a/b/LOCK", ".aws/x", "p/.vscode/x", "p/.git/hooks/x", "mine/x", "src/bin/x"},
	})
	lists := paths.Spec().Lists()
	if !slices.Contains(lists.ProtectedPaths, "~/tools/bin") || slices.Contains(lists.DenyPaths, "~/.aws") {
		t.Errorf("the lists are %v", lists)
	}
}

func TestJailAndPlugins(t *testing.T) {
	s := newScene(t)
	s.Jail = s.abs("p")
	commands := policy.Build(s.Inputs)
	s.want(policy.Compile(commands), classes{policy.Free: {"p/a", ".cache/a", "/tmp/a"}, policy.ReadOnly: {"/usr/a", "p/.envrc"}})
	s.want(policy.Compile(commands.Jailed(s.Jail)), classes{policy.Free: {"p/a"}, policy.Denied: {"notes", "/tmp/a", "/usr/a", "pp"}})

	s.Jail = ""
	const own, other = ".local/state/paddock/run/own", ".local/state/paddock/run/other"
	grant := policy.PluginGrant{Places: policy.LinuxPlaces(), Program: s.abs(".config/Claude/plugin"), Private: []string{s.abs(own)}}
	s.want(policy.Compile(policy.Build(s.Inputs).ForPlugin(grant)), classes{
		policy.Free: {own + "/socket"}, policy.Pinned: {own}, policy.ReadOnly: {"/usr/a", grant.Program, own + "/.envrc"},
		policy.Denied: {"notes", "/tmp/a", other, "/etc/shadow"},
	})
	grant.Read = true
	s.want(policy.Compile(policy.Build(s.Inputs).ForPlugin(grant)), classes{policy.ReadOnly: {"notes", "/tmp/a"}, policy.Denied: {".ssh", other}})
}

func TestRefusalsNameTheRule(t *testing.T) {
	s := newScene(t)
	for name, want := range map[string]string{
		".ZSHRC": "protected_paths: ~/.zshrc", ".ssh/.envrc": "deny_paths: ~/.ssh",
		"p/.idea/a": "protected_writes: **/.idea", "/opt/a": "writable: only ~ and temp",
	} {
		if r := s.paths().Check(policy.Write, s.abs(name)); r == nil || r.Error() != "write "+s.abs(name)+" ("+want+")" {
			t.Errorf("%s: got %v, want %s", name, r, want)
		}
	}
}

func TestCheckRename(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"node_modules/m/.envrc", "node_modules/plain/a", "p/.envrc", "p/.claude/a", "p/.git/modules/m/index.lock"} {
		s.file(name)
	}
	for move, want := range map[string]bool{
		"notes n2": true, "p q": true, "node_modules/m node_modules/n": true, "node_modules/plain plain": true,
		"p/.git/modules/m/index.lock p/.git/modules/m/index": true,
		"notes .zshrc": false, ".config c": false, "p/.claude c": false, "p/.git/modules/m m": false, "p/.git g": false,
		"node_modules/m m": false, "p node_modules/p": false,
	} {
		from, to, _ := strings.Cut(move, " ")
		if r := s.paths().CheckRename(s.abs(from), s.abs(to)); (r == nil) != want {
			t.Errorf("mv %s: %v", move, r)
		}
	}
}

func TestDeniedUnder(t *testing.T) {
	s := newScene(t)
	s.DenyPaths = []string{"~/w/**/*.key"}
	for _, name := range []string{".SSH/a", ".config/gh/a", ".config/other/a", "w/a/b/c.key", "w/a/c.txt"} {
		s.file(name)
	}
	want := []string{s.abs(".SSH"), s.abs(".config/gh"), s.abs("w/a/b/c.key")}
	if got := s.paths().DeniedUnder(s.Home); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAHomeInsideTempIsNotTemp(t *testing.T) {
	paths := policy.Compile(policy.Spec{Writable: []string{"/tmp/home"}, Temp: []string{"/tmp", "/tmp/home/tmp"}})
	for name, want := range map[string]bool{"/tmp/a": true, "/tmp/home/a": false, "/tmp/home/tmp/a": true, "/tmpx": false} {
		if paths.IsTemp(name) != want {
			t.Errorf("IsTemp(%s) is not %v", name, want)
		}
	}
}

func TestResolve(t *testing.T) {
	s := newScene(t)
	s.file("a/b/file")
	s.link("deep", "a/b")
	s.link("dangling", "deep/../missing")
	s.link("loop", "loop")
	for name, want := range map[string]string{"deep/new/x": "a/b/new/x", "deep/../x": "a/x", "dangling": "a/missing", "./a//b/": "a/b"} {
		if got, err := policy.Resolve(s.Home + "/" + name); err != nil || got != s.abs(want) {
			t.Errorf("%s is %s (%v), want %s", name, got, err, want)
		}
	}
	if _, err := policy.Resolve(s.abs("loop/x")); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a loop gave %v", err)
	}
}

func TestASpecSurvivesJSON(t *testing.T) {
	spec := policy.Build(newScene(t).Inputs)
	var again policy.Spec
	if err := json.Unmarshal(must(json.Marshal(spec)), &again); err != nil || !reflect.DeepEqual(spec, again) {
		t.Errorf("got %+v (%v)", again, err)
	}
}

// What the fences rely on: moving a folder between two free paths, on one side
// of a package folder's edge, changes the class of nothing in it.
func TestFreePathsHaveTheSameRulesBelow(t *testing.T) {
	must(0, flag.Set("rapid.seed", "1"))
	must(0, flag.Set("rapid.nofailfile", "true"))
	s := newScene(t)
	s.DenyPaths, s.ProtectedWrites = []string{"~/a/**/*.key"}, []string{"b/*/hooks", "config/**/x.key"}
	paths := s.paths()
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(strings.Fields(
		"a b x.key .git .GIT hooks config modules worktrees x.sample .claude settings .envrc node_modules .config gh .cache go .nvm x.sh",
	)), 1, 4), func(parts []string) string { return filepath.Join(parts...) })
	rapid.Check(t, func(t *rapid.T) {
		below := rapid.SliceOfN(name, 20, 20).Draw(t, "below")
		model := map[bool]string{false: s.abs("plain"), true: s.abs("node_modules/plain")}
		for _, folder := range rapid.SliceOfN(name, 20, 20).Draw(t, "folders") {
			if class, _ := paths.Classify(s.abs(folder)); class != policy.Free {
				continue
			}
			for _, rest := range below {
				got, _ := paths.Classify(filepath.Join(s.abs(folder), rest))
				if want, _ := paths.Classify(filepath.Join(model[paths.InPackageFolder(s.abs(folder))], rest)); got != want {
					t.Fatalf("%s has class %d in %s, and %d elsewhere", rest, got, folder, want)
				}
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	paths := policy.Compile(policy.Build(policy.Inputs{Places: policy.LinuxPlaces(), VetsGit: true, Home: "/home/ada", Writable: []string{"~"}}))
	for _, op := range []policy.Op{policy.Read, policy.Write} {
		b.Run(string(op), func(b *testing.B) {
			for b.Loop() {
				_ = paths.Check(op, "/home/ada/src/app/internal/server/Handler.go")
			}
		})
	}
}

func BenchmarkSurveyOf5000Files(b *testing.B) {
	in := policy.Inputs{Places: policy.LinuxPlaces(), Home: b.TempDir(), Writable: []string{"~"}}
	for i := range 5000 {
		dir := fmt.Sprintf("%s/.config/tool%d/part%d", in.Home, i/100, i/10)
		must(0, errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(fmt.Sprint(dir, "/", i), []byte("hue = teal\n"), 0o644)))
	}
	time.Sleep(3 * time.Second) // what has only just changed is never remembered
	spec := policy.Build(in)
	for name, files := range map[string]bool{"links": false, "files": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				policy.NewSurveyor(spec, in.Places).Survey(files)
			}
		})
		b.Run(name+" again", func(b *testing.B) {
			for surveyor := policy.NewSurveyor(spec, in.Places); b.Loop(); {
				surveyor.Survey(files)
			}
		})
	}
}
