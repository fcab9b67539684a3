package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest"
)

func checkTmux(sc *scope.Scope) selftest.Check {
	cfg := sc.Config
	check := selftest.Check{Name: "tmux", Fix: "for sessions, install tmux 3.2 or later: " + platform.Current().PackageInstall + " tmux"}
	path, err := sc.FindProgram(cfg.Terminal().Tmux)
	var printed []byte
	if err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		printed, err = exec.CommandContext(ctx, path, "-V").Output()
	}
	if err != nil {
		check.Detail = err.Error()
		return check
	}
	check.Detail = fmt.Sprintf("%s, at %s", strings.TrimSpace(string(printed)), path)
	var major, minor int
	_, err = fmt.Sscanf(string(printed), "tmux %d.%d", &major, &minor)
	// A build from tmux's main branch has no number.
	if check.OK = err != nil || slices.Compare([]int{major, minor}, []int{3, 2}) >= 0; check.OK {
		check.Fix = ""
	}
	return check
}

func checkLogin(sc *scope.Scope) selftest.Check {
	if sc.LoginError == "" {
		return selftest.Check{Name: "login environment", OK: true, Detail: "from " + sc.Config.Commands.Shell}
	}
	return selftest.Check{
		Name: "login environment", Detail: sc.LoginError,
		Fix: "make the shell's start-up files finish without waiting for input; they can test for PADDOCK=1",
	}
}

// checkGit looks for the setting that stops git from obeying a bare repository
// that a fenced command made.
func checkGit(sc *scope.Scope) selftest.Check {
	if sc.GitSetting("safe.barerepository") == "explicit" {
		return selftest.Check{Name: "git", OK: true, Detail: "safe.bareRepository is explicit"}
	}
	return selftest.Check{
		Name: "git", OK: true, Skipped: true,
		Detail: "run in a folder that a fenced command made look like a bare repository, git would obey its config",
		Fix:    "git config --global safe.bareRepository explicit",
	}
}
