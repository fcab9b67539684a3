package rig

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
)

// Standalone builds the programs and lends the rig to one that is not a test. A
// failed check ends it with status 1.
func Standalone(run func(testing.TB)) {
	t := &standalone{}
	Must(t, Build())
	run(t)
	t.cleanUp()
}

// standalone has the methods of testing.TB that the rig uses.
type standalone struct {
	testing.TB
	mu       sync.Mutex
	cleanups []func()
}

func (*standalone) Helper()                             {}
func (*standalone) Failed() bool                        { return false }
func (s *standalone) Error(args ...any)                 { s.Fatal(args...) }
func (s *standalone) Errorf(format string, args ...any) { s.Fatalf(format, args...) }
func (s *standalone) Skipf(format string, args ...any)  { s.Fatalf(format, args...) }
func (s *standalone) Fatalf(format string, args ...any) { s.Fatal(fmt.Sprintf(format, args...)) }

func (s *standalone) Fatal(args ...any) {
	fmt.Fprintln(os.Stderr, args...)
	s.cleanUp()
	os.Exit(1)
}

func (s *standalone) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, f)
}

func (s *standalone) cleanUp() {
	s.mu.Lock()
	cleanups := s.cleanups
	s.cleanups = nil
	s.mu.Unlock()
	for _, f := range slices.Backward(cleanups) {
		f()
	}
}
