package plugin

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
)

func TestAPluginIsWarmedUpOnceForEachVersion(t *testing.T) {
	p := &Plugin{Name: "p", program: filepath.Join(t.TempDir(), "program"), cfg: &config.Config{StateDir: t.TempDir()}}
	for i, step := range []struct {
		version string
		result  error
		runs    bool
	}{{"1", errors.New("stopped"), true}, {"1", nil, true}, {"1", nil, false}, {"1.1", nil, true}} {
		if err := errors.Join(os.WriteFile(p.program, []byte(step.version), 0o600), os.Chtimes(p.program, time.Time{}, time.Unix(1, 0))); err != nil {
			t.Fatal(err)
		}
		ran := false
		if err := p.once(func() error { ran = true; return step.result }); !errors.Is(err, step.result) || ran != step.runs {
			t.Errorf("step %d: ran %v, and gave %v", i, ran, err)
		}
	}
}

func TestALullComesOnlyAfterTheLastCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &lease{calls: 2}
		p := &Plugin{current: l, busy: 1}
		s := &Set{all: []*Plugin{p}, allKnown: make(chan struct{})}
		close(s.allKnown)
		began := time.Now()
		time.AfterFunc(time.Minute+time.Second, func() { p.release(l, false) })
		if err := s.AwaitLull(t.Context()); err != nil || time.Since(began) < time.Minute+lull {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
	})
}
