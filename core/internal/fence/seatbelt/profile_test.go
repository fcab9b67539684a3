package seatbelt

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/rehearsal/sbpl"
)

var update = flag.Bool("update", false, "rewrite the golden profiles")

// launcherProgram is what runs in the sandbox ahead of a plugin.
const launcherProgram = "/opt/paddock/paddock-fence"

const (
	ada     = "/Users/paddock-ada"
	adaTemp = "/private/var/folders/ab/cd/T"
	adaRun  = ada + "/.local/state/paddock/run"
)

// commandPlan is the default plan of a user who does not exist.
func commandPlan() *fence.Plan {
	spec := policy.Build(policy.Inputs{Places: policy.MacPlaces(), Home: ada, UID: 501, Writable: []string{"~"}})
	spec.Temp = []string{"/private/tmp", adaTemp}
	return &fence.Plan{
		Version: fence.Version, Paths: spec, Network: true, Home: ada, Guards: fence.AllGuards(),
		DenySockets: []string{adaRun, "/private/tmp/tmux-501"},
	}
}

func asPlugin(plan *fence.Plan, grant policy.PluginGrant) (*fence.Plan, Start) {
	grant.Places, grant.Program, grant.Private = policy.MacPlaces(), ada+"/.local/share/paddock/p", []string{adaRun + "/p"}
	plan.Paths.Programs = append(plan.Paths.Programs, launcherProgram)
	plan.Paths = plan.Paths.ForPlugin(grant)
	plan.Network, plan.NoPrograms, plan.SocketDir = false, true, adaRun+"/p"
	return plan, Start{Programs: []string{launcherProgram, grant.Program}}
}

// smallPlan has one entry of each kind, so that the golden files stay readable
// and do not change with the built-in lists.
func smallPlan() *fence.Plan {
	return &fence.Plan{
		Home: ada, Network: true, DenySockets: []string{adaRun},
		Paths: policy.Spec{
			Writable: []string{ada}, Temp: []string{"/private/tmp"},
			Pinned: []string{ada + "/.cache"}, Caches: []string{ada + "/.cache"},
			Denied:    []policy.Entry{{Path: ada + "/.ssh"}, {Path: ada + "/.local/state/paddock"}, {Path: "/private/etc", Glob: "shadow*"}},
			Protected: []policy.Entry{{Path: ada + "/.zshrc"}, {Path: ada + `/a "b" \ é`}, {Path: ada + "/new\nline"}},
			Patterns: []policy.Pattern{
				{Entry: policy.Entry{Path: "/", Glob: "**/.git"}, Itself: true},
				{Entry: policy.Entry{Path: "/", Glob: "**/.git/modules/*/**/hooks"}},
				{Entry: policy.Entry{Path: "/", Glob: "**/.claude/settings*"}, SkipPackages: true},
			},
		},
	}
}

func TestGoldenProfiles(t *testing.T) {
	pane := smallPlan()
	pane.Guards, pane.AllowHosts, pane.AllowSockets = fence.AllGuards(), []string{"example.com"}, []string{ada + "/.docker/run/docker.sock"}
	for name, profile := range map[string]Profile{
		"command":     Generate(smallPlan(), Start{}),
		"pane":        Generate(pane, Start{Terminal: "/dev/ttys007"}),
		"plugin-none": Generate(asPlugin(smallPlan(), policy.PluginGrant{})),
	} {
		golden, got := filepath.Join("testdata", name+".sb"), profile.Text
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(golden); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); run go test -update and review the change", golden, err)
		}
	}
}

type expectations map[string]bool

func (e expectations) hold(t *testing.T, what string, does func(string) bool) {
	t.Helper()
	for subject, want := range e {
		if got := does(subject); got != want {
			t.Errorf("%s %s: allowed = %v", what, subject, got)
		}
	}
}

