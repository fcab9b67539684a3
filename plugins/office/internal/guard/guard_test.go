package guard

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
)

func patient(t *testing.T) Guard {
	return Guard{Memory: 64 << 20, Grace: time.Minute, Stuck: func() { t.Error("work that stopped was taken for stuck") }}
}

func TestAPanicIsAnError(t *testing.T) {
	_, err := Run(t.Context(), patient(t), func(context.Context) (int, error) { panic("bad offset") })
	if !errors.Is(err, sdk.Unsupported) {
		t.Fatal(err)
	}
}

func TestWorkThatTakesTooMuchMemoryIsStopped(t *testing.T) {
	_, err := Run(t.Context(), patient(t), func(ctx context.Context) (int, error) {
		hoard := make([]byte, 128<<20)
		<-ctx.Done()
		runtime.KeepAlive(hoard)
		return 0, ctx.Err()
	})
	if !errors.Is(err, sdk.TooLarge) {
		t.Fatal(err)
	}
}

func TestWorkThatHangsFailsAndIsReported(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stuck := make(chan struct{})
	g := Guard{Memory: 1 << 40, Grace: time.Millisecond, Stuck: func() { close(stuck) }}
	_, err := Run(ctx, g, func(context.Context) (int, error) {
		cancel()
		<-stuck
		return 0, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	<-stuck
}
