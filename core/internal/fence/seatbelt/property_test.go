package seatbelt

import (
	"flag"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

func TestMain(m *testing.M) {
	becomeWaiter()
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, and wins
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.shrinktime", "3s")
	os.Exit(m.Run())
}

var (
	awkwardNames = []string{
		"plain", "two words", `say "hi"`, "it's", "café", "cafe\u0301s", "Ünï", "日本", "a.b", "a+b(c)", "x|y", "^a$", "50%",
		"semi;colon", "new\nline", "a{1}", "[x]", `back\slash`, strings.Repeat("long", 60),
	}
	meaningfulNames = []string{
		".git", ".git", "hooks", "config", "modules", "worktrees", "commondir", ".claude", "settings.json", "skills", ".cursor",
		"mcp.json", ".vscode", ".envrc", "node_modules", "site-packages", "id.pem", "gen", "a.lock", "v1", "z", ".zcompdump-x",
		".build/checkouts", "pip-x",
	}
	userGlobs = []string{"**/*.pem", "**/café/*.lock", "~/plain/**/gen", "~/*/a.b", "**/{gen,x|y}/^a$", "**/a+b(c)", "**/Ünï",
		"~/plain/**", "~/plain/*", "~/plain/gen*", "~/plain/g?n/z", "**/gen/**", "**/a[.+]*", "**/.git/z"}
)

// drawSpec draws the settings of a user with awkward names everywhere.
func drawSpec(t *rapid.T) (spec policy.Spec, home string) {
	name := rapid.SampledFrom(awkwardNames)
	home = "/nonexistent/" + name.Draw(t, "home")
	inHome := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		return "~/" + path.Join(rapid.SliceOfN(name, 1, 5).Draw(t, "names")...) + rapid.SampledFrom([]string{"", "", "/*.pem"}).Draw(t, "glob")
	}), 0, 3)
	spec = policy.Build(policy.Inputs{
		Places: policy.MacPlaces(), Home: home, UID: 501,
		Writable:        rapid.SampledFrom([][]string{{"~"}, {"~"}, {"~/plain", "~/two words"}}).Draw(t, "writable"),
		DenyPaths:       inHome.Draw(t, "denied"),
		ProtectedPaths:  inHome.Draw(t, "protected"),
		ProtectedWrites: rapid.SliceOfN(rapid.SampledFrom(userGlobs), 0, 3).Draw(t, "globs"),
	})
	grant := policy.PluginGrant{Places: policy.MacPlaces(), Program: home + "/.config/paddock/p", Private: []string{home + "/.local/state/paddock/run/p"}}
	switch rapid.SampledFrom([]string{"command", "command", "limited", "limited", "none", "read", "write", "jailed"}).Draw(t, "role") {
	case "limited":
		paths := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
			return path.Join(home, path.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"plain", "gen", "z"}), 0, 3).Draw(t, "names")...))
		}), 0, 4)
		spec.Reach = spec.Limit(policy.Reach{Open: paths.Draw(t, "open"), Closed: paths.Draw(t, "closed")})
		free := func(label string) []string { // as WholeProjects gives them
			return slices.DeleteFunc(paths.Draw(t, label), func(name string) bool { return policy.Compile(spec).Check(policy.Rename, name) != nil })
		}
		spec.Reach.New, spec.Reach.Deleted = free("new"), free("deleted")
	case "none":
		spec = spec.ForPlugin(grant)
	case "read":
		grant.Read = true
		spec = spec.ForPlugin(grant)
	case "write":
		grant.Write = true
		spec = spec.ForPlugin(grant)
	case "jailed":
		grant.Write = true
		spec = spec.Jailed(home + "/plain").ForPlugin(grant)
	}
	return spec, home
}

// drawPath draws a path at, above, below or beside a place that the rules name.
func drawPath(t *rapid.T, spec policy.Spec, home string) string {
	starts := slices.Concat(spec.Roots(), spec.Caches, spec.Programs, spec.Reach.Open, spec.Reach.Closed, []string{"/opt", home + "/plain"})
	if rapid.Bool().Draw(t, "near an entry") {
		starts = nil
		for _, e := range slices.Concat(spec.Denied, spec.Protected) {
			starts = append(starts, e.Path, path.Dir(e.Path), e.Path+"x")
		}
	}
	names := rapid.SliceOfN(rapid.OneOf(
		rapid.SampledFrom(meaningfulNames), rapid.SampledFrom(meaningfulNames), rapid.SampledFrom(awkwardNames),
	), 0, 5).Draw(t, "below")
	for i, name := range names {
		if !slices.Contains(policy.PackageNames(), name) {
			names[i] = rapid.SampledFrom([]func(string) string{
				strings.Clone, strings.Clone, strings.ToUpper, norm.NFD.String, strings.NewReplacer("s", "ſ", "fi", "ﬁ").Replace,
			}).Draw(t, "spelling")(name)
		}
	}
	return path.Join(rapid.SampledFrom(starts).Draw(t, "start"), path.Join(names...))
}

