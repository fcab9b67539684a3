package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

const (
	// Version is the latest of every format in the store. Adding a field raises it
	// only if an earlier release would misread the rest.
	Version = 2
	// FirstVersion is the version of what needs no later one.
	FirstVersion = 1
)

// FileName is the record's name in a change's folder. It holds two lines of
// JSON: the [Head], then the rest of the [Change].
const FileName = "change.jsonl"

// FolderName names a change's folder for its age, id and cost, so that listing and
// pruning open no record. The names sort by age.
func FolderName(at time.Time, id string, cost int64) string {
	return fmt.Sprintf("%019d-%s-%d", at.UnixNano(), id, cost)
}

// ParseFolderName reverses [FolderName].
func ParseFolderName(name string) (at time.Time, id string, cost int64, ok bool) {
	parts := strings.Split(name, "-")
	if len(parts) != 3 {
		return at, "", 0, false
	}
	nanoseconds, _ := strconv.ParseInt(parts[0], 10, 64)
	cost, _ = strconv.ParseInt(parts[2], 10, 64)
	at, id = time.Unix(0, nanoseconds), parts[1]
	return at, id, cost, FolderName(at, id, cost) == name
}

// CheckVersion refuses what a later release stored in a form that this one cannot read.
func CheckVersion(version int) error {
	if version < FirstVersion || version > Version {
		return fmt.Errorf("it is stored in format %d, and this release reads up to %d", version, Version)
	}
	return nil
}

// Write stores the record in dir, whole or not at all.
func (c *Change) Write(dir string) error {
	c.Version = FirstVersion
	if slices.ContainsFunc(c.FileChanges, func(fc FileChange) bool { return fc.Before != nil && fc.Before.Form != Whole }) {
		c.Version = Version
	}
	c.mapPaths(Escape)
	defer c.mapPaths(Unescape)
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	if err := encoder.Encode(c.Head); err != nil {
		return err
	}
	if err := encoder.Encode(c); err != nil {
		return err
	}
	return WriteFile(filepath.Join(dir, FileName), text.Bytes())
}

// WriteFile replaces a file of the store, whole or not at all. The caller must
// be its only writer.
func WriteFile(path string, data []byte) error {
	err := os.WriteFile(path+".new", data, 0o600)
	if err == nil {
		err = os.Rename(path+".new", path)
	}
	if err != nil {
		os.Remove(path + ".new")
	}
	return err
}

// Read loads the record in dir.
func Read(dir string) (*Change, error) { return read(dir, true) }

// ReadHead loads only the head of the record in dir.
func ReadHead(dir string) (Head, error) {
	c, err := read(dir, false)
	if err != nil {
		return Head{}, err
	}
	return c.Head, nil
}

func read(dir string, whole bool) (*Change, error) {
	f, err := os.Open(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	c, decoder := new(Change), json.NewDecoder(f)
	if err = decoder.Decode(&c.Head); err == nil {
		err = CheckVersion(c.Version)
	}
	if err == nil && whole {
		err = decoder.Decode(c)
	}
	if err != nil {
		return nil, err
	}
	c.mapPaths(Unescape)
	return c, c.validate()
}

// validate keeps a damaged record from steering a restore.
func (c *Change) validate() error {
	for i, fc := range c.FileChanges {
		if sides := len(fc.Sides()); sides == 0 || fc.Moved && sides == 1 {
			return fmt.Errorf("entry %d is incomplete", i)
		}
		for _, s := range fc.Sides() {
			if s.Form != Whole && (s.Blob == "" || s.Size <= Large || s.InAfter() && !fc.After.Is(disk.File)) {
				return fmt.Errorf("entry %d is incomplete", i)
			}
			if !filepath.IsAbs(s.Path) || filepath.Clean(s.Path) != s.Path || strings.Contains(s.Blob, "/") {
				return fmt.Errorf("entry %d has a malformed path", i)
			}
		}
	}
	return nil
}

func (c *Change) mapPaths(code func(string) string) {
	c.Root = code(c.Root)
	for _, list := range [][]string{c.Sample, c.Watched} {
		for i := range list {
			list[i] = code(list[i])
		}
	}
	for i := range c.FileChanges {
		fc := &c.FileChanges[i]
		fc.OtherLink = code(fc.OtherLink)
		for _, s := range fc.Sides() {
			s.Path, s.Target = code(s.Path), code(s.Target)
		}
	}
	for i := range c.Gaps {
		c.Gaps[i].Path = code(c.Gaps[i].Path)
	}
}

// Escape makes any path fit for JSON, which holds only UTF-8: a stray byte,
// and "%" itself, become %XX.
func Escape(path string) string {
	if utf8.ValidString(path) && !strings.Contains(path, "%") {
		return path
	}
	var out strings.Builder
	for path != "" {
		r, n := utf8.DecodeRuneInString(path)
		if r == '%' || r == utf8.RuneError && n == 1 {
			fmt.Fprintf(&out, "%%%02X", path[0])
		} else {
			out.WriteString(path[:n])
		}
		path = path[n:]
	}
	return out.String()
}

// Unescape reverses [Escape].
func Unescape(text string) string {
	if path, err := url.PathUnescape(text); err == nil {
		return path
	}
	return text
}
