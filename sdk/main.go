package sdk

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"

	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Main serves p until Paddock lets it go or ends. Run by hand, the program
// prints its tools, its needs and how to add it. If p is not valid, Main says
// why and exits with status 1.
//
// Paddock may end the process between calls, and start another for the next.
// What must last belongs in [Call.CacheDir].
//
// What a plugin writes to standard output or standard error goes to Paddock's
// log, up to a limit, and never to the model.
func Main(p *Plugin) {
	s, err := newServer(p)
	if err != nil {
		fmt.Fprintf(os.Stderr, "the plugin %q is not valid: %v\n", p.Name, err)
		os.Exit(1)
	}
	if os.Getenv(wire.Handshake.MagicCookieKey) != wire.Handshake.MagicCookieValue {
		fmt.Print(p.introduction(os.Args[0]))
		return
	}
	syscall.CloseOnExec(wire.Lifeline)
	go exitWithCore()
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig:  wire.Handshake,
		VersionedPlugins: wire.PluginSets(s),
		GRPCServer:       wire.NewServer,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Warn, JSONFormat: true}),
	})
}

// exitWithCore ends the process when the core does. Left to go-plugin, a plugin
// would outlive a core that was killed.
func exitWithCore() {
	_, _ = io.Copy(io.Discard, os.NewFile(wire.Lifeline, "lifeline")) // any way that it ends means the same
	os.Exit(0)
}

func (p *Plugin) introduction(program string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s is a plugin for Paddock.\n\n", strings.TrimSpace(p.Name+" "+p.Version))
	for _, tool := range p.Tools {
		fmt.Fprintf(&b, "Tool %s (%s): %s\n", tool.spec.GetName(), Effect(tool.spec.GetEffect()), tool.spec.GetDoc())
	}
	for _, format := range p.Formats {
		fmt.Fprintf(&b, "Format %s: %s\n", format.Name, strings.Join(format.Extensions, " "))
	}
	fmt.Fprintf(&b, "\nIt needs access = %q, network = %t and commands = %t.\n", p.Needs.Access(), p.Needs.Network, p.Needs.Commands)
	if wire.BuiltIn(p.Name) {
		fmt.Fprintf(&b, "It comes with Paddock: see [plugins.%s] in config.toml.\n", p.Name)
	} else {
		fmt.Fprintf(&b, "Add it with: paddock plugin add %s\n", program)
	}
	return b.String()
}
