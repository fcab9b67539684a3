package install

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/install/client"
)

const handshake = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"paddock install","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"status"}}
`

// verify starts an entry as its client will, and requires a working fence unless
// the user has chosen to do without.
func verify(ctx context.Context, entry client.Entry, onFail config.OnFail) error {
	status, err := askStatus(ctx, entry)
	if err != nil {
		return fmt.Errorf("it did not answer: %w", err)
	}
	first, _, _ := strings.Cut(status, "\n")
	if first == "fence: working" || strings.HasPrefix(first, "fence: ") && onFail == config.OnFailUnsandboxed {
		return nil
	}
	return fmt.Errorf("%s\nThe client was not changed; `%s doctor` gives the cause and the fix", first, entry.Command)
}

func askStatus(ctx context.Context, entry client.Entry) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	server := exec.CommandContext(ctx, entry.Command, entry.Args...)
	server.Dir = "/"
	requests, err := server.StdinPipe()
	if err != nil {
		return "", err
	}
	replies, err := server.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := server.Start(); err != nil {
		return "", err
	}
	defer func() {
		_ = requests.Close()
		_ = server.Wait() // its answer is what counts
	}()
	if _, err := io.WriteString(requests, handshake); err != nil {
		return "", err
	}
	for decoder := json.NewDecoder(replies); ; {
		var reply struct {
			Result struct{ Content []struct{ Text string } }
		}
		if err := decoder.Decode(&reply); err != nil {
			return "", err
		}
		if len(reply.Result.Content) > 0 {
			return reply.Result.Content[0].Text, nil
		}
	}
}
