package files

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestChangesAsUndoHearsOfThem(t *testing.T) {
	dir := t.TempDir()
	file, absent := filepath.Join(dir, "file"), filepath.Join(dir, "absent")
	must(t, os.WriteFile(file, nil, 0o600))
	for _, c := range []struct {
		kind    sdk.ChangeKind
		path    string
		want    fence.ChangeOp
		oneStep bool
	}{
		{sdk.Overwrite, file, fence.Write, true},
		{sdk.Overwrite, absent, fence.Create, true},
		{sdk.Append, file, fence.Append, true},
		{sdk.Mkdir, dir, "", true},
		{sdk.Remove, file, fence.Remove, true},
		{sdk.Remove, dir, fence.Remove, false},
		{sdk.Rename, file, fence.Rename, false}, // it may be a copy to another volume
	} {
		changes, targets := []sdk.Change{{Kind: c.kind}}, []host.Target{{Path: c.path}}
		if c.kind == sdk.Rename {
			targets[0].To = absent
		}
		if got := append(effectsOf(changes, targets), fence.Change{})[0].Op; got != c.want || isOneStep(changes, targets) != c.oneStep {
			t.Errorf("%s %s is %q, in one step: %v", c.kind, c.path, got, !c.oneStep)
		}
	}
}

func TestALockWaitsForItsHolderUnderAnySpelling(t *testing.T) {
	state := t.TempDir()
	first, second := newLocks(state), newLocks(state)
	must(t, first.take(t.Context(), []string{"/a/Café", "/a/Café"}))
	impatient, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := second.take(impatient, []string{"/a/CAFÉ"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a held lock gave %v", err)
	}
	first.release()
	must(t, second.take(t.Context(), []string{"/a/CAFÉ"}))
	second.release()
}

func TestOnlyADeadServersTemporaryFilesAreSwept(t *testing.T) {
	state, dir := t.TempDir(), t.TempDir()
	live, dead := newStaging(state, "live"), newStaging(state, "dead")
	for _, s := range []*staging{&live, &dead} {
		must(t, s.add([]string{filepath.Join(dir, "file")}))
		must(t, os.WriteFile(filepath.Join(dir, s.prefix()+"-1"), nil, 0o600))
	}
	must(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	must(t, dead.lock.Close())
	Sweep(state)
	left, _ := filepath.Glob(dir + "/*")
	if want := []string{filepath.Join(dir, live.prefix()+"-1"), filepath.Join(dir, "file")}; !slices.Equal(left, want) || !missing(dead.note) {
		t.Errorf("left %q", left)
	}
}
