// Package desktop says what the tools need of a desktop. Its subpackages provide that on macOS and
// on Linux, with no build tags, so that each can be tested on either system.
package desktop

import (
	"context"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
)

// Host is the part of [sdk.Call] that a desktop uses.
type Host interface {
	Resolve(ctx context.Context, path string) (sdk.PathInfo, error)
	FindProgram(ctx context.Context, name string) (string, error)
	CacheDir() string
}

// Desktop acts on the user's desktop. It decides nothing: what it is given has been vetted.
type Desktop interface {
	// FindApp looks up an installed app by its name or path.
	FindApp(ctx context.Context, h Host, name string) (App, error)
	// Open opens the target, in app unless that is nil. The target may be empty if app is not nil.
	Open(ctx context.Context, h Host, target Target, app *App) (Effect, error)
	Notify(ctx context.Context, h Host, title, message string) (Effect, error)
	// Inhibit holds off sleep until the Hold is released or this process ends.
	Inhibit(ctx context.Context, h Host, want Inhibition) (Hold, error)
}

// Target is a URL or a real path.
type Target struct {
	URL, Path string
	// Doubtful marks a folder that could be a package to some app, by its name or by a job's doing.
	Doubtful bool
}

// App is an installed application.
type App struct {
	Name string
	// Files decide what it runs. The first is its bundle or desktop entry.
	Files []string
	// RunsCode marks a terminal, an interpreter or the like.
	RunsCode bool
	// Exec is a desktop entry's command, split into words; InTerminal says that it has no window.
	Exec       []string
	InTerminal bool
}

// Effect is what reading back an action showed. An action that did not happen is an error instead.
type Effect struct {
	Verified bool
	// Evidence is what was seen, or why nothing could be.
	Evidence string
}

// Inhibition is a request to stay awake.
type Inhibition struct {
	// For is zero for no limit. The caller also releases the hold at that time.
	For     time.Duration
	Display bool
}

// Hold keeps the machine awake.
type Hold interface {
	// Check asks the system whether the hold is in force. It fails with [sdk.ActionUnverified] if not.
	Check(ctx context.Context, h Host) (Effect, error)
	// Release ends the hold. Its error is about reading that back.
	Release(ctx context.Context) (Effect, error)
}

// Eventually polls until done reports true, and reports false if that takes longer than limit.
func Eventually(ctx context.Context, limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 10 * time.Millisecond; !done(); pause = min(2*pause, 250*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}
