package push

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"
	"strings"
	"testing"
)

var (
	zero = strings.Repeat("0", 40)
	base = strings.Repeat("a", 40)
	tree = "tree " + strings.Repeat("b", 40) + "\n"
)

func idOf(commit string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "commit %d\x00%s", len(commit), commit)))
}

func TestOnlyAChainOfParentsProvesAnUpdate(t *testing.T) {
	child := tree + "parent " + base + "\nauthor a\n\nchild\n"
	merge := tree + "parent " + strings.Repeat("c", 40) + "\nparent " + idOf(child) + "\nauthor a\n\nmerge\n"
	late := tree + "author a\nparent " + base + "\n\nparent " + base + "\n"
	for name, c := range map[string]struct {
		update  Update
		commits []string
		proved  bool
	}{
		"a new ref":             {Update{Old: zero, New: base}, nil, true},
		"a second parent":       {Update{Old: base, New: idOf(merge)}, []string{merge, child}, true},
		"a deletion":            {Update{Old: base, New: zero}, []string{child}, false},
		"a deletion of nothing": {Update{Old: zero, New: zero}, nil, false},
		"a step back":           {Update{Old: idOf(child), New: base}, []string{child}, false},
		"a gap":                 {Update{Old: base, New: idOf(merge)}, []string{merge}, false},
		"an altered commit":     {Update{Old: base, New: idOf(child)}, []string{child + "x"}, false},
		"a parent in a text":    {Update{Old: base, New: idOf(late)}, []string{late}, false},
	} {
		var commits [][]byte
		for _, commit := range c.commits {
			commits = append(commits, []byte(commit))
		}
		if proved := len(Discarding([]Update{c.update}, commits)) == 0; proved != c.proved {
			t.Errorf("%s: proved is %v", name, proved)
		}
	}
}

func FuzzReadHead(f *testing.F) {
	update := base + " " + zero + " refs/heads/main"
	for _, seed := range []string{
		Flush, packet("shallow "+base) + packet(update+"\x00 report-status side-band-64k") + packet(update+"\n") + Flush + "PACK",
		packet("push-cert\x00") + Flush, packet(strings.ToUpper(update)) + Flush, "0001", "+004",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		rest := bytes.NewReader(input)
		head, err := ReadHead(rest)
		if err != nil {
			return
		}
		if unread, _ := io.ReadAll(rest); !bytes.Equal(append(head.Raw, unread...), input) || !bytes.HasSuffix(head.Raw, []byte(Flush)) {
			t.Fatalf("the head of %q is %q", input, head.Raw)
		}
		// Each packet that a host could take for a command has been seen as one.
		commands := 0
		for packets := bytes.NewReader(head.Raw); ; {
			line, more, _ := readPacket(packets)
			if !more {
				break
			} else if !strings.HasPrefix(line, "shallow ") {
				commands++
			}
		}
		if commands != len(head.Updates) || !strings.HasSuffix(head.Rejection("no"), Flush) {
			t.Fatalf("%q has %d commands, and was read as %v", input, commands, head.Updates)
		}
	})
}

func FuzzDiscarding(f *testing.F) {
	f.Add(tree + "parent " + base + "\n")
	f.Fuzz(func(t *testing.T, commit string) {
		proved := len(Discarding([]Update{{Old: base, New: idOf(commit)}}, [][]byte{[]byte(commit)})) == 0
		if header, _, _ := strings.Cut(commit, "\n\n"); proved && !strings.Contains(header+"\n", "\nparent "+base+"\n") {
			t.Fatalf("%q has no such parent", commit)
		}
	})
}
