// Package guard keeps a parser that panics, hangs or eats memory from costing
// more than the call that ran it.
package guard

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
)

// Guard watches the work of one process.
type Guard struct {
	// Memory is the most bytes that the process may use while work runs.
	Memory uint64
	// Grace is how long work may go on once it has been told to stop.
	Grace time.Duration
	// Stuck is called if it goes on longer. A goroutine cannot be killed, so
	// only ending the process frees what it holds.
	Stuck func()
}

// ProcessMemory is the most memory that the plugin may use, in bytes.
const ProcessMemory = 1536 << 20

// Process guards the plugin, which Paddock starts again if it has to end.
var Process = Guard{
	Memory: ProcessMemory,
	Grace:  time.Second,
	Stuck: func() {
		fmt.Fprintln(os.Stderr, "a document's parser does not stop; ending the plugin")
		os.Exit(1)
	},
}

const pollInterval = 25 * time.Millisecond

// Run returns what work returns, or an error as soon as it panics, ctx ends or
// memory runs out. Work may outlast the call, so it must change no files.
func Run[T any](ctx context.Context, g Guard, work func(context.Context) (T, error)) (T, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var (
		result, zero T
		err          error
		done         = make(chan struct{})
	)
	go func() {
		defer close(done)
		defer Recover(&err)
		result, err = work(ctx)
	}()

	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-done:
			if err != nil && ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			return result, err
		case <-poll.C:
			if memoryInUse() > g.Memory {
				stop(sdk.Errorf(sdk.TooLarge, "the document needs more than %d MB of memory", g.Memory>>20))
			}
		case <-ctx.Done():
			go g.await(done)
			return zero, context.Cause(ctx)
		}
	}
}

// Recover turns a panic into *err. Defer it in any goroutine that parses a document.
func Recover(err *error) {
	if p := recover(); p != nil {
		fmt.Fprintf(os.Stderr, "panic: %v\n%s", p, debug.Stack())
		*err = sdk.Errorf(sdk.Unsupported, "the document is damaged, or is of a form that its parser fails on: %v", p)
	}
}

func (g Guard) await(done <-chan struct{}) {
	select {
	case <-done:
		debug.FreeOSMemory() // or the next call would be charged for this one's garbage
	case <-time.After(g.Grace):
		g.Stuck()
	}
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}

// Format returns f with each of its functions guarded.
func (g Guard) Format(f sdk.Format) sdk.Format {
	f.Read, f.Write, f.Edit = handler(g, f.Read), handler(g, f.Write), handler(g, f.Edit)
	return f
}

func handler[In, Out any](g Guard, h func(context.Context, *sdk.Call, In) (Out, error)) func(context.Context, *sdk.Call, In) (Out, error) {
	if h == nil {
		return nil
	}
	return func(ctx context.Context, c *sdk.Call, in In) (Out, error) {
		return Run(ctx, g, func(ctx context.Context) (Out, error) { return h(ctx, c, in) })
	}
}
