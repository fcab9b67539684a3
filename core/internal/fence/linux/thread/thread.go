//go:build linux

// Package thread runs functions on threads of their own. Linux keeps
// confinement, signal masks and umasks by thread, so a function that changes
// one must not hand its thread back to the runtime.
package thread

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Go runs f on a thread that ends when f returns.
func Go(f func()) { go run(f, func() {}) }

// Do is [Go], but waits for f's result.
func Do(f func() error) error {
	done := make(chan error, 1)
	Go(func() { done <- f() })
	return <-done
}

func run(f, locked func()) {
	runtime.LockOSThread()
	if unix.Gettid() != unix.Getpid() {
		locked()
		f()
		return
	}
	// The first thread never ends, and the kernel judges signals to the whole
	// process by its credentials. Hold it until another has been taken.
	taken := make(chan struct{})
	go run(f, func() { close(taken) })
	<-taken
	runtime.UnlockOSThread()
}
