package client

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	entryName = "paddock"
	bom       = "\uFEFF"
)

// Entry is how a client starts Paddock.
type Entry struct {
	Type    string   `json:"type,omitempty" toml:"-"`
	Command string   `json:"command"        toml:"command"`
	Args    []string `json:"args"           toml:"args"`
}

// File is a client's config, as it was read and as it has been changed since.
// Comments, order and layout survive.
type File struct {
	Client
	syntax
	// Original is nil if there was no file.
	Original []byte
}

// A syntax holds a file's content, and edits it.
type syntax interface {
	// Entry returns Paddock's entry, if there is one.
	Entry() (entry Entry, found bool)
	// SetEntry adds or updates it. What the user added to an existing one stays,
	// and so do its arguments unless args has some.
	SetEntry(command string, args []string)
	RemoveEntry()
	// Bytes returns the file as it should now be.
	Bytes() []byte
}

// Read reads the client's file. A missing or empty one has no servers.
func (c Client) Read() (*File, error) {
	data, err := os.ReadFile(c.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f, err := c.parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s was left alone, because %w; mend it and try again", c.Path, err)
	}
	return f, nil
}

func (c Client) parse(data []byte) (f *File, err error) {
	f = &File{Client: c, Original: data}
	if filepath.Ext(c.Path) == ".toml" {
		f.syntax, err = c.parseTOML(data)
	} else {
		f.syntax, err = c.parseJSON(data)
	}
	return f, err
}
