package plugin

import (
	"io"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/audit"
)

// maxOutput is how much of one process's output reaches the log.
const maxOutput = 256 << 10

// output passes what a plugin prints on to the log until there is too much of
// it, and remembers the start, which explains a plugin that would not start.
type output struct {
	log io.Writer

	mu      sync.Mutex
	written int
	head    []byte
}

func (o *output) Write(p []byte) (int, error) {
	const headSize = 300
	o.mu.Lock()
	defer o.mu.Unlock()
	o.head = append(o.head, p[:min(len(p), headSize-len(o.head))]...)
	if room := maxOutput - o.written; room > 0 && strings.TrimSpace(string(p)) != "" {
		o.written += len(p)
		_, _ = io.WriteString(o.log, audit.Mask(string(p[:min(len(p), room)]))) // a plugin must not stall on our log
		if o.written >= maxOutput {
			_, _ = io.WriteString(o.log, "[WARN] the rest of this plugin's output is dropped")
		}
	}
	return len(p), nil
}

func (o *output) start() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Join(strings.Fields(string(o.head)), " ")
}
