// Package desktoptest stands in for Paddock and for the system's programs in tests.
package desktoptest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

// Host is a machine in a scratch folder. A fenced command could write Home and Temp, but for
// Home/.local and Home/Applications, and not read Home/.ssh. Helpers are found only in System.
type Host struct {
	Home, Temp, System string
	// Outside is the call's outside_sandbox.
	Outside bool
	// Job names a job that is running, or is empty.
	Job string

	t *testing.T
}

// New makes the machine, and points the variables of a desktop at it, so that no real one is reached.
func New(t *testing.T) *Host {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	h := &Host{Home: root + "/home", Temp: root + "/tmp", System: root + "/system", t: t}
	for _, folder := range []string{h.Home, h.Temp, h.System} {
		h.Put(folder+"/.keep", "", 0o600)
	}
	for name, value := range map[string]string{
		"HOME": h.Home, "PATH": h.Temp + ":.:" + h.System, "DISPLAY": root + "/none:0", "WAYLAND_DISPLAY": "",
		"XDG_DATA_HOME": "", "XDG_DATA_DIRS": h.System + ":" + h.Temp,
		"DBUS_SESSION_BUS_ADDRESS": "unix:path=" + root + "/none", "DBUS_SYSTEM_BUS_ADDRESS": "unix:path=" + root + "/none",
	} {
		t.Setenv(name, value)
	}
	return h
}

// Rival gives Job.
func (h *Host) Rival(context.Context, string) (string, error) { return h.Job, nil }

// Put writes a file with its parents, and returns its path.
func (h *Host) Put(path, content string, mode os.FileMode) string {
	h.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), mode)); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// Program installs a stand-in that records its arguments and then runs the shell code.
func (h *Host) Program(name, code string) string {
	return h.Put(filepath.Join(h.System, name),
		"#!/bin/sh\nprintf '%s\\0' \"$0\" \"$@\" > \"$0.new\"; mv \"$0.new\" \"$0.args\"\n"+code+"\n", 0o700)
}

// Ran reports whether the stand-in has run since the last [Host.Args].
func (h *Host) Ran(name string) bool {
	_, err := os.Stat(filepath.Join(h.System, name+".args"))
	return err == nil
}

// Args waits for the stand-in to run, and returns the arguments of its last run.
func (h *Host) Args(name string) []string {
	h.t.Helper()
	Await(h.t, name+" runs", func() bool { return h.Ran(name) })
	record := filepath.Join(h.System, name+".args")
	data, err := os.ReadFile(record)
	if err := errors.Join(err, os.Remove(record)); err != nil {
		h.t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")[1:]
}

// WantArgs fails the test unless the stand-in ran with exactly these arguments.
func (h *Host) WantArgs(name string, want ...string) {
	h.t.Helper()
	if got := h.Args(name); !slices.Equal(got, want) {
		h.t.Errorf("%s got %q, want %q", name, got, want)
	}
}

// Resolve is as in [sdk.Call].
func (h *Host) Resolve(_ context.Context, path string) (sdk.PathInfo, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(h.Home, strings.TrimPrefix(path, "~"))
	}
	info := sdk.PathInfo{Path: path, Real: path}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		info.Real = resolved
	}
	in := func(folder string) bool { return strings.HasPrefix(info.Real+"/", folder+"/") }
	if in(h.Home + "/.ssh") {
		return sdk.PathInfo{}, sdk.Errorf(sdk.Refused, "deny_paths: ~/.ssh")
	}
	info.Writable = in(h.Temp) || in(h.Home) && !in(h.Home+"/.local") && !in(h.Home+"/Applications")
	return info, nil
}

// FindProgram finds the stand-in with the same base name.
func (h *Host) FindProgram(ctx context.Context, name string) (string, error) {
	path := filepath.Join(h.System, filepath.Base(name))
	info, _ := h.Resolve(ctx, name)
	if _, err := os.Stat(path); err != nil || filepath.IsAbs(name) && info.Writable {
		return "", sdk.Errorf(sdk.Unavailable, "%s is not installed", name)
	}
	return path, nil
}

// CacheDir is as in [sdk.Call].
func (h *Host) CacheDir() string { return h.System }

// CheckHost allows only allowed.test.
func (h *Host) CheckHost(_ context.Context, host string) error {
	if host != "allowed.test" {
		return sdk.Errorf(sdk.Refused, "allow_hosts")
	}
	return nil
}

// OutsideSandbox is as in [sdk.Call].
func (h *Host) OutsideSandbox() bool { return h.Outside }

// Await fails the test if done does not come true.
func Await(t *testing.T, what string, done func() bool) {
	t.Helper()
	if !desktop.Eventually(t.Context(), 30*time.Second, done) {
		t.Fatalf("gave up waiting until %s", what)
	}
}
