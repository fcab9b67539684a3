package launcher

import (
	"bytes"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/job"
)

// promptQuiet is how long the output must rest before it can be a prompt.
const promptQuiet = 20 * time.Millisecond

// A promptWatch tells when a typed command has finished, with no help from the
// shell and nothing added to what is typed. The shell is at its prompt when it
// has drawn something on a fresh line, and its line editor waits for input.
type promptWatch struct {
	editing func() bool
	note    func(...job.Event)
	timer   *time.Timer

	mu      sync.Mutex
	shell   bool   // the shell has started
	waiting bool   // for a prompt
	fresh   bool   // a line has begun since the last Enter
	line    []byte // the start of that line
}

func newPromptWatch(editing func() bool, note func(...job.Event)) *promptWatch {
	w := &promptWatch{editing: editing, note: note}
	w.timer = time.AfterFunc(time.Hour, w.check)
	w.timer.Stop()
	return w
}

// shellStarts records that, together with the event that leads to it.
func (w *promptWatch) shellStarts(after job.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.shell, w.waiting, w.fresh, w.line = true, true, true, w.line[:0]
	w.note(after, job.Event{Kind: job.Shell})
}

// typed takes input before the terminal does, and reports whether it holds a
// key that starts or interrupts a command.
func (w *promptWatch) typed(p []byte) bool {
	if !bytes.ContainsAny(p, "\r\n\x03\x04\x1a\x1c") {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting, w.fresh = w.shell, false
	w.note(job.Event{Kind: job.Entered})
	return true
}

// printed takes the terminal's output.
func (w *promptWatch) printed(p []byte) {
	const enough = 8 << 10
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.waiting {
		return
	}
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		w.fresh, w.line, p = true, w.line[:0], p[i+1:]
	}
	w.line = append(w.line, p[:min(len(p), enough-len(w.line))]...)
	w.timer.Reset(promptQuiet)
}

func (w *promptWatch) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting && w.fresh && draws(w.line) && w.editing() {
		w.waiting = false
		w.note(job.Event{Kind: job.Prompt})
	}
}

// draws reports whether p puts anything on the screen. Between Enter and the
// command, a shell prints escape sequences but no text.
func draws(p []byte) bool {
	const escape, bell = 0x1b, 0x07
	for i := 0; i < len(p); i++ {
		if p[i] > ' ' {
			return true
		}
		if p[i] != escape || i+1 == len(p) {
			continue
		}
		switch i++; p[i] {
		case '[':
			for i++; i < len(p) && p[i] < '@'; {
				i++
			}
		case ']', 'k', 'P': // a title or another string
			for i+1 < len(p) && p[i+1] != escape && p[i+1] != bell {
				i++
			}
		case '(', ')':
			i++
		}
	}
	return false
}
