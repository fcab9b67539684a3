package capture

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/launcher"
)

// after runs each line as a shell would whose start-up file holds startup.
func after(startup string) Shell {
	return func(line string) (*exec.Cmd, error) { return exec.Command("/bin/sh", "-c", startup+"\n"+line), nil }
}

func TestOutputIgnoresWhatSurroundsIt(t *testing.T) {
	const text = "it's \"$HOME\"\n`x` \\"
	for _, startup := range []string{"echo banner", "set -vx; exec 2>&1", "trap 'exec sleep 20' EXIT", "sleep 3 &"} {
		got, err := Output(t.Context(), after(startup), "{ printf %s "+launcher.Quote(text)+"; } 2>/dev/null")
		if err != nil || !strings.HasPrefix(string(got), text) {
			t.Errorf("after %q: got %q, %v", startup, got, err)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for _, c := range []struct{ startup, script, want string }{
		{"exit 0", "echo x", "no output came back (exit status 0)"},
		{"echo cannot confine >&2; exit 3", "echo x", "(exit status 3): cannot confine"},
		{"", "echo no probe >&2", ": no probe"},
	} {
		if _, err := Output(t.Context(), after(c.startup), c.script); err == nil || !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAShellThatHangsIsGivenUp(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Output(ctx, after("exec sleep 20"), "echo x"); err == nil || !strings.Contains(err.Error(), "in time") {
		t.Errorf("got %v", err)
	}
}
