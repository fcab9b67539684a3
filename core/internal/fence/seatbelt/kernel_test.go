package seatbelt

import (
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/rehearsal/sbpl"
)

// A kernel is the model of Seatbelt, with shorthands for the tests' questions.
type kernel struct{ *sbpl.Profile }

type request = sbpl.Request

// load panics on a profile that Seatbelt would reject.
func load(p Profile) kernel {
	params := map[string]string{}
	for _, param := range p.Params {
		name, value, _ := strings.Cut(param, "=")
		params[name] = value
	}
	compiled, err := sbpl.Compile(p.Text, params)
	if err != nil {
		panic(err)
	}
	return kernel{compiled}
}

const (
	file    = "REGULAR-FILE"
	folder  = "DIRECTORY"
	symlink = "SYMLINK"
	socket  = "SOCKET"
)

func (k kernel) reads(path string) bool {
	return k.Allows("file-read-data", request{Path: path, Vnode: file, Mode: 0o644})
}

func (k kernel) writes(path string) bool {
	return k.Allows("file-write-data", request{Path: path, Vnode: file})
}

func (k kernel) creates(path, vnode string) bool {
	return k.Allows("file-write-create", request{Path: path, Vnode: vnode})
}

func (k kernel) removes(path, vnode string) bool {
	return k.Allows("file-write-unlink", request{Path: path, Vnode: vnode})
}

func (k kernel) connects(path string) bool {
	return k.Allows("network-outbound", request{Socket: path})
}
