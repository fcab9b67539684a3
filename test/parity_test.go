package test

import (
	"flag"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

var parityPython = flag.String("parity.python", "", "compare test suites bare and fenced, with this Python; it needs its test package")

// parityExceptions are the tests whose subject the fence takes away, and why.
var parityExceptions = map[string]string{
	"TestSCMCredentials": "unix datagram sockets are closed",
	"TestPidFDClone3":    "clone3's flags cannot be checked",

	"TestAmbientCapsUserns": noNamespaces, "TestCloneNEWUSERAndRemap": noNamespaces, "TestEmptyCredGroupsDisableSetgroups": noNamespaces,
	"TestPidFDWithUserNS": noNamespaces, "TestUnshareUidGidMapping": noNamespaces,
}

const noNamespaces = "no namespace can be made"

// sameBareAndFenced runs a script both ways, and compares the results that a pattern
// finds in its output. The pattern names a test and its outcome.
func sameBareAndFenced(t *testing.T, m *rig.Machine, script string, pattern *regexp.Regexp) {
	t.Helper()
	m.Configure("[commands]\ntimeout_max_sec = 1800\n")
	m.Put("suite", "#!/bin/sh\nmkdir \"$1\" && cd \"$1\" && { "+script+"; } >../\"$1\".log 2>&1 </dev/null; true\n")
	paddock := []string{m.Bin + "/paddock", "call", "run", `{"command": "./suite fenced"}`}
	for _, argv := range [][]string{{"./suite", "bare"}, paddock} {
		rig.Must(t, m.Command(t.Context(), argv[0], argv[1:]...).Run())
	}
	results := func(log string) map[string]string {
		found := map[string]string{}
		for _, match := range pattern.FindAllStringSubmatch(m.Get(log), -1) {
			found[match[pattern.SubexpIndex("test")]] = match[pattern.SubexpIndex("outcome")]
		}
		return found
	}
	bare, fenced, same := results("bare.log"), results("fenced.log"), 0
	for _, name := range slices.Sorted(maps.Keys(bare)) {
		top, _, _ := strings.Cut(name, "/")
		switch reason := parityExceptions[top]; {
		case bare[name] == fenced[name]:
			same++
		case reason != "":
			t.Logf("%s differs: %s", name, reason)
		default:
			t.Errorf("%s: %q bare, %q fenced", name, bare[name], fenced[name])
		}
	}
	if t.Logf("%d of %d results are the same", same, len(bare)); len(bare) < 50 {
		t.Errorf("the suite hardly ran:\n%.2000s", m.Get("bare.log"))
	}
}

func TestParity(t *testing.T) {
	if *parityPython == "" {
		t.Skip("make parity runs it")
	}
	t.Run("CPython", func(t *testing.T) {
		const modules = "os shutil subprocess posix tempfile glob pathlib fileio stat fcntl pty tarfile mmap"
		sameBareAndFenced(t, rig.New(t), "for module in "+modules+"; do "+*parityPython+" -m test -v test_$module; done",
			regexp.MustCompile(`(?m)^\w+ \((?P<test>[\w.]+)\)(?:\n.*)? \.\.\. (?P<outcome>ok|FAIL|ERROR|skipped|expected failure)`))
	})
	for _, pkg := range []string{"os", "syscall"} {
		t.Run("Go's "+pkg, func(t *testing.T) {
			m := rig.New(t)
			build := exec.Command("go", "test", "-c", "-o", m.Path("go.test"), pkg)
			build.Dir = m.Root
			rig.Must(t, build.Run())
			root, err := exec.Command("go", "env", "GOROOT").Output()
			rig.Must(t, err)
			sameBareAndFenced(t, m, "cp -R '"+strings.TrimSpace(string(root))+"/src/"+pkg+"' . && chmod -R u+w . && cd "+pkg+" && ~/go.test -test.v -test.short",
				regexp.MustCompile(`(?m)^ *--- (?P<outcome>\w+): (?P<test>\S+)`))
		})
	}
}
