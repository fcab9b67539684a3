package test

import (
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestEachCommandOfASessionGetsItsOwnNotes(t *testing.T) {
	rig.OnlyOn(t, "linux")
	withEachShell(t, func(_ *testing.T, _ *rig.Machine, y tty) {
		y.start(rig.Args{}).OK()
		for range 2 {
			y.enter("echo x >> .zshr\\c").Find(`blocked write \S+/.zshrc`)
		}
	})
}
