package seatbelt

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/policy/made"
)

// The profile has only a survey to go by, and must come to what policy reads off the disk.
func TestTheProfileAgreesWithPolicyOnTheSettingsPlaces(t *testing.T) {
	const secret, plain = "api_key = \"stand-in-4f9a81c2d7\"\n", "hue = 1\n"
	root := policy.Real(t.TempDir())
	home := root + "/home"
	files := map[string]struct {
		text string
		mode fs.FileMode
	}{
		".acmerc": {plain, 0o644}, ".acme.conf": {secret, 0o644}, ".acme.lock": {plain, 0o600}, ".gitconfig": {plain, 0o600},
		".acme/prefs": {plain, 0o644}, ".acme/state": {plain, 0o600}, ".acme/run": {plain, 0o700}, ".acme/cache/x": {secret, 0o600},
		".acme/a.log": {plain, 0o600}, ".config/acme/token": {plain, 0o644}, ".config/acme/init.lua": {plain, 0o644},
		".config/own/state": {plain, 0o600}, ".config/own/token": {plain, 0o644}, ".config/lifted/token": {secret, 0o600},
		".cache/hub/token": {plain, 0o644}, ".cache/hub/model": {secret, 0o600}, ".cache/a/b/c/test.key": {secret, 0o600}, ".rustup/toolchains/a/token": {secret, 0o600},
		"dotfiles/linked.conf": {secret, 0o644}, "dotfiles/README": {plain, 0o644}, "project/token": {secret, 0o600},
		"Library/Application Support/App/Cookies": {plain, 0o644}, "Library/Application Support/App/state": {plain, 0o600},
		"Library/Application Support/App/prefs": {plain, 0o644}, "Library/Caches/a/b/c": {plain, 0o600},
		"Library/Mobile Documents/token": {secret, 0o600},
	}
	for name, file := range files {
		path := filepath.Join(home, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(file.text), file.mode) != nil {
			t.Fatal("cannot write", path)
		}
	}
	if err := os.Symlink("dotfiles/linked.conf", home+"/.linked.conf"); err != nil {
		t.Fatal(err)
	}
	made.Record(root + "/made").Add(home + "/.config/own")
	inputs := policy.Inputs{Places: policy.MacPlaces(), Home: home, Writable: []string{"~"}, Made: root + "/made", ExceptPaths: []string{"~/.config/lifted"}}
	spec := policy.NewSurveyor(policy.Build(inputs), inputs.Places).Survey(true)
	paths, k := policy.Compile(spec), load(Generate(&fence.Plan{Paths: spec, Home: home, Guards: fence.AllGuards()}, Start{}))

	refused := map[policy.Op]int{}
	agree := func(op policy.Op, name string, allowed bool) {
		refusal := paths.Check(op, name)
		if refusal != nil {
			refused[op]++
		}
		if allowed != (refusal == nil) {
			t.Errorf("%s %s: the profile says %v, and policy %v", op, name, allowed, refusal)
		}
	}
	for name, f := range files {
		path := filepath.Join(home, name)
		agree(policy.Read, path, k.Allows("file-read-data", request{Path: path, Vnode: file, Mode: f.mode}))
		agree(policy.Write, path, k.writes(path))
		agree(policy.Write, path+"-new", k.creates(path+"-new", file))
	}
	for _, name := range []string{".new", ".config/new", ".config/pip", ".acme/new", "Library/Application Support/New", "Library/New"} {
		agree(policy.Mkdir, home+"/"+name, k.creates(home+"/"+name, folder))
	}
	if refused[policy.Read] != 8 || refused[policy.Mkdir] != 3 || k.removes(home+"/.cache/hub", folder) {
		t.Errorf("refused %v", refused)
	}
}

func TestThousandsOfCredentialsCloseTheirFolder(t *testing.T) {
	plan := commandPlan()
	found := &plan.Paths.Settings.Found
	found.Credentials = []string{ada + "/.config/few/login"}
	for i := range 5000 {
		found.Credentials = append(found.Credentials, fmt.Sprint(ada, "/.config/many/", i/10, "/", i))
	}
	profile := Generate(plan, Start{})
	k := load(profile)
	if len(profile.Text) > 40_000 || k.reads(found.Credentials[0]) || k.reads(found.Credentials[4000]) || !k.reads(ada+"/.config/few/theme") {
		t.Errorf("the profile has %d bytes", len(profile.Text))
	}
}
