// Package cache keeps converted documents in memory, so that reading a later
// page does not convert the file again.
//
// Entries are found by a file's content, not by its name or time stamp, so a
// changed file can never be served from an old conversion.
package cache

import (
	"container/list"
	"hash/maphash"
	"reflect"
	"sync"
)

// A Value is a converted document. It is shared between calls and must not
// change once it is in the cache.
type Value interface {
	// Size estimates the bytes that the value keeps alive.
	Size() int
}

// Cache holds the most recently used values up to a total size. It is safe for
// concurrent use, and a nil Cache keeps nothing.
type Cache struct {
	limit int
	seed  maphash.Seed

	mu      sync.Mutex
	size    int
	entries map[key]*list.Element
	recent  list.List // of entry, the newest first
}

type key struct {
	hash    uint64
	length  int
	kind    reflect.Type
	variant string
}

type entry struct {
	key   key
	value Value
	size  int
}

// New returns a cache of at most limit bytes. The newest value stays even if it
// is larger, because the largest files are the ones read in many pages.
func New(limit int) *Cache {
	return &Cache{limit: limit, seed: maphash.MakeSeed(), entries: map[key]*list.Element{}}
}

// Get returns what convert made of a file with this content, calling it only if
// that is not known. The variant tells apart conversions of one file to the same
// type, such as different page selections. Failures are not kept.
func Get[V Value](c *Cache, content []byte, variant string, convert func() (V, error)) (V, error) {
	if c == nil {
		return convert()
	}
	k := key{maphash.Bytes(c.seed, content), len(content), reflect.TypeFor[V](), variant}
	if v, ok := c.find(k).(V); ok {
		return v, nil
	}
	v, err := convert()
	if err == nil {
		c.add(entry{k, v, v.Size()})
	}
	return v, err
}

// Lines is [Get] for a document that is converted to lines of text.
func (c *Cache) Lines(content []byte, variant string, convert func() ([]string, error)) ([]string, error) {
	return Get(c, content, variant, func() (lines, error) { return convert() })
}

type lines []string

func (l lines) Size() int { return SizeOfLines(l) }

// SizeOfLines estimates the bytes that lines of text keep alive.
func SizeOfLines(l []string) int {
	const header = 16
	n := header * len(l)
	for _, line := range l {
		n += len(line)
	}
	return n
}

func (c *Cache) find(k key) Value {
	c.mu.Lock()
	defer c.mu.Unlock()
	el := c.entries[k]
	if el == nil {
		return nil
	}
	c.recent.MoveToFront(el)
	return el.Value.(entry).value
}

func (c *Cache) add(e entry) {
	const overhead = 256 // so that the number of empty documents is bounded too
	e.size += overhead

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[e.key] != nil {
		return
	}
	c.entries[e.key] = c.recent.PushFront(e)
	c.size += e.size
	for c.size > c.limit && c.recent.Len() > 1 {
		old := c.recent.Remove(c.recent.Back()).(entry)
		delete(c.entries, old.key)
		c.size -= old.size
	}
}
