package test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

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

func TestCommandsRunOnOneProcessor(t *testing.T) {
	m := rig.New(t)
	var allowed unix.CPUSet
	rig.Must(t, unix.SchedGetaffinity(0, &allowed))
	first := 0
	for !allowed.IsSet(first) {
		first++
	}
	s := m.Attach(m.Command(context.Background(), rig.NeedProgram(t, "taskset"), "-c", strconv.Itoa(first), filepath.Join(m.Bin, "paddock")))
	s.Initialize("2025-06-18")
	s.Run("echo $(nproc) processor").Exits(0).Has("1 processor")
}

func TestNoCommandTakesTheActivityPagesPort(t *testing.T) {
	if rig.OS == "darwin" {
		t.Skip("the rehearsal drops each denial of a single port, as Seatbelt drops some")
	}
	t.Parallel()
	rig.NeedProgram(t, "python3")
	s := rig.New(t).Start()
	const bind = `python3 -c 'import socket; socket.socket().bind(("127.0.0.1", %d))'`
	s.Run(fmt.Sprintf(bind, 8798)).Exits(1).Has("blocked listen on port 8798 (the activity page)", "use another")
	s.Run(fmt.Sprintf(bind, 0)).Exits(0)
}
