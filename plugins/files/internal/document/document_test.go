package document

import (
	"fmt"
	"testing"
)

func TestTheCacheStaysWithinItsLimit(t *testing.T) {
	const limit = 10_000
	c := NewCache(limit)
	for i := range 100 {
		path := fmt.Sprint(i % 30)
		c.add(path, entry{lines: make([]byte, 40*i)})
		held := 0
		for _, e := range c.entries {
			held += e.size()
		}
		if _, found := c.find(path); !found || held != c.size || held > limit {
			t.Fatalf("after entry %d (found: %v), it holds %d bytes and counts %d", i, found, held, c.size)
		}
	}
	c.add("huge", entry{lines: make([]byte, limit)})
	if _, found := c.find("huge"); found || len(c.entries) == 0 {
		t.Error("an entry larger than the cache took the place of the others")
	}
}
