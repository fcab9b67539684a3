package main

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/tmux"
	"github.com/paddock-mcp/paddock/plugins/shell/internal/until"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// typeInto has input judged, types it, and returns once the terminal has it.
func (ss *sessions) typeInto(ctx context.Context, s *session, input tmux.Input) error {
	sent := input.Text
	for _, key := range input.Keys {
		sent += key.Sends
	}
	if err := ss.judgeAndType(ctx, s, input, sent); err != nil {
		return err
	}
	// Only what finishes from here on is an answer to this input.
	s.seen.Exit, s.seen.Entered = s.job.Exit != nil, s.job.Entered
	if s.job.State != jobctl.AtPrompt || !strings.ContainsAny(sent, "\r\n") {
		return nil
	}
	// Until the shell has left its prompt, a read would take the command for finished.
	return s.await(ctx, time.Second, func() bool { return s.job.Entered > s.seen.Entered })
}

func (ss *sessions) judgeAndType(ctx context.Context, s *session, input tmux.Input, sent string) error {
	turn := ss.typed.turn(s.job.ID)
	turn.Lock()
	defer turn.Unlock()
	if err := jobctl.CheckInput(ctx, s.c, s.job.ID, sent); err != nil {
		return err
	}
	if err := s.refresh(ctx, 0); err != nil {
		return err
	}
	input.Paste = needsPaste(input.Text, s)
	ss.typed.add(s.job.ID, until.Typed{At: s.job.Size, Text: input.Text})
	return tmuxError(s.tmux.Type(ctx, *s.pane, input), s.job.Name)
}

// needsPaste reports whether a line editor would alter text that came key by
// key: any of them completes at a tab, and a REPL's indents after a newline. zsh's
// also redraws its whole line for each key, which takes seconds for a long one. A
// full-screen program is different, since there the text may be commands.
func needsPaste(text string, s *session) bool {
	const longLine = 1000
	isKey := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' }
	if s.pane.Alternate || strings.ContainsFunc(text, isKey) {
		return false
	}
	if strings.Contains(text, "\t") {
		return true
	}
	if s.job.State == jobctl.AtPrompt {
		return len(text) > longLine && !strings.Contains(text, "\n")
	}
	return strings.Contains(text, "\n ")
}

// A typedLog remembers the latest text typed into each terminal, so that its
// echo can be told from output. It is kept in memory only, as it may hold passwords.
type typedLog struct {
	mu        sync.Mutex
	terminals map[string]*typedInto
}

type typedInto struct {
	turn   sync.Mutex // keeps input in the order in which it was judged
	recent []until.Typed
	used   time.Time
}

// entry needs l.mu to be held.
func (l *typedLog) entry(id string) *typedInto {
	if l.terminals == nil {
		l.terminals = map[string]*typedInto{}
	}
	for other, t := range l.terminals {
		if time.Since(t.used) > time.Hour {
			delete(l.terminals, other)
		}
	}
	if l.terminals[id] == nil {
		l.terminals[id] = new(typedInto)
	}
	l.terminals[id].used = time.Now()
	return l.terminals[id]
}

func (l *typedLog) turn(id string) *sync.Mutex {
	l.mu.Lock()
	defer l.mu.Unlock()
	return &l.entry(id).turn
}

func (l *typedLog) add(id string, typed until.Typed) {
	const remembered = 8
	l.mu.Lock()
	defer l.mu.Unlock()
	if t := l.entry(id); typed.Text != "" {
		t.recent = append(t.recent[max(0, len(t.recent)-remembered+1):], typed)
	}
}

// since gives what was typed once the output had reached offset.
func (l *typedLog) since(id string, offset int64) []until.Typed {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.entry(id).recent), func(t until.Typed) bool { return t.At < offset })
}

func (l *typedLog) forget(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.terminals, id)
}
