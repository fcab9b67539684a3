package test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

const module = "github.com/paddock-mcp/paddock"

// goList returns, for each package that matches, the words that a template gives.
func goList(t *testing.T, goos, field string, patterns ...string) map[string][]string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list", "-f", `{{.ImportPath}} {{join .` + field + ` " "}}`}, patterns...)...)
	cmd.Dir, cmd.Env = rig.Root, append(os.Environ(), "GOOS="+goos)
	printed, err := cmd.Output()
	rig.Must(t, err)
	lists := map[string][]string{}
	for line := range strings.Lines(string(printed)) {
		words := strings.Fields(line)
		lists[words[0]] = words[1:]
	}
	return lists
}

func under(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

// mayImport holds the rules: core -> sdk <- plugins, a built-in plugin uses only
// what a third party can, and each transport library has one home.
func mayImport(from, to string) bool {
	sdk, plugins := module+"/sdk", module+"/plugins"
	switch {
	case under(to, "github.com/mark3labs/mcp-go"):
		return from == module+"/core/internal/server"
	case under(to, "google.golang.org/grpc"):
		return under(from, sdk)
	case !under(to, module):
		return true
	case under(from, sdk):
		return under(to, sdk)
	case under(from, plugins):
		name, _, _ := strings.Cut(strings.TrimPrefix(from, plugins+"/"), "/")
		public := under(to, sdk) && !under(to, sdk+"/host") && !under(to, sdk+"/internal")
		return public || under(to, plugins+"/"+name)
	}
	return !under(to, plugins)
}

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	for _, goos := range []string{"linux", "darwin"} {
		packages := goList(t, goos, "Imports", "work")
		if packages[module+"/plugins/files"] == nil {
			t.Fatal("the plugins were not listed")
		}
		for from, imports := range packages {
			for _, to := range imports {
				if !mayImport(from, to) {
					t.Errorf("on %s, %s imports %s", goos, from, to)
				}
			}
		}
	}
}

// The launcher starts for every command, and is the boundary on Linux.
func TestTheLauncherStaysSmall(t *testing.T) {
	t.Parallel()
	const launcher = module + "/core/cmd/paddock-fence"
	heavy := []string{module + "/sdk", module + "/core/internal/config", "google.golang.org", "github.com/hashicorp", "mvdan.cc"}
	for _, goos := range []string{"linux", "darwin"} {
		for _, dep := range goList(t, goos, "Deps", launcher)[launcher] {
			if dep != module+"/sdk/xattr" && slices.ContainsFunc(heavy, func(root string) bool { return under(dep, root) }) {
				t.Errorf("on %s, the launcher depends on %s", goos, dep)
			}
		}
	}
}

// layers orders the folders of core/internal, from the doors down. A package may
// import those in its own folder, and those of the lines below.
var layers = []string{
	"app",
	"server web coretools pluginkit",
	"doctor",
	"install",
	"plugin",
	"dispatch",
	"settings",
	"git",
	"prompt",
	"launcher",
	"job",
	"undo approval",
	"audit",
	"config",
	"platform rehearsal",
	"fence",
	"policy",
	"gitconfig printable secret version",
}

func TestNoImportOfTheCoreRunsUpwards(t *testing.T) {
	t.Parallel()
	const core = module + "/core/internal/"
	place := func(path string) (folder string, layer int) {
		folder, _, _ = strings.Cut(strings.TrimPrefix(path, core), "/")
		return folder, slices.IndexFunc(layers, func(line string) bool { return slices.Contains(strings.Fields(line), folder) })
	}
	for _, goos := range []string{"linux", "darwin"} {
		for from, imports := range goList(t, goos, "Imports", core+"...") {
			own, upper := place(from)
			if upper < 0 {
				t.Errorf("%s has no layer", from)
			}
			for _, to := range imports {
				if other, lower := place(to); strings.HasPrefix(to, core) && other != own && lower <= upper {
					t.Errorf("on %s, %s imports %s", goos, from, to)
				}
			}
		}
	}
}
