// Command paddock-fence puts one process tree in Paddock's fence. The server
// starts it for every command, session and plugin; people have no need to. Under
// other names, it stands in for some of git's programs inside the fence.
package main

import (
	"os"

	"github.com/paddock-mcp/paddock/core/internal/git/standin"
	"github.com/paddock-mcp/paddock/core/internal/launcher"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest/probe"
)

func main() {
	standin.Main(os.Args)
	if len(os.Args) > 1 && os.Args[1] == "probe" {
		os.Exit(probe.Main(os.Args[2:]))
	}
	os.Exit(launcher.Main(os.Args[1:]))
}
