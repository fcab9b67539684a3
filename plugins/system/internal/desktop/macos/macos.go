// Package macos drives the desktop through open, osascript and caffeinate.
package macos

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	helperWait   = 20 * time.Second
	readBackWait = 3 * time.Second
	coreServices = "/System/Library/CoreServices"
)

// Desktop is the desktop of macOS.
type Desktop struct {
	// AppFolders are searched in order for an app's name.
	AppFolders []string
}

// New returns the desktop with the usual folders of apps.
func New() Desktop {
	return Desktop{AppFolders: []string{
		"/Applications", "/Applications/Utilities", "/System/Applications", "/System/Applications/Utilities",
		coreServices + "/Applications", coreServices, "~/Applications",
	}}
}

// FindApp looks for the bundle itself. Launch Services, which `open -a NAME` asks, would also find
// one that a fenced command has built.
func (d Desktop) FindApp(ctx context.Context, h desktop.Host, name string) (desktop.App, error) {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = d.named(ctx, h, strings.TrimSuffix(name, ".app")+".app")
	}
	for _, candidate := range candidates {
		info, err := h.Resolve(ctx, candidate)
		if err != nil {
			return desktop.App{}, err
		}
		if stat, err := os.Stat(info.Real); err == nil && stat.IsDir() && strings.EqualFold(filepath.Ext(info.Real), ".app") {
			return readBundle(info.Real), nil
		}
	}
	return desktop.App{}, sdk.Errorf(sdk.NotFound, "no app is named %q", name).
		WithHint("give its name as in /Applications, or the path of its .app")
}

func (d Desktop) named(ctx context.Context, h desktop.Host, bundle string) (found []string) {
	for _, folder := range d.AppFolders {
		info, err := h.Resolve(ctx, folder)
		if err != nil {
			continue
		}
		entries, _ := os.ReadDir(info.Real) // a missing folder has no apps
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), bundle) {
				found = append(found, filepath.Join(info.Real, entry.Name()))
			}
		}
	}
	return found
}

func readBundle(bundle string) desktop.App {
	name := strings.TrimSuffix(filepath.Base(bundle), filepath.Ext(bundle))
	app := desktop.App{Name: name, Files: []string{bundle}}
	// Besides Finder, CoreServices holds the system's launchers and installers.
	app.RunsCode = desktop.RunsCode(name) || filepath.Dir(bundle) == coreServices && name != "Finder"
	if plist := filepath.Join(bundle, "Contents", "Info.plist"); isRegular(plist) {
		// A terminal claims these types of document. They are plain text in a binary plist too.
		data, _ := os.ReadFile(plist)
		for _, claim := range []string{"public.unix-executable", "com.apple.terminal.shell-script"} {
			app.RunsCode = app.RunsCode || bytes.Contains(data, []byte(claim))
		}
	}
	return app
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Open runs open. Its operand starts with / or http, so it is never read as an option.
func (Desktop) Open(ctx context.Context, h desktop.Host, target desktop.Target, app *desktop.App) (desktop.Effect, error) {
	var args []string
	effect := desktop.Effect{Evidence: "macOS took the request, and does not tell whether a window appeared"}
	if app != nil {
		args = []string{"-a", app.Files[0]}
	}
	if target.Doubtful && (app == nil || app.Name == "Finder") {
		args, effect.Evidence = []string{"-R"}, "it was selected in Finder, since a folder with an extension, or one that a running job can change, may be a program"
	}
	if operand := target.URL + target.Path; operand != "" {
		args = append(args, operand)
	}
	if err := act(ctx, h, "/usr/bin/open", args...); err != nil || app == nil {
		return effect, err
	}
	return running(ctx, h, *app)
}

func running(ctx context.Context, h desktop.Host, app desktop.App) (desktop.Effect, error) {
	// The folder is left out, since macOS runs a quarantined app from a copy elsewhere.
	pattern, unreadable := regexp.QuoteMeta("/"+filepath.Base(app.Files[0])+"/"), false
	found := desktop.Eventually(ctx, readBackWait, func() bool {
		p, err := helper(ctx, h, "/usr/bin/pgrep", "-f", pattern)
		unreadable = err != nil || p.ExitCode() > 1
		return unreadable || p.ExitCode() == 0
	})
	switch {
	case unreadable:
		return desktop.Effect{Evidence: "the list of processes could not be read"}, nil
	case !found:
		return desktop.Effect{}, sdk.Errorf(sdk.ActionUnverified, "open succeeded, but %s is not running", app.Name)
	}
	return desktop.Effect{Verified: true, Evidence: app.Name + " is running"}, nil
}

// Notify passes the texts as arguments of a fixed script, so they are never read as AppleScript.
func (Desktop) Notify(ctx context.Context, h desktop.Host, title, message string) (desktop.Effect, error) {
	err := act(ctx, h, "/usr/bin/osascript",
		"-e", "on run argv",
		"-e", "display notification (item 2 of argv) with title (item 1 of argv)",
		"-e", "end run",
		"--", title, message)
	return desktop.Effect{
		Evidence: "macOS does not tell whether it was shown; if not, allow Script Editor in System Settings > Notifications",
	}, err
}

// act runs a helper that must succeed.
func act(ctx context.Context, h desktop.Host, program string, args ...string) error {
	p, err := helper(ctx, h, program, args...)
	if err == nil && p.ExitCode() != 0 {
		return sdk.Errorf(sdk.ActionUnverified, "%s", p.Failure())
	}
	return err
}

// helper runs a program to its end.
func helper(ctx context.Context, h desktop.Host, program string, args ...string) (*desktop.Process, error) {
	p, err := start(ctx, h, program, args...)
	if err != nil {
		return nil, err
	}
	if !p.Ended(ctx, helperWait) {
		p.Kill()
		return nil, sdk.Errorf(sdk.Timeout, "%s did not finish", program).WithHint("a dialog may be waiting for the user")
	}
	return p, nil
}

func start(ctx context.Context, h desktop.Host, program string, args ...string) (*desktop.Process, error) {
	path, err := h.FindProgram(ctx, program)
	if err != nil {
		return nil, fmt.Errorf("this needs %s: %w", program, err)
	}
	return desktop.Start(ctx, h, append([]string{path}, args...)...)
}