// The profile must refuse all that policy refuses, and allow every read, and
// every change to a regular file, that policy allows.
func TestTheProfileAgreesWithPolicy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, home := drawSpec(t)
		paths := policy.Compile(spec)
		k := load(Generate(&fence.Plan{Paths: spec, Home: home, Guards: fence.AllGuards()}, Start{}))
		for range 25 {
			name := drawPath(t, spec, home)
			// Where the kernel folds names, another spelling of a grant is the same folder.
			respelled := func(grant string) bool {
				return !policy.Within(name, grant) && policy.Within(policy.Fold(name), policy.Fold(grant))
			}
			if name != "/" && !slices.ContainsFunc(slices.Concat(spec.Roots(), spec.Caches, spec.Reach.Open, spec.Reach.Closed), respelled) {
				agree(t, k, paths, name)
			}
		}
	})
}

func agree(t *rapid.T, k kernel, paths *policy.Paths, name string) {
	class, rule := paths.Classify(name)
	for _, c := range []struct {
		op      policy.Op
		allowed bool
	}{
		{policy.Read, k.reads(name)},
		{policy.Write, k.creates(name, file)},
		{policy.Remove, k.removes(name, file)},
		{policy.Attr, k.Allows("file-write-mode", request{Path: name, Vnode: file})},
		{policy.Mkdir, k.creates(name, folder)},
		{policy.Link, k.creates(name, symlink)},
		{policy.Rename, k.removes(name, folder)},
	} {
		want := paths.Check(c.op, name) == nil || c.op == policy.Rename && class == policy.ToolFolder
		if c.op == policy.Rename && slices.ContainsFunc(paths.Spec().Deletable(), func(dir string) bool { return policy.Within(name, dir) }) {
			want = paths.WithoutBuiltin().Check(c.op, name) == nil // Seatbelt cannot tell a move from a removal
		}
		if c.allowed && !want {
			t.Fatalf("the profile lets through %s %q (%s)", c.op, name, rule)
		}
		mustAllow := c.op == policy.Read || class == policy.Free && c.op != policy.Rename && !mayBeStricter(name)
		if want && mustAllow && !c.allowed {
			t.Fatalf("the profile refuses %s %q", c.op, name)
		}
	}
	if class >= policy.ReadOnly && (k.writes(name) || k.Allows("file-link", request{Path: name, Vnode: file})) {
		t.Fatalf("the profile lets %q be written or linked (%s)", name, rule)
	}
}

// mayBeStricter tells the one case in which the profile may refuse a free path:
// a regex cannot see which of two package folders is the outer one.
func mayBeStricter(name string) bool {
	return strings.Count(name, "/node_modules/")+strings.Count(name, "/site-packages/") > 1
}

// However globs are joined and split, the regexes match just what one of them
// would by itself.
func TestAUnionMatchesWhatItsGlobsDo(t *testing.T) {
	names := []string{"a", "ab", "abs", "st", "é", "a.b", "(", strings.Repeat("k", 40)}
	component := rapid.SampledFrom(append([]string{"*", "**", "a*", "a?", "[a-c]", "[(.]*", `\[`}, names...))
	entry := rapid.Custom(func(t *rapid.T) policy.Entry {
		glob := strings.Join(rapid.SliceOfN(component, 1, 3).Draw(t, "glob"), "/")
		return policy.Entry{Path: rapid.SampledFrom([]string{"/", "/a"}).Draw(t, "base"), Glob: glob}
	})
	rapid.Check(t, func(t *rapid.T) {
		globs, end := rapid.SliceOfN(entry, 2, 20).Draw(t, "globs"), rapid.SampledFrom([]string{itself, andBelow}).Draw(t, "end")
		var joined, apart writer
		joined.begin()
		apart.begin()
		joined.deny(write, speller{folds: true}.match(globs, end)...)
		for i := range globs {
			apart.deny(write, speller{folds: true}.match(globs[i:i+1], end)...)
		}
		got, want := load(joined.profile()), load(apart.profile())
		for range 40 {
			name := "/" + path.Join(rapid.SliceOfN(rapid.SampledFrom(names), 1, 4).Draw(t, "path")...)
			if got.writes(name) != want.writes(name) {
				t.Fatalf("they differ on %s:\n%s", name, joined.profile().Text)
			}
		}
	})
}

// Beyond ASCII, the two count characters differently; within it, they must agree.
func TestWildcardsMatchAsPolicysDo(t *testing.T) {
	pieces := []string{"a", "B", ".", "?", "*", "[a-c]", "[^a]", "[.$]", `\*`, `\[`, "$"}
	letters := []string{"a", "A", "b", "c", "d", ".", "*", "[", "$", " ", "]"}
	rapid.Check(t, func(t *rapid.T) {
		glob := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 3).Draw(t, "glob"), "")
		glob = strings.ReplaceAll(glob, "**", "*")
		spec := policy.Spec{Writable: []string{"/w"}, Protected: []policy.Entry{{Path: "/w", Glob: glob}}}
		paths, k := policy.Compile(spec), load(Generate(&fence.Plan{Paths: spec, Guards: fence.AllGuards()}, Start{}))
		for range 40 {
			base := strings.Join(rapid.SliceOfN(rapid.SampledFrom(letters), 1, 3).Draw(t, "name"), "")
			want, got := paths.Check(policy.Write, "/w/"+base) == nil, k.writes("/w/"+base)
			if got != want {
				t.Fatalf("under %q, policy allows %q: %v, but the profile: %v", glob, base, want, got)
			}
		}
	})
}