func TestAShellHasWhatItNeeds(t *testing.T) {
	k := load(Generate(commandPlan(), Start{Terminal: "/dev/ttys007"}))
	expectations{
		"/dev/null": true, "/dev/tty": true, "/dev/ptmx": true, "/dev/fd/63": true, "/dev/stderr": true, "/dev/ttys007": true,
		"/private/tmp/zsh123": true, adaTemp + "/x": true, ada + "/app/.git/index.lock": true, ada + "/.claude/notes.md": true,
		ada + "/app/node_modules/p/.vscode/a.json": true, ada + "/go/pkg/mod/m@v1/.gitmodules": true,
		ada + "/.cache/uv/sdists-v9/.git": true,

		ada + "/.cargo/git/checkouts/p/.git/config": true, ada + "/app/node_modules/p/.git/config": false,
		"/dev/ttys001": false, "/dev/disk0": false, "/private/var/tmp/x": false, "/opt/homebrew/bin/git": false,
		ada + "/app/node_modules/p/.git/hooks/x": false, ada + "/.claude/hooks/node_modules/p/index.js": false,
	}.hold(t, "write", k.writes)
	expectations{
		ada + "/app/.git/modules/lib/objects/ab": true, ada + "/.npm": true, ada + "/.config/tool": true,
		// Each could be a folder that is moved in with its contents.
		ada + "/.cargo": false, ada + "/app/.claude": false, ada + "/app/.git": false,
	}.hold(t, "mkdir", func(path string) bool { return k.creates(path, folder) })
	expectations{
		"com.apple.trustd": true, "com.apple.trustd.agent": true, "com.apple.dnssd.service": true,
		"com.apple.SecurityServer": false, "com.apple.pasteboard.1": false, "com.apple.siri.VoiceShortcuts.xpc": false,
		"com.apple.xpc.smd": false, "com.apple.backgroundtaskmanagement.agent": false,
	}.hold(t, "look up", func(name string) bool { return k.Allows("mach-lookup", request{Name: name}) })
	expectations{"/bin/zsh": true, "/usr/bin/git": true, "/usr/bin/open": false, "/usr/bin/osascript": false}.
		hold(t, "start", func(path string) bool { return k.Allows("process-exec", request{Path: path}) })
	expectations{"self": true, "same-sandbox": true, "others": false}.
		hold(t, "signal", func(target string) bool { return k.Allows("signal", request{Target: target}) })

	if k.reads("/dev/ttys001") || !k.Allows("file-write-data", request{Path: "/dev/ttys009", OwnPty: true}) {
		t.Error("a command must reach the terminals that it makes, and no others")
	}
	if !k.Allows("file-read-metadata", request{Path: ada + "/.ssh"}) {
		t.Error("ls -l of home would fail")
	}
}

func TestSockets(t *testing.T) {
	plan := commandPlan()
	plan.AllowSockets = []string{ada + "/.colima/default/docker.sock", adaRun + "/p/s"}
	k := load(Generate(plan, Start{}))
	closed := []string{
		"/private/tmp/tmux-501/paddock", adaRun + "/p/s", "/private/var/run/docker.sock",
		"/private/var/run/com.apple.launchd.a1/Listeners", "/private/tmp/com.apple.launchd.a1/Listeners",
		ada + "/.ssh/agent/s", adaTemp + "/ssh-AbCdEf123456/agent.1", ada + "/.gnupg/S.gpg-agent",
		ada + "/.docker/run/docker.sock", ada + "/.colima/other/docker.sock", ada + "/.orbstack/run/docker.sock", ada + "/.rd/docker.sock",
		ada + "/.local/share/containers/podman/machine/podman.sock", adaTemp + "/podman/api.sock", adaTemp + "/.screen/1.ttys000",
		adaTemp + "/vscode-ipc-1.sock", adaTemp + "/nvim.ada/x/nvim.1.0", adaTemp + "/emacs501/server",
		ada + "/Library/Group Containers/2BUA8C4S2C.com.1password/t/agent.sock",
	}
	for _, path := range closed {
		if k.connects(path) || k.removes(path, socket) || k.Allows("file-link", request{Path: path, Vnode: socket}) {
			t.Errorf("%s can be reached, moved or linked", path)
		}
		for dir := filepath.Dir(path); !slices.Contains([]string{"/", adaTemp, "/private/tmp"}, dir); dir = filepath.Dir(dir) {
			if k.removes(dir, folder) {
				t.Errorf("%s can be moved, and %s with it", dir, path)
			}
		}
	}
	expectations{
		ada + "/app/dev.sock": true, "/private/tmp/.s.PGSQL.5432": true, "/private/var/run/mDNSResponder": true,
		ada + "/.colima/default/docker.sock": true,
	}.hold(t, "connect to", k.connects)
}

