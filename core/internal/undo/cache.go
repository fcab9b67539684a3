package undo

import (
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/undo/record"
	"github.com/paddock-mcp/paddock/core/internal/undo/room"
)

// A cache holds what has been read of the records, which never change. A nil one holds nothing.
type cache struct {
	heads   map[string]sizedHead // by folder
	paths   string               // that touched is about
	touched map[string]bool      // by folder
}

type sizedHead struct {
	record.Head
	bytes int64
}

// Cached returns the store for a caller who lists its history again and again: it reads
// each record once. It is not safe for concurrent use.
func (s *Store) Cached() *Store {
	cached := *s
	cached.cache = &cache{heads: map[string]sizedHead{}}
	return &cached
}

// head returns the head of the change in dir, and its [Entry].Bytes.
func (c *cache) head(dir string, cost int64) (head record.Head, bytes int64, err error) {
	if c == nil {
		head, err = record.ReadHead(dir)
		return head, 0, err
	}
	known, ok := c.heads[dir]
	if !ok {
		if known.Head, err = record.ReadHead(dir); err != nil {
			return head, 0, err
		}
		known.bytes = cost + room.Held(dir)
		c.heads[dir] = known
	}
	return known.Head, known.bytes, nil
}

func (c *cache) touches(e Entry, paths []string) bool {
	if c == nil {
		return e.touches(paths)
	}
	if key := strings.Join(paths, "\x00"); key != c.paths {
		c.paths, c.touched = key, map[string]bool{}
	}
	touches, ok := c.touched[e.dir]
	if !ok {
		touches = e.touches(paths)
		c.touched[e.dir] = touches
	}
	return touches
}
