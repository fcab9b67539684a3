package launcher

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAProgramIsFoundOnTheCommandsOwnPath(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"plain/tool": 0o600, "bin/tool": 0o700, "folder/tool/x": 0o700} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), nil, mode))
	}
	env := []string{"PATH=/usr/bin:/bin", "PATH=plain:folder:bin"}
	if got, err := lookPath("tool", dir, env); err != nil || got != filepath.Join(dir, "bin/tool") {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := lookPath("sh", dir, env); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("a program on another PATH gave %v", err)
	}
}

func TestAPlanOfAnySizeReachesTheLauncher(t *testing.T) {
	plan := fence.Plan{Version: fence.Version, Env: []string{"LONG=" + strings.Repeat("é", 2*planPiece)}}
	cmd, err := Command("launcher", plan, []string{"true"})
	must(t, err)
	for _, entry := range cmd.Env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	got, err := inheritedPlan()
	if must(t, err); len(cmd.Env) < 5 || !slices.Equal(got.Env, plan.Env) {
		t.Errorf("the plan changed on its way, in %d pieces", len(cmd.Env))
	}
}

func TestAFlushPassesOnAllThatWasWritten(t *testing.T) {
	r, w, err := outputPipe()
	must(t, err)
	defer unix.Close(r)
	var got []byte
	p := &pump{fd: r, buf: make([]byte, 3), sink: func(data []byte) { got = append(got, data...) }}
	must(t, writeAll(w, []byte("one two")))
	if more := p.flush(); !more || string(got) != "one two" {
		t.Errorf("got %q, and more: %v", got, more)
	}
	if must(t, unix.Close(w)); p.flush() {
		t.Error("a closed pipe has more")
	}
}

func TestQuotedWordsReachAProgramAsTheyAre(t *testing.T) {
	words := []string{"it's", "$HOME `id`", "", "a\nb", "*"}
	got, err := exec.Command("/bin/sh", "-c", Quote(append([]string{"printf", "<%s>"}, words...)...)).Output()
	if must(t, err); string(got) != "<"+strings.Join(words, "><")+">" {
		t.Errorf("got %s", got)
	}
}
