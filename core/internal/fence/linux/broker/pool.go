//go:build linux

package broker

import (
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/thread"
)

const (
	// stall is how long all workers may be stuck before another is added.
	stall      = 10 * time.Millisecond
	maxWorkers = 64
)

// pool keeps a single worker, which is fastest, and adds more only while calls
// are slow: on a network disk, or while undo copies a large file.
type pool struct {
	work    func()
	running sync.WaitGroup

	mu            sync.Mutex
	workers, busy int
	finished      bool // a call has ended since the last look
	watching      bool
}

func (p *pool) start(work func()) {
	p.work, p.workers = work, 1
	p.addWorker()
}

func (p *pool) addWorker() {
	p.running.Add(1)
	thread.Go(func() {
		defer p.running.Done()
		p.work()
	})
}

func (p *pool) begin() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.busy++; !p.watching {
		p.watching = true
		time.AfterFunc(stall, p.watch)
	}
}

// end reports whether the worker is still needed.
func (p *pool) end() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy--
	p.finished = true
	if idle := p.workers - p.busy; idle > 1 {
		p.workers--
		return false
	}
	return true
}

func (p *pool) watch() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.finished && p.busy == p.workers && p.workers < maxWorkers {
		p.workers++
		p.addWorker()
	}
	p.watching, p.finished = p.busy > 0, false
	if p.watching {
		time.AfterFunc(stall, p.watch)
	}
}
