package tools

import (
	"context"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

const off = "keep_awake is off"

type awakeArgs struct {
	Mode    string  `json:"mode" jsonschema:"on replaces an earlier on" enum:"on,off,status" default:"on"`
	Hours   float64 `json:"hours,omitempty" jsonschema:"0: until the server exits" min:"0" max:"24"`
	Display bool    `json:"display,omitempty" jsonschema:"Keep the screen on too"`
}

// vigil is the one hold that a server may have.
type vigil struct {
	mu      sync.Mutex
	hold    desktop.Hold // nil when off
	until   time.Time    // zero for no limit
	display bool
	timer   *time.Timer
}

func (t *tools) keepAwake(ctx context.Context, c *sdk.Call, in awakeArgs) (string, error) {
	v := &t.awake
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case in.Mode == "on":
		text, err := v.begin(ctx, c, t.desktop, desktop.Inhibition{For: hours(in.Hours), Display: in.Display})
		if c.Limits().Patient {
			text += "\nUnder `paddock call` the server exits now, which ends it."
		}
		return text, err
	case v.hold == nil:
		return off, nil
	case in.Mode == "off":
		effect, err := v.end(ctx)
		return report(off, effect), err
	}
	effect, err := v.hold.Check(ctx, c)
	if err != nil {
		_, _ = v.end(ctx) // the hold is known to be lost
		return "", sdk.Errorf(sdk.ActionUnverified, "keep_awake was on and no longer is: %v", err).WithHint("turn it on again")
	}
	return report(v.describe(), effect), nil
}

// hours never rounds a tiny limit down to none.
func hours(n float64) time.Duration {
	if n == 0 {
		return 0
	}
	return max(time.Duration(n*float64(time.Hour)), time.Second)
}

// begin takes the new hold before it ends the old one, which stays if that fails.
func (v *vigil) begin(ctx context.Context, h desktop.Host, d desktop.Desktop, want desktop.Inhibition) (string, error) {
	started := time.Now().Round(0)
	hold, err := d.Inhibit(ctx, h, want)
	if err != nil {
		return "", err
	}
	effect, err := hold.Check(ctx, h)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		_, _ = hold.Release(ctx) // the first error says more
		return "", err
	}
	if v.hold != nil {
		_, _ = v.end(ctx) // the new hold is what the reply is about
	}
	v.hold, v.display, v.until = hold, want.Display, time.Time{}
	if want.For > 0 {
		v.until = started.Add(want.For)
		v.watch()
	}
	return report(v.describe(), effect), nil
}

// watch ends the hold on time. It looks at the wall clock each minute, because timers stand still
// while a closed lid has the machine asleep.
func (v *vigil) watch() {
	hold := v.hold
	v.timer = time.AfterFunc(min(time.Until(v.until), time.Minute), func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		switch {
		case v.hold != hold:
		case time.Now().Before(v.until):
			v.watch()
		default:
			_, _ = v.end(context.Background()) // there is nobody to tell
		}
	})
}

func (v *vigil) end(ctx context.Context) (desktop.Effect, error) {
	if v.timer != nil {
		v.timer.Stop()
	}
	hold := v.hold
	v.hold = nil
	return hold.Release(ctx)
}

func (v *vigil) describe() string {
	text := "keep_awake is on until the server exits"
	if !v.until.IsZero() {
		text = "keep_awake is on until " + v.until.Format("Mon 15:04:05 MST")
	}
	if v.display {
		return text + ", for the display too"
	}
	return text + "; the display may sleep"
}
