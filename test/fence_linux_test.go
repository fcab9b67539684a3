package test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestEachCommandOfASessionGetsItsOwnNotes(t *testing.T) {
	withEachShell(t, func(_ *testing.T, _ *rig.Machine, y tty) {
		y.start(rig.Args{}).OK()
		for range 2 {
			y.enter("echo x >> .zshr\\c").Find(`blocked write \S+/.zshrc`)
		}
	})
}

func TestDescriptorsThatTheClientLeakedStayOutside(t *testing.T) {
	m := rig.New(t)
	const peek = "cat <&3 >> ~/seen; cat <&4 >> ~/seen; echo tried >> ~/seen\n"
	for _, name := range []string{".bash_profile", ".zshrc"} {
		m.Put(name, peek)
	}
	key, err := os.Open(m.Put(".ssh/key", "stand-in secret\n"))
	rig.Must(t, err)
	defer key.Close()
	server := m.Command(context.Background(), filepath.Join(m.Bin, "paddock"))
	server.ExtraFiles = []*os.File{key, key}
	s := m.Attach(server)
	s.Initialize("2025-06-18")
	s.Run(peek + "cat ~/seen").Has("tried\ntried").Lacks("stand-in secret")
}
