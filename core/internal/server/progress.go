package server

import (
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	progressGap   = 200 * time.Millisecond // the least time between two notifications
	progressPulse = 5 * time.Second        // the most
)

// progress reports on one call. It writes to the stream itself, because what
// goes through mcp-go's queue can arrive after the result.
type progress struct {
	out   *requests
	token mcp.ProgressToken

	mu      sync.Mutex
	pulse   *time.Timer
	message string
	count   int
	last    time.Time
	stopped bool
}

func startProgress(out *requests, token mcp.ProgressToken) *progress {
	p := &progress{out: out, token: token}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pulse = time.AfterFunc(progressPulse, func() { p.report("") })
	return p
}

// report sends a message, or the last one again if it is empty.
func (p *progress) report(message string) {
	const maxMessage = 500
	p.mu.Lock()
	defer p.mu.Unlock()
	if message != "" {
		p.message = strings.ToValidUTF8(message[:min(len(message), maxMessage)], "")
	}
	if p.stopped || time.Since(p.last) < progressGap {
		return
	}
	p.count++
	p.last = time.Now()
	p.pulse.Reset(progressPulse)
	p.out.send(struct {
		JSONRPC string                         `json:"jsonrpc"`
		Method  string                         `json:"method"`
		Params  mcp.ProgressNotificationParams `json:"params"`
	}{mcp.JSONRPC_VERSION, "notifications/progress", mcp.ProgressNotificationParams{
		ProgressToken: p.token, Progress: float64(p.count), Message: p.message,
	}})
}

// stop returns once nothing more will be sent.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.pulse.Stop()
}