func TestNetwork(t *testing.T) {
	hosts := map[string]sbpl.Host{"localhost": sbpl.Localhost, "elsewhere": sbpl.OtherHost}
	for _, c := range []struct {
		network            bool
		hosts              []string
		loopback, internet bool
	}{{true, nil, true, true}, {true, []string{"a.test"}, true, false}, {false, nil, false, false}, {false, []string{"a.test"}, false, false}} {
		plan := commandPlan()
		plan.Network, plan.AllowHosts = c.network, c.hosts
		k := load(Generate(plan, Start{}))
		for _, operation := range []string{"network-outbound", "network-bind", "network-inbound"} {
			expectations{"localhost": c.loopback, "elsewhere": c.internet}.
				hold(t, operation, func(host string) bool { return k.Allows(operation, request{Host: hosts[host]}) })
			if !k.Allows(operation, request{Socket: ada + "/app/dev.sock"}) {
				t.Errorf("%+v: %s fails on a command's own socket", c, operation)
			}
		}
		if k.connects("/private/var/run/mDNSResponder") != c.internet || k.Allows("mach-lookup", request{Name: "com.apple.dnssd.service"}) != c.internet {
			t.Errorf("%+v: name look-ups do not follow the network", c)
		}
	}
}

func TestAPluginRunsAndListensAndNoMore(t *testing.T) {
	for _, grant := range []policy.PluginGrant{{}, {Read: true}, {Write: true}} {
		plan, start := asPlugin(commandPlan(), grant)
		k := load(Generate(plan, start))
		own := adaRun + "/p/plugin-dir1/plugin2"
		if !k.creates(filepath.Dir(own), folder) || !k.creates(own, file) || !k.removes(own, file) || !k.creates(own, socket) ||
			!k.removes(own, socket) || !k.Allows("network-bind", request{Socket: own}) || !k.Allows("network-inbound", request{Socket: own}) {
			t.Errorf("%+v: the plugin cannot listen", grant)
		}
		expectations{
			"/": true, "/usr/lib/dyld": true, "/System/Volumes/Preboot/Cryptexes/OS/x": true, launcherProgram: true, start.Programs[1]: true,
			ada + "/notes.txt": grant.Read || grant.Write, ada + "/.ssh/id": false, adaRun + "/other/x": false,
		}.hold(t, "read", k.reads)
		expectations{"/dev/null": true, ada + "/notes.txt": grant.Write, ada + "/.zshrc": false}.hold(t, "write", k.writes)
		expectations{launcherProgram: true, start.Programs[1]: true, "/bin/sh": false}.
			hold(t, "start", func(path string) bool { return k.Allows("process-exec", request{Path: path}) })
		expectations{adaRun + "/other/s": false, ada + "/app/dev.sock": false}.hold(t, "connect to", k.connects)
		if k.Allows("process-fork", request{}) || k.Allows("network-outbound", request{Host: sbpl.Localhost}) {
			t.Errorf("%+v: the plugin can fork or use the network", grant)
		}
	}
}

func TestOnlyPaddocksOwnPluginsMakeMissingParents(t *testing.T) {
	for _, judged := range []bool{false, true} {
		plan, start := asPlugin(commandPlan(), policy.PluginGrant{Write: true})
		plan.MayMakeGuardedParents = judged
		k := load(Generate(plan, start))
		for _, parent := range []string{ada + "/.cargo", ada + "/app/.claude"} {
			if k.creates(parent, folder) != judged || k.creates(parent, symlink) || k.removes(parent, folder) {
				t.Errorf("judged = %v: wrong about %s", judged, parent)
			}
		}
		if k.creates(ada+"/app/.git", folder) || k.creates(ada+"/app/.claude/hooks", folder) {
			t.Errorf("judged = %v: a protected folder can be made", judged)
		}
	}
}

func TestOtherCasesHoldWhereTheKernelDoesNotFold(t *testing.T) {
	plan := commandPlan()
	for _, guarded := range []bool{true, false} {
		if !guarded {
			plan.Guards = nil
		}
		k := load(Generate(plan, Start{}))
		k.ExactCase = true
		expectations{ada + "/.ZSHRC": !guarded, ada + "/.AWS": !guarded, ada + "/.CARGO": !guarded, ada + "/a/.VSCode": false, ada + "/.otherrc": true}.
			hold(t, "create", func(path string) bool { return k.creates(path, folder) })
	}
}

