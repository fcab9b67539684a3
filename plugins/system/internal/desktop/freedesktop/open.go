// Package freedesktop drives a Linux desktop through xdg-open, desktop entries and D-Bus.
package freedesktop

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

// noHandler is xdg-open's status for "a required tool could not be found".
const noHandler = 3

// Desktop is a desktop that follows the freedesktop.org specifications.
type Desktop struct {
	// StartWait is how long a program is watched for an early failure. On some desktops xdg-open
	// lasts as long as the app, so its end cannot be awaited.
	StartWait time.Duration
}

// New returns the desktop that the environment points to.
func New() Desktop { return Desktop{StartWait: 2 * time.Second} }

// Open runs xdg-open, or the command of the app's desktop entry.
func (d Desktop) Open(ctx context.Context, h desktop.Host, target desktop.Target, app *desktop.App) (desktop.Effect, error) {
	if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return desktop.Effect{}, sdk.Errorf(sdk.Unavailable, "there is no desktop: neither DISPLAY nor WAYLAND_DISPLAY is set").
			WithHint("tell the user the path or URL; on a desktop, they can set the variable in the client's entry for Paddock")
	}
	if app != nil {
		return d.launch(ctx, h, *app, target)
	}
	program, err := h.FindProgram(ctx, "xdg-open")
	if err != nil {
		return desktop.Effect{}, sdk.AsError(err).WithHint("the package xdg-utils has xdg-open")
	}
	operand := target.URL + target.Path
	if strings.ContainsAny(target.Path, "#?%") { // some openers read every operand as a URL
		operand = (&url.URL{Scheme: "file", Path: target.Path}).String()
	}
	p, err := desktop.Start(ctx, h, program, operand)
	switch {
	case err != nil:
		return desktop.Effect{}, err
	case !p.Ended(ctx, d.StartWait) || p.ExitCode() == 0:
		return desktop.Effect{Evidence: "xdg-open took it, and does not tell whether a window appeared"}, nil
	case p.ExitCode() == noHandler:
		return desktop.Effect{}, sdk.Errorf(sdk.Unavailable, "no app is set to open it: %s", p.Failure()).WithHint("name one in app")
	}
	return desktop.Effect{}, sdk.Errorf(sdk.ActionUnverified, "%s", p.Failure())
}

func (d Desktop) launch(ctx context.Context, h desktop.Host, app desktop.App, target desktop.Target) (desktop.Effect, error) {
	if app.InTerminal {
		return desktop.Effect{}, sdk.Errorf(sdk.Unsupported, "%s has no window of its own", app.Name).
			WithHint("run %s with session_start", filepath.Base(app.Exec[0]))
	}
	p, err := desktop.Start(ctx, h, commandFor(app, target.URL+target.Path)...)
	switch {
	case err != nil:
		return desktop.Effect{}, err
	case !p.Ended(ctx, d.StartWait):
		return desktop.Effect{Verified: true, Evidence: app.Name + " is running"}, nil
	case p.ExitCode() == 0:
		return desktop.Effect{Evidence: "its command ended at once, as it does when the app is already running"}, nil
	}
	return desktop.Effect{}, sdk.Errorf(sdk.ActionUnverified, "%s", p.Failure())
}

// commandFor fills in the field codes of the app's command. The operand stays one argument.
func commandFor(app desktop.App, operand string) []string {
	argv, placed := []string{app.Exec[0]}, false
	for _, word := range app.Exec[1:] {
		filled := fieldCode.ReplaceAllStringFunc(word, func(code string) string {
			switch {
			case code == "%%":
				return "%"
			case code == "%c":
				return app.Name
			// A word with spaces may be a shell's script, where a file's name would be code.
			case strings.Contains("fFuU", code[1:]) && !strings.ContainsAny(word, " \t\n"):
				placed = true
				return operand
			}
			return ""
		})
		if filled != "" || word == "" {
			argv = append(argv, filled)
		}
	}
	if !placed && operand != "" {
		argv = append(argv, operand)
	}
	return argv
}
