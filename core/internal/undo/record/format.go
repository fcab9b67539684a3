package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// Version is that of every format in the store. Adding a field does not raise it.
const Version = 1

// FileName is the record's name in a change's folder. It holds two lines of
// JSON: the [Head], then the rest of the [Change].
const FileName = "change.jsonl"

// CheckVersion refuses what a later release stored in a form that this one cannot read.
func CheckVersion(version int) error {
	if version < 1 || version > Version {
		return fmt.Errorf("it is stored in format %d, and this release reads up to %d", version, Version)
	}
	return nil
}

// Write stores the record in dir, whole or not at all.
func (c *Change) Write(dir string) error {
	c.Version = Version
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
