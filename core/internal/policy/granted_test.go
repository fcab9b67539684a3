package policy_test

import (
	"slices"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

func (s *scene) granting(read, write []string) *policy.Paths {
	spec := policy.Build(s.Inputs)
	spec.Granted.Reserved = policy.Reserve(s.Inputs)
	for _, name := range read {
		spec.Granted.Read = append(spec.Granted.Read, s.abs(name))
	}
	for _, name := range write {
		spec.Granted.Write = append(spec.Granted.Write, s.abs(name))
	}
	return policy.Compile(spec)
}

func TestAGrantToReadOpensThatMuchAndNoWrite(t *testing.T) {
	s := newScene(t)
	s.DenyPaths = []string{"~/.aws/mine"}
	s.file(".aws/config")
	s.file(".aws/mine")
	paths := s.granting([]string{".ssh/config", ".aws", ".config"}, nil)
	s.want(paths, classes{
		policy.ReadOnly: {".ssh/config", ".aws", ".aws/credentials", ".config/gh/hosts.yml"},
		policy.Denied:   {".ssh", ".ssh/id_rsa", ".ssh/config.d", ".aws/mine", ".config/paddock/config.toml"},
	})
	if got := paths.DeniedUnder(s.abs(".aws")); !slices.Equal(got, []string{s.abs(".aws/mine")}) {
		t.Errorf("a search skips %q", got)
	}
}

func TestAGrantToWriteOpensNoCredentialOrPatternBelowIt(t *testing.T) {
	s := newScene(t)
	s.ProtectedPaths, s.ProtectedWrites = []string{"~/.config/git/mine"}, []string{"**/mine.json"}
	s.want(s.granting(nil, []string{".config", ".local/share", ".ssh", ".netrc", "/opt/work", "p/.vscode", "q"}), classes{
		policy.Free:     {".config/git/config", ".config/fish", "/opt/work/a", "p/.vscode/launch.json"},
		policy.Leading:  {".ssh", ".netrc"},
		policy.Pinned:   {".config", ".config/git"},
		policy.ReadOnly: {".zshrc", "/opt/other", "/opt/work/.git/hooks/x", "q/.vscode", "p/.vscode/mine.json", ".config/git/mine", ".local/share/paddock/x"},
		policy.Denied:   {".ssh/id_rsa", ".config/gh/hosts.yml", ".config/paddock/config.toml"},
	})
}

func TestNarrowerRulesDropAGrantToWrite(t *testing.T) {
	s := newScene(t)
	spec := s.granting(nil, []string{".zshrc"}).Spec()
	for _, narrow := range []policy.Spec{spec.ReadOnly(), spec.ForPlugin(policy.PluginGrant{Read: true}), spec.ForPlugin(policy.PluginGrant{})} {
		if policy.Compile(narrow).Check(policy.Write, s.abs(".zshrc")) == nil {
			t.Errorf("it is writable under %v", narrow.Bounds)
		}
	}
}
