package seatbelt

import (
	"path"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

func TestTheProfileAgreesWithPolicyUnderGrants(t *testing.T) {
	const home = "/nonexistent/ada"
	in := policy.Inputs{
		Places: policy.MacPlaces(), Home: home, UID: 501, Writable: []string{"~"},
		DenyPaths: []string{"~/.ssh/mine", "/opt/w/*.pem"}, ProtectedPaths: []string{"~/.config/git/mine"}, ProtectedWrites: []string{"**/gen/z"},
	}
	settings, reserved := policy.Build(in), policy.Reserve(in)
	places := []string{"/opt/w"}
	for _, name := range []string{
		".ssh", ".ssh/config", ".config", ".config/git", ".config/gh/hosts.yml", ".zshrc", ".netrc", ".claude", ".local", ".docker",
		"p", "p/.git", "p/.git/hooks", "p/.git/config", "p/.vscode", "p/.vscode/launch.json",
	} {
		places = append(places, home+"/"+name)
	}
	below := rapid.SampledFrom([]string{
		"", "", "", "x", "mine", "config", "config.json", "gh/hosts.yml", "git/mine", "git/config", "paddock/config.toml", "a.pem", "gen", "gen/z",
		".git/hooks/x", "hooks/x", "settings.json", ".credentials.json", "state/paddock/x", "share/paddock/x", "bin/x", "../.paddock-1/x", "../y",
	})
	some := rapid.SliceOfN(rapid.SampledFrom(places), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		spec := settings
		spec.Granted = policy.Granted{Read: some.Draw(t, "read"), Write: some.Draw(t, "write"), Reserved: reserved}
		near := rapid.SampledFrom(slices.Concat(spec.Granted.Read, spec.Granted.Write, []string{home + "/.ssh"}))
		if rapid.Bool().Draw(t, "a file tool") {
			spec = spec.ForPlugin(policy.PluginGrant{Write: true, Places: in.Places})
		}
		paths := policy.Compile(spec)
		k := load(Generate(&fence.Plan{Paths: spec, Home: home, Guards: fence.AllGuards()}, Start{}))
		for range 25 {
			name := path.Join(near.Draw(t, "place"), below.Draw(t, "below"))
			// The profile keeps in place the folders above denied paths, even those that are opened.
			if !slices.Contains(spec.Parents(), name) {
				agree(t, k, paths, name)
			}
		}
	})
}
