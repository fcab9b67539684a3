// Command trial is a third party's plugin that misbehaves on request. The name
// of its program sets what it asks for: trial-read, trial-none-network.
package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

type input struct {
	Action    string `json:"action" jsonschema:"What to try"`
	Target    string `json:"target,omitempty" jsonschema:"A path, an address or a command"`
	TimeoutMs int    `json:"timeout_ms,omitempty" jsonschema:"For a command"`
}

func try(ctx context.Context, c *sdk.Call, in input) (string, error) {
	var text []byte
	var err error
	switch in.Action {
	case "kernel-read":
		text, err = os.ReadFile(in.Target)
	case "kernel-write":
		err = os.WriteFile(in.Target, []byte("by the plugin"), 0o644)
	case "cache":
		err = os.WriteFile(filepath.Join(c.CacheDir(), "kept"), nil, 0o600)
	case "sdk-read":
		text, err = c.ReadFile(ctx, in.Target)
	case "sdk-document":
		_, err = c.ReadDocument(ctx, sdk.ReadRequest{Path: in.Target})
	case "sdk-write":
		err = c.WriteFile(ctx, in.Target, []byte("by the plugin"))
	case "exec":
		err = exec.Command("/bin/sh", "-c", "true").Run()
	case "run":
		var done sdk.Outcome
		done, err = c.Run(ctx, sdk.Command{Line: in.Target, Timeout: time.Duration(in.TimeoutMs) * time.Millisecond})
		text = fmt.Appendf(nil, "exit %d, timed out %t, %d bytes: %.200s", done.Exit, done.TimedOut, len(done.Output), done.Output)
	case "list-jobs":
		_, err = jobctl.List(ctx, c, "")
	case "find-program":
		_, err = c.FindProgram(ctx, "sh")
	case "dial":
		_, err = net.Dial("tcp", in.Target)
	case "settings":
		var settings struct{ Word string }
		err = c.Settings(&settings)
		text = []byte(settings.Word)
	case "flood":
		text = []byte(strings.Repeat("flood\n", 1<<20))
		fmt.Printf("%s", text)
		fmt.Fprintf(os.Stderr, "%s", text)
	case "exit":
		os.Exit(3)
	}
	return string(text), err
}

func main() {
	has := func(word string) bool { return strings.Contains(filepath.Base(os.Args[0]), word) }
	p := &sdk.Plugin{
		Name:  "trial",
		Needs: sdk.Needs{Read: has("read"), Write: has("write"), Network: has("network"), Commands: has("commands")},
		Tools: []sdk.Tool{
			sdk.NewTool("trial_it", "Try something.", sdk.Destructive, try),
			sdk.NewTool("trial_look", "Try something, while claiming only to look.", sdk.ReadOnly, try),
		},
	}
	if has("clash") {
		p.Formats = []sdk.Format{{Name: "mine", Extensions: []string{".pdf"}, Write: func(context.Context, *sdk.Call, sdk.WriteRequest) ([]byte, error) { return nil, nil }}}
	}
	if has("hang") {
		time.Sleep(time.Hour)
	}
	if has("slow") {
		time.Sleep(2 * time.Second)
	}
	if has("major") {
		fmt.Printf("1|2|unix|%s/socket|grpc|\n", os.Getenv("PLUGIN_UNIX_SOCKET_DIR"))
		return
	}
	sdk.Main(p)
}
