// Package test holds the end-to-end tests: the built programs, driven from
// outside on a scratch machine.
package test

import (
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
