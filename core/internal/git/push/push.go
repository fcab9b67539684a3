// Package push reads the start of a git push, and judges whether it discards commits.
//
// Force does not show on the wire: a push names only the old and the new value of each ref.
// But a commit's id is the hash of a text that names its parents, so a chain of commits
// proves itself, whoever supplies it.
package push

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	// Flush ends a list of packets.
	Flush = "0000"
	// maxHead is enough for a mirror with 100,000 refs.
	maxHead = 16 << 20
	// maxBand is the most data in one packet of a side band.
	maxBand = 65515
)

// An Update moves one ref. An id of zeros stands for its absence.
type Update struct {
	Old string `json:"old"`
	New string `json:"new"`
	Ref string `json:"ref"`
}

// Creates reports whether the ref is new. The host checks that, except for a deletion.
func (u Update) Creates() bool { return strings.Trim(u.Old, "0") == "" && !u.Deletes() }

// Deletes reports whether the ref is to go.
func (u Update) Deletes() bool { return strings.Trim(u.New, "0") == "" }

// A Head is all of a push that comes before its options and its pack.
type Head struct {
	Updates []Update
	// Raw is its bytes, as they were read.
	Raw []byte

	capabilities []string
}

// ReadHead reads no further than the head. It refuses whatever a host might read otherwise.
func ReadHead(r io.Reader) (*Head, error) {
	var raw bytes.Buffer
	r = io.TeeReader(io.LimitReader(r, maxHead), &raw)
	head := new(Head)
	for {
		line, more, err := readPacket(r)
		if err != nil {
			return nil, err
		}
		if !more {
			head.Raw = raw.Bytes()
			return head, nil
		}
		line, capabilities, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		head.capabilities = append(head.capabilities, strings.Fields(capabilities)...)
		switch words := strings.Split(line, " "); {
		case len(words) == 2 && words[0] == "shallow" && IsID(words[1]):
		case len(words) == 3 && IsID(words[0]) && IsID(words[1]) && len(words[0]) == len(words[1]) && isRef(words[2]):
			head.Updates = append(head.Updates, Update{words[0], words[1], words[2]})
		case line == "push-cert":
			return nil, errors.New("a signed push cannot be made from the fence")
		default:
			return nil, fmt.Errorf("%.100q is no part of a push", line)
		}
	}
}

func readPacket(r io.Reader) (data string, more bool, err error) {
	var digits [4]byte
	if _, err := io.ReadFull(r, digits[:]); err != nil || string(digits[:]) == Flush {
		return "", false, err
	}
	size, err := strconv.ParseUint(string(digits[:]), 16, 16)
	if err != nil || size <= uint64(len(digits)) {
		return "", false, fmt.Errorf("%q is no packet's length", digits)
	}
	content := make([]byte, int(size)-len(digits))
	_, err = io.ReadFull(r, content)
	return string(content), true, err
}

func packet(data string) string { return fmt.Sprintf("%04x%s", len(data)+4, data) }

// IsID reports whether text is an object's whole id, by SHA-1 or by SHA-256.
func IsID(text string) bool {
	return (len(text) == 2*sha1.Size || len(text) == 2*sha256.Size) && strings.Trim(text, "0123456789abcdef") == ""
}

func isRef(name string) bool {
	const longest = 4096
	return name != "" && len(name) <= longest && !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == 0x7f })
}

// Rejection is a host's answer that turns every update down, for a reason of one line.
func (h *Head) Rejection(reason string) string {
	var report strings.Builder
	report.WriteString(packet("unpack ok\n"))
	for _, u := range h.Updates {
		report.WriteString(packet(fmt.Sprintf("ng %s %.1000s\n", u.Ref, reason)))
	}
	report.WriteString(Flush)
	if !slices.Contains(h.capabilities, "side-band-64k") {
		return report.String()
	}
	var banded strings.Builder
	for chunk := range slices.Chunk([]byte(report.String()), maxBand) {
		banded.WriteString(packet("\x01" + string(chunk)))
	}
	return banded.String() + Flush
}

// Discarding returns the updates that the commits do not prove to keep all that their ref had.
func Discarding(updates []Update, commits [][]byte) []Update {
	parents := map[string][]string{}
	for _, commit := range commits {
		object := append(fmt.Appendf(nil, "commit %d\x00", len(commit)), commit...)
		short, long, named := sha1.Sum(object), sha256.Sum256(object), parentsOf(string(commit))
		parents[hex.EncodeToString(short[:])], parents[hex.EncodeToString(long[:])] = named, named
	}
	return slices.DeleteFunc(slices.Clone(updates), func(u Update) bool {
		return u.Creates() || !u.Deletes() && descends(u.New, u.Old, parents)
	})
}

// parentsOf counts only the lines that follow the tree's at once, as git does.
func parentsOf(commit string) (ids []string) {
	field := "tree "
	for line := range strings.Lines(commit) {
		id, ok := strings.CutPrefix(line, field)
		id, whole := strings.CutSuffix(id, "\n")
		if !ok || !whole || !IsID(id) {
			break
		}
		if field == "parent " {
			ids = append(ids, id)
		}
		field = "parent "
	}
	return ids
}

func descends(id, ancestor string, parents map[string][]string) bool {
	seen := map[string]bool{}
	for queue := []string{id}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == ancestor {
			return true
		}
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, parents[queue[0]]...)
		}
	}
	return false
}
