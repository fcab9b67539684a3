package jobs

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A waiter looks again after this long in any case: a killed launcher writes
// nothing. With no word from the kernel at all, it looks more often.
const (
	lookAgain      = time.Second
	lookAgainBlind = 25 * time.Millisecond
)

// A notifier wakes those who wait for files to change. The files may be written
// by the launcher of a session that any server started. Its zero value is ready,
// and costs nothing until someone waits.
type notifier struct {
	// registering orders the kernel's watches. It is apart from mu, which the
	// delivery of events needs.
	registering sync.Mutex
	watcher     *fsnotify.Watcher

	mu          sync.Mutex
	subscribers map[string][]*subscription
}

// A subscription is one waiter's interest in some files.
type subscription struct {
	n       *notifier
	paths   []string
	changed chan struct{}
	blind   bool
}

func (n *notifier) subscribe(paths ...string) *subscription {
	s := &subscription{n: n, paths: paths, changed: make(chan struct{}, 1)}
	n.registering.Lock()
	defer n.registering.Unlock()
	if n.watcher == nil {
		watcher, err := fsnotify.NewWatcher()
		if err != nil { // the user's allowance of watchers is used up
			return &subscription{n: n, blind: true}
		}
		n.watcher = watcher
		go n.deliver(watcher)
	}
	for _, path := range paths {
		n.mu.Lock()
		if n.subscribers == nil {
			n.subscribers = map[string][]*subscription{}
		}
		n.subscribers[path] = append(n.subscribers[path], s)
		n.mu.Unlock()
		s.blind = n.watcher.Add(path) != nil || s.blind
	}
	return s
}

func (n *notifier) deliver(watcher *fsnotify.Watcher) {
	for {
		select {
		case event, open := <-watcher.Events:
			if !open {
				return
			}
			n.wake(event.Name)
		case _, open := <-watcher.Errors: // a lost event costs one lookAgain
			if !open {
				return
			}
		}
	}
}

func (n *notifier) wake(path string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range n.subscribers[path] {
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
}

func (n *notifier) close() {
	n.registering.Lock()
	defer n.registering.Unlock()
	if n.watcher != nil {
		_ = n.watcher.Close() // later subscribers are blind, which is all that could go wrong
	}
}

// wait returns when the files may have changed, and after limit at the latest.
func (s *subscription) wait(ctx context.Context, limit time.Duration) error {
	if limit = min(limit, lookAgain); s.blind {
		limit = min(limit, lookAgainBlind)
	}
	select {
	case <-s.changed:
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (s *subscription) cancel() {
	n := s.n
	n.registering.Lock()
	defer n.registering.Unlock()
	for _, path := range s.paths {
		n.mu.Lock()
		others := slices.DeleteFunc(n.subscribers[path], func(other *subscription) bool { return other == s })
		if n.subscribers[path] = others; len(others) == 0 {
			delete(n.subscribers, path)
		}
		n.mu.Unlock()
		if len(others) == 0 {
			_ = n.watcher.Remove(path) // the watch goes by itself with a deleted file
		}
	}
}