func TestAnEmptyPlanGrantsNothing(t *testing.T) {
	k := load(Generate(&fence.Plan{}, Start{}))
	if k.writes("/private/tmp/x") || k.connects("/private/tmp/s") || k.Allows("network-outbound", request{Host: sbpl.Localhost}) || !k.reads("/bin/sh") {
		t.Error("an empty list must give no rule, since a rule with no filter matches everything")
	}
}

func TestEachGuardAddsRules(t *testing.T) {
	plan, before := commandPlan(), 0
	for i := range len(fence.AllGuards()) + 1 {
		plan.Guards = fence.AllGuards()[:i]
		rules := len(regexp.MustCompile(`(?m)^;.*\n`).ReplaceAllString(strings.ReplaceAll(Generate(plan, Start{}).Text, "\n\n", "\n"), ""))
		if rules <= before {
			t.Errorf("%s adds nothing", plan.Guards[i-1])
		}
		before = rules
	}
}

// bun copies file by file only after EXDEV or ENOTSUP.
func TestARefusedCloneAsksForACopy(t *testing.T) {
	for _, c := range []struct {
		guards []fence.Guard
		want   error
	}{
		{fence.AllGuards(), syscall.EXDEV}, {[]fence.Guard{fence.GuardClones}, syscall.EPERM}, {[]fence.Guard{fence.GuardCloneErrno}, nil},
	} {
		plan := commandPlan()
		plan.Guards = c.guards
		k := load(Generate(plan, Start{}))
		if err := k.Check("file-clone", request{Path: ada, Vnode: folder}); !errors.Is(err, c.want) {
			t.Errorf("under %v, cloning a folder gives %v", c.guards, err)
		}
		if !k.Allows("file-clone", request{Path: ada + "/notes.txt", Vnode: file}) {
			t.Errorf("under %v, a file cannot be cloned", c.guards)
		}
	}
}

// sandbox-exec compiles the profile for every command, and takes it as an argument.
func TestTheDefaultProfileIsSmall(t *testing.T) {
	size, regexes := len(Generate(commandPlan(), Start{}).Text), len(generate(commandPlan(), Start{}).regexes)
	if size > 32_000 || regexes > 45 {
		t.Fail()
	}
	t.Logf("%d bytes and %d regexes, of which %d are needed and distinct", size, regexes, len(Regexes(commandPlan())))
}

func TestEachNeededRegexHasAProfileOfItsOwn(t *testing.T) {
	plan := commandPlan()
	regexes := Regexes(plan)
	plan.Guards = nil
	rest := Generate(plan, Start{}).Text
	for _, r := range regexes {
		if !load(r.Profile).Allows("process-exec", request{Path: "/usr/bin/true"}) || strings.Count(r.Profile.Text, "(regex ") != 1 || r.Covers == nil {
			t.Errorf("%+v", r)
		}
		rest = strings.ReplaceAll(rest, "(regex "+new(writer).quote(r.Text), "")
	}
	if strings.Contains(rest, "(regex ") {
		t.Errorf("some regexes are not listed:\n%s", rest)
	}
}

func TestABrokenRegexIsNamed(t *testing.T) {
	picky := script(t, filepath.Join(t.TempDir(), "sandbox-exec"), `case $2 in *ttys*) exit 65 ;; *sdists*) exit 71 ;; esac`)
	if broken := BrokenRegexes(t.Context(), commandPlan(), picky); len(broken) != 1 || !slices.Equal(broken[0].Covers, []string{"terminals"}) {
		t.Errorf("got %+v", broken)
	}
}

func BenchmarkGenerate(b *testing.B) {
	plan := commandPlan()
	for b.Loop() {
		Generate(plan, Start{})
	}
}

func TestAGuardedPathsParentCannotBeClosed(t *testing.T) {
	k := load(Generate(asPlugin(commandPlan(), policy.PluginGrant{Write: true})))
	for dir, want := range map[string]bool{ada + "/.config": false, ada + "/.config/tool": true} {
		if k.Allows("file-write-mode", request{Path: dir, Vnode: folder}) != want {
			t.Errorf("chmod of %s: want allowed = %t", dir, want)
		}
	}
}
